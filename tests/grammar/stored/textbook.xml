<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="letters"/>
  <start>S</start>
  <rule><head><n>S</n></head><tail><t>a</t><n>S</n><t>b</t></tail></rule>
  <rule><head><n>S</n></head><tail><n>S</n><n>S</n></tail></rule>
  <rule><head><n>S</n></head><tail></tail></rule>
</grammar>
