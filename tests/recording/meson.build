foreach topic : ['roundtrip', 'damage', 'faults', 'files']
  suites += {'recording_' + topic: files(topic + '.c', 'fixture.c')}
endforeach
suite_dependencies += {'recording_roundtrip': [
  declare_dependency(compile_args: '-DGOLDEN_FOLDER="@0@"'.format(meson.current_source_dir() / 'golden')),
]}
