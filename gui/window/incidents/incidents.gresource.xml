<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/wakeline/Wakeline/incidents">
    <file>compare-window.ui</file>
    <file>incident-entry.ui</file>
    <file>incidents-page.ui</file>
    <file>latency-page.ui</file>
    <file>parts-view.ui</file>
    <file>statistics-page.ui</file>
    <file>why-page.ui</file>
  </gresource>
</gresources>
