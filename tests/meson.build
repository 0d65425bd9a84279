cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

# Each folder adds {name: sources} to `suites`, and to `support` what other folders may use too.
suites = {}
suite_dependencies = {}
support = files('support/allocator.c', 'support/check.c', 'support/executor.c')
subdir('base')
subdir('index')
subdir('shape')
subdir('world')
subdir('rays')
subdir('volumes')
subdir('channel')
subdir('picking')
subdir('step')
subdir('recording')
subdir('limits')
subdir('fuzz')

test_dependencies = [stillframe_static_dep, cmocka, xxhash, dependency('threads')]
test_support = static_library('test_support', support,
  include_directories: private_include, dependencies: test_dependencies)
foreach name, suite : suites
  test(name,
    executable('test_' + name, suite,
      include_directories: private_include,
      link_with: test_support,
      dependencies: test_dependencies + suite_dependencies.get(name, []),
    ),
    timeout: 300,
  )
endforeach
