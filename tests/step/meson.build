support += files('yard.c')
foreach topic : ['motion', 'contacts']
  suites += {'step_' + topic: files(topic + '.c')}
endforeach
