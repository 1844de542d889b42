model_sources += files(
  'block.c',
  'flame.c',
  'pass.c',
  'power.c',
  'span-chart.c',
  'span-sources.c',
  'span-text.c',
  'spans.c',
  'stacks.c',
  'syscall-names.c',
  'tracers.c',
)
