<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="unicode"/>
  <start>S</start>
  <rule><head><n>S</n></head><tail><t>Hello</t><t>,</t><n>N</n><t>!</t></tail></rule>
  <rule><head><n>N</n></head><tail><t>world</t></tail></rule>
  <rule><head><n>N</n></head><tail><t>Ágnes</t></tail></rule>
  <rule><head><n>N</n></head><tail><n>N</n><t>and</t><n>N</n></tail></rule>
</grammar>
