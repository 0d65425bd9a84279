foreach topic : ['roundtrip', 'damage', 'faults', 'files']
  suites += {'recording_' + topic: files(topic + '.c', 'fixture.c')}
endforeach
suite_dependencies += {'recording_roundtrip': [
  declare_dependency(compile_args: '-DGOLDEN_FOLDER="@0@"'.format(meson.current_source_dir() / 'golden')),
]}

# It stands in for glibc's calls, by the names that they have there.
if cc.get_define('__GLIBC__', prefix: '#include <limits.h>') != ''
  suites += {'recording_system': files('system.c', 'fixture.c')}
  suite_dependencies += {'recording_system': [
    declare_dependency(link_args: '-Wl,--wrap=write,--wrap=pread64,--wrap=fsync,--wrap=close'),
  ]}
endif
