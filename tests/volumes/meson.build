support += files('court.c', 'oracle.c', 'random_scene.c')
suites += {
  'cases': files('cases.c'),
  'sharp_hulls': files('sharp.c'),
  'volume_agreement': files('agreement.c'),
  'volume_contact': files('contact.c'),
  'volume_properties': files('properties.c'),
  'volume_rules': files('rules.c'),
}
