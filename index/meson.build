sources += files(
  'base/error.c', 'base/isa.c', 'base/memory.c', 'base/platform.c', 'base/version.c',
  'columns.c', 'lanes/pack_table.c',
)
subdir('quality')
subdir('quick')
