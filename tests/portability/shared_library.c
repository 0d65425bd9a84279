/* The one suite that calls the shared library; the others link the static one. */
#include "tests/support/check.h"

#include <stdio.h>

static void the_header_the_library_and_the_build_name_one_version(void **state)
{
    (void)state;
    char numbers[32];
    (void)snprintf(numbers, sizeof numbers, "%d.%d.%d", STILL_VERSION_MAJOR, STILL_VERSION_MINOR,
                   STILL_VERSION_PATCH);
    assert_string_equal(numbers, PROJECT_VERSION);
    assert_string_equal(STILL_VERSION, PROJECT_VERSION);
    assert_string_equal(still_version(), PROJECT_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_the_library_and_the_build_name_one_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
