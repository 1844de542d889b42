model_sources += files(
  'captions.c',
  'excerpt/chrome.c',
  'excerpt/cut.c',
  'excerpt/event-lines.c',
  'excerpt/excerpt.c',
  'labels.c',
  'notes.c',
  'summary.c',
  'verdict.c',
)
model_private += dat_writer
