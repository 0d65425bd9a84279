# The package carries its own copy of the library, so it needs no search path to find one.
package_library = shared_library('_library', 'loops.c',
  name_prefix: '',
  name_suffix: host_machine.system() == 'windows' ? 'dll' : 'so',
  c_args: library_args,
  include_directories: public_include,
  link_whole: libraries.get_static_lib(),
  dependencies: libm,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: package_folder,
  install_tag: 'python-runtime',
)

package_files = [
  '__init__.py', '_camera.py', '_columns.py', '_enums.py', '_errors.py', '_filter.py', '_native.py',
  '_queries.py', '_reader.py', '_recorder.py', '_recording.py', '_results.py', '_shapes.py',
  '_snapshot.py', '_types.py', '_vision.py', '_world.py', 'py.typed',
]
install_data(package_files, install_dir: package_folder, install_tag: 'python-runtime')

# With these copies, the build folder holds a package that can be imported.
foreach name : package_files
  configure_file(input: name, output: name, copy: true)
endforeach
