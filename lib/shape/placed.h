/* A checked shape at a pose: the front of a body's record, and a part of a compound. */
#ifndef LIB_SHAPE_PLACED_H
#define LIB_SHAPE_PLACED_H

#include "index/base/pose.h"
#include "index/bounds.h"

#include <stillframe/shape.h>

/* The ray kernels gather this in three runs of 16 bytes, so the order of the fields matters.
 *
 * A shape with an offset is stored as a compound of one part, so that others pay nothing for it. */
typedef struct placed_shape {
    still_vec3 position;
    uint32_t kind;       /* a still_shape_kind */
    still_quat rotation; /* normalised */
    still_vec3 size;     /* as in still_shape, with zero in the unused places */
    uint32_t tag;        /* a body's layers; a part's number */
    alignas(8) const still_geometry *geometry; /* so that a tree can point at one in an array */
} placed_shape;

/* What the leaves of our trees point at. A walk keeps one list of waiting rays for each. */
enum leaf_kind {
    LEAF_TRIANGLES = 1, /* a triangle_leaf */
    LEAF_CELLS,         /* a patch of a heightfield, which expands to a triangle_leaf */
    LEAF_PRIMITIVE,     /* a placed_shape: sphere, box or capsule */
    LEAF_HULL,          /* a placed_shape: hull */
    LEAF_SURFACE,       /* a placed_shape: mesh or heightfield */
    LEAF_OTHER,         /* a placed_shape: cylinder, cone or compound */
};

STILL_INLINE uint32_t placed_leaf_kind(const placed_shape *placed)
{
    static const uint8_t kinds[] = {
        [STILL_SHAPE_SPHERE] = LEAF_PRIMITIVE,  [STILL_SHAPE_BOX] = LEAF_PRIMITIVE,
        [STILL_SHAPE_CAPSULE] = LEAF_PRIMITIVE, [STILL_SHAPE_CYLINDER] = LEAF_OTHER,
        [STILL_SHAPE_CONE] = LEAF_OTHER,        [STILL_SHAPE_HULL] = LEAF_HULL,
        [STILL_SHAPE_MESH] = LEAF_SURFACE,      [STILL_SHAPE_HEIGHTFIELD] = LEAF_SURFACE,
        [STILL_SHAPE_COMPOUND] = LEAF_OTHER,
    };
    return kinds[placed->kind];
}

STILL_INLINE still_pose placed_pose(const placed_shape *placed)
{
    return (still_pose){placed->position, placed->rotation};
}

/* Only geometry has a scale; a primitive's size is its own. */
STILL_INLINE bool placed_is_scaled(const placed_shape *placed)
{
    return placed->geometry && (placed->size.x != 1 || placed->size.y != 1 || placed->size.z != 1);
}

/* Checks the kind, size, scale, geometry and offset. Allocates nothing. */
still_status still_shape_check(const still_shape *shape, still_error *error);

/* Whether a checked shape is moved or turned within its body. */
STILL_INLINE bool shape_has_offset(const still_shape *shape)
{
    return !vec3_within(shape->offset.position, 0) || !quat_is_identity(shape->offset.rotation);
}

STILL_INLINE bool needs_geometry(int kind)
{
    return kind >= STILL_SHAPE_HULL;
}

/* True of the usual primitive, which passes still_shape_check and has no offset. Others may too. */
STILL_INLINE bool shape_is_plain(const still_shape *shape)
{
    const still_vec3 *by = &shape->offset.position;
    const still_quat *turn = &shape->offset.rotation;
    uint32_t any = float_bits(by->x) | float_bits(by->y) | float_bits(by->z) | float_bits(turn->x) |
                   float_bits(turn->y) | float_bits(turn->z) | float_bits(turn->w);
    /* The bits of a negative number or a NaN are above those of any length. */
    uint32_t most = float_bits(STILL_MAX_COORDINATE);
    return shape->kind > STILL_SHAPE_NONE && !needs_geometry(shape->kind) && !any &&
           float_bits(shape->size.x) <= most && float_bits(shape->size.y) <= most &&
           float_bits(shape->size.z) <= most;
}

/* With zero in the unused places, and no negative zero, so that equal shapes have equal bits. */
STILL_INLINE still_vec3 used_size(const still_shape *shape)
{
    still_vec3 size = vec3_add(shape->size, (still_vec3){0, 0, 0});
    if (shape->kind == STILL_SHAPE_BOX || needs_geometry(shape->kind))
        return size;
    return (still_vec3){size.x, shape->kind == STILL_SHAPE_SPHERE ? 0 : size.y, 0};
}

/* still_place, ignoring the offset. Number by number: a wider copy of what was just written would
 * wait for it to reach the cache. */
STILL_INLINE void place_bare(placed_shape *placed, const still_shape *shape, const still_pose *pose)
{
    const still_quat *q = &pose->rotation;
    still_quat unit = quat_normalise((still_quat){q->x, q->y, q->z, q->w});
    still_vec3 size = used_size(shape);
    placed->position = (still_vec3){pose->position.x, pose->position.y, pose->position.z};
    placed->kind = (uint32_t)shape->kind;
    placed->rotation = (still_quat){unit.x, unit.y, unit.z, unit.w};
    placed->size = (still_vec3){size.x, size.y, size.z};
    placed->tag = 0;
    placed->geometry = needs_geometry(shape->kind) ? shape->geometry : NULL;
}

/* A checked shape at a checked pose, with any offset folded into the pose and a tag of 0. Allocates
 * and retains nothing, so it suits the shape of a query. */
placed_shape still_place(const still_shape *shape, still_pose pose);

/* Sets `kind`, `size` and `geometry` from a checked shape, and retains the geometry. Only an offset
 * allocates; after a failure nothing has changed. Undo it with still_geometry_release. */
still_status still_placed_set_shape(placed_shape *placed, const still_shape *shape,
                                    const still_allocator *allocator, still_error *error);

/* The shape that still_placed_set_shape was given, offset and all. Retains nothing. */
still_shape still_placed_get_shape(const placed_shape *placed);

/* The box of the shape in the frame of its pose, tight to rounding except for meshes, heightfields
 * and compounds that are turned. */
still_bounds still_placed_bounds(const placed_shape *placed);

/* No point of the shape is farther from its position. */
float still_placed_radius(const placed_shape *placed);

/* How far still_placed_tree_bounds grows the box. */
float still_placed_pad(const placed_shape *placed);

/* The box padded as a tree needs it: by tree_pad of the largest coordinate of the position plus
 * the shape's radius, and by the geometry's margin. */
still_bounds still_placed_tree_bounds(const placed_shape *placed);

#endif
