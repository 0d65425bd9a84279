#include "lib/scene/ray/hits.h"

#include "lib/scene/search.h"

const still_hit still_no_hit = {.part = STILL_NO_INDEX, .triangle = STILL_NO_INDEX};

static bool is_surface(const still_hit *hit)
{
    return hit->triangle != STILL_NO_INDEX;
}

bool still_hit_precedes(const still_hit *a, const still_hit *b)
{
    if (a->distance != b->distance)
        return a->distance < b->distance;
    if (is_surface(a) != is_surface(b))
        return is_surface(a);
    if (a->owner.source_slot != b->owner.source_slot)
        return a->owner.source_slot < b->owner.source_slot;
    if (a->part != b->part)
        return a->part < b->part;
    if (a->triangle != b->triangle)
        return a->triangle < b->triangle;
    /* Parts of a nested compound share a number. Any fixed order will do, and padding is zero. */
    return memcmp((const char *)a, (const char *)b, sizeof *a) < 0;
}

static bool on_an_edge(const still_hit *hit)
{
    return hit->u <= FLT_EPSILON || hit->v <= FLT_EPSILON || hit->u + hit->v >= 1 - FLT_EPSILON;
}

/* For hits at one distance. A triangle is met again when it lies in several leaves. */
static bool same_crossing(const still_hit *a, const still_hit *b)
{
    return is_surface(a) && is_surface(b) && a->owner.source_slot == b->owner.source_slot &&
           a->part == b->part && (a->triangle == b->triangle || (on_an_edge(a) && on_an_edge(b)));
}

/* The number of hits in the list that precede `hit`. */
static size_t place_for(const hit_list *list, const still_hit *hit)
{
    size_t low = 0;
    size_t high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (still_hit_precedes(&list->hits[middle], hit))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool shares_distance_and_body(const still_hit *a, const still_hit *b)
{
    return a->distance == b->distance && a->owner.source_slot == b->owner.source_slot;
}

/* The place of the hit that is the same crossing, or the list's count. */
static size_t find_twin(const hit_list *list, const still_hit *hit, size_t place)
{
    size_t at = place;
    while (at > 0 && shares_distance_and_body(&list->hits[at - 1], hit))
        at--;
    for (; at < list->count && shares_distance_and_body(&list->hits[at], hit); at++) {
        if (same_crossing(&list->hits[at], hit))
            return at;
    }
    return list->count;
}

float still_hit_list_add(hit_list *list, const still_hit *hit, float reach)
{
    size_t place = place_for(list, hit);
    size_t dropped = is_surface(hit) ? find_twin(list, hit, place) : list->count;
    if (dropped == list->count && list->count < list->capacity) {
        list->count++;
    } else if (dropped == list->count) {
        list->truncated = true;
        if (list->count == 0)
            return -1;
        dropped--;
    }
    if (place <= dropped) {
        memmove(&list->hits[place + 1], &list->hits[place], (dropped - place) * sizeof *hit);
        memcpy(&list->hits[place], hit, sizeof *hit);
    }
    return list->truncated ? list->hits[list->count - 1].distance : reach;
}
