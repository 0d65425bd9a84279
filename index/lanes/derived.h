/* Operations that are the same on every instruction set, given the primitive ones. */
#ifndef INDEX_LANES_DERIVED_H
#define INDEX_LANES_DERIVED_H

#include "index/lanes/pack_table.h"

#define SIGN_BIT 0x80000000u

#define quad_lane(a, i) quad_shuffle(a, a, i, i, i, i)

STILL_INLINE quad quad_from_vec3(still_vec3 a)
{
    return quad_make(a.x, a.y, a.z, 0);
}

STILL_INLINE still_vec3 quad_to_vec3(quad a)
{
    float parts[4];
    quad_store(parts, a);
    return (still_vec3){parts[0], parts[1], parts[2]};
}

/* The least or greatest of the four, in every lane. None may be NaN. */
STILL_INLINE quad quad_least(quad a)
{
    a = quad_min(a, quad_shuffle(a, a, 2, 3, 0, 1));
    return quad_min(a, quad_shuffle(a, a, 1, 0, 3, 2));
}

STILL_INLINE quad quad_greatest(quad a)
{
    a = quad_max(a, quad_shuffle(a, a, 2, 3, 0, 1));
    return quad_max(a, quad_shuffle(a, a, 1, 0, 3, 2));
}

/* The same, within each half. */
STILL_INLINE lanes halves_greatest(lanes a)
{
    a = lanes_max(a, lanes_shuffle(a, a, 2, 3, 0, 1));
    return lanes_max(a, lanes_shuffle(a, a, 1, 0, 3, 2));
}

STILL_INLINE lanes lanes_twice(quad a)
{
    return lanes_join(a, a);
}

STILL_INLINE float lanes_least(lanes a)
{
    return quad_first(quad_least(quad_min(lanes_low(a), lanes_high(a))));
}

STILL_INLINE float lanes_greatest(lanes a)
{
    return quad_first(quad_greatest(quad_max(lanes_low(a), lanes_high(a))));
}

STILL_INLINE float lanes_first(lanes a)
{
    return quad_first(lanes_low(a));
}

STILL_INLINE uint32_t lanes_first_int(lanes a)
{
    return quad_first_int(lanes_low(a));
}

STILL_INLINE lanes lanes_load_doubles(const double *from)
{
    return lanes_join(quad_load_doubles(from), quad_load_doubles(from + 4));
}

STILL_INLINE void lanes_store_doubles(double *to, lanes a)
{
    quad_store_doubles(to, lanes_low(a));
    quad_store_doubles(to + 4, lanes_high(a));
}

STILL_INLINE lanes lanes_zero(void)
{
    return lanes_splat(0);
}

/* The integers 0 to 7. */
STILL_INLINE lanes lanes_numbers(void)
{
    static const uint32_t numbers[LANE_COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};
    return lanes_load(numbers);
}

/* The mask whose lanes_bits these are. */
STILL_INLINE lanes lanes_from_bits(uint32_t bits)
{
    static const uint32_t each[LANE_COUNT] = {1, 2, 4, 8, 16, 32, 64, 128};
    return lanes_int_equal(lanes_and(lanes_int_splat(bits), lanes_load(each)), lanes_load(each));
}

STILL_INLINE lanes lanes_abs(lanes a)
{
    return lanes_and_not(a, lanes_int_splat(SIGN_BIT));
}

STILL_INLINE lanes lanes_sign(lanes a)
{
    return lanes_and(a, lanes_int_splat(SIGN_BIT));
}

STILL_INLINE lanes lanes_negate(lanes a)
{
    return lanes_xor(a, lanes_int_splat(SIGN_BIT));
}

STILL_INLINE lanes lanes_clamp(lanes a, lanes low, lanes high)
{
    return lanes_min(lanes_max(a, low), high);
}

/* For lanes_permute: moves the lanes whose bits are set to the front, keeping their order. */
STILL_INLINE lanes lanes_packing(uint32_t bits)
{
    return lanes_load_bytes(&still_pack_table[bits]);
}

/* Transposes the 4 x 4 block in each half. */
STILL_INLINE void lanes_transpose_halves(lanes rows[4])
{
    lanes front_01 = lanes_shuffle(rows[0], rows[1], 0, 1, 0, 1);
    lanes back_01 = lanes_shuffle(rows[0], rows[1], 2, 3, 2, 3);
    lanes front_23 = lanes_shuffle(rows[2], rows[3], 0, 1, 0, 1);
    lanes back_23 = lanes_shuffle(rows[2], rows[3], 2, 3, 2, 3);
    rows[0] = lanes_shuffle(front_01, front_23, 0, 2, 0, 2);
    rows[1] = lanes_shuffle(front_01, front_23, 1, 3, 1, 3);
    rows[2] = lanes_shuffle(back_01, back_23, 0, 2, 0, 2);
    rows[3] = lanes_shuffle(back_01, back_23, 1, 3, 1, 3);
}

/* Lane i of fields[k] gets the k-th of the four 32-bit values at items[i] + offset. */
STILL_INLINE void lanes_gather_quads(const void *const items[LANE_COUNT], size_t offset,
                                     lanes fields[4])
{
#define GATHER_ROW(i)                                                  \
    fields[i] = lanes_join(quad_load((const char *)items[i] + offset), \
                           quad_load((const char *)items[(i) + 4] + offset))
    GATHER_ROW(0);
    GATHER_ROW(1);
    GATHER_ROW(2);
    GATHER_ROW(3);
#undef GATHER_ROW
    lanes_transpose_halves(fields);
}

