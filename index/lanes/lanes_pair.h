/* Eight lanes as two quads, for every instruction set with 128-bit registers, or none.
 * One of the quad headers comes first. */
#ifndef INDEX_LANES_LANES_PAIR_H
#define INDEX_LANES_LANES_PAIR_H

typedef struct lanes {
    quad low, high;
} lanes;

#define LANES_OP(name, parameters, low_half, high_half) \
    STILL_INLINE lanes lanes_##name parameters          \
    {                                                   \
        return (lanes){low_half, high_half};            \
    }
#define LANES_UNARY(name) LANES_OP(name, (lanes a), quad_##name(a.low), quad_##name(a.high))
#define LANES_BINARY(name) \
    LANES_OP(name, (lanes a, lanes b), quad_##name(a.low, b.low), quad_##name(a.high, b.high))

LANES_UNARY(sqrt)
LANES_UNARY(truncate)
LANES_UNARY(from_int)
LANES_BINARY(add)
LANES_BINARY(sub)
LANES_BINARY(mul)
LANES_BINARY(div)
LANES_BINARY(min)
LANES_BINARY(max)
LANES_BINARY(less)
LANES_BINARY(less_equal)
LANES_BINARY(equal)
LANES_BINARY(and)
LANES_BINARY(or)
LANES_BINARY(xor)
LANES_BINARY(and_not)
LANES_BINARY(int_add)
LANES_BINARY(int_sub)
LANES_BINARY(int_less)
LANES_BINARY(int_equal)
LANES_BINARY(int_min)
LANES_BINARY(int_max)
LANES_OP(join, (quad low, quad high), low, high)
LANES_OP(lows, (lanes a, lanes b), a.low, b.low)
LANES_OP(highs, (lanes a, lanes b), a.high, b.high)
LANES_OP(swap_halves, (lanes a), a.high, a.low)
LANES_OP(splat, (float value), quad_splat(value), quad_splat(value))
LANES_OP(int_splat, (uint32_t value), quad_int_splat(value), quad_int_splat(value))
LANES_OP(load, (const void *from), quad_load(from), quad_load((const char *)from + sizeof(quad)))
LANES_OP(shift_left, (lanes a, int count), quad_shift_left(a.low, count),
         quad_shift_left(a.high, count))
LANES_OP(shift_right, (lanes a, int count), quad_shift_right(a.low, count),
         quad_shift_right(a.high, count))
LANES_OP(select, (lanes mask, lanes yes, lanes no), quad_select(mask.low, yes.low, no.low),
         quad_select(mask.high, yes.high, no.high))

#undef LANES_OP
#undef LANES_UNARY
#undef LANES_BINARY

/* quad_shuffle within each half. It evaluates `a` and `b` twice. */
#define lanes_shuffle(a, b, i, j, k, l)                    \
    lanes_join(quad_shuffle((a).low, (b).low, i, j, k, l), \
               quad_shuffle((a).high, (b).high, i, j, k, l))

STILL_INLINE void lanes_store(void *to, lanes a)
{
    quad_store(to, a.low);
    quad_store((char *)to + sizeof(quad), a.high);
}

STILL_INLINE quad lanes_low(lanes a)
{
    return a.low;
}

STILL_INLINE quad lanes_high(lanes a)
{
    return a.high;
}

STILL_INLINE uint32_t lanes_bits(lanes a)
{
    return quad_bits(a.low) | quad_bits(a.high) << 4;
}

STILL_INLINE lanes lanes_loose_mul_add(lanes a, lanes b, lanes c)
{
    return lanes_add(lanes_mul(a, b), c);
}

STILL_INLINE lanes lanes_loose_mul_sub(lanes a, lanes b, lanes c)
{
    return lanes_sub(lanes_mul(a, b), c);
}

STILL_INLINE lanes lanes_loose_inverse_sqrt(lanes a)
{
    return lanes_div(lanes_splat(1), lanes_sqrt(a));
}

/* Lane i comes from `yes` if bit i of the constant is set. */
STILL_INLINE lanes lanes_blend(uint32_t bits, lanes yes, lanes no)
{
    uint32_t mask[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        mask[lane] = 0 - (bits >> lane & 1);
    return lanes_select(lanes_load(mask), yes, no);
}

/* Lane i takes a[index[i] % 8]. */
STILL_INLINE lanes lanes_permute(lanes a, lanes index)
{
    float from[LANE_COUNT];
    uint32_t at[LANE_COUNT];
    lanes_store(from, a);
    lanes_store(at, lanes_and(index, lanes_int_splat(LANE_COUNT - 1)));
    return lanes_join(quad_make(from[at[0]], from[at[1]], from[at[2]], from[at[3]]),
                      quad_make(from[at[4]], from[at[5]], from[at[6]], from[at[7]]));
}

/* Eight bytes, each widened to an integer. */
STILL_INLINE lanes lanes_load_bytes(const void *from)
{
    uint32_t wide[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        wide[lane] = ((const uint8_t *)from)[lane];
    return lanes_load(wide);
}

#endif
