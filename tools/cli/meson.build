wanted = features['tools'].require(host_machine.system() != 'windows',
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
  compile_args: [
    '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
    '-DSTILLFRAME_VERSION="@0@"'.format(meson.project_version()),
  ],
  include_directories: private_include,
  dependencies: [needs, stillframe_static_dep],
)
command_parts = static_library('command_parts',
  files(
    'base/buffer.c', 'base/files.c', 'base/pool.c', 'base/report.c', 'base/text.c',
    'model/formats.c', 'model/glb.c', 'model/importer.c', 'model/matrix.c', 'model/mend_gltf.c',
    'model/mend_obj.c', 'model/mend_ply.c', 'model/model.c', 'model/solids.c', 'model/triangles.c',
    'table/cell.c', 'table/number.c', 'table/reader.c', 'table/writer.c',
  ),
  dependencies: command_dep,
)
model_loader_dep = declare_dependency(
  link_with: command_parts, include_directories: private_include, dependencies: needs)

command = executable('stillframe',
  files(
    'main.c',
    'commands/ask.c', 'commands/camera.c', 'commands/command.c', 'commands/demo.c',
    'commands/diff.c', 'commands/export.c', 'commands/filter.c', 'commands/frames.c',
    'commands/help.c', 'commands/import.c', 'commands/inspect.c', 'commands/rays.c',
    'commands/render.c', 'commands/simulate.c', 'commands/viewshed.c', 'commands/volumes.c',
    'picture/canvas.c', 'picture/map.c', 'picture/scout.c', 'picture/shade.c', 'picture/view.c',
    'scene/bodies.c', 'scene/crowd.c', 'scene/level.c', 'scene/names.c', 'scene/source.c',
    'scene/town.c',
  ),
  link_with: command_parts,
  dependencies: command_dep,
  install: true,
)

if meson.can_run_host_binaries()
  custom_target('manual',
    command: [command, '--manual'],
    capture: true,
    output: 'stillframe.1',
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

cmocka = dependency('cmocka', required: features['tests'])
if not cmocka.found()
  subdir_done()
endif
test_folder = meson.project_source_root() / 'tests/cli'
foreach name : ['numbers', 'tables']
  test('cli_' + name,
    executable('test_' + name, test_folder / name + '.c', '../../tests/support/check.c',
      link_with: command_parts, dependencies: [command_dep, cmocka]),
    timeout: 300,
  )
endforeach

# Debian's pytest-3 runs on Debian's Python, whatever `python3` is.
pytest = find_program('pytest-3', 'pytest', required: features['tests'])
if not (pytest.found() and meson.can_run_host_binaries())
  subdir_done()
endif
write_match = executable('write_match', test_folder / 'write_match.c',
  dependencies: stillframe_static_dep)
topics = ['models', 'pictures', 'queries', 'recordings', 'usage']
if get_option('b_sanitize') == 'none' and not get_option('b_coverage')
  # Instrumented, the first is slow, and the second can be neither traced nor confined.
  topics += ['walkthrough', 'faults']
endif
foreach topic : topics
  test('cli_' + topic, pytest,
    args: ['-q', '-p', 'no:cacheprovider', test_folder / 'test_' + topic + '.py'],
    env: {
      'STILLFRAME': command.full_path(),
      'WRITE_MATCH': write_match.full_path(),
      'PYTHONDONTWRITEBYTECODE': '1',
      'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1',
    },
    depends: [command, write_match],
    timeout: 300,
  )
endforeach
