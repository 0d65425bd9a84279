/* Keeps the first results, by some order, in the caller's own array: a heap with the last on top,
 * which is sorted in place at the end. */
#ifndef LIB_SCENE_VOLUME_RESULTS_H
#define LIB_SCENE_VOLUME_RESULTS_H

#include "lib/scene/volume/volume.h"

typedef struct result_order {
    size_t size;
    bool (*precedes)(const void *a, const void *b);
} result_order;

STILL_INLINE void *result_at(const result_list *list, result_order order, size_t index)
{
    return (char *)list->items + index * order.size;
}

/* Puts `item`, which is not among the first `count`, in the place of the top. */
STILL_INLINE void results_sink(result_list *list, result_order order, size_t count,
                               const void *item)
{
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < count)
            child +=
                order.precedes(result_at(list, order, child), result_at(list, order, child + 1));
        if (!order.precedes(item, result_at(list, order, child)))
            break;
        memcpy(result_at(list, order, hole), result_at(list, order, child), order.size);
    }
    memcpy(result_at(list, order, hole), item, order.size);
}

STILL_INLINE void results_add(result_list *list, result_order order, const void *item)
{
    if (list->count == list->capacity) {
        list->truncated = true;
        if (list->count > 0 && order.precedes(item, list->items))
            results_sink(list, order, list->count, item);
        return;
    }
    size_t hole = list->count++;
    for (; hole > 0 && order.precedes(result_at(list, order, (hole - 1) / 2), item);
         hole = (hole - 1) / 2)
        memcpy(result_at(list, order, hole), result_at(list, order, (hole - 1) / 2), order.size);
    memcpy(result_at(list, order, hole), item, order.size);
}

/* `spare` has room for one item. */
STILL_INLINE void results_sort(result_list *list, result_order order, void *spare)
{
    for (size_t left = list->count; left-- > 1;) {
        memcpy(spare, result_at(list, order, left), order.size);
        memcpy(result_at(list, order, left), list->items, order.size);
        results_sink(list, order, left, spare);
    }
}

#endif
