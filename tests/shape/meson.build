qhull = dependency('qhull_r', required: false)
suites += {
  'compound': files('compound.c', 'clouds.c'),
  'hull': files('hull.c', 'clouds.c'),
  'shape': files('shape.c', 'clouds.c'),
}
if qhull.found()
  suites += {'hull_oracle': files('hull_oracle.c', 'clouds.c')}
  suite_dependencies += {'hull_oracle': [qhull]}
endif
