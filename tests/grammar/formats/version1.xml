<?xml version="1.0" encoding="UTF-8"?>
<!-- Uses every feature of format version 1. Every later META must open it as it is. -->
<grammar version="1">
  <tokenizer name="chars">{}</tokenizer>
  <origin>
    <strategy>by hand</strategy>
    <settings>{"depth": 2, "words": ["ő", "\u0000"]}</settings>
    <account>{"seed": 7, "lengths": [1, 3]}</account>
  </origin>
  <token-class id="digit">
    <name>DIGIT</name>
    <pattern>\d</pattern>
    <example>4</example>
    <example>2</example>
  </token-class>
  <start probability="0.25">S</start>
  <start probability="0.75">odd &amp; long name</start>
  <rule probability="0.5"><head><n>S</n></head><tail><t>&lt;</t><n>S</n><c>digit</c></tail></rule>
  <rule probability="5e-1"><head><n>S</n></head><tail/></rule>
  <rule probability="1"><head><n>odd &amp; long name</n></head><tail><t escaped="true">\u0000\\\n</t><t>\n</t><t> </t><t/></tail></rule>
  <rule probability="1">
    <head><t>&lt;</t><n>S</n></head>
    <tail><t>S</t></tail>
  </rule>
</grammar>
