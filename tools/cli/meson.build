wanted = get_option('tools').require(host_machine.system() != 'windows',
  error_message: 'The stillframe command needs a POSIX system')
needs = [
  dependency('assimp', required: wanted),
  dependency('jansson', required: wanted),
  dependency('libpng', required: wanted),
  dependency('popt', required: wanted),
  cc.find_library('csv', has_headers: 'csv.h', required: wanted),
  dependency('threads'),
]

# For the benchmarks: tools/cli/model/model.h.
model_loader_dep = dependency('', required: false)
foreach need : needs
  if not need.found()
    subdir_done()
  endif
endforeach

command_dep = declare_dependency(
  compile_args: ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64'],
  include_directories: private_include,
  dependencies: [needs, stillframe_static_dep],
)
command_parts = static_library('command_parts',
  files(
    'base/buffer.c', 'base/files.c', 'base/pool.c', 'base/report.c', 'base/text.c',
    'model/formats.c', 'model/importer.c', 'model/matrix.c', 'model/mend_obj.c', 'model/mend_ply.c',
    'model/model.c', 'model/triangles.c',
    'table/cell.c', 'table/number.c', 'table/reader.c', 'table/writer.c',
  ),
  dependencies: command_dep,
)
model_loader_dep = declare_dependency(
  link_with: command_parts, include_directories: private_include, dependencies: needs)
