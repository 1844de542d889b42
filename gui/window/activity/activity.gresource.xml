<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/wakeline/Wakeline/activity">
    <file>flame-page.ui</file>
  </gresource>
</gresources>
