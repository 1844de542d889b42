# The trace.dat writer stands alone, so that the capture helper links nothing else of the model.
dat_writer_sources = files('dat-writer.c', 'scratch.c')

dat_writer = declare_dependency(
  link_with: static_library('dat-writer', dat_writer_sources, dependencies: [glib, zstd]),
  include_directories: include_directories('.'),
  dependencies: [glib, zstd],
)
