model_sources += files(
  'plot.c',
)
