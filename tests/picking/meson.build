suites += {
  'camera': files('camera.c', 'yard.c'),
  'picking_anywhere': files('anywhere.c', 'yard.c'),
  'picking': files('picking.c', 'yard.c'),
  'vision': files('vision.c', 'yard.c'),
}
