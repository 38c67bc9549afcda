core_sources += files(
  'builder.c',
  'document.c',
  'json_events.c',
  'layouts.c',
  'members.c',
  'packed.c',
  'relay.c',
  'source.c',
  'value.c',
  'yaml_events.c',
)
