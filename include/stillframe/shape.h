/** @file
 * Shapes: small values that say what a body or a query looks like.
 */
#ifndef STILLFRAME_SHAPE_H
#define STILLFRAME_SHAPE_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** A hull, mesh, heightfield or compound: immutable, reference-counted, shared freely. */
typedef struct still_geometry still_geometry;

/** Meshes and heightfields are two-sided surfaces; the rest are solid. */
typedef enum still_shape_kind {
    STILL_SHAPE_NONE = 0,    /**< Not a shape; every call refuses it. */
    STILL_SHAPE_SPHERE,      /**< From still_sphere(). */
    STILL_SHAPE_BOX,         /**< From still_box(). */
    STILL_SHAPE_CAPSULE,     /**< From still_capsule(). */
    STILL_SHAPE_CYLINDER,    /**< From still_cylinder(). */
    STILL_SHAPE_CONE,        /**< From still_cone(). */
    STILL_SHAPE_HULL,        /**< An instance of a convex hull. */
    STILL_SHAPE_MESH,        /**< An instance of a triangle mesh. */
    STILL_SHAPE_HEIGHTFIELD, /**< An instance of a heightfield. */
    STILL_SHAPE_COMPOUND,    /**< An instance of a compound. */
} still_shape_kind;

/**
 * A value that allocates and retains nothing; a body retains its geometry. The functions below
 * make one on any thread and never fail: the call that takes the shape checks it. Sizes are in
 * metres, from 0 to #STILL_MAX_COORDINATE.
 */
typedef struct still_shape {
    int kind; /**< A #still_shape_kind. */
    /**
     * Box: half extents. Sphere: (radius, 0, 0). Capsule, cylinder and cone:
     * (radius, half height, 0). Geometry: the scale.
     */
    still_vec3 size;
    const still_geometry *geometry; /**< NULL unless the kind needs one. */
    still_pose offset;              /**< In the body's frame. All zero: none. */
} still_shape;

/** A ball about the local origin. */
STILL_API still_shape still_sphere(float radius);

/** A box about the local origin. */
STILL_API still_shape still_box(still_vec3 half_extents);

/** Along local y. `half_height` excludes the caps. */
STILL_API still_shape still_capsule(float radius, float half_height);

/** Along local y. */
STILL_API still_shape still_cylinder(float radius, float half_height);

/** Along local y, with its apex at `+half_height` and its base at `-half_height`. */
STILL_API still_shape still_cone(float radius, float half_height);

/** The geometry as it was made. */
STILL_API still_shape still_instance(const still_geometry *geometry);

/** The geometry stretched along its own axes. A negative factor mirrors it. */
STILL_API still_shape still_scaled_instance(const still_geometry *geometry, still_vec3 scale);

/** `shape` moved and turned within its body. This replaces any offset that it had. */
STILL_API still_shape still_offset(still_shape shape, still_pose offset);

STILL_END_C

#endif
