model_sources += files(
  'event.c',
  'outline.c',
  'stream.c',
)
