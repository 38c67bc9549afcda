core_sources += files(
  'builder.c',
  'document.c',
  'json_events.c',
  'members.c',
  'packed.c',
  'source.c',
  'value.c',
  'yaml_events.c',
)
