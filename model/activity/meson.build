model_sources += []
