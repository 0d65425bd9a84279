/* SplitMix64 (Steele, Lea and Flood, 2014): the same numbers from a seed on every machine. */
#ifndef TOOLS_CLI_BASE_RANDOM_H
#define TOOLS_CLI_BASE_RANDOM_H

#include "tools/cli/base/space.h"

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

static inline uint64_t draw_bits(uint64_t *seed)
{
    return scramble(*seed += 0x9E3779B97F4A7C15u);
}

static inline float draw_between(uint64_t *seed, float least, float most)
{
    return least + (most - least) * 0x1p-24f * (float)(draw_bits(seed) >> 40);
}

static inline still_vec3 draw_within(uint64_t *seed, still_bounds box)
{
    still_vec3 point;
    point.x = draw_between(seed, box.min.x, box.max.x);
    point.y = draw_between(seed, box.min.y, box.max.y);
    point.z = draw_between(seed, box.min.z, box.max.z);
    return point;
}

static inline still_vec3 draw_direction(uint64_t *seed)
{
    for (;;) {
        still_vec3 point = draw_within(seed, (still_bounds){{-1, -1, -1}, {1, 1, 1}});
        if (dot(point, point) <= 1 && dot(point, point) > 1e-4f)
            return unit(point);
    }
}

#endif
