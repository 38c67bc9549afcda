core_sources += files(
  'arguments.c',
  'berth_config.c',
  'config.c',
  'effective.c',
  'flow.c',
  'godel_config.c',
  'kai_config.c',
  'kueue_config.c',
  'metrics.c',
  'policy.c',
  'profiles.c',
  'resources.c',
  'switches.c',
  'tiered.c',
  'volcano_config.c',
)
core_sources += embed.process(
  'profiles/godel.yaml',
  'profiles/kai.yaml',
  'profiles/kueue.yaml',
  'profiles/kueue-fair.yaml',
  'profiles/volcano.yaml',
)
