threads = dependency('threads')
untouched = ['b_sanitize=none'] # They are traced, not tested.

executable('write-dat', 'write-dat.c', dependencies: dat_writer)
executable('synth', '../../data/synth.c', dependencies: threads, override_options: untouched)

executable('workload', 'workload.c', dependencies: threads, override_options: untouched, pie: true)
# Its addresses differ from its offsets in the file.
executable(
  'workload-fixed',
  'workload.c',
  dependencies: threads,
  override_options: untouched,
  link_args: '-no-pie',
)
