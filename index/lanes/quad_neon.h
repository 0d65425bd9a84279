/* Four lanes in a NEON register of 64-bit Arm. */
#ifndef INDEX_LANES_QUAD_NEON_H
#define INDEX_LANES_QUAD_NEON_H

#include "index/base/platform.h"

#include <arm_neon.h>

typedef float32x4_t quad;

#define QUAD_OP(name, parameters, expression) \
    STILL_INLINE quad quad_##name parameters  \
    {                                         \
        return expression;                    \
    }
#define BITS(a) vreinterpretq_u32_f32(a)
#define INTS(a) vreinterpretq_s32_f32(a)
#define OF_BITS(a) vreinterpretq_f32_u32(a)
#define OF_INTS(a) vreinterpretq_f32_s32(a)

QUAD_OP(splat, (float value), vdupq_n_f32(value))
QUAD_OP(int_splat, (uint32_t value), OF_BITS(vdupq_n_u32(value)))
/* As bytes, since the memory may hold any type at any alignment. */
QUAD_OP(load, (const void *from), vreinterpretq_f32_u8(vld1q_u8((const uint8_t *)from)))
QUAD_OP(load_doubles, (const double *from),
        vcvt_high_f32_f64(vcvt_f32_f64(vld1q_f64(from)), vld1q_f64(from + 2)))
QUAD_OP(add, (quad a, quad b), vaddq_f32(a, b))
QUAD_OP(sub, (quad a, quad b), vsubq_f32(a, b))
QUAD_OP(mul, (quad a, quad b), vmulq_f32(a, b))
QUAD_OP(div, (quad a, quad b), vdivq_f32(a, b))
QUAD_OP(sqrt, (quad a), vsqrtq_f32(a))
/* Arm's own minimum and maximum treat NaN and zeros alike in both operands; ours give `b`. */
QUAD_OP(min, (quad a, quad b), vbslq_f32(vcltq_f32(a, b), a, b))
QUAD_OP(max, (quad a, quad b), vbslq_f32(vcgtq_f32(a, b), a, b))
QUAD_OP(less, (quad a, quad b), OF_BITS(vcltq_f32(a, b)))
QUAD_OP(less_equal, (quad a, quad b), OF_BITS(vcleq_f32(a, b)))
QUAD_OP(equal, (quad a, quad b), OF_BITS(vceqq_f32(a, b)))
QUAD_OP(and, (quad a, quad b), OF_BITS(vandq_u32(BITS(a), BITS(b))))
QUAD_OP(or, (quad a, quad b), OF_BITS(vorrq_u32(BITS(a), BITS(b))))
QUAD_OP(xor, (quad a, quad b), OF_BITS(veorq_u32(BITS(a), BITS(b))))
QUAD_OP(and_not, (quad a, quad b), OF_BITS(vbicq_u32(BITS(a), BITS(b))))
QUAD_OP(select, (quad mask, quad yes, quad no), vbslq_f32(BITS(mask), yes, no))
QUAD_OP(int_add, (quad a, quad b), OF_BITS(vaddq_u32(BITS(a), BITS(b))))
QUAD_OP(int_sub, (quad a, quad b), OF_BITS(vsubq_u32(BITS(a), BITS(b))))
QUAD_OP(int_less, (quad a, quad b), OF_BITS(vcltq_s32(INTS(a), INTS(b))))
QUAD_OP(int_equal, (quad a, quad b), OF_BITS(vceqq_u32(BITS(a), BITS(b))))
QUAD_OP(int_min, (quad a, quad b), OF_INTS(vminq_s32(INTS(a), INTS(b))))
QUAD_OP(int_max, (quad a, quad b), OF_INTS(vmaxq_s32(INTS(a), INTS(b))))
QUAD_OP(shift_left, (quad a, int count), OF_BITS(vshlq_u32(BITS(a), vdupq_n_s32(count))))
QUAD_OP(shift_right, (quad a, int count), OF_BITS(vshlq_u32(BITS(a), vdupq_n_s32(-count))))
QUAD_OP(truncate, (quad a), OF_INTS(vcvtq_s32_f32(a)))
QUAD_OP(from_int, (quad a), vcvtq_f32_s32(INTS(a)))

STILL_INLINE quad quad_make(float x, float y, float z, float w)
{
    return vsetq_lane_f32(w, vsetq_lane_f32(z, vsetq_lane_f32(y, vdupq_n_f32(x), 1), 2), 3);
}

/* The numbers of the bytes of two lanes, for a table look-up. */
STILL_INLINE uint8x8_t bytes_of_lanes(uint64_t first, uint64_t second)
{
    return vcreate_u8((first | second << 32) * 0x04040404 + UINT64_C(0x0302010003020100));
}

/* (a[i], a[j], b[k], b[l]). */
STILL_INLINE quad quad_shuffle(quad a, quad b, unsigned i, unsigned j, unsigned k, unsigned l)
{
    uint8x16x2_t table = {{vreinterpretq_u8_f32(a), vreinterpretq_u8_f32(b)}};
    uint8x16_t picks = vcombine_u8(bytes_of_lanes(i, j), bytes_of_lanes(4 + k, 4 + l));
    return vreinterpretq_f32_u8(vqtbl2q_u8(table, picks));
}

STILL_INLINE void quad_store(void *to, quad a)
{
    vst1q_u8((uint8_t *)to, vreinterpretq_u8_f32(a));
}

STILL_INLINE void quad_store_doubles(double *to, quad a)
{
    vst1q_f64(to, vcvt_f64_f32(vget_low_f32(a)));
    vst1q_f64(to + 2, vcvt_high_f64_f32(a));
}

STILL_INLINE float quad_first(quad a)
{
    return vgetq_lane_f32(a, 0);
}

STILL_INLINE uint32_t quad_first_int(quad a)
{
    return vgetq_lane_u32(BITS(a), 0);
}

STILL_INLINE uint32_t quad_bits(quad a)
{
    static const int32_t places[4] = {0, 1, 2, 3};
    return vaddvq_u32(vshlq_u32(vshrq_n_u32(BITS(a), 31), vld1q_s32(places)));
}

#undef QUAD_OP
#undef BITS
#undef INTS
#undef OF_BITS
#undef OF_INTS

#endif
