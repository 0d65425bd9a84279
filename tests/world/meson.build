suites += {
  'world_quick': files('quick.c', '../index/tree_check.c'),
  'world_edits': files('edits.c', 'yard.c'),
  'world_snapshots': files('snapshots.c', 'yard.c'),
  'world_history': files('history.c', 'yard.c'),
  'world_shadow': files('shadow.c', 'model.c', 'yard.c'),
  'world_costs': files('costs.c', 'yard.c'),
}
