model_sources += files(
  'cycles.c',
  'distribution.c',
  'gate.c',
  'habit.c',
  'histogram.c',
  'latency.c',
  'migrations.c',
  'rests.c',
  'run-queue.c',
  'samples.c',
)
