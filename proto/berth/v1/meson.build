# Generated from this folder, so that the headers land where their own includes look: berth/v1/.
proto_outputs = []
foreach name : proto_names
  proto_outputs += [name + '.pb-c.c', name + '.pb-c.h']
endforeach

proto_generated = custom_target('protobuf-c',
  input: proto_files,
  output: proto_outputs,
  command: [find_program('protoc-c'), '--proto_path=' + proto_source_root,
            '--c_out=' + proto_build_root, proto_paths],
)

proto_headers = []
foreach index : range(proto_names.length())
  proto_headers += proto_generated[2 * index + 1]
endforeach
