window_sources += files(
  'event-cells.c',
  'event-view.c',
  'events.c',
)
