cli_program = declare_dependency(
  sources: files(
    'command.c',
    'event-lines.c',
    'events.c',
    'export.c',
    'info.c',
    'json.c',
    'latency.c',
    'main.c',
    'table.c',
  ),
  dependencies: [draw, json_glib],
)
