support += files('yard.c')
foreach topic : ['motion', 'contacts', 'loads', 'pieces',
                 'tunnelling', 'events', 'joints', 'character', 'replay', 'inspect']
  suites += {'step_' + topic: files(topic + '.c')}
endforeach
