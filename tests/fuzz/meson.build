# tools/fuzz configures a build with this flag. In any other, a target replays the files it is given.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
sample_trace = meson.project_source_root() / 'tests/traces/planted-lock-waking.dat'

# Only what parses, so that no input can make these targets trace or execute anything.
recorder_parsers = declare_dependency(
  link_with: static_library(
    'recorder-parsers',
    '../../capture/client/account.c',
    '../../capture/client/arguments.c',
    '../../capture/client/output.c',
    '../../capture/client/presets.c',
    '../../capture/common/language.c',
    '../../capture/common/report.c',
    '../../capture/common/settings.c',
    '../../capture/common/setup.c',
    '../../capture/common/text.c',
    include_directories: '../../capture',
    dependencies: base,
  ),
  include_directories: '../../capture',
  dependencies: base,
)

foreach name, subject : {
  'arguments': recorder_parsers,
  'filter': model,
  'preset': recorder_parsers,
  'session': draw,
  'trace': model,
}
  executable(
    'fuzz-' + name,
    [name + '.c', 'scratch.c'] + (fuzzing ? [] : ['replay.c']),
    c_args: '-DSAMPLE_TRACE="@0@"'.format(sample_trace),
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
    link_depends: format_trial,
    dependencies: subject,
  )
endforeach
