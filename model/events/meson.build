model_sources += files(
  'decoder.c',
  'density.c',
  'event-set.c',
  'order.c',
  'stack.c',
)
