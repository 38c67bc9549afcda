# The core: everything that needs neither a socket nor Redis. libberth is made of it.
core_sources = []
subdir('base')
subdir('document')
subdir('wire')
subdir('forest')
subdir('manifest')
subdir('model')
subdir('policy')
subdir('engine')
subdir('check')

core_includes = [include_directories('.', '../include'), proto_include]
core_libraries = [
  cc.find_library('m'),
  dependency('libprotobuf-c'),
  dependency('libxxhash'),
  dependency('threads'),
  dependency('yajl'),
  dependency('yaml-0.1'),
]

core_archive = static_library('core', core_sources, proto_generated,
  include_directories: core_includes, dependencies: core_libraries, pic: true)
core = declare_dependency(link_with: core_archive, sources: proto_headers,
  include_directories: core_includes, dependencies: core_libraries)

subdir('api')
