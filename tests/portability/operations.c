#include "tests/portability/operations.h"

#include "index/lanes.h"

static void keep(outcome *to, const char *name, bool computes, lanes value)
{
    to->name = name;
    to->computes = computes;
    lanes_store(to->bits, value);
}

#define EXACT(value) keep(&outcomes[count++], #value, false, value)
#define COMPUTED(value) keep(&outcomes[count++], #value, true, value)

int STILL_ISA_NAME(apply_operations)(const uint32_t a_bits[8], const uint32_t b_bits[8],
                                     outcome *outcomes)
{
    int count = 0;
    float least[LANE_COUNT], most[LANE_COUNT];
    for (int k = 0; k < LANE_COUNT; k++) {
        least[k] = float_min(float_from_bits(a_bits[k]), float_from_bits(b_bits[k]));
        most[k] = float_max(float_from_bits(a_bits[k]), float_from_bits(b_bits[k]));
    }
    EXACT(lanes_load(least));
    EXACT(lanes_load(most));

    lanes a = lanes_load(a_bits), b = lanes_load(b_bits);
    EXACT(lanes_min(a, b));
    EXACT(lanes_max(a, b));
    EXACT(lanes_min(a, lanes_splat(0)));
    EXACT(lanes_max(lanes_splat(0), a));
    COMPUTED(lanes_add(a, b));
    COMPUTED(lanes_sub(a, b));
    COMPUTED(lanes_mul(a, b));
    COMPUTED(lanes_div(a, b));
    COMPUTED(lanes_sqrt(a));
    COMPUTED(lanes_sub(lanes_mul(a, a), lanes_mul(b, b))); /* never fused */
    EXACT(lanes_less(a, b));
    EXACT(lanes_less_equal(a, b));
    EXACT(lanes_equal(a, b));
    EXACT(lanes_and(a, b));
    EXACT(lanes_or(a, b));
    EXACT(lanes_xor(a, b));
    EXACT(lanes_and_not(a, b));
    EXACT(lanes_select(lanes_int_less(a, b), b, a));
    EXACT(lanes_int_add(a, b));
    EXACT(lanes_int_sub(a, b));
    EXACT(lanes_int_equal(a, b));
    EXACT(lanes_int_min(a, b));
    EXACT(lanes_int_max(a, b));
    EXACT(lanes_shift_left(a, 7));
    EXACT(lanes_shift_right(a, 23));
    EXACT(lanes_from_int(a));
    EXACT(lanes_truncate(lanes_min(lanes_max(a, lanes_splat(-2e9f)), lanes_splat(2e9f))));
    EXACT(lanes_shuffle(a, b, 3, 0, 2, 1));
    EXACT(lanes_shuffle(a, b, 1, 2, 0, 3));
    EXACT(lanes_blend(0x4d, a, b));
    EXACT(lanes_permute(a, b));
    EXACT(lanes_load_bytes(a_bits));
    EXACT(lanes_lows(a, b));
    EXACT(lanes_highs(a, b));
    EXACT(lanes_swap_halves(a));
    EXACT(lanes_int_splat(lanes_bits(a)));
    EXACT(lanes_int_splat(quad_first_int(lanes_high(a))));
    COMPUTED(lanes_join(quad_make(1, quad_first(lanes_low(a)), 3, 4), lanes_high(b)));

    double wide[4];
    quad_store_doubles(wide, lanes_low(a));
    for (int k = 0; k < 4; k++)
        wide[k] /= 3;
    COMPUTED(lanes_join(quad_load_doubles(wide), lanes_low(b)));
    return count;
}
