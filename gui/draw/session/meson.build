draw_sources += files(
  'apply.c',
  'json-input.c',
  'kernelshark-rows.c',
  'kernelshark.c',
  'read.c',
  'session.c',
  'write.c',
)
