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
