core_sources += files(
  'amount.c',
  'arena.c',
  'error.c',
  'log.c',
  'names.c',
  'text.c',
  'timestamp.c',
  'vector.c',
)
