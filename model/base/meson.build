# The recorder links this too, so it needs GLib alone.
base_sources = files(
  'arena.c',
  'column.c',
  'cpu-list.c',
  'decimals.c',
  'error.c',
  'file.c',
  'json.c',
  'memory.c',
  'names.c',
  'nearby.c',
  'out-of-memory.c',
  'output.c',
  'program.c',
  'spill.c',
  'symbols.c',
  'text.c',
  'units.c',
)

base = declare_dependency(
  link_with: static_library(
    'base',
    base_sources,
    c_args: '-DWL_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    include_directories: '..',
    implicit_include_directories: false, # Or limits.h would hide the C library's.
    dependencies: glib,
  ),
  include_directories: '..',
  dependencies: glib,
)

model_sources += files('job.c', 'team.c') # The first takes GIO.
