executable(
  'planted-workload',
  'planted-workload.c',
  dependencies: dependency('threads'),
  override_options: ['b_sanitize=none'], # It is traced, not tested.
)

executable('test-simulated', 'test-simulated.c', 'simulator.c', 'recorder.c', dependencies: model)
executable('test-programs', 'test-programs.c', 'programs.c', 'recorder.c', dependencies: model)
executable('test-analysis', 'test-analysis.c', 'recorder.c', dependencies: model)
executable('print-waits', 'print-waits.c', dependencies: model)
