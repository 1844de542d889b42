model_sources += files(
  'decoder.c',
  'density.c',
  'event-set.c',
  'later-symbols.c',
  'order.c',
  'stack.c',
)
