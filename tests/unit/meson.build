# One program for each folder.
criterion = dependency('criterion')
unit_includes = [include_directories('.'), fuzz_includes]
unit_support = files('support.c')

# Criterion reports a leaking test as passed unless the sanitizer aborts.
unit_environment = {
  'ASAN_OPTIONS': 'abort_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:abort_on_error=1:print_stacktrace=1',
}

unit_suites = {}
subdir('engine')
subdir('reading')
subdir('service')

foreach name, sources : unit_suites
  program = executable('test-' + name, sources,
    include_directories: unit_includes, dependencies: [core, service, criterion],
    link_with: api_archive)
  test(name, program, env: unit_environment, timeout: 300)
endforeach
