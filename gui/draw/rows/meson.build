draw_sources += files(
  'boosts.c',
  'counter.c',
  'cpu.c',
  'latency.c',
  'markers.c',
  'row-kinds.c',
  'run-queue.c',
  'task.c',
)
