model_sources += files(
  'distribution.c',
  'latency.c',
)
