model_sources = files('role.c', 'task.c', 'trace.c')
model_private = []
# From the bottom up: a folder includes only those before it.
subdir('base')
subdir('dat-writer')
subdir('symbols')
subdir('tracks')
subdir('store')
subdir('events')
subdir('trackers')
subdir('readers')
subdir('kernel')
subdir('latency')
subdir('explain')
subdir('incidents')
subdir('totals')
subdir('filter')
subdir('plots')
subdir('report')
subdir('query')

model_public = [base, gio, cc.find_library('m')]
model = declare_dependency(
  link_with: static_library(
    'model',
    model_sources,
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
