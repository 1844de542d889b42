window_sources += files(
  'export-dialog.c',
  'figure-files.c',
  'figure-view.c',
  'figures.c',
  'presentation.c',
  'task-style-row.c',
)
window_sources += gnome.compile_resources(
  'figures-resources',
  'figures.gresource.xml',
  c_name: 'figures',
)
