<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="tiles" tilewidth="64" tileheight="64" tilecount="32" columns="8" objectalignment="center">
 <image source="tiles.png" width="512" height="256"/>
 <tile id="8" type="door"/>
 <tile id="9" type="door">
  <properties>
   <property name="key" value="silver"/>
  </properties>
 </tile>
 <tile id="10" type="door">
  <properties>
   <property name="key" value="gold"/>
  </properties>
 </tile>
 <tile id="11" type="push_wall"/>
 <tile id="12" type="grate"/>
 <tile id="18" type="sky"/>
 <tile id="19" type="start"/>
 <tile id="20" type="exit"/>
 <tile id="21" type="guard"/>
 <tile id="22" type="hound"/>
 <tile id="23" type="brute"/>
 <tile id="24" type="silver_key"/>
 <tile id="25" type="gold_key"/>
 <tile id="26" type="bullets"/>
 <tile id="27" type="roast"/>
 <tile id="28" type="chest"/>
 <tile id="29" type="barrel"/>
 <tile id="30" type="lamp"/>
 <tile id="31" type="brazier"/>
</tileset>
