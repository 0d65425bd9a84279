/* Writes each geometry once, and remembers its number by its content hash. */
#ifndef SNAPSHOT_RECORDING_GEOMETRY_WRITER_H
#define SNAPSHOT_RECORDING_GEOMETRY_WRITER_H

#include "snapshot/recording/chunk_writer.h"
#include "snapshot/recording/stored_shape.h"

typedef struct geometry_writer {
    chunk_writer *chunks;
    still_hash128 *hashes; /* of the geometry written so far, in order */
    size_t count, capacity;
    uint32_t *places; /* a hash table of numbers, with 0 where it is empty */
    size_t place_count;
} geometry_writer;

/* Sets `stored`, after adding a chunk to the group for each geometry in the shape that is new.
 * False: out of memory. */
bool still_store_shape(geometry_writer *writer, const still_shape *shape, stored_shape *stored);

/* Forgets all but the first `count`, whose group did not reach the file. */
void still_geometry_writer_rewind(geometry_writer *writer, size_t count);

void still_geometry_writer_free(geometry_writer *writer);

#endif
