<?xml version="1.0" encoding="UTF-8"?>
<grammar version="1">
  <tokenizer name="words"/>
  <origin>
    <strategy>treebank</strategy>
    <settings>{"parents": 0, "siblings": 1, "splits": 1, "smoothing": 0.7, "plain": false}</settings>
    <account>{"seed": 0, "trees": 80, "tokens": 526}</account>
  </origin>
  <token-class id="&lt;word-ling&gt;">
    <name>&lt;word-ling&gt;</name>
    <pattern>(?s)(?!.*\d)(?![A-Z])(?=.*\w)(?!.*-).+ling</pattern>
    <example>aceoling</example>
    <example>cdabling</example>
    <example>obealing</example>
  </token-class>
  <token-class id="&lt;word-ing&gt;">
    <name>&lt;word-ing&gt;</name>
    <pattern>(?s)(?!.*\d)(?![A-Z])(?=.*\w)(?!.*-).+ing</pattern>
    <example>aceoling</example>
    <example>cdabling</example>
    <example>obealing</example>
  </token-class>
  <token-class id="&lt;word-ng&gt;">
    <name>&lt;word-ng&gt;</name>
    <pattern>(?s)(?!.*\d)(?![A-Z])(?=.*\w)(?!.*-).+ng</pattern>
    <example>aceoling</example>
    <example>cdabling</example>
    <example>obealing</example>
  </token-class>
  <token-class id="&lt;word-g&gt;">
    <name>&lt;word-g&gt;</name>
    <pattern>(?s)(?!.*\d)(?![A-Z])(?=.*\w)(?!.*-).+g</pattern>
    <example>aceoling</example>
    <example>cdabling</example>
    <example>obealing</example>
  </token-class>
  <token-class id="&lt;word&gt;">
    <name>&lt;word&gt;</name>
    <pattern>(?s)(?!.*\d)(?![A-Z])(?=.*\w)(?!.*-).+</pattern>
    <example>aceoling</example>
    <example>cdabling</example>
    <example>obealing</example>
  </token-class>
  <token-class id="&lt;any&gt;">
    <name>&lt;any&gt;</name>
    <pattern>(?s).+</pattern>
    <example>aceoling</example>
    <example>cdabling</example>
    <example>obealing</example>
  </token-class>
  <start>S</start>
  <rule probability="0.8705564744659056"><head><n>S</n></head><tail><n>NP//0</n><n>VP</n></tail></rule>
  <rule probability="0.12944352553409447"><head><n>S</n></head><tail><n>NP//1</n><n>VP</n></tail></rule>
  <rule probability="0.504950495049505"><head><n>D</n></head><tail><t>a</t></tail></rule>
  <rule probability="0.49504950495049505"><head><n>D</n></head><tail><t>the</t></tail></rule>
  <rule probability="0.22862147376730754"><head><n>N//0</n></head><tail><t>owl</t></tail></rule>
  <rule probability="0.22046556914899568"><head><n>N//0</n></head><tail><t>mouse</t></tail></rule>
  <rule probability="0.21289618107112585"><head><n>N//0</n></head><tail><t>hen</t></tail></rule>
  <rule probability="0.12672561710696492"><head><n>N//0</n></head><tail><t>fox</t></tail></rule>
  <rule probability="0.12438054835506866"><head><n>N//0</n></head><tail><t>barn</t></tail></rule>
  <rule probability="0.011201081808819001"><head><n>N//0</n></head><tail><t>adbcling</t></tail></rule>
  <rule probability="0.00560054128468401"><head><n>N//0</n></head><tail><t>ieobling</t></tail></rule>
  <rule probability="0.0056005412846840096"><head><n>N//0</n></head><tail><t>beaoling</t></tail></rule>
  <rule probability="0.0056005412846840096"><head><n>N//0</n></head><tail><t>oidcling</t></tail></rule>
  <rule probability="0.005600540904412151"><head><n>N//0</n></head><tail><t>aoedling</t></tail></rule>
  <rule probability="0.005600540904412151"><head><n>N//0</n></head><tail><t>ioceling</t></tail></rule>
  <rule probability="0.005600540904406849"><head><n>N//0</n></head><tail><t>oceiling</t></tail></rule>
  <rule probability="0.0054398473598547"><head><n>N//0</n></head><tail><c>&lt;word-ling&gt;</c></tail></rule>
  <rule probability="0.0053674611936547845"><head><n>N//0</n></head><tail><t>aceoling</t></tail></rule>
  <rule probability="0.0053674611936547845"><head><n>N//0</n></head><tail><t>obdiling</t></tail></rule>
  <rule probability="0.0053674611936547845"><head><n>N//0</n></head><tail><t>bedcling</t></tail></rule>
  <rule probability="0.005153458659785079"><head><n>N//0</n></head><tail><t>obealing</t></tail></rule>
  <rule probability="0.005153458659785079"><head><n>N//0</n></head><tail><t>eaobling</t></tail></rule>
  <rule probability="0.005153458659785079"><head><n>N//0</n></head><tail><t>cdabling</t></tail></rule>
  <rule probability="0.00271992367992735"><head><n>N//0</n></head><tail><c>&lt;word-ing&gt;</c></tail></rule>
  <rule probability="0.001359961839963675"><head><n>N//0</n></head><tail><c>&lt;word-ng&gt;</c></tail></rule>
  <rule probability="0.0006799809199818375"><head><n>N//0</n></head><tail><c>&lt;word-g&gt;</c></tail></rule>
  <rule probability="0.00033999045999091876"><head><n>N//0</n></head><tail><c>&lt;word&gt;</c></tail></rule>
  <rule probability="3.818354396821088e-06"><head><n>N//0</n></head><tail><c>&lt;any&gt;</c></tail></rule>
  <rule probability="0.24916442631599275"><head><n>N//1</n></head><tail><t>hen</t></tail></rule>
  <rule probability="0.22231165776687525"><head><n>N//1</n></head><tail><t>owl</t></tail></rule>
  <rule probability="0.21074758087728962"><head><n>N//1</n></head><tail><t>mouse</t></tail></rule>
  <rule probability="0.13843033036739602"><head><n>N//1</n></head><tail><t>fox</t></tail></rule>
  <rule probability="0.11056250575506121"><head><n>N//1</n></head><tail><t>barn</t></tail></rule>
  <rule probability="0.008323996454094968"><head><n>N//1</n></head><tail><t>adbcling</t></tail></rule>
  <rule probability="0.004637695483147575"><head><n>N//1</n></head><tail><t>obealing</t></tail></rule>
  <rule probability="0.004637695483147575"><head><n>N//1</n></head><tail><t>eaobling</t></tail></rule>
  <rule probability="0.004637695483147575"><head><n>N//1</n></head><tail><t>cdabling</t></tail></rule>
  <rule probability="0.004409995950490436"><head><n>N//1</n></head><tail><t>aceoling</t></tail></rule>
  <rule probability="0.004409995950490435"><head><n>N//1</n></head><tail><t>obdiling</t></tail></rule>
  <rule probability="0.004409995950490435"><head><n>N//1</n></head><tail><t>bedcling</t></tail></rule>
  <rule probability="0.0043052480314786585"><head><n>N//1</n></head><tail><c>&lt;word-ling&gt;</c></tail></rule>
  <rule probability="0.004161998227050306"><head><n>N//1</n></head><tail><t>oceiling</t></tail></rule>
  <rule probability="0.004161998227044662"><head><n>N//1</n></head><tail><t>aoedling</t></tail></rule>
  <rule probability="0.004161998227044662"><head><n>N//1</n></head><tail><t>ioceling</t></tail></rule>
  <rule probability="0.00416199782243392"><head><n>N//1</n></head><tail><t>ieobling</t></tail></rule>
  <rule probability="0.004161997822433919"><head><n>N//1</n></head><tail><t>beaoling</t></tail></rule>
  <rule probability="0.004161997822433919"><head><n>N//1</n></head><tail><t>oidcling</t></tail></rule>
  <rule probability="0.0021526240157393292"><head><n>N//1</n></head><tail><c>&lt;word-ing&gt;</c></tail></rule>
  <rule probability="0.0010763120078696646"><head><n>N//1</n></head><tail><c>&lt;word-ng&gt;</c></tail></rule>
  <rule probability="0.0005381560039348323"><head><n>N//1</n></head><tail><c>&lt;word-g&gt;</c></tail></rule>
  <rule probability="0.00026907800196741615"><head><n>N//1</n></head><tail><c>&lt;word&gt;</c></tail></rule>
  <rule probability="3.0219529451725193e-06"><head><n>N//1</n></head><tail><c>&lt;any&gt;</c></tail></rule>
  <rule probability="0.3641790461473731"><head><n>NP//0</n></head><tail><n>NP//1</n><n>PP</n></tail></rule>
  <rule probability="0.3338612437103603"><head><n>NP//0</n></head><tail><n>D</n><n>N//1</n></tail></rule>
  <rule probability="0.3019597101422666"><head><n>NP//0</n></head><tail><n>D</n><n>N//0</n></tail></rule>
  <rule probability="0.5321484428946139"><head><n>NP//1</n></head><tail><n>D</n><n>N//0</n></tail></rule>
  <rule probability="0.45917475646483835"><head><n>NP//1</n></head><tail><n>D</n><n>N//1</n></tail></rule>
  <rule probability="0.008676800640547738"><head><n>NP//1</n></head><tail><n>NP//1</n><n>PP</n></tail></rule>
  <rule probability="1.0"><head><n>P</n></head><tail><t>near</t></tail></rule>
  <rule probability="1.0"><head><n>PP</n></head><tail><n>P</n><n>NP//1</n></tail></rule>
  <rule probability="0.4125"><head><n>V</n></head><tail><t>saw</t></tail></rule>
  <rule probability="0.3875"><head><n>V</n></head><tail><t>chased</t></tail></rule>
  <rule probability="0.2"><head><n>V</n></head><tail><t>feared</t></tail></rule>
  <rule probability="0.5354625254099394"><head><n>VP</n></head><tail><n>V</n><n>NP//0</n></tail></rule>
  <rule probability="0.4645374745900605"><head><n>VP</n></head><tail><n>V</n><n>NP//1</n></tail></rule>
</grammar>
