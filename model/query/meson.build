model_sources += files(
  'activity-tables.c',
  'event-table.c',
  'examples.c',
  'groups.c',
  'incident-tables.c',
  'module.c',
  'percentile.c',
  'rows-out.c',
  'scan.c',
  'sql.c',
  'tables.c',
  'task-tables.c',
  'wait-tables.c',
  'wanted.c',
)
model_private += dependency('sqlite3', version: '>= 3.40')
