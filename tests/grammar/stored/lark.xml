<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="patterns">{"patterns": ["[a-z]+", "[0-9]+", "=", ",", "\\[", "\\]"], "skip": ["\\ "]}</tokenizer>
  <token-class id="NAME">
    <name>NAME</name>
    <pattern>[a-z]+</pattern>
  </token-class>
  <token-class id="INT">
    <name>INT</name>
    <pattern>[0-9]+</pattern>
  </token-class>
  <start>start</start>
  <rule><head><n>start</n></head><tail><c>NAME</c><t>=</t><n>value</n></tail></rule>
  <rule><head><n>value</n></head><tail><c>INT</c></tail></rule>
  <rule><head><n>value</n></head><tail><t>[</t><n>value</n><n>__value_star_0</n><t>]</t></tail></rule>
  <rule><head><n>value</n></head><tail><t>[</t><n>value</n><t>]</t></tail></rule>
  <rule><head><n>__value_star_0</n></head><tail><t>,</t><n>value</n></tail></rule>
  <rule><head><n>__value_star_0</n></head><tail><n>__value_star_0</n><t>,</t><n>value</n></tail></rule>
</grammar>
