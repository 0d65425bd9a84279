/* Eight rays, each against its own sphere, box or capsule. Kernels only.
 *
 * A single query fills every lane with the same pair, so it gets the bits that a batch gets. */
#ifndef LIB_SHAPE_RAY_PRIMITIVE_H
#define LIB_SHAPE_RAY_PRIMITIVE_H

#include "index/lanes.h"
#include "lib/shape/placed.h"

/* Directions may have any length. */
typedef struct eight_rays {
    lanes3 origin, direction;
} eight_rays;

typedef struct eight_poses {
    lanes3 position, axis;
    lanes w;
} eight_poses;

/* Where each ray first is in its solid. */
typedef struct eight_entries {
    lanes found;   /* a mask; the rest means nothing without it */
    lanes t;       /* 0 if it starts in or on the solid */
    lanes3 normal; /* outward, of any length */
} eight_entries;

STILL_INLINE eight_poses eight_poses_splat(const placed_shape *placed)
{
    still_quat q = placed->rotation;
    return (eight_poses){lanes3_splat(placed->position),
                         {lanes_splat(q.x), lanes_splat(q.y), lanes_splat(q.z)},
                         lanes_splat(q.w)};
}

/* Floors and walls mostly are. Turning by nothing changes only the signs of zeros, which no kernel
 * minds, so it may be skipped. */
STILL_INLINE bool all_upright(eight_poses poses)
{
    lanes any = lanes_or(lanes_or(poses.axis.x, poses.axis.y), poses.axis.z);
    return lanes_bits(lanes_equal(any, lanes_zero())) == UINT8_MAX;
}

STILL_INLINE eight_rays eight_rays_moved(eight_rays rays, lanes3 position)
{
    return (eight_rays){lanes3_sub(rays.origin, position), rays.direction};
}

STILL_INLINE eight_rays eight_rays_into(eight_rays rays, eight_poses poses)
{
    lanes back = lanes_negate(poses.w);
    return (eight_rays){lanes3_rotate(poses.axis, back, lanes3_sub(rays.origin, poses.position)),
                        lanes3_rotate(poses.axis, back, rays.direction)};
}

/* Narrows [enter, leave] to one slab, and returns where the ray enters that. A ray that runs in a
 * face's plane gives 0 * infinity, and the order of the operands drops that NaN. */
STILL_INLINE lanes clip_to_slab(lanes origin, lanes direction, lanes half, lanes *enter,
                                lanes *leave)
{
    lanes inverse = lanes_div(lanes_splat(1), direction);
    lanes toward = lanes_xor(half, lanes_sign(direction));
    lanes near = lanes_mul(lanes_sub(lanes_negate(toward), origin), inverse);
    *enter = lanes_max(near, *enter);
    *leave = lanes_min(lanes_mul(lanes_sub(toward, origin), inverse), *leave);
    return near;
}

STILL_INLINE lanes unit_against(lanes direction)
{
    return lanes_xor(lanes_splat(-1), lanes_sign(direction));
}

/* Its normals have unit length. */
STILL_INLINE eight_entries enter_boxes(eight_rays ray, lanes3 half)
{
    lanes enter = lanes_zero();
    lanes leave = lanes_splat(FLT_MAX / 2);
    lanes near_x = clip_to_slab(ray.origin.x, ray.direction.x, half.x, &enter, &leave);
    lanes near_y = clip_to_slab(ray.origin.y, ray.direction.y, half.y, &enter, &leave);
    clip_to_slab(ray.origin.z, ray.direction.z, half.z, &enter, &leave);

    lanes by_x = lanes_equal(near_x, enter);
    lanes by_y = lanes_and_not(lanes_equal(near_y, enter), by_x);
    lanes3 normal = {lanes_and(unit_against(ray.direction.x), by_x),
                     lanes_and(unit_against(ray.direction.y), by_y),
                     lanes_and_not(unit_against(ray.direction.z), lanes_or(by_x, by_y))};
    /* Each end has been rounded four times, and a ray that just touches an edge must hit. */
    lanes found = lanes_less_equal(enter, lanes_mul(leave, lanes_splat(1 + 0x1p-21f)));
    return (eight_entries){found, enter, normal};
}

