datadir = get_option('datadir')

# Copied, so that the programs find it in the build tree too.
configure_file(
  input: 'sample.dat',
  output: 'sample.dat',
  copy: true,
  install_dir: datadir / 'wakeline',
)
install_data(app_id + '.desktop', install_dir: datadir / 'applications')
install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')

# The programs read a compiled copy of their own, so they run from the build tree or any prefix.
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
install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
gnome.post_install(glib_compile_schemas: true)
