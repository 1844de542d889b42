window_sources += files(
  'activity.c',
)
