sources += files(
  'chunk.c', 'chunk_reader.c', 'chunk_writer.c', 'file.c', 'frame_writer.c', 'geometry_reader.c',
  'geometry_writer.c', 'lookup.c', 'playback.c', 'recorder.c', 'recording.c', 'stored_shape.c',
)
