suites += {
  'builder': files('builder.c', 'tree_check.c'),
  'mesh': files('mesh.c', 'tree_check.c'),
  'mesh_closed': files('closed.c'),
  'heightfield': files('heightfield.c', 'tree_check.c'),
  'index': files('index.c', 'tree_check.c'),
}
