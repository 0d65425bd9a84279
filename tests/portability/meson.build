if not is_variable('test_support')
  subdir_done()
endif

# The vector operations of each instruction set, compiled as the kernels are.
operations = []
foreach isa, arguments : kernel_args
  operations += static_library('operations_' + isa, 'operations.c',
    c_args: arguments, include_directories: private_include)
endforeach
foreach name, links : {'lanes': operations, 'exchange': []}
  test(name,
    executable('test_' + name, name + '.c',
      include_directories: private_include,
      link_with: [test_support, links],
      dependencies: test_dependencies,
    ),
    timeout: 300,
  )
endforeach

test('shared_library',
  executable('test_shared_library', 'shared_library.c',
    c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
    include_directories: private_include,
    dependencies: [stillframe_shared_dep, cmocka],
  ),
)
