core_sources += files(
  'allocate.c',
  'calls.c',
  'describe.c',
  'rest.c',
  'seats.c',
  'state.c',
  'trees.c',
)
