draw_sources += files('plot-rows.c')
