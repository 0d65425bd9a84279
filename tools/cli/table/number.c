#include "tools/cli/table/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A double holds each power of ten up to this one exactly. */
enum {
    LAST_POWER = 22
};

static const double powers_of_ten[LAST_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

static double times_ten_to(double value, int exponent)
{
    return exponent < 0 ? value / powers_of_ten[-exponent] : value * powers_of_ten[exponent];
}

/* The float nearest to digits * 10^exponent, unless that takes more than a double to decide. The
 * double is within three of its own ulps of the decimal, even if that had more digits, so both
 * round alike unless they lie that close to the middle between two floats. */
static bool round_decimal(uint64_t digits, int exponent, float *value)
{
    if (exponent < -LAST_POWER || exponent > LAST_POWER - 3)
        return false;
    double close = times_ten_to((double)digits, exponent);
    uint64_t bits;
    memcpy(&bits, &close, sizeof bits);
    const int32_t middle = 1 << 28;
    *value = (float)close;
    return abs((int32_t)(bits & (2 * middle - 1)) - middle) > 4;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* Adds a run of digits to `digits`, as far as they fit, and returns how many did. */
static int take_digits(const char **text, uint64_t *digits)
{
    int taken = 0;
    for (; is_digit(**text); ++*text) {
        if (*digits < 1000000000000000000u) {
            *digits = *digits * 10 + (uint64_t)(**text - '0');
            taken++;
        }
    }
    return taken;
}

bool parse_float(const char *text, float *value)
{
    const char *start = skip_sign(text), *at = start;
    uint64_t digits = 0;
    int whole = take_digits(&at, &digits), fraction = 0;
    int64_t exponent = at - start - whole;
    if (*at == '.') {
        at++;
        fraction = take_digits(&at, &digits);
    }
    if (whole + fraction == 0) {
        *value = *text == '-' ? -INFINITY : INFINITY;
        return strcasecmp(start, "inf") == 0 || strcasecmp(start, "infinity") == 0;
    }
    exponent -= fraction;
    if (*at == 'e' || *at == 'E') {
        bool negative = at[1] == '-';
        at = skip_sign(at + 1);
        uint64_t written = 0;
        if (take_digits(&at, &written) == 0)
            return false;
        int64_t size = written < INT32_MAX ? (int64_t)written : INT32_MAX;
        exponent += negative ? -size : size;
    }
    if (*at != '\0')
        return false;

    if (llabs(exponent) <= LAST_POWER && round_decimal(digits, (int)exponent, value)) {
        *value = *text == '-' ? -*value : *value;
        return true;
    }
    *value = strtof(text, NULL);
    return isfinite(*value);
}

size_t format_unsigned(uint64_t value, char *text)
{
    size_t length = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        length++;
    for (size_t i = length; i-- > 0; value /= 10)
        text[i] = (char)('0' + value % 10);
    return length;
}

static size_t format_decimal(uint32_t digits, int decimals, char *text)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char reversed[NUMBER_ROOM];
    size_t length = 0;
    for (int place = -decimals; digits > 0 || place <= 0; place++, digits /= 10) {
        if (place == 0 && decimals > 0)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + digits % 10);
    }
    for (size_t i = 0; i < length; i++)
        text[i] = reversed[length - 1 - i];
    return length;
}

size_t format_float(float value, char *text)
{
    float size = fabsf(value);
    size_t sign = signbit(value) ? 1 : 0;
    text[0] = '-';
    if (size == 0)
        return sign + format_unsigned(0, text + sign);
    if (!(size >= 1e-12f && size < 1e9f))
        return (size_t)snprintf(text, NUMBER_ROOM, "%.9g", value);

    /* Nine digits always tell a float from its neighbours. Fewer often do, and read better. The
     * number of whole digits is estimated from the binary exponent, and may be one short. */
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    int magnitude = (int)((((bits >> 23) * 1233u) + 3153u) >> 12) - 39;
    magnitude += size >= times_ten_to(1, magnitude + 1);
    for (int decimals = magnitude < 5 ? 5 - magnitude : 0;; decimals++) {
        uint32_t digits = (uint32_t)(times_ten_to(size, decimals) + 0.5);
        float back;
        if (decimals + magnitude >= 8 || (round_decimal(digits, -decimals, &back) && back == size))
            return sign + format_decimal(digits, decimals, text + sign);
    }
}
