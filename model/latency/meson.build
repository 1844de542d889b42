model_sources += files(
  'distribution.c',
  'gate.c',
  'histogram.c',
  'latency.c',
  'migrations.c',
  'run-queue.c',
  'samples.c',
)
