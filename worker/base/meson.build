core_sources += files(
  'amount.c',
  'arena.c',
  'error.c',
  'golang.c',
  'heap.c',
  'log.c',
  'names.c',
  'portable_math.c',
  'quantity.c',
  'text.c',
  'timestamp.c',
  'vector.c',
)
