#include "snapshot/recording/chunk.h"

#include "index/base/error.h"

#include <stillframe/recording.h>

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The first byte and the line ending show a transfer that took the file for text. */
static const uint8_t magic[8] = {0x89, 'S', 'T', 'I', 'L', 'L', '\r', '\n'};

bool still_is_recording(const void *bytes, size_t size)
{
    return bytes && size >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

void still_preamble_encode(uint8_t preamble[PREAMBLE_SIZE])
{
    uint8_t *at = put_bytes(preamble, magic, sizeof magic);
    put_u32(put_u32(at, STILL_RECORDING_VERSION), ~(uint32_t)STILL_RECORDING_VERSION);
}

still_status still_preamble_decode(const uint8_t *preamble, size_t size, uint32_t *version,
                                   still_error *error)
{
    if (size < PREAMBLE_SIZE)
        return still_fail(error, STILL_CORRUPT_FILE, "not a recording: it has only %zu bytes",
                          size);
    if (!still_is_recording(preamble, size))
        return still_fail(error, STILL_CORRUPT_FILE,
                          "not a recording: it does not start with the mark of one");

    *version = load_u32(preamble + 8);
    bool intact = *version == (uint32_t)~load_u32(preamble + 12);
    if (*version > STILL_RECORDING_VERSION)
        return still_fail(error, STILL_CORRUPT_FILE,
                          "the recording %shas format version %" PRIu32
                          ", which is newer than this library reads (up to %d)",
                          intact ? "" : "is damaged, or ", *version, STILL_RECORDING_VERSION);
    if (!intact || *version == 0)
        return still_fail(error, STILL_CORRUPT_FILE, "the recording's format version is damaged");
    return STILL_OK;
}

uint64_t still_chunk_checksum(const uint8_t *payload, size_t size)
{
    return XXH3_64bits(payload, size);
}

/* Seeded with the offset, so that a chunk that was moved, dropped or repeated does not pass. */
static uint64_t header_checksum(const uint8_t *header, uint64_t offset)
{
    return XXH3_64bits_withSeed(header, CHUNK_CHECKED_SIZE, offset);
}

void still_chunk_encode(const chunk *c, uint8_t header[CHUNK_HEADER_SIZE])
{
    uint8_t *at = put_u64(put_u32(header, c->kind), c->size);
    at = put_u64(put_u64(put_u64(at, c->label[0]), c->label[1]), c->checksum);
    put_u64(at, header_checksum(header, c->offset));
}

uint64_t still_chunk_fold(const chunk *c, uint64_t hash)
{
    uint8_t bytes[3 * sizeof(uint64_t)];
    put_u64(put_u64(put_u64(bytes, c->label[0]), c->label[1]), c->checksum);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, hash);
}

bool still_chunk_decode(const uint8_t header[CHUNK_HEADER_SIZE], uint64_t offset, chunk *c)
{
    *c = (chunk){
        .offset = offset,
        .kind = load_u32(header),
        .size = chunk_claimed_size(header),
        .label = {load_u64(header + 12), load_u64(header + 20)},
        .checksum = load_u64(header + 28),
    };
    return load_u64(header + CHUNK_CHECKED_SIZE) == header_checksum(header, offset);
}
