# libFuzzer targets, which `./dev fuzz` builds and runs, over their own copy of the library.
if cc.get_id() != 'clang'
  subdir_done()
endif

sanitizers = '-fsanitize=address,undefined'
# Without __OPTIMIZE__ no inlining is forced, which would take minutes to instrument.
watched = [sanitizers, '-fno-sanitize-recover=all', '-fsanitize=fuzzer-no-link', '-O1', '-g1',
  '-U__OPTIMIZE__', '-UNDEBUG']
# Tracing comparisons finds a parser's magic values, but only slows arithmetic down.
watched_lightly = watched + '-fno-sanitize-coverage=trace-cmp,indirect-calls'

# Only the kernels that the machine is likely to pick are instrumented.
best_isa = 'scalar'
foreach isa, flags : isa_flags
  best_isa = isa
endforeach
fuzzed_objects = []
foreach isa, flags : isa_flags
  fuzzed_objects += static_library('fuzzed_' + isa, kernels,
    c_args: [isa == best_isa ? watched_lightly : '-O0', flags,
      '-DSTILL_ISA=' + isa, '-DSTILL_ISA_' + isa.to_upper()],
    include_directories: private_include,
    build_by_default: false,
  ).extract_all_objects(recursive: false)
endforeach
fuzzed = static_library('fuzzed', sources, 'choose.c', 'question.c',
  objects: fuzzed_objects,
  c_args: watched_lightly,
  include_directories: private_include,
  dependencies: xxhash,
  build_by_default: false,
)

cli = meson.project_source_root() / 'tools/cli'
table_sources = []
foreach name : ['base/buffer', 'base/report', 'base/text', 'table/cell', 'table/number', 'table/reader']
  table_sources += cli / name + '.c'
endforeach
csv = cc.find_library('csv', required: false, disabler: true)
foreach name : ['calls', 'geometry', 'recording', 'table']
  executable('fuzz_' + name, name + '.c', name == 'table' ? table_sources : [],
    c_args: watched + '-D_GNU_SOURCE',
    include_directories: private_include,
    link_with: fuzzed,
    link_args: [sanitizers, '-fsanitize=fuzzer'],
    dependencies: [libm, name == 'table' ? csv : []],
    build_by_default: false,
  )
endforeach
