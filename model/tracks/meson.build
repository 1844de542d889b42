model_sources += files(
  'gather.c',
  'nest.c',
  'series.c',
  'steps.c',
)
