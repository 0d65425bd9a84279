subdir('cli')
subdir('python')
