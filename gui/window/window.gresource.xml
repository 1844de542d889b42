<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/wakeline/Wakeline">
    <file>notes/note-entry.ui</file>
    <file>notes/notes-page.ui</file>
    <file>rows/row-picker.ui</file>
    <file>style.css</file>
    <file>tasks/task-entry.ui</file>
    <file>tasks/task-list.ui</file>
    <file>timeline/toolbar.ui</file>
    <file>welcome.ui</file>
    <file>window.ui</file>
    <file>workspace.ui</file>
    <file alias="icons/scalable/apps/org.wakeline.Wakeline.svg">../../data/icons/org.wakeline.Wakeline.svg</file>
  </gresource>
</gresources>
