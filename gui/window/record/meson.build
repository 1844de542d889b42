window_sources += files(
  'command-line.c',
  'dialog.c',
  'event-choice.c',
  'event-page.c',
  'live-plot.c',
  'preset-row.c',
  'probe-list.c',
  'record.c',
  'recorder.c',
  'run-page.c',
  'setup-page.c',
  'tracer-row.c',
)
window_sources += gnome.compile_resources(
  'record-resources',
  'record.gresource.xml',
  c_name: 'record',
)
