/* Lets altered bytes past a recording's checksums, to the decoders behind them. */
#ifndef TESTS_RECORDING_SEAL_H
#define TESTS_RECORDING_SEAL_H

#include "snapshot/recording/chunk.h"

/* Rewrites both checksums of each chunk that fits in the file. */
static inline void seal_chunks(uint8_t *bytes, size_t size)
{
    for (size_t at = PREAMBLE_SIZE; at + CHUNK_HEADER_SIZE <= size;) {
        chunk found;
        still_chunk_decode(bytes + at, at, &found);
        if (found.size > size - at - CHUNK_HEADER_SIZE)
            return;
        found.checksum = still_chunk_checksum(bytes + at + CHUNK_HEADER_SIZE, (size_t)found.size);
        still_chunk_encode(&found, bytes + at);
        at = (size_t)chunk_end(&found);
    }
}

#endif
