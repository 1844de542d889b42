model_sources += files(
  '../excerpt/chrome.c',
  '../excerpt/cut.c',
  '../excerpt/event-lines.c',
  '../excerpt/excerpt.c',
  '../excerpt/origin.c',
  '../excerpt/used-symbols.c',
  '../plots/plot.c',
  'complete.c',
  'condition.c',
  'evaluate.c',
  'parse.c',
  'run.c',
  'tokens.c',
)
model_private += dat_writer
