/* The vector operations that kernels are written in. Only files in `kernels` include this.
 *
 * A `quad` holds four 32-bit values and `lanes` holds eight. Each operation reads them as floats,
 * or as signed integers if its name says `int`. A mask is a value whose lanes are all ones or all
 * zeros. Every operation gives the same bits on every instruction set, except those named `loose`,
 * which may round once or twice and so must never reach an answer.
 *
 *   splat, int_splat, load, store          any alignment
 *   load_doubles, store_doubles            rounding to nearest, and widening
 *   add, sub, mul, div, sqrt, loose_mul_add(a, b, c) = a*b + c, loose_mul_sub(a, b, c) = a*b - c
 *   loose_inverse_sqrt                     within a thousandth
 *   min(a, b) = a < b ? a : b, max(a, b) = a > b ? a : b     so NaN in either gives b
 *   less, less_equal, equal, int_less, int_equal             masks; NaN compares false
 *   and, or, xor, and_not(a, b) = a & ~b, select(mask, yes, no)
 *   int_add, int_sub, int_min, int_max, shift_left, shift_right, truncate, from_int
 *   bits                                   the sign of lane i in bit i
 *   first, first_int                       lane 0
 */
#ifndef INDEX_LANES_H
#define INDEX_LANES_H

#include "index/base/isa.h"
#include "index/base/vector.h"

enum {
    LANE_COUNT = 8
};

#if defined(STILL_ISA_AVX2)
#include "index/lanes/quad_sse2.h"

#include "index/lanes/lanes_avx2.h"
#elif defined(STILL_ISA_SSE2)
#include "index/lanes/quad_sse2.h"

#include "index/lanes/lanes_pair.h"
#elif defined(STILL_ISA_NEON)
#include "index/lanes/quad_neon.h"

#include "index/lanes/lanes_pair.h"
#else
#include "index/lanes/quad_scalar.h"

#include "index/lanes/lanes_pair.h"
#endif

#include "index/lanes/derived.h"

#endif
