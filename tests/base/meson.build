suites += {
  'base': files('base.c'),
  'host_edits': files('host_edits.c'),
  'misuse': files('misuse.c'),
}
