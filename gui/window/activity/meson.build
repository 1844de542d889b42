window_sources += files(
  'activity.c',
  'flame-page.c',
  'flame-view.c',
)
window_sources += gnome.compile_resources(
  'activity-resources',
  'activity.gresource.xml',
  c_name: 'activity',
)
