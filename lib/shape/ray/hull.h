/* A ray against a convex hull, eight planes at a time. Kernels only. */
#ifndef LIB_SHAPE_RAY_HULL_H
#define LIB_SHAPE_RAY_HULL_H

#include "lib/shape/hull.h"
#include "lib/shape/ray/primitive.h"

/* Local rays moved to where they pass their hulls' centres, and measured from those centres, so
 * that the planes' rounding errors depend on the hull's size and not on its distance. */
typedef struct hull_approach {
    eight_rays ray;
    lanes t;     /* how far each was moved */
    lanes close; /* a mask: it passes through the outer sphere */
} hull_approach;

STILL_INLINE hull_approach approach_hulls(eight_rays local, lanes3 centre, lanes outer_radius)
{
    lanes3 origin = lanes3_sub(local.origin, centre);
    lanes past = lanes_div(lanes3_dot(origin, local.direction),
                           lanes3_dot(local.direction, local.direction));
    lanes t = lanes_max(lanes_negate(past), lanes_zero());
    origin = lanes3_add_scaled(origin, local.direction, t);
    lanes bound = lanes_mul(lanes_mul(outer_radius, outer_radius), lanes_splat(1 + 0x1p-18f));
    return (hull_approach){
        {origin, local.direction}, t, lanes_less_equal(lanes3_dot(origin, origin), bound)};
}

/* No corner moves more than outer_radius / inner_radius times as far as the planes do. Up to this
 * ratio, that is within the tolerance of rays. */
#define HULL_BLUNT_RATIO 8

STILL_INLINE bool hull_is_sharp(const hull_geometry *hull)
{
    return hull->outer_radius > HULL_BLUNT_RATIO * hull->inner_radius;
}

typedef struct hull_entry {
    bool found;
    float t; /* from before the approach; 0 if it starts in or on the hull */
    uint32_t face;
} hull_entry;

/* What the planes say of an approached ray that meets them. Times count from its origin. */
typedef struct hull_clip {
    still_vec3 origin, direction;
    float moved;
    float first; /* when it is within all planes as they are pushed out, or else starts */
    float at;    /* when `entry` has it enter */
    hull_entry entry;
} hull_clip;

typedef hull_entry sharp_hull_function(const hull_geometry *hull, const hull_clip *clip);
STILL_ISA_DECLARE(sharp_hull_function, still_enter_sharp_hull);

/* `ray` is one approached ray in every lane, and `moved` how far it was moved.
 *
 * The planes are pushed out by a few ulps, so that touching counts although they are rounded. The
 * distance is then taken from the entered plane itself. A sharp hull has the entry checked. */
STILL_INLINE hull_entry enter_hull(const hull_geometry *hull, eight_rays ray, float moved)
{
    lanes slack = lanes_splat(hull->outer_radius * 0x1p-22f);
    lanes enter = lanes_splat(-moved);
    lanes leave = lanes_splat(FLT_MAX);
    lanes entered_block = lanes_zero();
    for (uint32_t block = 0; block < hull_block_count(hull->face_count); block++) {
        const hull_plane_block *planes = &hull->planes[block];
        lanes3 normal = lanes3_load(planes->normal);
        /* Adding zero turns -0 into 0, so a parallel plane is never entered. */
        lanes slope = lanes_add(lanes3_dot(normal, ray.direction), lanes_zero());
        lanes gap =
            lanes_sub(lanes_add(lanes_load(planes->offset), slack), lanes3_dot(normal, ray.origin));
        lanes t = lanes_div(gap, slope);
        lanes entering = lanes_less(slope, lanes_zero());
        lanes later = lanes_and(entering, lanes_less(enter, t));
        enter = lanes_select(later, t, enter);
        entered_block = lanes_select(later, lanes_int_splat(block), entered_block);
        leave = lanes_min(lanes_or(t, entering), leave); /* a mask is a NaN, which min drops */
    }

    float first = lanes_greatest(enter);
    float last = lanes_least(leave);
    uint32_t blocks[LANE_COUNT];
    lanes_store(blocks, entered_block);
    uint32_t lane = lowest_bit(lanes_bits(lanes_equal(enter, lanes_splat(first))));
    const hull_plane_block *planes = &hull->planes[blocks[lane]];
    still_vec3 normal = block_vector(planes->normal, lane);
    float on_plane = (planes->offset[lane] - vec3_dot(normal, lanes3_first(ray.origin))) /
                     vec3_dot(normal, lanes3_first(ray.direction));
    float t = float_max(moved + float_min(on_plane, last), 0);
    hull_entry entry = {first <= last, first > -moved ? t : 0, blocks[lane] * LANE_COUNT + lane};
    if (STILL_LIKELY(!hull_is_sharp(hull)) || !entry.found)
        return entry;
    float at = first > -moved ? float_max(float_min(on_plane, last), first) : first;
    hull_clip clip = {
        lanes3_first(ray.origin), lanes3_first(ray.direction), moved, first, at, entry};
    return STILL_ISA_NAME(still_enter_sharp_hull)(hull, &clip);
}

/* One local ray, in every lane. */
STILL_INLINE hull_entry approach_and_enter_hull(const hull_geometry *hull, eight_rays local)
{
    hull_approach near =
        approach_hulls(local, lanes3_splat(hull->centre), lanes_splat(hull->outer_radius));
    if (!lanes_first_int(near.close))
        return (hull_entry){0};
    return enter_hull(hull, near.ray, lanes_first(near.t));
}

#endif
