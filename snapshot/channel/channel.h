/* The channel's shared state, and the two steps by which a reader looks at it.
 *
 * A published snapshot sits in a place. A door is a 64-bit atomic that holds a place's index below
 * a count of the readers that came through it. One fetch_add therefore both finds the place and
 * pins it, and the count's carry falls off the top. A reader that leaves counts that in the place.
 * The publisher, which collects a door's count whenever it changes the door, reuses a place once
 * no door leads to it and the two counts agree. tests/channel/protocol.pml is a model of this. */
#ifndef SNAPSHOT_CHANNEL_CHANNEL_H
#define SNAPSHOT_CHANNEL_CHANNEL_H

#include "index/base/memory.h"

#include <stillframe/channel.h>
#include <stillframe/snapshot.h>

#include <stdatomic.h>

enum {
    DOOR_COUNT_SHIFT = 32,
    /* A place's index is its block's number above its offset there. Blocks never move. */
    PLACE_OFFSET_BITS = 24,
    PLACE_BLOCKS = 16,
    /* The first block has this many places for stalled readers, and each later one doubles it. */
    SPARE_PLACES = 16,
    /* The place with no snapshot, which unused doors lead to. */
    NOWHERE = 0,
};

typedef _Atomic uint64_t door;

typedef struct place {
    /* Fixed while a door leads here or a reader is inside. */
    _Alignas(CACHE_LINE) const still_snapshot *snapshot;
    still_stamp stamp;
    uint64_t serial;   /* counts publishes; the largest value in NOWHERE */
    uint64_t position; /* in the history: one more than that of the entry before it */
    uint64_t oldest;   /* the position at which the history began while this was the latest */

    _Atomic uint32_t left;
    /* The publisher's own. */
    uint32_t entered; /* through doors that have since changed */
    uint32_t next;    /* in the free or the retired list */
} place;

struct still_channel {
    _Alignas(CACHE_LINE) door latest;

    /* The entries before the latest, by position modulo history + 1. The extra door lets a publish
     * prepare the next history without touching the current one. */
    _Alignas(CACHE_LINE) door *past;
    uint32_t history;
    place *blocks[PLACE_BLOCKS];

    /* The publisher's own. Both lists end in NOWHERE. */
    _Alignas(CACHE_LINE) uint32_t free;
    uint32_t retired; /* places with no door, that a reader may still be in */
    uint32_t block_count;
    uint64_t publish_count;
    still_allocator allocator;
};

static inline place *channel_place(const still_channel *channel, uint32_t index)
{
    return &channel->blocks[index >> PLACE_OFFSET_BITS][index & ((1u << PLACE_OFFSET_BITS) - 1)];
}

static inline door *channel_past(const still_channel *channel, uint64_t position)
{
    return &channel->past[position % (channel->history + 1)];
}

/* Acquires what the publisher's change of this door released. */
static inline place *place_enter(const still_channel *channel, door *through)
{
    uint64_t word =
        atomic_fetch_add_explicit(through, (uint64_t)1 << DOOR_COUNT_SHIFT, memory_order_acquire);
    return channel_place(channel, (uint32_t)word);
}

/* Releases this reader's reads to the publisher, which acquires `left` before any reuse. */
static inline void place_leave(place *inside)
{
    atomic_fetch_add_explicit(&inside->left, 1, memory_order_release);
}

#endif
