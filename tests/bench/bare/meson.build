# What `scripts/bench bridges` compares the bridge with.
foreach bus, library_name : bus_libraries
  bus_library = dependency(library_name, required: get_option(bus))
  if bus_library.found()
    executable('bare-' + bus, 'main.c', bus + '.c', dependencies: bus_library,
      build_by_default: false)
  endif
endforeach

# What `scripts/bench latency` compares the service with.
executable('bare-echo', 'echo.c', dependencies: nng, build_by_default: false)

# What `scripts/bench reading` compares the reader with.
executable('bare-parse', 'parse.c', dependencies: [dependency('yajl'), dependency('yaml-0.1')],
  build_by_default: false)
