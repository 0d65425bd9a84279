/* Four lanes in an SSE register. The AVX2 kernels use these too, with a few shorter forms. */
#ifndef INDEX_LANES_QUAD_SSE2_H
#define INDEX_LANES_QUAD_SSE2_H

#include "index/base/platform.h"

#ifdef STILL_ISA_AVX2
#include <immintrin.h>
#else
#include <emmintrin.h>
#endif

typedef __m128 quad;

#define QUAD_FLOAT_OP(name, intrinsic)            \
    STILL_INLINE quad quad_##name(quad a, quad b) \
    {                                             \
        return intrinsic(a, b);                   \
    }
#define QUAD_INT_OP(name, intrinsic)                                                  \
    STILL_INLINE quad quad_##name(quad a, quad b)                                     \
    {                                                                                 \
        return _mm_castsi128_ps(intrinsic(_mm_castps_si128(a), _mm_castps_si128(b))); \
    }

QUAD_FLOAT_OP(add, _mm_add_ps)
QUAD_FLOAT_OP(sub, _mm_sub_ps)
QUAD_FLOAT_OP(mul, _mm_mul_ps)
QUAD_FLOAT_OP(div, _mm_div_ps)
QUAD_FLOAT_OP(min, _mm_min_ps)
QUAD_FLOAT_OP(max, _mm_max_ps)
QUAD_FLOAT_OP(less, _mm_cmplt_ps)
QUAD_FLOAT_OP(less_equal, _mm_cmple_ps)
QUAD_FLOAT_OP(equal, _mm_cmpeq_ps)
QUAD_FLOAT_OP(and, _mm_and_ps)
QUAD_FLOAT_OP(or, _mm_or_ps)
QUAD_FLOAT_OP(xor, _mm_xor_ps)
QUAD_INT_OP(int_add, _mm_add_epi32)
QUAD_INT_OP(int_sub, _mm_sub_epi32)
QUAD_INT_OP(int_less, _mm_cmplt_epi32)
QUAD_INT_OP(int_equal, _mm_cmpeq_epi32)

/* (a[i], a[j], b[k], b[l]), for constant indices. */
#define quad_shuffle(a, b, i, j, k, l) _mm_shuffle_ps(a, b, _MM_SHUFFLE(l, k, j, i))

STILL_INLINE quad quad_make(float x, float y, float z, float w)
{
    return _mm_setr_ps(x, y, z, w);
}

STILL_INLINE quad quad_splat(float value)
{
    return _mm_set1_ps(value);
}

STILL_INLINE quad quad_int_splat(uint32_t value)
{
    return _mm_castsi128_ps(_mm_set1_epi32((int)value));
}

STILL_INLINE quad quad_load(const void *from)
{
    return _mm_loadu_ps((const float *)from);
}

STILL_INLINE void quad_store(void *to, quad a)
{
    _mm_storeu_ps((float *)to, a);
}

STILL_INLINE float quad_first(quad a)
{
    return _mm_cvtss_f32(a);
}

STILL_INLINE uint32_t quad_first_int(quad a)
{
    return (uint32_t)_mm_cvtsi128_si32(_mm_castps_si128(a));
}

STILL_INLINE uint32_t quad_bits(quad a)
{
    return (uint32_t)_mm_movemask_ps(a);
}

STILL_INLINE quad quad_sqrt(quad a)
{
    return _mm_sqrt_ps(a);
}

STILL_INLINE quad quad_and_not(quad a, quad b)
{
    return _mm_andnot_ps(b, a);
}

STILL_INLINE quad quad_shift_left(quad a, int count)
{
    return _mm_castsi128_ps(_mm_slli_epi32(_mm_castps_si128(a), count));
}

STILL_INLINE quad quad_shift_right(quad a, int count)
{
    return _mm_castsi128_ps(_mm_srli_epi32(_mm_castps_si128(a), count));
}

STILL_INLINE quad quad_truncate(quad a)
{
    return _mm_castsi128_ps(_mm_cvttps_epi32(a));
}

STILL_INLINE quad quad_from_int(quad a)
{
    return _mm_cvtepi32_ps(_mm_castps_si128(a));
}

#ifdef STILL_ISA_AVX2
QUAD_INT_OP(int_min, _mm_min_epi32)
QUAD_INT_OP(int_max, _mm_max_epi32)

STILL_INLINE quad quad_load_doubles(const double *from)
{
    return _mm256_cvtpd_ps(_mm256_loadu_pd(from));
}

STILL_INLINE void quad_store_doubles(double *to, quad a)
{
    _mm256_storeu_pd(to, _mm256_cvtps_pd(a));
}

STILL_INLINE quad quad_select(quad mask, quad yes, quad no)
{
    return _mm_blendv_ps(no, yes, mask);
}
#else
STILL_INLINE quad quad_load_doubles(const double *from)
{
    return _mm_movelh_ps(_mm_cvtpd_ps(_mm_loadu_pd(from)), _mm_cvtpd_ps(_mm_loadu_pd(from + 2)));
}

STILL_INLINE void quad_store_doubles(double *to, quad a)
{
    _mm_storeu_pd(to, _mm_cvtps_pd(a));
    _mm_storeu_pd(to + 2, _mm_cvtps_pd(_mm_movehl_ps(a, a)));
}

STILL_INLINE quad quad_select(quad mask, quad yes, quad no)
{
    return quad_or(quad_and(yes, mask), quad_and_not(no, mask));
}

STILL_INLINE quad quad_int_min(quad a, quad b)
{
    return quad_select(quad_int_less(a, b), a, b);
}

STILL_INLINE quad quad_int_max(quad a, quad b)
{
    return quad_select(quad_int_less(a, b), b, a);
}
#endif

#undef QUAD_FLOAT_OP
#undef QUAD_INT_OP

#endif
