core_sources += files(
  'arguments.c',
  'berth_config.c',
  'config.c',
  'kueue_config.c',
  'policy.c',
  'profiles.c',
  'resources.c',
  'show.c',
)
core_sources += embed.process('profiles/kueue.yaml', 'profiles/kueue-fair.yaml')
