<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="words"/>
  <origin>
    <strategy>auto</strategy>
    <settings>{"patience": 1.0, "oracle_timeout": 10.0, "oracle_budget": 100000}</settings>
    <account>{"seed": 0, "positives": 30, "negatives": 0, "lengths": [1, 1, 1, 3, 3, 3, 3, 3, 3, 3, 3, 5, 5, 5, 5, 5, 5, 5, 5, 7, 7, 7, 7, 9, 11, 11, 11, 11, 13, 17], "noise": 0, "errors": 0, "missed": 0, "rejected positives": [], "accepted negatives": [], "held out": {"positives": 3, "accepted": 3, "negatives": 0, "rejected": 0}, "questions": [], "thin rules": {}, "ending": "finished"}</account>
  </origin>
  <start>S</start>
  <rule probability="0.5096135358584888"><head><n>S</n></head><tail><n>Term</n></tail></rule>
  <rule probability="0.49038646414151127"><head><n>S</n></head><tail><n>S</n><n>Operator</n><n>Term</n></tail></rule>
  <rule probability="0.21155324875048054"><head><n>Term</n></head><tail><t>1</t></tail></rule>
  <rule probability="0.2980584390618993"><head><n>Term</n></head><tail><t>x</t></tail></rule>
  <rule probability="0.26922337562475973"><head><n>Term</n></head><tail><t>y</t></tail></rule>
  <rule probability="0.22116493656286043"><head><n>Term</n></head><tail><t>(</t><n>S</n><t>)</t></tail></rule>
  <rule probability="0.3921222810111699"><head><n>Operator</n></head><tail><t>*</t></tail></rule>
  <rule probability="0.35292964922594544"><head><n>Operator</n></head><tail><t>+</t></tail></rule>
  <rule probability="0.25494806976288453"><head><n>Operator</n></head><tail><t>-</t></tail></rule>
</grammar>
