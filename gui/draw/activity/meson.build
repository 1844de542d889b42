draw_sources += files('activity-rows.c')
