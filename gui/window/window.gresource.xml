<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/wakeline/Wakeline">
    <file>events/chips.ui</file>
    <file>events/details.ui</file>
    <file>events/picker.ui</file>
    <file>events/plot-dialog.ui</file>
    <file>events/plots-page.ui</file>
    <file>events/search-bar.ui</file>
    <file>figures/export-dialog.ui</file>
    <file>figures/presentation.ui</file>
    <file>figures/task-style-row.ui</file>
    <file>flame-graph/flame-page.ui</file>
    <file>incidents/compare-window.ui</file>
    <file>incidents/incident-entry.ui</file>
    <file>incidents/incidents-page.ui</file>
    <file>incidents/latency-page.ui</file>
    <file>incidents/parts-view.ui</file>
    <file>incidents/statistics-page.ui</file>
    <file>incidents/why-page.ui</file>
    <file>notes/note-entry.ui</file>
    <file>notes/notes-page.ui</file>
    <file>record/dialog.ui</file>
    <file>record/event-page.ui</file>
    <file>record/run-page.ui</file>
    <file>record/setup-page.ui</file>
    <file>shell/welcome.ui</file>
    <file>shell/window.ui</file>
    <file>shell/workspace.ui</file>
    <file>source/source-pane.ui</file>
    <file>tasks/task-entry.ui</file>
    <file>tasks/task-list.ui</file>
    <file>timeline/row-picker.ui</file>
    <file>timeline/toolbar.ui</file>
    <file>style.css</file>
    <file alias="icons/scalable/apps/org.wakeline.Wakeline.svg">../../data/icons/org.wakeline.Wakeline.svg</file>
  </gresource>
</gresources>
