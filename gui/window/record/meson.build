window_sources += files('record.c')
