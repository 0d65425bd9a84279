/* The engine behind overlaps, sweeps and nearest points. Call it through STILL_ISA_PICK.
 *
 * Arguments are already checked. A query's shape comes as a `convex` in world space, or, where it
 * may be a compound, as a placed_shape with the frame that it lies in (NULL: the world's). */
#ifndef LIB_SCENE_VOLUME_VOLUME_H
#define LIB_SCENE_VOLUME_VOLUME_H

#include "lib/scene/search.h"
#include "lib/shape/convex/convex.h"

/* A solid or a triangle of a body, in world space. */
typedef struct body_piece {
    convex shape;
    element element;
    /* Tells apart, and orders, the pieces of nested compounds that share a part number. */
    uint64_t path;
    bool mirrored; /* a triangle's front is then the side from which its corners run clockwise */
} body_piece;

/* Both return false to end the walk, which then returns false too. */
typedef bool piece_visitor(void *context, const body_piece *found);
typedef bool record_visitor(void *context, const body_record *found);

/* Visits at least each piece of a body that touches `box`, in no fixed order, and a triangle
 * perhaps more than once. Only `placed` and `material` of the record are read. */
typedef bool pieces_within_function(const body_record *record, still_bounds box,
                                    piece_visitor *visit, void *context);
STILL_ISA_DECLARE(pieces_within_function, still_pieces_within);

/* Visits at least each body that touches `box` and passes search_sees, once, in no fixed order. */
typedef bool records_within_function(const search *s, still_bounds box, record_visitor *visit,
                                     void *context);
STILL_ISA_DECLARE(records_within_function, still_records_within);

/* What a query has besides its shape. */
typedef struct volume_request {
    const search *search;
    still_body ignore; /* all zero: no body */
    size_t index;      /* counted from search->first_index */
} volume_request;

/* Visits exactly the bodies that `shape` touches and the whole filter accepts, once each, in no
 * fixed order. */
typedef bool overlap_function(const volume_request *request, const convex *shape,
                              record_visitor *visit, void *context);
STILL_ISA_DECLARE(overlap_function, still_search_overlap);

/* still_shapecast. `direction` is of unit length. Always writes `hit`. */
typedef void sweep_function(const volume_request *request, const convex *shape, dvec3 direction,
                            float reach, still_hit *hit);
STILL_ISA_DECLARE(sweep_function, still_search_sweep);

#endif
