executable(
  'test-session',
  'test-session.c',
  c_args: '-DTESTS="@0@"'.format(meson.project_source_root() / 'tests'),
  dependencies: draw,
)
