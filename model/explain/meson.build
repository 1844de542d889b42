model_sources += files(
  'contention.c',
  'explain.c',
  'ledger.c',
  'sleep-site.c',
  'subject.c',
  'tracer-subjects.c',
  'walk.c',
)
