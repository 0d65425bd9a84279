suites += {'limits': files('limits.c')}
