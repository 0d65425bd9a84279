/* The boxes of placed shapes. */
#include "lib/shape/bounds.h"

#include "lib/shape/compound.h"
#include "lib/shape/hull.h"

/* The images of the local axes. */
typedef struct frame {
    still_vec3 x, y, z;
} frame;

STILL_INLINE frame frame_of(still_quat q, still_vec3 scale)
{
    float x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    still_vec3 along_x = {1 - (y * q.y + z * q.z), x * q.y + z * q.w, x * q.z - y * q.w};
    still_vec3 along_y = {x * q.y - z * q.w, 1 - (x * q.x + z * q.z), y * q.z + x * q.w};
    still_vec3 along_z = {x * q.z + y * q.w, y * q.z - x * q.w, 1 - (x * q.x + y * q.y)};
    return (frame){vec3_scale(along_x, scale.x), vec3_scale(along_y, scale.y),
                   vec3_scale(along_z, scale.z)};
}

STILL_INLINE still_vec3 frame_apply(frame f, still_vec3 local)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(f.x, local.x), f.y, local.y), f.z, local.z);
}

STILL_INLINE still_bounds turned_box(frame f, still_vec3 centre, still_vec3 half)
{
    return bounds_around(frame_apply(f, centre),
                         frame_apply((frame){vec3_abs(f.x), vec3_abs(f.y), vec3_abs(f.z)}, half));
}

/* The half extents of a disc across the local y axis. */
STILL_INLINE still_vec3 disc_half(frame f, float radius)
{
    still_vec3 squared = vec3_add(vec3_mul(f.x, f.x), vec3_mul(f.z, f.z));
    return vec3_scale((still_vec3){sqrtf(squared.x), sqrtf(squared.y), sqrtf(squared.z)}, radius);
}

/* Turning a box adds empty corners, which the balls around a compound's parts cut off. */
static still_bounds trim_to_parts(still_bounds box, const placed_shape *placed, const frame *f)
{
    const compound_geometry *compound = as_compound(placed->geometry);
    float growth = vec3_max_abs(placed->size);
    still_bounds balls = BOUNDS_EMPTY;
    const float(*at)[COMPOUND_BALLS] = compound->ball_centres;
    for (uint32_t i = 0; i < compound->part_count && i < COMPOUND_BALLS; i++) {
        still_vec3 centre = frame_apply(*f, (still_vec3){at[0][i], at[1][i], at[2][i]});
        balls = bounds_union(
            balls, bounds_grow((still_bounds){centre, centre}, growth * compound->ball_radii[i]));
    }
    /* Clamping each side keeps a box of no size from turning inside out by rounding. */
    return (still_bounds){vec3_min(vec3_max(box.min, balls.min), box.max),
                          vec3_max(vec3_min(box.max, balls.max), box.min)};
}

static still_bounds geometry_box(const placed_shape *placed)
{
    frame f = frame_of(placed->rotation, placed->size);
    still_bounds box = placed->geometry->bounds;
    if (bounds_is_empty(box))
        return (still_bounds){0};
    if (quat_is_identity(placed->rotation)) {
        still_vec3 from = vec3_mul(box.min, placed->size), to = vec3_mul(box.max, placed->size);
        return (still_bounds){vec3_min(from, to), vec3_max(from, to)};
    }
    if (placed->kind != STILL_SHAPE_HULL) {
        box = turned_box(f, bounds_centre(box), bounds_half(box));
        return placed->kind == STILL_SHAPE_COMPOUND ? trim_to_parts(box, placed, &f) : box;
    }

    const still_vec3 rows[3] = {
        {f.x.x, f.y.x, f.z.x}, {f.x.y, f.y.y, f.z.y}, {f.x.z, f.y.z, f.z.z}};
    return STILL_ISA_PICK(still_hull_bounds)(as_hull(placed->geometry), rows);
}

static still_bounds primitive_box(const placed_shape *placed)
{
    const still_vec3 origin = {0, 0, 0};
    frame f = frame_of(placed->rotation, (still_vec3){1, 1, 1});
    float radius = placed->size.x;
    still_vec3 top = vec3_scale(f.y, placed->size.y);
    switch (placed->kind) {
    case STILL_SHAPE_BOX:
        return turned_box(f, origin, placed->size);
    case STILL_SHAPE_CYLINDER:
        return bounds_around(origin, vec3_add(vec3_abs(top), disc_half(f, radius)));
    case STILL_SHAPE_CONE:
        return bounds_include(bounds_around(vec3_negate(top), disc_half(f, radius)), top);
    default: /* a sphere is a capsule of no height */
        return bounds_grow(bounds_around(origin, vec3_abs(top)), radius);
    }
}

still_bounds still_placed_bounds(const placed_shape *placed)
{
    still_bounds box = placed->geometry ? geometry_box(placed) : primitive_box(placed);
    return (still_bounds){vec3_add(box.min, placed->position), vec3_add(box.max, placed->position)};
}

float still_placed_radius(const placed_shape *placed)
{
    return placed_radius(placed);
}

float still_placed_pad(const placed_shape *placed)
{
    float margin = placed->geometry ? placed->geometry->margin * vec3_max_abs(placed->size) : 0;
    return tree_pad(vec3_max_abs(placed->position) + still_placed_radius(placed)) + margin;
}

still_bounds still_placed_tree_bounds(const placed_shape *placed)
{
    return bounds_grow(still_placed_bounds(placed), still_placed_pad(placed));
}
