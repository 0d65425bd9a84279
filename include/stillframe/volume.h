/** @file
 * Overlaps, sweeps and nearest points. The rules in query.h apply, and docs/queries.md has the
 * tolerances.
 *
 * Every call here may run on any thread. It gives #STILL_INVALID_ARGUMENT or #STILL_OVER_LIMIT for
 * bad input, whose cause the `_explain` calls give, and then leaves its outputs empty. An array of
 * results has room for `capacity`, and may be NULL when that is 0.
 */
#ifndef STILLFRAME_VOLUME_H
#define STILLFRAME_VOLUME_H

#include <stillframe/query.h>
#include <stillframe/shape.h>

STILL_BEGIN_C

/** One element of a batch of overlaps. */
typedef struct still_volume {
    still_shape shape; /**< Any convex shape, or a compound of them. */
    still_pose pose;   /**< In world space. */
    still_body ignore; /**< Never found. All zero: no body. */
} still_volume;

/** A shape that moves in a straight line, without turning. */
typedef struct still_sweep {
    still_shape shape;    /**< Any convex shape. */
    still_pose pose;      /**< Where it starts. */
    still_vec3 direction; /**< Of any length but zero. */
    float reach;          /**< How far it moves, in metres, inclusive. */
    still_body ignore;    /**< Never hit. All zero: no body. */
} still_sweep;

/** One element of a batch of nearest points. */
typedef struct still_vicinity {
    still_vec3 point;  /**< Within #STILL_MAX_COORDINATE on each axis. */
    float reach;       /**< How far to look, in metres, inclusive. */
    still_body ignore; /**< Never found. All zero: no body. */
} still_vicinity;

/**
 * Lists the bodies that a shape touches, each once, by rising slot. It tests exact shapes, not
 * bounds. A shape wholly inside a mesh does not touch it.
 *
 * @param shape        Any convex shape, or a compound of them.
 * @param[out] written How many matches were written.
 * @return #STILL_TRUNCATED when more exist than fit; the lowest slots are kept.
 */
STILL_API still_status still_overlap(const still_snapshot *snapshot, still_shape shape,
                                     still_pose pose, const still_filter *filter,
                                     still_match *matches, size_t capacity, size_t *written);

/**
 * still_overlap() for `count` volumes.
 *
 * @param[out] matches Room for `count * capacity`. Those of volume i start at `i * capacity`.
 * @param[out] written One count for each volume.
 * @return The status of the first invalid volume; else #STILL_TRUNCATED if any list was cut short.
 */
STILL_API still_status still_overlap_batch(const still_snapshot *snapshot,
                                           const still_volume *volumes, size_t count,
                                           const still_filter *filter, still_match *matches,
                                           size_t capacity, size_t *written);

/**
 * Tells whether still_overlap() would find anything. Faster, since the first body ends the search.
 *
 * @param[out] found Always written.
 */
STILL_API still_status still_overlap_any(const still_snapshot *snapshot, still_shape shape,
                                         still_pose pose, const still_filter *filter, bool *found);

/**
 * still_overlap_any() for `count` volumes.
 *
 * @param[out] found One for each volume.
 */
STILL_API still_status still_overlap_any_batch(const still_snapshot *snapshot,
                                               const still_volume *volumes, size_t count,
                                               const still_filter *filter, bool *found);

/** still_overlap() with a point: the solids that hold it and the surfaces that it lies on. */
STILL_API still_status still_overlap_point(const still_snapshot *snapshot, still_vec3 point,
                                           const still_filter *filter, still_match *matches,
                                           size_t capacity, size_t *written);

/**
 * Lists, as still_overlap() does, the bodies whose own axis-aligned bounds touch a box. Those
 * bounds are tight, except around a turned mesh, heightfield, compound or shape with an offset.
 *
 * @param box May have infinite sides. An empty one finds nothing.
 */
STILL_API still_status still_overlap_bounds(const still_snapshot *snapshot, still_bounds box,
                                            const still_filter *filter, still_match *matches,
                                            size_t capacity, size_t *written);

/**
 * Lists, as still_overlap() does, the bodies that have a point inside them or on their boundary.
 * Here a closed mesh (see still_mesh_is_closed()) has an inside, by the even-odd rule, whatever its
 * winding. Open meshes and heightfields hold nothing.
 */
