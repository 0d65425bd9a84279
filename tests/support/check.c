#include "tests/support/check.h"

#include "index/base/isa.h"

#include <math.h>
#include <string.h>

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line)
{
    if (actual == expected || fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not within %g of %.9g\n", what, actual, tolerance, expected);
    _fail(file, line);
}

void check_vec3_near(const char *what, const char *file, int line, still_vec3 actual,
                     still_vec3 expected, double tolerance)
{
    check_near(actual.x, expected.x, tolerance, what, file, line);
    check_near(actual.y, expected.y, tolerance, what, file, line);
    check_near(actual.z, expected.z, tolerance, what, file, line);
}

void check_mentions(const char *text, const char *words, const char *file, int line)
{
    if (text && strstr(text, words))
        return;
    print_error("\"%s\" does not mention \"%s\"\n", text ? text : "(NULL)", words);
    _fail(file, line);
}

bool use_isa(int index)
{
    static const char *const names[] = {"scalar", "sse2", "neon", "avx2"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        still_isa_choose(names[i]);
        if (strcmp(still_isa(), names[i]) == 0 && index-- == 0)
            return true;
    }
    still_isa_choose(NULL);
    return false;
}
