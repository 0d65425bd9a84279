/* Little-endian values, written to a growing buffer and read from a checked cursor. */
#ifndef SNAPSHOT_RECORDING_BYTES_H
#define SNAPSHOT_RECORDING_BYTES_H

#include "index/base/memory.h"
#include "index/base/platform.h"

#include <string.h>

#define MAX_VARINT_SIZE ((size_t)10)

/* Each put_ function writes at `at`, where there must be room, and returns the end. */

STILL_INLINE uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(at, bytes, size);
    return at + size;
}

STILL_INLINE uint8_t *put_u32(uint8_t *at, uint32_t value)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24)};
    return put_bytes(at, bytes, sizeof bytes);
}

STILL_INLINE uint8_t *put_u64(uint8_t *at, uint64_t value)
{
    return put_u32(put_u32(at, (uint32_t)value), (uint32_t)(value >> 32));
}

/* Unsigned LEB128. */
STILL_INLINE uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* `size` bytes that are all floats or 32-bit integers, such as a pose or an array of vertices. */
STILL_INLINE uint8_t *put_words(uint8_t *at, const void *words, size_t size)
{
    return put_bytes(at, words, size); /* the library builds only for little-endian machines */
}

STILL_INLINE uint32_t load_u32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

STILL_INLINE uint64_t load_u64(const uint8_t *at)
{
    return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

typedef struct buffer {
    const still_allocator *allocator;
    uint8_t *bytes;
    size_t size, capacity;
} buffer;

/* Where up to `size` more bytes may be put, or NULL when out of memory. buffer_keep adds them. */
STILL_INLINE uint8_t *buffer_room(buffer *b, uint64_t size)
{
    /* One byte more, so that even no room is not at NULL. */
    if (STILL_UNLIKELY(size >= b->capacity - b->size) &&
        (size >= PTRDIFF_MAX - b->size || !still_reserve(b->allocator, &b->bytes, &b->capacity,
                                                         b->size, b->size + (size_t)size + 1, 1)))
        return NULL;
    return b->bytes + b->size;
}

STILL_INLINE void buffer_keep(buffer *b, const uint8_t *end)
{
    b->size = (size_t)(end - b->bytes);
}

static inline bool buffer_add(buffer *b, const void *bytes, size_t size)
{
    uint8_t *at = buffer_room(b, size);
    if (at)
        buffer_keep(b, put_bytes(at, bytes, size));
    return at != NULL;
}

/* Leaves it empty and usable. */
static inline void buffer_free(buffer *b)
{
    still_deallocate(b->allocator, b->bytes, b->capacity, 1);
    *b = (buffer){.allocator = b->allocator};
}

/* The first fault sticks and ends the input, so a decoder checks once, after its last read. */
typedef struct cursor {
    const uint8_t *at, *end;
    const char *fault; /* NULL, or what is wrong with the chunk: "ends too soon" */
} cursor;

STILL_INLINE size_t cursor_left(const cursor *in)
{
    return (size_t)(in->end - in->at);
}

STILL_INLINE void cursor_fail(cursor *in, const char *fault)
{
    if (!in->fault)
        in->fault = fault;
    in->at = in->end;
}

/* NULL if there are not that many. */
STILL_INLINE const uint8_t *take_bytes(cursor *in, size_t size)
{
    if (STILL_UNLIKELY(size > cursor_left(in))) {
        cursor_fail(in, "ends too soon");
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

/* The inverse of put_words. After a fault `words` is unchanged. */
STILL_INLINE void take_words(cursor *in, void *words, size_t size)
{
    const uint8_t *at = take_bytes(in, size);
    if (at && size > 0)
        memcpy(words, at, size);
}

/* Zero after a fault, which a value past `limit` is too. */
STILL_INLINE uint64_t take_varint(cursor *in, uint64_t limit)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const uint8_t *byte = take_bytes(in, 1);
        if (!byte)
            return 0;
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80) {
            if (STILL_LIKELY(value <= limit && (shift < 63 || *byte < 2)))
                return value;
            break;
        }
    }
    cursor_fail(in, "has a number out of range");
    return 0;
}

STILL_INLINE uint32_t take_varint32(cursor *in)
{
    return (uint32_t)take_varint(in, UINT32_MAX);
}

/* How many elements follow, each of `least_size` bytes or more. Zero after a fault. */
static inline size_t take_count(cursor *in, size_t least_size)
{
    uint64_t count = take_varint(in, UINT64_MAX);
    if (count <= cursor_left(in) / least_size)
        return (size_t)count;
    cursor_fail(in, "has a count that its size cannot hold");
    return 0;
}

#endif
