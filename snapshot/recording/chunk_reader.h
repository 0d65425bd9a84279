/* Finds the chunks of a recording, and reads and checks one at a time. */
#ifndef SNAPSHOT_RECORDING_CHUNK_READER_H
#define SNAPSHOT_RECORDING_CHUNK_READER_H

#include "snapshot/recording/chunk.h"

#include <stillframe/recording.h>

typedef struct chunk_reader {
    const still_allocator *allocator;
    still_source source;
    uint32_t version;

    chunk *chunks; /* the complete ones, in the file's order, with no gaps between them */
    size_t count, capacity;

    buffer window; /* the bytes that were read last */
    uint64_t window_offset;
} chunk_reader;

/* Checks the preamble and sets `version`. The reader starts zeroed but for its allocator and its
 * window's, and needs freeing whatever the result. */
still_status still_reader_open(chunk_reader *reader, const still_source *source,
                               still_error *error);

/* Fills `chunks`. After STILL_CORRUPT_FILE it has those that come before the damage. */
still_status still_reader_find_chunks(chunk_reader *reader, still_error *error);

void still_reader_free(chunk_reader *reader);

/* The payload of a chunk whose checksums hold. It is valid until the next read. */
still_status still_reader_read(chunk_reader *reader, size_t number, cursor *payload,
                               still_error *error);

/* Fails with STILL_CORRUPT_FILE: "chunk 7 (DIFF at byte 912) <fault>". */
still_status still_reader_fail(const chunk_reader *reader, size_t number, const char *fault,
                               still_error *error);

/* Fails if decoding the payload met a fault, or left some of it. */
still_status still_reader_check_decoded(const chunk_reader *reader, size_t number,
                                        const cursor *payload, still_error *error);

/* Passes on a failure to make something of a chunk. Unless memory ran out, the chunk is at fault.
 */
still_status still_reader_blame(const chunk_reader *reader, size_t number, const still_error *cause,
                                still_error *error);

/* Where the last complete chunk ends. */
static inline uint64_t reader_end(const chunk_reader *reader)
{
    return reader->count > 0 ? chunk_end(&reader->chunks[reader->count - 1]) : PREAMBLE_SIZE;
}

static inline size_t reader_count_kind(const chunk_reader *reader, uint32_t kind)
{
    size_t count = 0;
    for (size_t i = 0; i < reader->count; i++)
        count += reader->chunks[i].kind == kind;
    return count;
}

static inline bool reader_has_end_mark(const chunk_reader *reader)
{
    return reader->count > 0 && reader->chunks[reader->count - 1].kind == CHUNK_END;
}

#endif
