project('host', 'c', 'cpp')

# In this order, since a first request for a static library makes that a subproject's default.
executable('reader', 'reader.cpp', dependencies: dependency('stillframe', version: '>=0.1'))
executable('main', 'main.c', dependencies: dependency('stillframe', static: true))
