<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="ruins" tilewidth="16" tileheight="16" tilecount="24" columns="8">
 <image source="ruins.png" width="128" height="48"/>
</tileset>
