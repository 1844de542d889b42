window_sources += files(
  'incidents.c',
)
