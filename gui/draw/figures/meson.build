draw_sources += files('figure.c')
