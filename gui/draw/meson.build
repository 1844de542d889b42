draw_sources = files(
  'axis.c',
  'canvas.c',
  'figure.c',
  'frame.c',
  'layout.c',
  'overlay.c',
  'overview.c',
  'paint.c',
  'row.c',
  'rows/cpu.c',
  'rows/latency.c',
  'rows/task.c',
  'ruler.c',
  'scatter.c',
  'scene.c',
  'theme.c',
  'viewport.c',
)

draw_public = [model, dependency('pangocairo')]
draw = declare_dependency(
  link_with: static_library('draw', draw_sources, dependencies: draw_public),
  include_directories: '.',
  dependencies: draw_public,
)
