draw_sources += files(
  'apply.c',
  'arrange.c',
  'companions.c',
  'json-input.c',
  'kernelshark.c',
  'processes.c',
  'read.c',
  'session.c',
  'vcpus.c',
  'write.c',
)
