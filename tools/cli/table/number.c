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
 * double is within three of its own ulps of the decimal, so both round alike unless they lie that
 * close to the middle between two floats. */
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

/* Adds a run of digits to `digits`, and returns its length. Past nineteen they overflow. */
static inline size_t take_digits(const char **text, uint64_t *digits)
{
    const char *start = *text, *at = start;
    uint64_t sum = *digits;
    for (; is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    *text = at;
    return (size_t)(at - start);
}

const char *scan_float(const char *text, int mark, float *value)
{
    const char *at = skip_sign(text);
    uint64_t digits = 0, power = 0;
    size_t whole = take_digits(&at, &digits), fraction = 0, power_length = 0;
    if (*at == mark) {
        at++;
        fraction = take_digits(&at, &digits);
    }
    bool shrinks = false;
    if (*at == 'e' || *at == 'E') {
        shrinks = at[1] == '-';
        at = skip_sign(at + 1);
        if ((power_length = take_digits(&at, &power)) == 0)
            return NULL;
    }
    if (whole + fraction == 0)
        return NULL;

    size_t significant = whole + fraction;
    for (const char *lead = skip_sign(text); significant > 19 && (*lead == '0' || *lead == mark);
         lead++)
        significant -= *lead == '0';
    bool easy = significant <= 19 && fraction < 100 && power_length <= 3 &&
                round_decimal(digits, (shrinks ? -(int)power : (int)power) - (int)fraction, value);
    *value = easy ? copysignf(*value, *text == '-' ? -1.0f : 1.0f) : NAN;
    return at;
}

bool parse_float(const char *text, float *value)
{
    const char *end = scan_float(text, '.', value);
    if (!end) {
        *value = *text == '-' ? -INFINITY : INFINITY;
        return strcasecmp(skip_sign(text), "inf") == 0 ||
               strcasecmp(skip_sign(text), "infinity") == 0;
    }
    if (isnan(*value))
        *value = strtof(text, NULL);
    return *end == '\0' && isfinite(*value);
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

/* The decimal exponent of a float's first digit: log10(2) is close to 1233 / 4096. */
static int magnitude_of(float size, uint32_t bits)
{
    int at_least = (int)(((bits >> 23) * 1233 + 3153) >> 12) - 39;
    return at_least + (size >= times_ten_to(1, at_least + 1));
}

/* Nine digits always tell a float from its neighbours. Fewer often do, and read better, so this
 * zeroes up to three. `exact` and `slack`, how far it may move, count units of the ninth. */
static uint32_t shortest_digits(double exact, double slack)
{
    uint32_t digits = (uint32_t)(exact + 0.5);
    for (int zeros = 1; zeros <= 3; zeros++) {
        uint32_t unit = (uint32_t)powers_of_ten[zeros];
        uint32_t rounded = (uint32_t)(exact * (1 / powers_of_ten[zeros]) + 0.5) * unit;
        digits ^= (digits ^ rounded) & -(uint32_t)(fabs(rounded - exact) < slack);
    }
    return digits;
}

size_t format_float(float value, char *text)
{
    float size = fabsf(value);
    if (size == 0)
        return format_unsigned(0, text);
    if (!(size >= 2e-9f && size < 1e8f))
        return (size_t)snprintf(text, NUMBER_ROOM, "%.9g", value);

    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    int decimals = 8 - magnitude_of(size, bits);
    float below;
    memcpy(&below, &(uint32_t){bits - 1}, sizeof below);
    double scale = powers_of_ten[decimals];
    uint32_t digits = shortest_digits(size * scale, 0.4999 * (size - below) * scale);

    /* Written out with no branch on the digits, since they are as good as random. */
    char padded[48] = "00000000";
    const int end = 18; /* ten digits end here: rounding may carry into a tenth */
    int length = 9 + (digits >= 1000000000);
    uint32_t high = digits / 100000, low = digits % 100000, nonzero = 0;
    for (int i = 1; i <= 5; i++, high /= 10, low /= 10) {
        padded[end - i] = (char)('0' + low % 10);
        padded[end - 5 - i] = (char)('0' + high % 10);
        nonzero |= (uint32_t)(low % 10 != 0) << (i - 1) | (uint32_t)(high % 10 != 0) << (i + 4);
    }
    int whole = length > decimals ? length - decimals : 1, kept = decimals - __builtin_ctz(nonzero);
    char *to = text + (value < 0);
    text[0] = '-';
    memcpy(to, padded + end - decimals - whole, 16);
    to[whole] = '.';
    memcpy(to + whole + 1, padded + end - decimals, 24);
    return (size_t)(to - text + whole + (kept > 0 ? 1 + kept : 0));
}
