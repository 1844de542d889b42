draw_sources += files(
  'boosts.c',
  'counter.c',
  'cpu.c',
  'latency.c',
  'markers.c',
  'row-kinds.c',
  'run-queue.c',
  'task.c',
)
draw_sources += files('../charts/chart-axes.c', '../charts/chart-data.c', '../charts/chart-paint.c', '../charts/chart-pick.c')
