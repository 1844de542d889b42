model_sources += files(
  'events.c',
  'flame.c',
  'interrupt-facts.c',
  'interrupts.c',
  'markers.c',
  'points.c',
  'runs.c',
  'spans.c',
  'stats.c',
  'tally.c',
  'task-stats.c',
)
