<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="wakeline">
  <schema id="org.wakeline.Wakeline" path="/org/wakeline/Wakeline/">
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>"system"</default>
      <summary>Light or dark style</summary>
    </key>
    <key name="snap-markers" type="b">
      <default>true</default>
      <summary>Markers snap to events nearby</summary>
    </key>
    <key name="resume" type="b">
      <default>true</default>
      <summary>A trace opens with the rows, view and filters that it was left with</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1440, 900)</default>
      <summary>The window’s width and height</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>The window is maximized</summary>
    </key>
  </schema>
</schemalist>
