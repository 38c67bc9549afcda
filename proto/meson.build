proto_names = [
  'check', 'comparison', 'decision', 'describe', 'explain', 'export', 'forest', 'journal', 'ledger',
  'quota', 'service', 'simulation', 'snapshot', 'storage',
]

proto_files = []
proto_paths = []
foreach name : proto_names
  proto_files += files('berth/v1' / name + '.proto')
  proto_paths += 'berth/v1' / name + '.proto'
endforeach
proto_source_root = meson.current_source_dir()
proto_build_root = meson.current_build_dir()
proto_include = include_directories('.')

subdir('berth/v1')
install_data(proto_files, install_dir: get_option('datadir') / 'berth/proto/berth/v1')
