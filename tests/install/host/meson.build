project('host', 'c', 'cpp')

executable('main', 'main.c', dependencies: dependency('stillframe', static: true))
executable('reader', 'reader.cpp', dependencies: dependency('stillframe', version: '>=0.1'))
