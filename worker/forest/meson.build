core_sources += files(
  'allocate.c',
  'calls.c',
  'describe.c',
  'seats.c',
  'state.c',
  'trees.c',
)
