<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/wakeline/Wakeline/record">
    <file>dialog.ui</file>
    <file>event-page.ui</file>
    <file>run-page.ui</file>
    <file>setup-page.ui</file>
  </gresource>
</gresources>
