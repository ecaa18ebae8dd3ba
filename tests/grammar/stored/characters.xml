<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="chars"/>
  <origin>
    <strategy>auto</strategy>
    <settings>{"patience": 1.0, "oracle_timeout": 10.0, "oracle_budget": 100000}</settings>
    <account>{"seed": 0, "positives": 18, "negatives": 13, "lengths": [2, 2, 4, 4, 4, 4, 6, 6, 6, 6, 6, 6, 8, 8, 8, 8, 10, 10], "noise": 0, "errors": 0, "missed": 0, "rejected positives": [], "accepted negatives": [], "questions": [], "thin rules": {}, "ending": "finished"}</account>
  </origin>
  <start>S</start>
  <rule><head><n>S</n></head><tail><t>a</t><t>a</t></tail></rule>
  <rule><head><n>S</n></head><tail><t>b</t><t>b</t></tail></rule>
  <rule><head><n>S</n></head><tail><t>a</t><n>S</n><t>a</t></tail></rule>
  <rule><head><n>S</n></head><tail><t>b</t><n>S</n><t>b</t></tail></rule>
</grammar>
