<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/wakeline/Wakeline/figures">
    <file>export-dialog.ui</file>
    <file>presentation.ui</file>
    <file>task-style-row.ui</file>
  </gresource>
</gresources>
