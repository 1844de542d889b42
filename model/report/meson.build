model_sources += files(
  'excerpt/chrome.c',
  'excerpt/cut.c',
  'excerpt/event-lines.c',
  'excerpt/excerpt.c',
  'excerpt/origin.c',
  'excerpt/used-symbols.c',
  'labels.c',
  'notes.c',
  'summary.c',
)
model_private += dat_writer
