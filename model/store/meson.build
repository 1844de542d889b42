model_sources += files(
  'event.c',
  'outline.c',
  'settings.c',
  'stream.c',
)
