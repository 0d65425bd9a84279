/* Eight lanes in an AVX register. */
#ifndef INDEX_LANES_LANES_AVX2_H
#define INDEX_LANES_LANES_AVX2_H

#include "index/lanes/quad_sse2.h"

typedef __m256 lanes;

#define LANES_OP(name, parameters, expression) \
    STILL_INLINE lanes lanes_##name parameters \
    {                                          \
        return expression;                     \
    }
#define INTS(a) _mm256_castps_si256(a)
#define FLOATS(a) _mm256_castsi256_ps(a)

LANES_OP(splat, (float value), _mm256_set1_ps(value))
LANES_OP(int_splat, (uint32_t value), FLOATS(_mm256_set1_epi32((int)value)))
LANES_OP(load, (const void *from), _mm256_loadu_ps((const float *)from))
LANES_OP(join, (quad low, quad high), _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1))
LANES_OP(add, (lanes a, lanes b), _mm256_add_ps(a, b))
LANES_OP(sub, (lanes a, lanes b), _mm256_sub_ps(a, b))
LANES_OP(mul, (lanes a, lanes b), _mm256_mul_ps(a, b))
LANES_OP(div, (lanes a, lanes b), _mm256_div_ps(a, b))
LANES_OP(sqrt, (lanes a), _mm256_sqrt_ps(a))
LANES_OP(loose_mul_add, (lanes a, lanes b, lanes c), _mm256_fmadd_ps(a, b, c))
LANES_OP(loose_mul_sub, (lanes a, lanes b, lanes c), _mm256_fmsub_ps(a, b, c))
LANES_OP(loose_inverse_sqrt, (lanes a), _mm256_rsqrt_ps(a))
LANES_OP(min, (lanes a, lanes b), _mm256_min_ps(a, b))
LANES_OP(max, (lanes a, lanes b), _mm256_max_ps(a, b))
LANES_OP(less, (lanes a, lanes b), _mm256_cmp_ps(a, b, _CMP_LT_OQ))
LANES_OP(less_equal, (lanes a, lanes b), _mm256_cmp_ps(a, b, _CMP_LE_OQ))
LANES_OP(equal, (lanes a, lanes b), _mm256_cmp_ps(a, b, _CMP_EQ_OQ))
LANES_OP(and, (lanes a, lanes b), _mm256_and_ps(a, b))
LANES_OP(or, (lanes a, lanes b), _mm256_or_ps(a, b))
LANES_OP(xor, (lanes a, lanes b), _mm256_xor_ps(a, b))
LANES_OP(and_not, (lanes a, lanes b), _mm256_andnot_ps(b, a))
LANES_OP(select, (lanes mask, lanes yes, lanes no), _mm256_blendv_ps(no, yes, mask))
LANES_OP(int_add, (lanes a, lanes b), FLOATS(_mm256_add_epi32(INTS(a), INTS(b))))
LANES_OP(int_sub, (lanes a, lanes b), FLOATS(_mm256_sub_epi32(INTS(a), INTS(b))))
LANES_OP(int_less, (lanes a, lanes b), FLOATS(_mm256_cmpgt_epi32(INTS(b), INTS(a))))
LANES_OP(int_equal, (lanes a, lanes b), FLOATS(_mm256_cmpeq_epi32(INTS(a), INTS(b))))
LANES_OP(int_min, (lanes a, lanes b), FLOATS(_mm256_min_epi32(INTS(a), INTS(b))))
LANES_OP(int_max, (lanes a, lanes b), FLOATS(_mm256_max_epi32(INTS(a), INTS(b))))
LANES_OP(shift_left, (lanes a, int count), FLOATS(_mm256_slli_epi32(INTS(a), count)))
LANES_OP(shift_right, (lanes a, int count), FLOATS(_mm256_srli_epi32(INTS(a), count)))
LANES_OP(truncate, (lanes a), FLOATS(_mm256_cvttps_epi32(a)))
LANES_OP(from_int, (lanes a), _mm256_cvtepi32_ps(INTS(a)))
/* Lane i takes a[index[i] % 8]. */
LANES_OP(permute, (lanes a, lanes index), _mm256_permutevar8x32_ps(a, INTS(index)))
/* Eight bytes, each widened to an integer. */
LANES_OP(load_bytes, (const void *from),
         FLOATS(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from))))
/* The low halves of both, or the high ones. */
LANES_OP(lows, (lanes a, lanes b), _mm256_insertf128_ps(a, _mm256_castps256_ps128(b), 1))
LANES_OP(highs, (lanes a, lanes b), _mm256_permute2f128_ps(a, b, 0x31))
LANES_OP(swap_halves, (lanes a), _mm256_permute2f128_ps(a, a, 1))

#undef LANES_OP
#undef INTS
#undef FLOATS

/* quad_shuffle within each half. */
#define lanes_shuffle(a, b, i, j, k, l) _mm256_shuffle_ps(a, b, _MM_SHUFFLE(l, k, j, i))

/* Lane i comes from `yes` if bit i of the constant is set. */
#define lanes_blend(bits, yes, no) _mm256_blend_ps(no, yes, bits)

STILL_INLINE void lanes_store(void *to, lanes a)
{
    _mm256_storeu_ps((float *)to, a);
}

STILL_INLINE quad lanes_low(lanes a)
{
    return _mm256_castps256_ps128(a);
}

STILL_INLINE quad lanes_high(lanes a)
{
    return _mm256_extractf128_ps(a, 1);
}

STILL_INLINE uint32_t lanes_bits(lanes a)
{
    return (uint32_t)_mm256_movemask_ps(a);
}

#endif
