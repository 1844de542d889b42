model_sources = files(
  'base/arena.c',
  'base/column.c',
  'base/cpu-list.c',
  'base/decimals.c',
  'base/error.c',
  'base/file.c',
  'base/job.c',
  'base/memory.c',
  'base/names.c',
  'base/program.c',
  'base/symbols.c',
  'base/text.c',
  'base/units.c',
  'events/decoder.c',
  'events/density.c',
  'events/event-set.c',
  'events/event.c',
  'events/order.c',
  'events/outline.c',
  'events/stream.c',
  'listing/listing.c',
  'plots/plot.c',
  'task.c',
  'threads/processes.c',
  'threads/vcpus.c',
  'trace.c',
  'trackers/boosts.c',
  'trackers/coverage.c',
  'trackers/fact-log.c',
  'trackers/facts.c',
  'trackers/interrupts.c',
  'trackers/marker-text.c',
  'trackers/markers.c',
  'trackers/moments.c',
  'trackers/replay.c',
  'trackers/roster.c',
  'trackers/scheduler.c',
  'trackers/state-letters.c',
  'trackers/survey.c',
  'trackers/timers.c',
  'trackers/waits.c',
  'tracks/gather.c',
  'tracks/nest.c',
  'tracks/series.c',
  'tracks/steps.c',
)
model_private = []
subdir('readers')
subdir('analysis')
subdir('activity')
subdir('filter')
subdir('excerpt')

model_public = [gio, cc.find_library('m')]
model = declare_dependency(
  link_with: static_library(
    'model',
    model_sources,
    c_args: '-DWL_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    dependencies: model_public + model_private,
  ),
  include_directories: '.',
  dependencies: model_public,
)

ctf_libraries = [model, dependency('babeltrace2')]
ctf_program = declare_dependency(
  link_whole: static_library('ctf-decoder', ctf_decoder_sources, dependencies: ctf_libraries),
  dependencies: ctf_libraries,
)
