/* Finished hits: their order, and a list that keeps the first few. */
#ifndef LIB_SCENE_RAY_HITS_H
#define LIB_SCENE_RAY_HITS_H

#include <stillframe/query.h>

/* Nearer first, then by the tie rule. It is a total order, so an answer never depends on the order
 * in which its candidates were met. */
bool still_hit_precedes(const still_hit *a, const still_hit *b);

typedef struct hit_list {
    still_hit *hits; /* in order */
    size_t capacity, count;
    bool truncated;
} hit_list;

/* Adds a hit, unless the list has the same crossing of the same surface. Returns the reach beyond
 * which no hit can matter any more. */
float still_hit_list_add(hit_list *list, const still_hit *hit, float reach);

#endif
