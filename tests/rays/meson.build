support += files('stage.c')
suites += {
  'ray_edges': files('edges.c'),
  'ray_flights': files('flights.c'),
  'ray_levels': files('levels.c'),
  'ray_properties': files('properties.c'),
  'ray_rules': files('rules.c'),
  'ray_shapes': files('shapes.c'),
  'ray_watertight': files('watertight.c'),
}
