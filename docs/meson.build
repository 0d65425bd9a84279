# Each example checks its own result, and sees only the public headers.
foreach name : ['first_ray', 'sight_threads', 'mirror', 'lag_compensation', 'picking', 'vision']
  test('example_' + name,
    executable('example_' + name, 'examples' / name + '.c',
      dependencies: [stillframe_static_dep, dependency('threads')]),
    suite: 'examples',
  )
endforeach

test('the_readme_shows_the_first_example', find_program('examples/check_readme.sh'),
  args: files('../README.md', 'examples/first_ray.c'),
  suite: 'examples',
)
