/* The command's own conversions, against the C library's. */
#include "tests/support/check.h"
#include "tools/cli/base/random.h"
#include "tools/cli/table/cell.h"
#include "tools/cli/table/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void assert_parses_like_strtof(const char *text)
{
    float value, expected = strtof(text, NULL);
    bool parsed = parse_float(text, &value);
    if (parsed != (isfinite(expected) != 0) ||
        (parsed && memcmp(&value, &expected, sizeof value) != 0))
        fail_msg("%s should be %a", text, expected);
}

static const char *formatted(float value)
{
    static char text[NUMBER_ROOM + 1];
    text[format_float(value, text)] = '\0';
    return text;
}

static void decimals_of_any_length_round_as_strtof_does(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        char text[128];
        double value =
            ldexp((double)(int64_t)draw_bits(&seed), (int)(draw_bits(&seed) % 160) - 150);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 25, value);
        assert_parses_like_strtof(text);
    }
}

static void decimals_beside_the_middle_of_two_floats_round_the_right_way(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 30000; i++) {
        float low = draw_between(&seed, 0.001f, 5000);
        char text[128];
        snprintf(text, sizeof text, "%.*g", 15 + i % 6,
                 ((double)low + nextafterf(low, INFINITY)) / 2);
        assert_parses_like_strtof(text);
    }
}

static void extremes_parse_as_strtof_does(void **state)
{
    (void)state;
    static const char *const texts[] = {"-0",
                                        "+.5",
                                        "5.",
                                        "1e-45",
                                        "1e-60",
                                        "3.4028235e38",
                                        "3.5e38",
                                        "1e99999999999999999999",
                                        "18446744073709551617",
                                        "0.000000000000000000000012345",
                                        "1e18446744073709551616",
                                        "0e999"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_parses_like_strtof(texts[i]);
    float value;
    assert_true(parse_float("-Inf", &value) && value == -INFINITY);
}

static void words_and_half_numbers_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",    "-",   ".",    "e5",  "1e",
                                        "1e+", "nan", "0x10", "1 2", "--1"};
    float value;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(parse_float(texts[i], &value));
}

static void assert_reads_back(float value)
{
    if (strtof(formatted(value), NULL) != value)
        fail_msg("%a was written as %s", value, formatted(value));
}

static void every_kind_of_float_reads_back_equal(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits < 0x7F800000; bits += 9973)
        assert_reads_back(float_from_bits(bits | bits << 31));
    for (uint32_t exponent = 1; exponent < 255; exponent++) {
        for (uint32_t step = 0; step < 5; step++)
            assert_reads_back(float_from_bits((exponent << 23) + step - 2));
    }
    for (int power = -12; power <= 12; power++) {
        float round = (float)pow(10, power);
        assert_reads_back(round);
        assert_reads_back(nextafterf(round, 0));
        assert_reads_back(nextafterf(round, INFINITY));
    }
}

static void round_numbers_are_written_short(void **state)
{
    (void)state;
    static const char *const texts[] = {"0",       "1",      "-1",     "0.1", "0.01",     "100",
                                        "-12.375", "0.0001", "4100.5", "0.7", "16777216", "inf"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_string_equal(formatted(strtof(texts[i], NULL)), texts[i]);
    char text[NUMBER_ROOM] = "";
    format_unsigned(UINT64_MAX, text);
    assert_string_equal(text, "18446744073709551615");
}

static void each_country_may_write_its_own_way(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        float value;
        char mark;
        bool doubtful;
    } cases[] = {
        {"1234,5", 1234.5f, ',', false},
        {"1,234.5", 1234.5f, '.', false},
        {"1.234,5", 1234.5f, ',', false},
        {"1 234,5", 1234.5f, ',', false},
        {"1'234.5", 1234.5f, '.', false},
        {"1,234,567", 1234567, '.', false},
        {"1.234.567", 1234567, ',', false},
        {"\xE2\x88\x92"
         "2,5",
         -2.5f, ',', false},
        {"1,5E-02", 0.015f, ',', false},
        {"0,125", 0.125f, ',', false},
        {"-1,125", -1.125f, ',', true},
        {"1.125", 1.125f, '.', true},
        {"12", 12, '\0', false},
    };
    cell_number number;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(read_number(cases[i].text, &number));
        assert_near(number.value, cases[i].value, 0);
        assert_int_equal(number.mark, cases[i].mark);
        assert_int_equal(number.doubtful, cases[i].doubtful);
    }
    static const char *const bad[] = {"1,2,3", "1.2.3", "1,23.5", "1.234.5",
                                      "12 34", "1,5.",  "+-1"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        if (read_number(bad[i], &number))
            fail_msg("%s was read as %g", bad[i], number.value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_of_any_length_round_as_strtof_does),
        cmocka_unit_test(decimals_beside_the_middle_of_two_floats_round_the_right_way),
        cmocka_unit_test(extremes_parse_as_strtof_does),
        cmocka_unit_test(words_and_half_numbers_are_refused),
        cmocka_unit_test(every_kind_of_float_reads_back_equal),
        cmocka_unit_test(round_numbers_are_written_short),
        cmocka_unit_test(each_country_may_write_its_own_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
