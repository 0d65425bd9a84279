/* Writes chunks in groups, each of which reaches the sink whole or not at all, and keeps the
 * lists of their headers that let a reader open the file without scanning it. */
#ifndef SNAPSHOT_RECORDING_CHUNK_WRITER_H
#define SNAPSHOT_RECORDING_CHUNK_WRITER_H

#include "snapshot/recording/chunk.h"

#include <stillframe/recording.h>

typedef struct chunk_writer {
    still_sink sink;
    uint64_t written; /* the bytes that the sink has taken */
    bool stuck;       /* a failed write could not be undone */

    buffer group;       /* what the next commit writes; a payload is added at its end */
    size_t chunk_start; /* within `group`, of the chunk that was begun last */

    buffer headers;           /* of the last list and each chunk after it, `group` included */
    size_t committed_headers; /* the bytes of those that are not in `group` */
} chunk_writer;

/* Starts a group, and returns the status of writing a list if one was due. */
still_status still_writer_begin_group(chunk_writer *writer, still_error *error);

/* A chunk's payload is what is added to `group` between these two. False: out of memory. */
bool still_writer_begin_chunk(chunk_writer *writer);
bool still_writer_end_chunk(chunk_writer *writer, uint32_t kind, uint64_t label0, uint64_t label1);

/* Both of those, about a payload that is ready. */
bool still_writer_add_chunk(chunk_writer *writer, const buffer *payload, uint32_t kind,
                            uint64_t label0, uint64_t label1);

/* A group that is not committed, or whose commit fails, is dropped when the next one begins. */
still_status still_writer_commit(chunk_writer *writer, still_error *error);

/* Writes the preamble. */
still_status still_writer_start(chunk_writer *writer, still_error *error);

/* Writes the last list and the end mark. */
still_status still_writer_finish(chunk_writer *writer, still_error *error);

#endif
