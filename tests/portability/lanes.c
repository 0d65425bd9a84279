/* Each instruction set's vector operations mean what the plain C ones do, for awkward values too.
 */
#include "index/base/vector.h"
#include "tests/portability/operations.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

enum {
    ZERO = 0,
    ONE = 0x3f800000,
    INFINITE = 0x7f800000,
    QUIET_NAN = 0x7fc00000,
    SIGNALLING_NAN = 0x7f800001,
};
#define SIGN 0x80000000u

static uint32_t random_operand(rng *r)
{
    static const uint32_t awkward[] = {ZERO, 1, 0x007fffff, ONE, 0x7f7fffff, INFINITE, QUIET_NAN};
    switch (random_below(r, 3)) {
    case 0:
        return awkward[random_below(r, sizeof awkward / sizeof *awkward)] | random_below(r, 2)
                                                                                << 31;
    case 1:
        return float_bits(random_between(r, -9, 9));
    default: {
        /* Quiet, since 32-bit x86 may pass a float through a register that makes it so. */
        uint32_t bits = (uint32_t)random_bits(r);
        return (bits & ~SIGN) > INFINITE ? bits | QUIET_NAN : bits;
    }
    }
}

static void assert_same_outcome(const outcome *got, const outcome *expected)
{
    for (int k = 0; k < 8; k++) {
        bool both_nan = (got->bits[k] & ~SIGN) > INFINITE && (expected->bits[k] & ~SIGN) > INFINITE;
        if (got->bits[k] != expected->bits[k] && !(got->computes && both_nan))
            fail_msg("%s: %s gives %08x, not %08x", still_isa(), got->name, got->bits[k],
                     expected->bits[k]);
    }
}

static void every_operation_matches_the_scalar_one(void **state)
{
    (void)state;
    rng r = {1};
    for (int isa = 0; use_isa(isa); isa++) {
        for (int round = 0; round < 2000; round++) {
            uint32_t a[8], b[8];
            for (int k = 0; k < 8; k++) {
                a[k] = random_operand(&r);
                b[k] = random_operand(&r);
            }
            outcome expected[MOST_OUTCOMES], got[MOST_OUTCOMES];
            int count = apply_operations_scalar(a, b, expected);
            assert_int_equal(STILL_ISA_PICK(apply_operations)(a, b, got), count);
            for (int i = 0; i < count; i++)
                assert_same_outcome(&got[i], &expected[i]);
        }
    }
}

static void min_and_max_give_the_second_of_unordered_or_equal_operands(void **state)
{
    (void)state;
    const uint32_t a[8] = {QUIET_NAN, ONE,  SIGNALLING_NAN,   INFINITE,
                           ZERO,      SIGN, QUIET_NAN | SIGN, QUIET_NAN};
    const uint32_t b[8] = {ONE, QUIET_NAN, ONE, QUIET_NAN, SIGN, ZERO, INFINITE, INFINITE | SIGN};
    for (int isa = 0; use_isa(isa); isa++) {
        outcome got[MOST_OUTCOMES];
        STILL_ISA_PICK(apply_operations)(a, b, got);
        for (int i = 0; i < 4; i++)
            assert_memory_equal(got[i].bits, b, sizeof b);
    }
}

static void the_best_kernels_are_vector_ones(void **state)
{
    (void)state;
    still_isa_choose(NULL);
#if defined(STILL_X86) || defined(STILL_ARM64)
    assert_string_not_equal(still_isa(), "scalar");
#else
    assert_string_equal(still_isa(), "scalar");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_matches_the_scalar_one),
        cmocka_unit_test(min_and_max_give_the_second_of_unordered_or_equal_operands),
        cmocka_unit_test(the_best_kernels_are_vector_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
