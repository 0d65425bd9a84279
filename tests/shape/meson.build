qhull = dependency('qhull_r', required: false)
suites += {'hull': files('hull.c', 'clouds.c')}
if qhull.found()
  suites += {'hull_oracle': files('hull_oracle.c', 'clouds.c')}
  suite_dependencies += {'hull_oracle': [qhull]}
endif
