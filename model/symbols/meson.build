# A library of its own, since the recorder links it too.
symbols_libraries = [base, dependency('libelf'), dependency('libdw')]
symbols = declare_dependency(
  link_with: static_library(
    'symbols',
    files('binary.c', 'files.c', 'lines.c', 'unwind.c'),
    dependencies: symbols_libraries,
  ),
  dependencies: symbols_libraries,
)
