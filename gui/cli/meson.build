cli_program = declare_dependency(
  sources: files(
    'command.c',
    'compare.c',
    'cut.c',
    'events.c',
    'explain.c',
    'explanation.c',
    'export.c',
    'incidents.c',
    'info.c',
    'json.c',
    'latency.c',
    'main.c',
    'stats.c',
    'table.c',
  ),
  dependencies: [draw, json_glib],
)
