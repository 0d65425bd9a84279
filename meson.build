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
# xxHash is compiled in from its header, so nothing links to it, and the header alone will do.
xxhash = dependency('libxxhash', version: '>=0.8', required: not cc.has_header('xxhash.h'))
xxhash = xxhash.found() ? xxhash.partial_dependency(includes: true, compile_args: true) : []

is_x86 = host_machine.cpu_family() in ['x86', 'x86_64']
if cc.get_argument_syntax() == 'msvc'
  exact_args = ['/fp:precise']
  library_args = exact_args
  avx2_args = ['/arch:AVX2']
  add_project_arguments('/experimental:c11atomics', '/utf-8', '-D_CRT_SECURE_NO_WARNINGS',
    language: 'c')
else
  # The same bits on every machine: no fused multiply-add, and no x87 excess precision.
  # The other two change no result; they let loops of plain arithmetic be vectorised.
  exact_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']
  if host_machine.cpu_family() == 'x86'
    exact_args += ['-msse2', '-mfpmath=sse']
    # gcc notes that 64-bit atomics were once laid out otherwise. No public type holds one.
    add_project_arguments(cc.get_supported_arguments('-Wno-psabi'), language: 'c')
  endif
  # A target's own arguments come after the host's CFLAGS, and so overrule them. Link-time
  # optimisation would inline our arithmetic into code with other rules.
  library_args = ['-fno-fast-math', '-fno-lto'] + exact_args
  avx2_args = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt']
  # Else gcc copies a hit or a record 16 bytes at a time.
  avx2_args += cc.get_supported_arguments('-mmove-max=256', '-mstore-max=256')
  if is_x86 and host_machine.system() in ['windows', 'cygwin'] and cc.get_id() == 'gcc'
    # There gcc spills AVX registers with aligned moves, to a stack that is aligned to only 16 bytes
    # (gcc bug 54412). The cure needs binutils 2.38.
    library_args += '-Wa,-muse-unaligned-vector-move'
  endif
  add_project_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
    language: 'c')
endif
add_project_arguments(exact_args, language: 'c')
library_args += '-DSTILL_BUILDING'
# gcc pairs up the fields of our vectors, and then stalls on reading back what it stored.
library_args += cc.get_supported_arguments('-fno-tree-slp-vectorize')
# On x86 it also clears a struct with a string instruction, which is slower to start than a call.
library_args += cc.get_supported_arguments('-mstringop-strategy=libcall')

isa_flags = {'scalar': []}
if is_x86
  isa_flags += {'sse2': [], 'avx2': avx2_args}
elif host_machine.cpu_family() == 'aarch64'
  isa_flags += {'neon': []}
endif

public_include = include_directories('include')
private_include = include_directories('.', 'include')

sources = []  # compiled once
kernels = []  # compiled once for each instruction set
subdir('index')
subdir('lib')
subdir('snapshot')

kernel_args = {}
objects = []
foreach isa, flags : isa_flags
  if isa != 'avx2' and 'avx2' in isa_flags and get_option('b_sanitize') != 'none'
    # These would take minutes to compile, and the AVX2 copy checks the scopes of the same source.
    flags += ['-DSTILL_INLINE_FREELY']
    flags += cc.get_supported_arguments('-fno-sanitize-address-use-after-scope')
  endif
  kernel_args += {
    isa: library_args + flags + ['-DSTILL_ISA=' + isa, '-DSTILL_ISA_' + isa.to_upper()],
  }
  objects += static_library('kernels_' + isa, kernels,
    c_args: kernel_args[isa],
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

# Before 1.0 a minor version may change the interface, so it is part of the soname.
version_parts = meson.project_version().split('.')
interface_version = version_parts[0] + '.' + version_parts[1]
installs_library = not get_option('wheel')

# Compiled apart, or pkg-config would make hosts require xxHash, which is already compiled in.
objects += static_library('common', sources,
  c_args: library_args,
  include_directories: private_include,
  dependencies: xxhash,
  gnu_symbol_visibility: 'hidden',
  pic: true,
).extract_all_objects(recursive: false)

libraries = both_libraries('stillframe',
  objects: objects,
  link_language: 'c',
  include_directories: public_include,
  dependencies: libm,
  version: meson.project_version(),
  soversion: interface_version,
  install: installs_library,
)
stillframe_shared_dep = declare_dependency(
  link_with: libraries.get_shared_lib(), include_directories: public_include)
stillframe_static_dep = declare_dependency(
  link_with: libraries.get_static_lib(), include_directories: public_include, dependencies: libm)
# The first override also answers a host that asks for neither kind.
kinds = [[false, stillframe_shared_dep], [true, stillframe_static_dep]]
if get_option('default_library') == 'static'
  kinds = [kinds[1], kinds[0]]
endif
foreach kind : kinds
  meson.override_dependency('stillframe', kind[1], static: kind[0])
endforeach
stillframe_dep = kinds[0][1]

if installs_library
  install_subdir('include/stillframe', install_dir: get_option('includedir'))
  import('pkgconfig').generate(libraries,
    description: 'Frozen snapshots of a world of bodies, with lock-free ray and overlap queries')
  subdir('tools/cmake')
endif

# As a subproject, only the library is built unless the host asks for more.
features = {}
foreach name : ['tools', 'python', 'tests', 'benchmarks']
  features += {name: get_option(name).disable_auto_if(meson.is_subproject())}
endforeach
subdir('tools')
if features['tests'].allowed()
  subdir('tests')
  subdir('tests/portability')
  subdir('docs')
endif
subdir('bench')
