datadir = get_option('datadir')

# In the build tree the programs look for these here.
foreach name, target : {
  'docs': meson.project_source_root() / 'docs',
  'locale': '../po',
  'sample.dat': meson.current_source_dir() / 'sample.dat',
  'synth.c': meson.current_source_dir() / 'synth.c',
}
  run_command('ln', '-sfn', target, meson.current_build_dir() / name, check: true)
endforeach
install_data('sample.dat', 'synth.c', install_dir: datadir / 'wakeline')
install_subdir('examples', install_dir: datadir / 'doc/wakeline')

policy = configure_file(
  input: app_id + '.policy.in',
  output: 'untranslated.policy',
  configuration: {'recorder': get_option('prefix') / get_option('bindir') / 'wakeline-record'},
)
to_translate = [[policy, '.policy', 'xml', 'polkit-1/actions']]

if get_option('window')
  to_translate += [
    [app_id + '.desktop.in', '.desktop', 'desktop', 'applications'],
    [app_id + '.metainfo.xml.in', '.metainfo.xml', 'xml', 'metainfo'],
    [app_id + '.mime.xml.in', '.xml', 'xml', 'mime/packages'],
  ]
  install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')

  # The window reads a compiled copy of its own, so it runs from the build tree or any prefix.
  configure_file(
    input: app_id + '.gschema.xml',
    output: 'gschemas.compiled',
    command: [
      find_program('glib-compile-schemas'),
      '--strict',
      '--targetdir=' + meson.current_build_dir(),
      meson.current_source_dir(),
    ],
    install_dir: datadir / 'wakeline',
  )
  gnome.post_install(
    glib_compile_schemas: true,
    gtk_update_icon_cache: find_program('gtk4-update-icon-cache', required: false).found(),
    update_desktop_database: find_program('update-desktop-database', required: false).found(),
    update_mime_database: find_program('update-mime-database', required: false).found(),
  )
endif

foreach file : to_translate
  i18n.merge_file(
    input: file[0],
    output: app_id + file[1],
    type: file[2],
    po_dir: '../po',
    data_dirs: '../po',
    install: true,
    install_dir: datadir / file[3],
  )
endforeach

# These come from running the programs, so a cross build goes without.
if not meson.is_cross_build()
  generate = find_program('generate-from-help')
  foreach file : [
    ['man/wakeline.1.in', 'wakeline.1', get_option('mandir') / 'man1'],
    ['man/wakeline-record.1.in', 'wakeline-record.1', get_option('mandir') / 'man1'],
    ['completion/wakeline.bash.in', 'wakeline', datadir / 'bash-completion/completions'],
    ['completion/wakeline.zsh.in', '_wakeline', datadir / 'zsh/site-functions'],
  ]
    custom_target(
      input: file[0],
      output: file[1],
      command: [generate, '@INPUT@', '@OUTPUT@', described_programs],
      depends: recorder,
      install: true,
      install_dir: file[2],
    )
  endforeach
endif
