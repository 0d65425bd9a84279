/** @file
 * The channel, which hands snapshots from one publisher to any number of readers and keeps a
 * history of them.
 *
 * Readers do not register, take no lock and never wait for the publisher, nor it for them. Each
 * read gives the answer of one instant during the call, also while a rollback is under way.
 */
#ifndef STILLFRAME_CHANNEL_H
#define STILLFRAME_CHANNEL_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** The longest history: almost five hours at 60 Hz. Past it a call gives #STILL_OVER_LIMIT. */
#define STILL_MAX_HISTORY (1u << 20)

/** The latest snapshot and those before it, by rising tick. */
typedef struct still_channel still_channel;

/** How to make a channel. */
typedef struct still_channel_desc {
    uint32_t history;                 /**< How many snapshots before the latest stay reachable. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
} still_channel_desc;

/** The two neighbours in a history that enclose a moment. Release both. */
typedef struct still_bracket {
    const still_snapshot *before; /**< The last at or before the moment. */
    const still_snapshot *after;  /**< The next; `before` again if that is the very moment. */
    float blend;                  /**< Where the moment lies, from 0 at `before` to 1 at `after`. */
} still_bracket;

/**
 * Makes an empty channel, for the caller to destroy. Any thread.
 *
 * @param desc NULL keeps only the latest snapshot.
 * @return NULL after #STILL_OVER_LIMIT, #STILL_OUT_OF_MEMORY, or #STILL_INVALID_ARGUMENT for an
 *         allocator that lacks a function.
 */
STILL_API still_channel *still_channel_create(const still_channel_desc *desc, still_error *error);

/**
 * Frees a channel, on any thread, once every other call on it has returned. Snapshots that it
 * handed out stay valid.
 */
STILL_API void still_channel_destroy(still_channel *channel);

/**
 * Retains a snapshot and makes it the latest. One thread at a time.
 *
 * Entries of its tick and later are dropped, which is what a rollback needs. Ticks may have gaps.
 * It allocates only when a dozen or more readers are stalled in the middle of a read.
 *
 * @return #STILL_INVALID_ARGUMENT for NULL or a borrowed view of the live world, or
 *         #STILL_OUT_OF_MEMORY.
 */
STILL_API still_status still_channel_publish(still_channel *channel,
                                             const still_snapshot *snapshot);

/**
 * The snapshot published last, for the caller to release. Any thread.
 *
 * @return NULL before the first publish or for a NULL channel, and at no other time.
 */
STILL_API const still_snapshot *still_channel_latest(still_channel *channel);

/**
 * The snapshot of exactly this tick. Any thread.
 *
 * @param[out] snapshot For the caller to release; NULL after a failure.
 * @return #STILL_NOT_YET for a tick after the latest snapshot's or an empty channel,
 *         #STILL_EXPIRED for any other that the history lacks, or #STILL_INVALID_ARGUMENT for NULL.
 */
STILL_API still_status still_channel_at(still_channel *channel, uint64_t tick,
                                        const still_snapshot **snapshot);

/**
 * The snapshots on either side of a moment, to interpolate between. Any thread.
 *
 * Both come from the same history: never one from before a rollback and one from after it.
 *
 * @param tick         Need not have been published.
 * @param fraction     Of a tick, added to `tick`: at least 0 and less than 1.
 * @param[out] bracket All zero after a failure.
 * @return #STILL_NOT_YET for a moment after the latest snapshot or an empty channel,
 *         #STILL_EXPIRED for one before the oldest, or #STILL_INVALID_ARGUMENT.
 */
STILL_API still_status still_channel_around_tick(still_channel *channel, uint64_t tick,
                                                 float fraction, still_bracket *bracket);

/**
 * As still_channel_around_tick(), by the time in the snapshots' stamps, which should rise with
 * their ticks.
 *
 * @param time Seconds; not NaN.
 */
STILL_API still_status still_channel_around_time(still_channel *channel, double time,
                                                 still_bracket *bracket);

STILL_END_C

#endif
