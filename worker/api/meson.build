# libberth: the core behind the headers of include/berth.
api_libraries = core_libraries + nng # for MCAD's REST client alone

api_archive = static_library('api',
  files('app_wrapper.c', 'decisions.c', 'forest.c', 'forest_url.c', 'handle.c', 'jobs_order.c',
    'placements.c', 'policy.c', 'preemption.c', 'session.c', 'snapshot.c', 'steps.c', 'units.c'),
  proto_headers,
  include_directories: core_includes, dependencies: api_libraries, pic: true)

libberth = shared_library('berth',
  link_whole: [api_archive, core_archive], dependencies: api_libraries,
  version: meson.project_version(), soversion: 0, install: true)

# In a plain archive every internal name would be global, and could clash with a program's own.
custom_target('libberth.a',
  input: [api_archive, core_archive], output: 'libberth.a',
  command: [find_program('../../scripts/seal-archive'), '@OUTPUT@', '@INPUT@'],
  install: true, install_dir: get_option('libdir'))

install_subdir('../../include/berth', install_dir: get_option('includedir'))
import('pkgconfig').generate(libberth, libraries_private: api_libraries,
  name: 'berth', description: 'Batch and GPU scheduling decisions from Kubernetes manifests')
