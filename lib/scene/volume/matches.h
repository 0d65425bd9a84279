/* Lists bodies by rising slot. Kernels only.
 *
 * A few wait here and are ranked without a branch. More go through the caller's array as a heap. */
#ifndef LIB_SCENE_VOLUME_MATCHES_H
#define LIB_SCENE_VOLUME_MATCHES_H

#include "index/lanes.h"
#include "lib/scene/volume/results.h"

enum {
    MATCHES_WAITING = 64
};

typedef struct match_list {
    const scene *scene;
    result_list *results; /* of still_match */
    uint32_t waiting;
    uint32_t slots[MATCHES_WAITING + 2 * LANE_COUNT];
    const body_record *records[MATCHES_WAITING];
} match_list;

/* Moves those that wait into the heap, and sorts it if they are the last. */
typedef void matches_flush_function(match_list *list, bool last);
STILL_ISA_DECLARE(matches_flush_function, still_matches_flush);

STILL_INLINE void matches_begin(match_list *list, const scene *in, result_list *results)
{
    list->scene = in;
    list->results = results;
    list->waiting = 0;
}

/* Gives the place of the first of `count` more. */
STILL_INLINE uint32_t matches_make_room(match_list *list, uint32_t count)
{
    if (STILL_UNLIKELY(list->waiting + count > MATCHES_WAITING))
        STILL_ISA_NAME(still_matches_flush)(list, false);
    return list->waiting;
}

STILL_INLINE void matches_put(match_list *list, uint32_t place, const body_record *record)
{
    list->slots[place] = record->slot;
    list->records[place] = record;
}

/* Each body may come once. */
STILL_INLINE void matches_add(match_list *list, const body_record *record)
{
    matches_put(list, matches_make_room(list, 1), record);
    list->waiting++;
}

STILL_INLINE still_match match_of(const scene *in, const body_record *record)
{
    return (still_match){scene_owner(in, record), record->user};
}

STILL_INLINE uint32_t count_below(lanes first, lanes second, lanes slot)
{
    return count_bits(lanes_bits(lanes_int_less(first, slot)) |
                      lanes_bits(lanes_int_less(second, slot)) << LANE_COUNT);
}

STILL_INLINE void matches_finish(match_list *list)
{
    result_list *results = list->results;
    uint32_t count = list->waiting;
    if (STILL_UNLIKELY(results->count > 0 || count > results->capacity)) {
        STILL_ISA_NAME(still_matches_flush)(list, true);
        return;
    }
    lanes_store(list->slots + count, lanes_int_splat(INT32_MAX));
    lanes_store(list->slots + count + LANE_COUNT, lanes_int_splat(INT32_MAX));
    const scene in = *list->scene;
    still_match *items = results->items;
    /* Sixteen at a time, so that the usual list takes one round whatever its length. */
    const uint32_t *slots = list->slots;
    lanes first = lanes_load(slots), second = lanes_load(slots + LANE_COUNT);
    for (uint32_t i = 0; i < count; i++) {
        lanes slot = lanes_int_splat(slots[i]);
        uint32_t rank = count_below(first, second, slot);
        for (uint32_t more = 2 * LANE_COUNT; STILL_UNLIKELY(more < count); more += 2 * LANE_COUNT)
            rank +=
                count_below(lanes_load(slots + more), lanes_load(slots + more + LANE_COUNT), slot);
        items[rank] = match_of(&in, list->records[i]);
    }
    results->count = count;
}

#endif
