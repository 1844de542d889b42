project(
  'wakeline',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')
app_id = 'org.wakeline.Wakeline'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DGETTEXT_PACKAGE="wakeline"',
  '-DWL_VERSION="@0@"'.format(meson.project_version()),
  '-DWL_APP_ID="@0@"'.format(app_id),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-Wno-unused-parameter', # GLib callbacks have fixed signatures.
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wvla',
  language: 'c',
)

glib = dependency('glib-2.0', version: '>= 2.74')
if glib.version().version_compare('>= 2.76')
  # g_string_append() is a macro there, whose variables shadow each other when calls are nested.
  add_project_arguments('-Wno-shadow', language: 'c')
endif
gio = dependency('gio-2.0')
json_glib = dependency('json-glib-1.0')
zstd = dependency('libzstd')
traceevent = dependency('libtraceevent')

subdir('model')
subdir('capture')
subdir('gui/document')
subdir('gui/draw')
subdir('gui/cli')
import('fs').read('po/LINGUAS') # Only so that a new language makes Meson configure again.
subdir('po')

# The programs find each other side by side, in the build tree and once installed.
recorder = executable('wakeline-record', dependencies: capture_program, install: true)
ctf_decoder = executable('wakeline-ctf', dependencies: ctf_program, install: true)
format_trial = executable(
  'wakeline-formats',
  format_trial_sources,
  include_directories: 'model',
  dependencies: [traceevent, glib.partial_dependency(compile_args: true)],
  install: true,
)
described_programs = [
  executable('wakeline', dependencies: cli_program, link_depends: format_trial, install: true),
]
if get_option('window')
  subdir('gui/window')
  described_programs += executable('wakeline-window', dependencies: window_program, install: true)
endif
alias_target('programs', described_programs, recorder, ctf_decoder, format_trial, catalogues)

subdir('data')
install_data('README.md', install_dir: datadir / 'doc/wakeline')
install_subdir('docs', install_dir: datadir / 'doc/wakeline')

if get_option('tests') and get_option('window')
  subdir('tests')
  executable('window-probe', dependencies: probe_program)
endif
