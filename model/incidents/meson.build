model_sources += files(
  'changes.c',
  'compare.c',
  'comparison.c',
  'gathering.c',
  'gist.c',
  'grouping.c',
  'incidents.c',
  'overlaps.c',
  'problems.c',
  'recurrence.c',
  'stop.c',
  'suspects.c',
)
