fs = import('fs')
cmake_folder = get_option('libdir') / 'cmake/stillframe'

# The package finds its files from its own place, so that an installed tree can be moved. Meson
# leaves a folder absolute only if it lies outside the prefix.
cmake_prefix = get_option('prefix')
if not fs.is_absolute(cmake_folder)
  cmake_prefix = '${_still_here}'
  foreach step : cmake_folder.split('/')
    cmake_prefix += '/..'
  endforeach
endif

cmake_facts = {
  'VERSION': meson.project_version(),
  'INTERFACE_VERSION': interface_version,
  'POINTER_SIZE': cc.sizeof('void *'),
  'PREFIX': cmake_prefix,
  'INCLUDEDIR': '${_still_prefix}' / get_option('includedir'),
  'LIBDIR': '${_still_prefix}' / get_option('libdir'),
  'BINDIR': '${_still_prefix}' / get_option('bindir'),
  'SHARED': fs.name(libraries.get_shared_lib().full_path()),
  'STATIC': fs.name(libraries.get_static_lib().full_path()),
  'IMPORT': cc.get_argument_syntax() == 'msvc' ? 'stillframe.lib' : 'libstillframe.dll.a',
  'LIBM': libm.found() ? 'm' : '',
}
foreach name : ['stillframe-config.cmake', 'stillframe-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_facts,
    install_dir: cmake_folder, install_tag: 'devel')
endforeach
