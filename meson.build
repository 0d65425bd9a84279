project('stillframe', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c17', 'warning_level=3', 'buildtype=release', 'b_ndebug=if-release',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
libm = cc.find_library('m', required: false)
# xxHash is compiled in from its header, so nothing links to it.
xxhash = dependency('libxxhash', version: '>=0.8').partial_dependency(
  includes: true, compile_args: true)

# The same bits on every machine: no fused multiply-add, and no x87 excess precision.
# The other two change no result; they let loops of plain arithmetic be vectorised.
exact_args = cc.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math')
if host_machine.cpu_family() == 'x86'
  exact_args += cc.get_supported_arguments('-msse2', '-mfpmath=sse')
endif
add_project_arguments(exact_args,
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c')

isa_flags = {'scalar': []}
if host_machine.cpu_family() in ['x86', 'x86_64']
  isa_flags += {
    'sse2': [],
    'avx2': cc.get_supported_arguments('-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mpopcnt'),
  }
endif

public_include = include_directories('include')
private_include = include_directories('.', 'include')

sources = []  # compiled once
kernels = []  # compiled once for each instruction set
subdir('index')
subdir('lib')
subdir('snapshot')

library_args = ['-DSTILL_BUILDING']
objects = []
foreach isa, flags : isa_flags
  objects += static_library('kernels_' + isa, kernels,
    c_args: library_args + flags + ['-DSTILL_ISA=' + isa, '-DSTILL_ISA_' + isa.to_upper()],
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

libraries = both_libraries('stillframe', sources,
  objects: objects,
  c_args: library_args,
  include_directories: private_include,
  dependencies: [libm, xxhash],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: '0',
  install: not get_option('wheel'),
)
stillframe_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? libraries.get_static_lib() : libraries.get_shared_lib(),
  include_directories: public_include,
)
stillframe_static_dep = declare_dependency(
  link_with: libraries.get_static_lib(), include_directories: public_include, dependencies: libm)
meson.override_dependency('stillframe', stillframe_dep)

if not get_option('wheel')
  install_subdir('include/stillframe', install_dir: get_option('includedir'))
  import('pkgconfig').generate(libraries,
    description: 'Frozen snapshots of a world of bodies, with lock-free ray and overlap queries')
endif

subdir('tools')
subdir('tests')
subdir('docs')
subdir('bench')
