/* Seeded random values that are the same on every platform.
 *
 * C leaves the order of arguments and initialisers open, so draw one value in each statement. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include "index/base/pose.h"

typedef struct rng {
    uint64_t state;
} rng;

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t random_bits(rng *r)
{
    uint64_t z = r->state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

static inline uint32_t random_below(rng *r, size_t limit)
{
    return (uint32_t)((random_bits(r) >> 32) * limit >> 32);
}

static inline float random_between(rng *r, float low, float high)
{
    return low + (high - low) * ((float)(random_bits(r) >> 40) * 0x1p-24f);
}

static inline still_vec3 random_in_cube(rng *r, float low, float high)
{
    still_vec3 point;
    point.x = random_between(r, low, high);
    point.y = random_between(r, low, high);
    point.z = random_between(r, low, high);
    return point;
}

static inline still_vec3 random_direction(rng *r)
{
    for (;;) {
        still_vec3 point = random_in_cube(r, -1, 1);
        float length = vec3_length(point);
        if (length > 0.1f && length <= 1)
            return vec3_scale(point, 1 / length);
    }
}

static inline still_quat random_rotation(rng *r)
{
    for (;;) {
        still_vec3 axis = random_in_cube(r, -1, 1);
        still_quat q = {axis.x, axis.y, axis.z, random_between(r, -1, 1)};
        if (quat_length_squared(q) > 0.01f && quat_length_squared(q) <= 1)
            return quat_normalise(q);
    }
}

static inline still_pose random_pose(rng *r, float half_extent)
{
    still_vec3 position = random_in_cube(r, -half_extent, half_extent);
    return (still_pose){position, random_rotation(r)};
}

#endif
