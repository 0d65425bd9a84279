suites += {
  'channel': files('channel.c'),
  'channel_threads': files('threads.c'),
}

spin = find_program('spin', required: false)
if spin.found() and not meson.is_cross_build()
  claims = [
    'the_protocol_holds', 'early_reuse_is_caught', 'a_stale_entry_is_caught',
    'a_waiting_reader_is_caught', 'an_unwrapped_count_is_caught',
  ]
  foreach fault : range(claims.length())
    test(claims[fault], find_program('check_protocol.sh'),
      args: [spin.full_path(), files('protocol.pml'), fault.to_string()],
      suite: 'model',
      timeout: 300,
    )
  endforeach
endif
