core_sources += files('check.c')