/* The inverse of lanes_gather_quads. */
STILL_INLINE void lanes_scatter_quads(void *const items[LANE_COUNT], size_t offset,
                                      const lanes fields[4])
{
    lanes rows[4] = {fields[0], fields[1], fields[2], fields[3]};
    lanes_transpose_halves(rows);
#define SCATTER_ROW(i)                                         \
    quad_store((char *)items[i] + offset, lanes_low(rows[i])); \
    quad_store((char *)items[(i) + 4] + offset, lanes_high(rows[i]))
    SCATTER_ROW(0);
    SCATTER_ROW(1);
    SCATTER_ROW(2);
    SCATTER_ROW(3);
#undef SCATTER_ROW
}

/* Stores lane i of all eight fields at items[i] + offset. */
STILL_INLINE void lanes_scatter_eights(void *const items[LANE_COUNT], size_t offset,
                                       const lanes fields[LANE_COUNT])
{
    lanes front[4] = {fields[0], fields[1], fields[2], fields[3]};
    lanes back[4] = {fields[4], fields[5], fields[6], fields[7]};
    lanes_transpose_halves(front);
    lanes_transpose_halves(back);
    for (int i = 0; i < 4; i++) {
        lanes_store((char *)items[i] + offset, lanes_lows(front[i], back[i]));
        lanes_store((char *)items[i + 4] + offset, lanes_highs(front[i], back[i]));
    }
}

/* Eight vectors. Each operation rounds exactly as its vec3_ namesake does. */
typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

STILL_INLINE lanes3 lanes3_splat(still_vec3 a)
{
    return (lanes3){lanes_splat(a.x), lanes_splat(a.y), lanes_splat(a.z)};
}

STILL_INLINE lanes3 lanes3_splat_array(const float a[3])
{
    return lanes3_splat((still_vec3){a[0], a[1], a[2]});
}

STILL_INLINE lanes3 lanes3_load(const float rows[3][LANE_COUNT])
{
    return (lanes3){lanes_load(rows[0]), lanes_load(rows[1]), lanes_load(rows[2])};
}

STILL_INLINE still_vec3 lanes3_first(lanes3 a)
{
    return (still_vec3){lanes_first(a.x), lanes_first(a.y), lanes_first(a.z)};
}

#define LANES3_EACH(name)                                                                        \
    STILL_INLINE lanes3 lanes3_##name(lanes3 a, lanes3 b)                                        \
    {                                                                                            \
        return (lanes3){lanes_##name(a.x, b.x), lanes_##name(a.y, b.y), lanes_##name(a.z, b.z)}; \
    }
LANES3_EACH(add)
LANES3_EACH(sub)
LANES3_EACH(mul)
LANES3_EACH(min)
LANES3_EACH(max)
#undef LANES3_EACH

STILL_INLINE lanes3 lanes3_scale(lanes3 a, lanes factor)
{
    return lanes3_mul(a, (lanes3){factor, factor, factor});
}

STILL_INLINE lanes3 lanes3_add_scaled(lanes3 a, lanes3 b, lanes factor)
{
    return lanes3_add(a, lanes3_scale(b, factor));
}

STILL_INLINE lanes3 lanes3_abs(lanes3 a)
{
    return (lanes3){lanes_abs(a.x), lanes_abs(a.y), lanes_abs(a.z)};
}

STILL_INLINE lanes lanes3_max_abs(lanes3 a)
{
    return lanes_max(lanes_max(lanes_abs(a.x), lanes_abs(a.y)), lanes_abs(a.z));
}

STILL_INLINE lanes3 lanes3_select(lanes mask, lanes3 yes, lanes3 no)
{
    return (lanes3){lanes_select(mask, yes.x, no.x), lanes_select(mask, yes.y, no.y),
                    lanes_select(mask, yes.z, no.z)};
}

STILL_INLINE lanes lanes3_dot(lanes3 a, lanes3 b)
{
    return lanes_add(lanes_add(lanes_mul(a.x, b.x), lanes_mul(a.y, b.y)), lanes_mul(a.z, b.z));
}

STILL_INLINE lanes3 lanes3_cross(lanes3 a, lanes3 b)
{
    return (lanes3){lanes_sub(lanes_mul(a.y, b.z), lanes_mul(a.z, b.y)),
                    lanes_sub(lanes_mul(a.z, b.x), lanes_mul(a.x, b.z)),
                    lanes_sub(lanes_mul(a.x, b.y), lanes_mul(a.y, b.x))};
}

STILL_INLINE lanes lanes3_loose_dot_add(lanes3 a, lanes3 b, lanes start)
{
    return lanes_loose_mul_add(a.z, b.z,
                               lanes_loose_mul_add(a.y, b.y, lanes_loose_mul_add(a.x, b.x, start)));
}

STILL_INLINE lanes lanes3_loose_dot(lanes3 a, lanes3 b)
{
    return lanes_loose_mul_add(a.z, b.z, lanes_loose_mul_add(a.y, b.y, lanes_mul(a.x, b.x)));
}

STILL_INLINE lanes3 lanes3_loose_cross(lanes3 a, lanes3 b)
{
    return (lanes3){lanes_loose_mul_sub(a.y, b.z, lanes_mul(a.z, b.y)),
                    lanes_loose_mul_sub(a.z, b.x, lanes_mul(a.x, b.z)),
                    lanes_loose_mul_sub(a.x, b.y, lanes_mul(a.y, b.x))};
}

/* By the quaternions (axis, w). Negate w to turn back. */
STILL_INLINE lanes3 lanes3_rotate(lanes3 axis, lanes w, lanes3 a)
{
    lanes3 once = lanes3_cross(axis, a);
    lanes3 twice = lanes3_add(once, once);
    return lanes3_add(lanes3_add_scaled(a, twice, w), lanes3_cross(axis, twice));
}

#endif
