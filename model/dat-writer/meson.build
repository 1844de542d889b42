# A library of its own, since the recorder links it too.
dat_writer_sources = files('dat-writer.c', 'scratch.c', 'used-symbols.c')

dat_writer = declare_dependency(
  link_with: static_library('dat-writer', dat_writer_sources, dependencies: [base, zstd]),
  dependencies: [base, zstd],
)
