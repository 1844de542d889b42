model_sources += files(
  'compare.c',
  'incidents.c',
  'suspects.c',
)
