support += files('oracle.c', 'random_scene.c')
suites += {'volume_properties': files('properties.c')}
