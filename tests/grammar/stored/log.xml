<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="code">{"skip": "", "quotes": "\"", "comments": [], "compounds": ["0-0-0", "0.0.0.0", "0:0:0"]}</tokenizer>
  <origin>
    <strategy>auto</strategy>
    <settings>{"patience": 1.0, "oracle_timeout": 10.0, "oracle_budget": 100000}</settings>
    <account>{"seed": 0, "positives": 50, "negatives": 0, "lengths": [15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17], "noise": 0, "errors": 0, "missed": 0, "rejected positives": [], "accepted negatives": [], "notes": ["Read as raw text. White space is kept, since it may matter. Token classes: ADDRESS, DATE, NAME, NUMBER, NUMBER2, NUMBER3, STRING, TIME.", "Without an oracle the grammar is a guess. Check what it generates, or give --oracle."], "ending": "finished"}</account>
  </origin>
  <token-class id="DATE">
    <name>DATE</name>
    <pattern>[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])</pattern>
    <example>2026-03-02</example>
    <example>2026-03-03</example>
    <example>2026-03-04</example>
  </token-class>
  <token-class id="TIME">
    <name>TIME</name>
    <pattern>(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]</pattern>
    <example>08:17:07</example>
    <example>10:35:09</example>
    <example>11:48:39</example>
    <example>13:20:34</example>
    <example>13:29:23</example>
  </token-class>
  <token-class id="STRING">
    <name>STRING</name>
    <pattern>"[/-9a-z]+"</pattern>
    <example>"/account/608"</example>
    <example>"/help/132"</example>
    <example>"/orders/120"</example>
    <example>"/search/92"</example>
    <example>"/stock/411"</example>
  </token-class>
  <token-class id="NUMBER">
    <name>NUMBER</name>
    <pattern>(?:200|404|500)</pattern>
    <example>200</example>
    <example>404</example>
    <example>500</example>
  </token-class>
  <token-class id="NUMBER2">
    <name>NUMBER2</name>
    <pattern>(?:[1-9][0-9]*|0)ms</pattern>
    <example>1144ms</example>
    <example>1319ms</example>
    <example>302ms</example>
    <example>816ms</example>
    <example>964ms</example>
  </token-class>
  <token-class id="NAME">
    <name>NAME</name>
    <pattern>[a-z]+</pattern>
    <example>ada</example>
    <example>fatima</example>
    <example>lena</example>
    <example>otto</example>
    <example>pia</example>
  </token-class>
  <token-class id="ADDRESS">
    <name>ADDRESS</name>
    <pattern>(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9][0-9]|[0-9])(?:\.(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9][0-9]|[0-9])){3}</pattern>
    <example>10.0.109.10</example>
    <example>10.1.244.228</example>
    <example>10.2.186.122</example>
    <example>10.3.245.124</example>
  </token-class>
  <token-class id="NUMBER3">
    <name>NUMBER3</name>
    <pattern>(?:[1-9][0-9]*|0)</pattern>
    <example>1024</example>
    <example>2830</example>
    <example>3895</example>
    <example>524</example>
  </token-class>
  <start>S</start>
  <rule><head><n>S</n></head><tail><c>DATE</c><t> </t><c>TIME</c><t> </t><n>InfoOrWarnEtc</n></tail></rule>
  <rule><head><n>InfoOrWarnEtc</n></head><tail><n>InfoOrWarn</n><t> </t><n>GetOrPost</n><t> </t><c>STRING</c><t> </t><t>status</t><t>=</t><c>NUMBER</c><t> </t><t>took</t><t> </t><c>NUMBER2</c></tail></rule>
  <rule><head><n>InfoOrWarnEtc</n></head><tail><t>INFO</t><t> </t><t>login</t><t> </t><t>user</t><t>=</t><c>NAME</c><t> </t><t>from</t><t> </t><c>ADDRESS</c></tail></rule>
  <rule><head><n>InfoOrWarnEtc</n></head><tail><t>ERROR</t><t> </t><t>job</t><t> </t><c>NUMBER3</c><t> </t><t>failed</t><t> </t><t>after</t><t> </t><c>NUMBER3</c><t> </t><t>tries</t></tail></rule>
  <rule><head><n>InfoOrWarn</n></head><tail><t>INFO</t></tail></rule>
  <rule><head><n>InfoOrWarn</n></head><tail><t>WARN</t></tail></rule>
  <rule><head><n>GetOrPost</n></head><tail><t>GET</t></tail></rule>
  <rule><head><n>GetOrPost</n></head><tail><t>POST</t></tail></rule>
</grammar>
