google_benchmark = dependency('benchmark', required: get_option('benchmarks'))
if not (google_benchmark.found() and add_languages('cpp', native: false, required: get_option('benchmarks')))
  subdir_done()
endif

bench_sources = files('main.c', 'ratios.c', 'shim.cpp')

executable('stillframe-bench', bench_sources,
  include_directories: private_include,
  dependencies: [stillframe_static_dep, google_benchmark, dependency('threads')],
  override_options: ['cpp_std=c++17'],
  build_by_default: false,
)
