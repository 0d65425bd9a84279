/* What every query does with a body that its kernel has found: filter it, rank it, report it. */
#ifndef LIB_SCENE_SEARCH_H
#define LIB_SCENE_SEARCH_H

#include "lib/scene/scene.h"

#include <stillframe/query.h>

/* A scene with a checked filter. */
typedef struct search {
    const scene *scene;
    const still_filter *filter; /* never NULL */
    size_t first_index;         /* the caller's number for the first query of this batch */
} search;

STILL_INLINE bool search_has_flag(const search *s, uint32_t flag)
{
    return s->filter->flags & flag;
}

/* The slot and the generation lie side by side in both, so one comparison does. */
STILL_INLINE bool record_is(const body_record *record, still_body body)
{
    uint64_t own;
    uint64_t other;
    memcpy(&own, (const char *)record + offsetof(body_record, slot), sizeof own);
    memcpy(&other, &body, sizeof other);
    return own == other;
}

/* Whether a body passes the filter's layers and ignore list. */
STILL_INLINE bool filter_selects(const still_filter *filter, const body_record *record)
{
    uint32_t layers = record->placed.tag;
    if ((filter->layers && !(layers & filter->layers)) || (layers & filter->exclude_layers))
        return false;
    /* With no early exit, a long list is vectorised. */
    uint64_t matches = 0;
    for (size_t i = 0; i < filter->ignore_count; i++)
        matches += record_is(record, filter->ignore[i]);
    return matches == 0;
}

/* False if filter_selects passes every body. */
STILL_INLINE bool filter_names_bodies(const still_filter *filter)
{
    return (filter->layers | filter->exclude_layers) || filter->ignore_count;
}

/* All of the filter but its callback. */
STILL_INLINE bool search_sees(const search *s, const body_record *record)
{
    const still_filter *filter = s->filter;
    if (STILL_UNLIKELY(!scene_holds(s->scene, record)))
        return false;
    if (STILL_UNLIKELY((record->flags & (BODY_ENABLED | BODY_SENSOR)) != BODY_ENABLED) &&
        !(record->flags & BODY_ENABLED && filter->flags & STILL_INCLUDE_SENSORS))
        return false;
    return STILL_LIKELY(!filter_names_bodies(filter)) || filter_selects(filter, record);
}

/* The smallest thing that a query can hit. */
typedef struct element {
    const body_record *record;
    const still_material *material;
    uint32_t part, triangle;
    bool is_surface;
} element;

/* The filter's callback. */
STILL_INLINE bool search_accepts(const search *s, const element *found, size_t query)
{
    if (STILL_LIKELY(!s->filter->accept))
        return true;
    const body_record *record = found->record;
    still_candidate candidate = {.owner = scene_owner(s->scene, record),
                                 .user = record->user,
                                 .layers = record->placed.tag,
                                 .part = found->part,
                                 .triangle = found->triangle,
                                 .material_id = found->material->id,
                                 .query_index = s->first_index + query};
    return s->filter->accept(s->filter->context, &candidate);
}

/* The tie rule, for equal distances. The parts of a nested compound share a number, so whoever
 * walks one must rank those by their own order too. */
STILL_INLINE bool element_precedes(const element *a, const element *b)
{
    if (a->is_surface != b->is_surface)
        return a->is_surface;
    if (a->record->slot != b->record->slot)
        return a->record->slot < b->record->slot;
    return a->part != b->part ? a->part < b->part : a->triangle < b->triangle;
}

extern const still_hit still_no_hit;

/* Clears the padding too, so that callers can compare hits with memcmp. It copies, because gcc
 * makes a memset of this size a string instruction that takes as long as a node of a tree. */
STILL_INLINE void hit_clear(still_hit *hit)
{
    memcpy(hit, &still_no_hit, sizeof *hit);
}

/* Writes all of a hit that does not depend on the kind of query. */
STILL_INLINE void hit_identify(still_hit *hit, const scene *in, const element *found)
{
    /* The owner and the user id are two runs of fields that lie in the same order at their sources.
     */
    enum {
        OF_SCENE = offsetof(still_hit, owner),
        OF_RECORD = offsetof(still_hit, owner.source_slot),
        RUN = 2 * sizeof(uint64_t),
    };
    _Static_assert(
        OF_SCENE + RUN == OF_RECORD && OF_RECORD + RUN == offsetof(still_hit, material) &&
            offsetof(scene, token) == sizeof(uint64_t) &&
            offsetof(body_record, user) == offsetof(body_record, slot) + sizeof(uint64_t),
        "the order of the fields");
    hit->found = true;
    memcpy((char *)hit + OF_SCENE, in, RUN);
    memcpy((char *)hit + OF_RECORD, (const char *)found->record + offsetof(body_record, slot), RUN);
    hit->material = *found->material;
    hit->part = found->part;
    hit->triangle = found->triangle;
}

STILL_INLINE void hit_begin(still_hit *hit, const scene *in, const element *found)
{
    hit_clear(hit);
    hit_identify(hit, in, found);
}

STILL_INLINE void search_count_work(const search *s, uint64_t nodes, uint64_t shapes)
{
    still_query_stats *stats = s->filter->stats;
    if (STILL_UNLIKELY(stats)) {
        stats->nodes_visited += nodes;
        stats->shapes_tested += shapes;
    }
}

STILL_INLINE void stats_add(still_query_stats *total, const still_query_stats *more)
{
    total->queries += more->queries;
    total->admitted += more->admitted;
    total->axis_admitted += more->axis_admitted;
    total->nodes_visited += more->nodes_visited;
    total->shapes_tested += more->shapes_tested;
}

#endif
