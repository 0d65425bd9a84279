/* cmocka, and the assertions that it lacks. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stillframe/stillframe.h>

/* Fails on NaN, unlike cmocka's own comparison of floats. */
#define assert_near(actual, expected, tolerance) \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

#define assert_vec3_near(actual, ...) \
    check_vec3_near(#actual, __FILE__, __LINE__, actual, __VA_ARGS__)

#define assert_status(actual, expected) \
    assert_string_equal(still_status_name(actual), still_status_name(expected))

#define assert_ok(actual) assert_status(actual, STILL_OK)

#define assert_mentions(text, words) check_mentions(text, words, __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_vec3_near(const char *what, const char *file, int line, still_vec3 actual,
                     still_vec3 expected, double tolerance);
void check_mentions(const char *text, const char *words, const char *file, int line);

/* for (int isa = 0; use_isa(isa); isa++) runs its body with each instruction set that this machine
 * has, scalar first, and leaves the best in use. */
bool use_isa(int index);

#endif
