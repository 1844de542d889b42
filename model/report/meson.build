model_sources += files(
  'captions.c',
  'change-words.c',
  'excerpt/chrome.c',
  'excerpt/cut.c',
  'excerpt/event-lines.c',
  'excerpt/excerpt.c',
  'labels.c',
  'notes.c',
  'pool.c',
  'problem-words.c',
  'settings-words.c',
  'summary.c',
  'verdict.c',
)
model_private += dat_writer