/* Where each ray's whole line enters a ball about the origin. Measures the miss distance directly:
 * the textbook b*b - c subtracts two values near 1e8 for a sphere 10 km away, where floats are 8
 * apart. */
STILL_INLINE eight_entries line_enters_ball(lanes3 origin, lanes3 direction, lanes speed_squared,
                                            lanes radius_squared)
{
    lanes inverse = lanes_div(lanes_splat(1), speed_squared);
    lanes past = lanes_mul(lanes3_dot(origin, direction), inverse);
    lanes3 miss = lanes3_sub(origin, lanes3_scale(direction, past));
    lanes room = lanes_sub(radius_squared, lanes3_dot(miss, miss));
    lanes half_chord = lanes_sqrt(lanes_mul(lanes_max(room, lanes_zero()), inverse));
    return (eight_entries){lanes_less_equal(lanes_zero(), room),
                           lanes_negate(lanes_add(past, half_chord)),
                           lanes3_sub(miss, lanes3_scale(direction, half_chord))};
}

/* Turns a line's entry into a ray's. `outward` runs from the nearest point of the solid's core to
 * the origin. The solid is convex, so it lies ahead exactly if the ray is closing on it. */
STILL_INLINE eight_entries from_origin_on(eight_entries line, lanes3 outward, lanes3 direction,
                                          lanes radius_squared)
{
    lanes inside = lanes_less_equal(lanes3_dot(outward, outward), radius_squared);
    lanes closing = lanes_less(lanes3_dot(outward, direction), lanes_zero());
    return (eight_entries){lanes_or(inside, lanes_and(line.found, closing)),
                           lanes_and_not(lanes_max(line.t, lanes_zero()), inside), line.normal};
}

STILL_INLINE eight_entries enter_spheres(eight_rays ray, lanes radius)
{
    lanes squared = lanes_mul(radius, radius);
    eight_entries line = line_enters_ball(ray.origin, ray.direction,
                                          lanes3_dot(ray.direction, ray.direction), squared);
    return from_origin_on(line, ray.origin, ray.direction, squared);
}

STILL_INLINE lanes3 from_core(lanes3 point, lanes y, lanes half_height)
{
    point.y = lanes_sub(point.y, lanes_clamp(y, lanes_negate(half_height), half_height));
    return point;
}

/* With no height this gives what enter_spheres gives, but for the sign of a zero. */
STILL_INLINE eight_entries enter_capsules(eight_rays ray, lanes radius, lanes half_height)
{
    lanes squared = lanes_mul(radius, radius);
    lanes speed_squared = lanes3_dot(ray.direction, ray.direction);

    /* Seen along y the side is a disc. A ray parallel to it enters very far back. */
    lanes3 flat_origin = {ray.origin.x, lanes_zero(), ray.origin.z};
    lanes3 flat_direction = {ray.direction.x, lanes_zero(), ray.direction.z};
    lanes flat_speed_squared = lanes_max(lanes3_dot(flat_direction, flat_direction),
                                         lanes_mul(speed_squared, lanes_splat(0x1p-100f)));
    eight_entries side = line_enters_ball(flat_origin, flat_direction, flat_speed_squared, squared);
    lanes y = lanes_add(ray.origin.y, lanes_mul(ray.direction.y, side.t));
    lanes on_side = lanes_and(side.found, lanes_less(lanes_abs(y), half_height));

    eight_entries cap = line_enters_ball(from_core(ray.origin, y, half_height), ray.direction,
                                         speed_squared, squared);
    eight_entries line = {lanes_or(on_side, cap.found), lanes_select(on_side, side.t, cap.t),
                          lanes3_select(on_side, side.normal, cap.normal)};
    return from_origin_on(line, from_core(ray.origin, ray.origin.y, half_height), ray.direction,
                          squared);
}

/* One local ray, in every lane, against the primitive at the origin. */
STILL_INLINE eight_entries enter_primitive(eight_rays local, const placed_shape *placed)
{
    lanes3 size = lanes3_splat(placed->size);
    if (placed->kind == STILL_SHAPE_BOX)
        return enter_boxes(local, size);
    return enter_capsules(local, size.x, size.y);
}

#endif
