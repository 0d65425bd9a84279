/* A mesh's indices, each in as few bits as its vertices need. Queries read the leaves, so these are
 * seldom wanted, and the room is better spent on the tree. */
#ifndef LIB_SHAPE_SURFACE_PACKED_INDICES_H
#define LIB_SHAPE_SURFACE_PACKED_INDICES_H

#include "index/base/platform.h"

#include <string.h>

typedef struct packed_indices {
    const uint32_t *words;
    uint32_t width; /* in bits */
} packed_indices;

STILL_INLINE uint32_t index_width(uint32_t vertex_count)
{
    return highest_bit((vertex_count - 1) | 1) + 1;
}

/* In bytes. Each index is read from two words, so one is spare. */
STILL_INLINE size_t packed_indices_size(size_t count, uint32_t vertex_count)
{
    return (size_t)((uint64_t)count * index_width(vertex_count) / 32 + 2) * sizeof(uint32_t);
}

STILL_INLINE packed_indices pack_indices(uint32_t *words, const uint32_t *indices, size_t count,
                                         uint32_t vertex_count)
{
    packed_indices packed = {words, index_width(vertex_count)};
    uint64_t pending = 0;
    uint32_t pending_bits = 0;
    for (size_t i = 0; i < count; i++) {
        pending |= (uint64_t)indices[i] << pending_bits;
        pending_bits += packed.width;
        *words = (uint32_t)pending;
        words += pending_bits / 32;
        pending >>= pending_bits / 32 * 32;
        pending_bits %= 32;
    }
    memcpy(words, &pending, sizeof pending);
    return packed;
}

STILL_INLINE uint32_t packed_index(packed_indices packed, size_t at)
{
    uint64_t first_bit = (uint64_t)at * packed.width;
    uint64_t pair;
    memcpy(&pair, packed.words + first_bit / 32, sizeof pair);
    return (uint32_t)(pair >> first_bit % 32 & (((uint64_t)1 << packed.width) - 1));
}

#endif
