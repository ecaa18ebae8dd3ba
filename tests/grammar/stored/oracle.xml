<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="code">{"skip": " \t", "quotes": "", "comments": [], "compounds": ["0.0", "0.e+0", "0.e-0", "==", "e+0", "e-0"]}</tokenizer>
  <origin>
    <strategy>auto</strategy>
    <settings>{"patience": 1.0, "oracle_timeout": 10.0, "oracle_budget": 100000}</settings>
    <account>{"seed": 0, "positives": 12, "negatives": 0, "lengths": [1, 1, 2, 2, 3, 3, 3, 4, 5, 5, 6, 7, 7, 11, 15, 19, 23, 27, 32, 36, 40, 44, 48, 52, 57, 61, 65, 69, 73, 77, 82, 86, 90, 94, 98, 102], "noise": 0, "errors": 0, "missed": 0, "rejected positives": [], "accepted negatives": [], "notes": ["Read as raw text. Spaces, but not line ends, are skipped. Token classes: NAME, NUMBER, NUMBER2.", "Oracle calls: 2976."], "oracle calls": 2976, "ending": "finished"}</account>
  </origin>
  <token-class id="NAME">
    <name>NAME</name>
    <pattern>[A-Z_a-z][0-9A-Z_a-z]*</pattern>
    <example>p</example>
    <example>a</example>
    <example>z</example>
    <example>s</example>
    <example>h5</example>
    <example>pre</example>
    <example>are</example>
    <example>zre</example>
  </token-class>
  <token-class id="NUMBER">
    <name>NUMBER</name>
    <pattern>(?:[1-9][0-9]*|0)(?:\.[0-9]+)?(?:[Ee][+\-]?[0-9]+)?</pattern>
    <example>4</example>
    <example>1</example>
    <example>9</example>
    <example>42</example>
    <example>43</example>
    <example>98</example>
    <example>422</example>
  </token-class>
  <token-class id="NUMBER2">
    <name>NUMBER2</name>
    <pattern>[0-9A-Z_a-z]+</pattern>
    <example>4</example>
    <example>5</example>
    <example>1</example>
    <example>9</example>
  </token-class>
  <start>S</start>
  <rule><head><n>S</n></head><tail><n>Item</n></tail></rule>
  <rule><head><n>S</n></head><tail><n>Item5</n></tail></rule>
  <rule><head><n>Item</n></head><tail><n>Item2</n></tail></rule>
  <rule><head><n>Item</n></head><tail><n>Item2</n><t>,</t></tail></rule>
  <rule><head><n>Item</n></head><tail><n>NotPhrase</n><n>Item</n></tail></rule>
  <rule><head><n>Item2</n></head><tail><n>NamePhrase</n></tail></rule>
  <rule><head><n>Item2</n></head><tail><n>Item2</n><n>Item3</n></tail></rule>
  <rule><head><n>NamePhrase</n></head><tail><c>NAME</c></tail></rule>
  <rule><head><n>NamePhrase</n></head><tail><c>NUMBER</c></tail></rule>
  <rule><head><n>NamePhrase</n></head><tail><n>Item3</n></tail></rule>
  <rule><head><n>NamePhrase</n></head><tail><t>[</t><t>]</t></tail></rule>
  <rule><head><n>NamePhrase</n></head><tail><n>Item4</n><n>NamePhrase</n></tail></rule>
  <rule><head><n>Item3</n></head><tail><t>(</t><t>)</t></tail></rule>
  <rule><head><n>Item3</n></head><tail><t>(</t><n>Item</n><t>)</t></tail></rule>
  <rule><head><n>Item3</n></head><tail><t>[</t><n>Item</n><t>]</t></tail></rule>
  <rule><head><n>Item4</n></head><tail><t>+</t></tail></rule>
  <rule><head><n>Item4</n></head><tail><t>-</t></tail></rule>
  <rule><head><n>Item4</n></head><tail><t>~</t></tail></rule>
  <rule><head><n>Item4</n></head><tail><n>Item2</n><n>AndPhrase</n></tail></rule>
  <rule><head><n>AndPhrase</n></head><tail><t>+</t></tail></rule>
  <rule><head><n>AndPhrase</n></head><tail><t>-</t></tail></rule>
  <rule><head><n>AndPhrase</n></head><tail><t>and</t></tail></rule>
  <rule><head><n>AndPhrase</n></head><tail><n>Mark</n></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>%</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>&amp;</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>*</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>/</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>&lt;</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>==</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>&gt;</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>@</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>^</t></tail></rule>
  <rule><head><n>Mark</n></head><tail><t>|</t></tail></rule>
  <rule><head><n>NotPhrase</n></head><tail><t>not</t></tail></rule>
  <rule><head><n>NotPhrase</n></head><tail><n>Item2</n><t>,</t></tail></rule>
  <rule><head><n>Item5</n></head><tail><n>S</n><t>#</t></tail></rule>
  <rule><head><n>Item5</n></head><tail><n>Item5</n><n>Number2Phrase</n></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><t>+</t></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><t>,</t></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><t>-</t></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><c>NUMBER2</c></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><t>~</t></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><n>Item3</n></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><n>Mark</n></tail></rule>
  <rule><head><n>Number2Phrase</n></head><tail><t>[</t><t>]</t></tail></rule>
</grammar>
