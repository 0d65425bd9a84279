/* Builds a recording's geometry when a frame first needs it, and keeps it while it is in use. */
#ifndef SNAPSHOT_RECORDING_GEOMETRY_READER_H
#define SNAPSHOT_RECORDING_GEOMETRY_READER_H

#include "snapshot/recording/chunk_reader.h"
#include "snapshot/recording/stored_shape.h"

typedef struct geometry_entry {
    size_t chunk;
    const still_geometry *loaded; /* or NULL */
    struct geometry_entry *next_loaded;
} geometry_entry;

typedef struct geometry_reader {
    chunk_reader *chunks;
    geometry_entry *entries; /* one for each geometry chunk */
    size_t count;
    geometry_entry *last_loaded; /* starts a list that has each compound before its parts */
    size_t loaded_bytes;
    size_t kept_bytes; /* what the last trim left */
} geometry_reader;

/* False: out of memory. */
bool still_geometry_reader_init(geometry_reader *reader, chunk_reader *chunks);

/* How many geometry chunks come before that chunk. */
size_t still_geometry_count_before(const geometry_reader *reader, size_t chunk_number);

/* `number` is as in stored_shape, so 0 gives NULL. The result is valid until the next trim. */
still_status still_geometry_load(geometry_reader *reader, size_t number,
                                 const still_geometry **geometry, still_error *error);

/* Frees the geometry that nothing else holds, if enough has been loaded since the last time. */
void still_geometry_reader_trim(geometry_reader *reader);

void still_geometry_reader_free(geometry_reader *reader);

#endif
