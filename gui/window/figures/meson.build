window_sources += files('figures.c')
