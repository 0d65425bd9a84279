google_benchmark = dependency('benchmark', required: features['benchmarks'])
if not (google_benchmark.found() and add_languages('cpp', native: false, required: features['benchmarks']))
  subdir_done()
endif

bench_sources = files(
  'main.c', 'ratios.c', 'recording.c', 'shim.cpp',
  'scene.c', 'recipes.c', 'questions.c', 'stage.c', 'mirror.c', 'ours.c',
  'queries.c', 'engines.c', 'capture.c', 'threads.c', 'picking.c',
  'gameplay.c', 'objects.c', 'index.c', 'model.c',
  '../tests/support/executor.c',
)
bench_dependencies = [stillframe_static_dep, google_benchmark, dependency('threads')]
if model_loader_dep.found()
  bench_dependencies += declare_dependency(dependencies: model_loader_dep, compile_args: '-DBENCH_MODELS')
endif

# The adapters are compiled for this processor, as the peers are. The -L also picks the C++ runtime
# that the peers were built with.
fs = import('fs')
peers = get_option('peers') == '' ? '' : fs.expanduser(get_option('peers'))
adapters = {}
if peers != '' and fs.is_dir(peers / 'include/embree4')
  adapters += {'embree': ['embree.c', '-lembree4', ['-march=native']]}
endif
jolt_config = peers / 'lib/cmake/Jolt/JoltConfig.cmake'
if peers != '' and fs.is_file(jolt_config)
  # Jolt's headers must see the defines that its library saw. The conditional ones are for debugging.
  jolt_args = ['-DNDEBUG', '-fno-rtti', '-ffp-contract=off', '-fno-math-errno']
  foreach word : fs.read(jolt_config).replace('"', ';').split(';')
    if word.startswith('JPH_') and not word.contains('>')
      jolt_args += '-D' + word
    elif word.startswith('-m')
      jolt_args += word
    endif
  endforeach
  adapters += {'jolt': ['jolt.cpp', '-lJolt', jolt_args]}
endif
if peers != '' and adapters.keys().length() == 0
  error('neither Embree 4 nor Jolt is installed in ' + peers)
endif
foreach name, adapter : adapters
  adapter_args = adapter[2] + ['-isystem' + peers / 'include']
  bench_dependencies += declare_dependency(
    link_with: static_library('bench_' + name, adapter[0],
      c_args: adapter_args,
      cpp_args: adapter_args,
      include_directories: private_include,
      override_options: ['cpp_std=c++17'],
      build_by_default: false,
    ),
    compile_args: '-DBENCH_' + name.to_upper(),
    link_args: ['-L' + peers / 'lib', '-Wl,-rpath,' + peers / 'lib', adapter[1]],
  )
endforeach

executable('stillframe-bench', bench_sources,
  include_directories: private_include,
  dependencies: bench_dependencies,
  override_options: ['cpp_std=c++17'],
  build_by_default: false,
)
