model_sources += files(
  'complete.c',
  'condition.c',
  'evaluate.c',
  'listing.c',
  'parse.c',
  'run.c',
  'tokens.c',
  'value-names.c',
)
