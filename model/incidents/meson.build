model_sources += files(
  'compare.c',
  'incidents.c',
  'stop.c',
  'suspects.c',
)
