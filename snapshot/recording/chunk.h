/* The framing of a recording: its preamble and the header of each chunk. See docs/recordings.md. */
#ifndef SNAPSHOT_RECORDING_CHUNK_H
#define SNAPSHOT_RECORDING_CHUNK_H

#include "snapshot/recording/bytes.h"

enum {
    PREAMBLE_SIZE = 16,
    CHUNK_HEADER_SIZE = 44,
    CHUNK_CHECKED_SIZE = 36, /* all of a header but its own checksum */
};

#define CHUNK_KIND(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum chunk_kind {
    CHUNK_GEOMETRY = CHUNK_KIND('G', 'E', 'O', 'M'), /* label: the content hash */
    CHUNK_NAMES = CHUNK_KIND('N', 'A', 'M', 'E'),
    CHUNK_FRAME = CHUNK_KIND('D', 'I', 'F', 'F'),       /* label: the stamp */
    CHUNK_WHOLE_FRAME = CHUNK_KIND('F', 'U', 'L', 'L'), /* the last frame again, for seeks */
    CHUNK_LIST = CHUNK_KIND('L', 'I', 'S', 'T'),
    CHUNK_END = CHUNK_KIND('D', 'O', 'N', 'E'), /* label: the offset of the last list */
};

typedef struct chunk {
    uint64_t offset; /* of the header */
    uint64_t size;   /* of the payload */
    uint64_t label[2];
    uint64_t checksum; /* of the payload */
    uint32_t kind;
} chunk;

static inline uint64_t chunk_end(const chunk *c)
{
    return c->offset + CHUNK_HEADER_SIZE + c->size;
}

/* The payload's size as a header gives it, unchecked. */
static inline uint64_t chunk_claimed_size(const uint8_t header[CHUNK_HEADER_SIZE])
{
    return load_u64(header + 4);
}

void still_preamble_encode(uint8_t preamble[PREAMBLE_SIZE]);

/* `size` is less than PREAMBLE_SIZE if the file is that short. */
still_status still_preamble_decode(const uint8_t *preamble, size_t size, uint32_t *version,
                                   still_error *error);

uint64_t still_chunk_checksum(const uint8_t *payload, size_t size);

void still_chunk_encode(const chunk *c, uint8_t header[CHUNK_HEADER_SIZE]);

/* Adds a chunk's label and payload to a running hash. */
uint64_t still_chunk_fold(const chunk *c, uint64_t hash);

/* False unless this is a header that was written for that offset. */
bool still_chunk_decode(const uint8_t header[CHUNK_HEADER_SIZE], uint64_t offset, chunk *c);

#endif
