/** @file
 * The index alone: an immutable tree over the caller's own boxes, with no world and no shapes.
 *
 * A walk takes no lock and allocates nothing, so any number of threads may walk one index, and a
 * callback may start another walk. Each box that a walk finds is visited once. Touching counts.
 */
#ifndef STILLFRAME_INDEX_H
#define STILLFRAME_INDEX_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** The most boxes in one index. */
#define STILL_MAX_INDEX_BOXES 16000000u

/** A tree over boxes, which it names by their places in still_index_desc::boxes. */
typedef struct still_index still_index;

/** What an index is made from. Start from {0}. */
typedef struct still_index_desc {
    /** Copied. Within #STILL_MAX_COORDINATE, or empty: such a box keeps its place, unfound. */
    const still_bounds *boxes;
    size_t box_count;                 /**< From 0 to #STILL_MAX_INDEX_BOXES. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
} still_index_desc;

/**
 * Builds an index, for the caller to destroy. Any thread.
 *
 * @return NULL on failure: #STILL_INVALID_ARGUMENT, #STILL_OVER_LIMIT or #STILL_OUT_OF_MEMORY.
 */
STILL_API still_index *still_index_create(const still_index_desc *desc, still_error *error);

/** Frees an index that no thread is walking. Accepts NULL. */
STILL_API void still_index_destroy(still_index *index);

/**
 * Told of a box at `distance`, which is at most `reach`; both are in metres. Near boxes tend to
 * come first, but no order is promised.
 *
 * @return The reach from now on: `reach` to go on, less to skip whatever is farther than that, or
 *         a negative number to stop. A greater one, or NaN, changes nothing.
 */
typedef float still_index_near_visitor(void *context, uint32_t box, float distance, float reach);

/** Told of a box, in no promised order. Returns whether to go on. */
typedef bool still_index_visitor(void *context, uint32_t box);

/**
 * Visits the boxes along a ray, each at the distance where the ray enters it, or 0 from inside.
 *
 * @param origin    Within #STILL_MAX_COORDINATE on each axis.
 * @param direction Of any length but zero.
 * @param reach     Inclusive. It may be infinite, and a negative one finds nothing.
 * @return #STILL_INVALID_ARGUMENT or #STILL_OVER_LIMIT, before any visit.
 */
STILL_API still_status still_index_walk_ray(const still_index *index, still_vec3 origin,
                                            still_vec3 direction, float reach,
                                            still_index_near_visitor *visit, void *context,
                                            still_error *error);

/** Visits the boxes within `reach` of a point. Otherwise as still_index_walk_ray(). */
STILL_API still_status still_index_walk_near(const still_index *index, still_vec3 point,
                                             float reach, still_index_near_visitor *visit,
                                             void *context, still_error *error);

/**
 * Visits the boxes that touch `region`, which may be infinite or empty.
 *
 * @return #STILL_INVALID_ARGUMENT for NULL or NaN, before any visit.
 */
STILL_API still_status still_index_walk_box(const still_index *index, still_bounds region,
                                            still_index_visitor *visit, void *context,
                                            still_error *error);

STILL_END_C

#endif
