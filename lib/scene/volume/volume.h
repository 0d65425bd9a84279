/* The engine behind overlaps, sweeps and nearest points. Call it through STILL_ISA_PICK.
 *
 * Arguments are already checked. A query's shape comes as a `convex` in world space or, where it
 * may be a compound, as a placed_shape. The engine adds its nodes and shapes to the filter's
 * statistics, but leaves the counting of queries to its caller. */
#ifndef LIB_SCENE_VOLUME_VOLUME_H
#define LIB_SCENE_VOLUME_VOLUME_H

#include "lib/scene/search.h"
#include "lib/shape/convex/convex.h"

/* A solid or a triangle of a body, in world space. */
typedef struct body_piece {
    convex shape;
    element element;
    /* A hash of the inner part numbers, which settles ties within a nested compound. */
    uint64_t path;
    bool touches;  /* a screen has shown that it touches the query where that starts */
    bool mirrored; /* a triangle's front is then the side from which its corners run clockwise */
} body_piece;

STILL_INLINE element element_of_body(const body_record *record)
{
    return (element){record, &record->material, STILL_NO_INDEX, STILL_NO_INDEX, false};
}

/* Both return false to end the walk, which then returns false too. */
typedef bool piece_visitor(void *context, const body_piece *found);
typedef bool record_visitor(void *context, const body_record *found);

/* Visits at least each piece of a body that touches `box`, in no fixed order, and a triangle
 * perhaps more than once. Only `placed` and `material` of the record are read. */
typedef bool pieces_within_function(const body_record *record, still_bounds box,
                                    piece_visitor *visit, void *context);
STILL_ISA_DECLARE(pieces_within_function, still_pieces_within);

/* Visits at least each body that touches `box` and passes search_sees, once, in no fixed order. */
typedef bool records_within_function(const search *s, const still_bounds *box,
                                     record_visitor *visit, void *context);
STILL_ISA_DECLARE(records_within_function, still_records_within);

/* What a query has besides its shape. */
typedef struct volume_request {
    const search *search;
    still_body ignore; /* all zero: no body */
    size_t index;      /* counted from search->first_index */
} volume_request;

/* still_shapecast. `direction` is of unit length. Always writes `hit`. */
typedef void sweep_function(const volume_request *request, const convex *shape,
                            const dvec3 *direction, float reach, still_hit *hit);
STILL_ISA_DECLARE(sweep_function, still_search_sweep);

/* still_nearest and still_signed_distance. */
typedef void point_function(const volume_request *request, const still_vec3 *point, float reach,
                            still_hit *hit);
STILL_ISA_DECLARE(point_function, still_search_nearest);
STILL_ISA_DECLARE(point_function, still_search_signed);

/* The caller's array of still_match or still_hit. It starts with no count, and not truncated. */
typedef struct result_list {
    void *items;
    size_t capacity, count;
    bool truncated;
} result_list;

/* still_overlap and still_penetration. */
typedef void shape_list_function(const volume_request *request, const placed_shape *shape,
                                 result_list *results);
STILL_ISA_DECLARE(shape_list_function, still_search_matches);
STILL_ISA_DECLARE(shape_list_function, still_search_penetration);

typedef bool any_function(const volume_request *request, const placed_shape *shape);
STILL_ISA_DECLARE(any_function, still_search_any);

typedef void bounds_function(const volume_request *request, const still_bounds *box,
                             result_list *results);
STILL_ISA_DECLARE(bounds_function, still_search_bounds);

typedef void contains_function(const volume_request *request, still_vec3 point,
                               result_list *results);
STILL_ISA_DECLARE(contains_function, still_search_contains);

/* still_shapecast_all or, with no direction, still_nearest_k. */
typedef void each_function(const volume_request *request, const convex *shape,
                           const dvec3 *direction, float reach, result_list *hits);
STILL_ISA_DECLARE(each_function, still_search_each);

enum {
    SCOUT_GROUP = 8
};

/* Whether a scene has a tree that is too large for the cache. */
typedef bool repays_function(const scene *in);
STILL_ISA_DECLARE(repays_function, still_repays_scouting);

/* Warms the cache for the first SCOUT_GROUP of `count` queries that start at `points`, which are
 * `stride` bytes apart and need not be valid. */
typedef void scout_function(const scene *in, const still_vec3 *points, size_t stride, size_t count);
STILL_ISA_DECLARE(scout_function, still_scout);

#endif