STILL_API still_status still_contains(const still_snapshot *snapshot, still_vec3 point,
                                      const still_filter *filter, still_match *matches,
                                      size_t capacity, size_t *written);

/**
 * Finds how deep a shape lies in each body that still_overlap() would list, deepest first.
 *
 * A hit's `distance` is minus the depth. Moving the shape by `-distance` along `normal` is the
 * shortest way out, and `point` is where it then touches the body. Of a compound or a surface, the
 * hit is about the part or triangle in which the shape, or a part of it, lies deepest.
 *
 * @return #STILL_TRUNCATED when more exist than fit; the deepest are kept.
 */
STILL_API still_status still_penetration(const still_snapshot *snapshot, still_shape shape,
                                         still_pose pose, const still_filter *filter,
                                         still_hit *hits, size_t capacity, size_t *written);

/**
 * Finds the first thing that a moving shape touches.
 *
 * What it touches at the start is hit at distance 0, with the point and normal that
 * still_penetration() would give for that solid or triangle.
 *
 * @param[out] hit Always written; `found` is false after a miss or an error.
 */
STILL_API still_status still_shapecast(const still_snapshot *snapshot, const still_sweep *sweep,
                                       const still_filter *filter, still_hit *hit);

/**
 * still_shapecast() for `count` sweeps.
 *
 * @param[out] hits One for each sweep.
 */
STILL_API still_status still_shapecast_batch(const still_snapshot *snapshot,
                                             const still_sweep *sweeps, size_t count,
                                             const still_filter *filter, still_hit *hits);

/**
 * Finds the first touch of each body along a sweep, nearest first.
 *
 * @return #STILL_TRUNCATED when more exist than fit; the nearest are kept.
 */
STILL_API still_status still_shapecast_all(const still_snapshot *snapshot, const still_sweep *sweep,
                                           const still_filter *filter, still_hit *hits,
                                           size_t capacity, size_t *written);

/**
 * Finds the nearest point of any body, within `reach` metres.
 *
 * A point in a solid is its own nearest point, at distance 0, and the normal is the shortest way
 * out.
 *
 * @param[out] hit Always written; `found` is false after a miss or an error.
 */
STILL_API still_status still_nearest(const still_snapshot *snapshot, still_vec3 point, float reach,
                                     const still_filter *filter, still_hit *hit);

/**
 * still_nearest() for `count` points.
 *
 * @param[out] hits One for each point.
 */
STILL_API still_status still_nearest_batch(const still_snapshot *snapshot,
                                           const still_vicinity *points, size_t count,
                                           const still_filter *filter, still_hit *hits);

/**
 * Finds the nearest point of each of the `k` nearest bodies within `reach`, nearest first. It never
 * gives #STILL_TRUNCATED.
 *
 * @param[out] hits    Room for `k`.
 * @param[out] written How many were written: `k`, or all within reach if they are fewer.
 */
STILL_API still_status still_nearest_k(const still_snapshot *snapshot, still_vec3 point,
                                       float reach, const still_filter *filter, still_hit *hits,
                                       size_t k, size_t *written);

/**
 * Finds the least signed distance from a point to any body: as still_nearest() outside, and minus
 * the depth inside a solid or a closed mesh (as in still_contains()).
 *
 * `point` is on the boundary, and `normal` leads outwards. `reach` limits only distances above
 * zero. The flags that skip insides and back faces have no effect.
 *
 * @param[out] hit Always written; `found` is false after a miss or an error.
 */
STILL_API still_status still_signed_distance(const still_snapshot *snapshot, still_vec3 point,
                                             float reach, const still_filter *filter,
                                             still_hit *hit);

/** The status that an overlap or a penetration would give for this input, and its cause. */
STILL_API still_status still_overlap_explain(still_shape shape, still_pose pose,
                                             const still_filter *filter, still_error *error);

/** The status that still_overlap_bounds() would give for this input, and its cause. */
STILL_API still_status still_bounds_explain(still_bounds box, const still_filter *filter,
                                            still_error *error);

/** The status that a query would give for this sweep and filter, and its cause. */
STILL_API still_status still_sweep_explain(const still_sweep *sweep, const still_filter *filter,
                                           still_error *error);

/** The status that a query from this point would give, and its cause. Pass 0 if it has no reach. */
STILL_API still_status still_point_explain(still_vec3 point, float reach,
                                           const still_filter *filter, still_error *error);

STILL_END_C

#endif
