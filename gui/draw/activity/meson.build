draw_sources += files(
  'activity-rows.c',
  'block-rows.c',
  'duration-plot.c',
  'flame-painter.c',
  'power-rows.c',
  'row-data.c',
  'span-rows.c',
  'tracer-rows.c',
)
