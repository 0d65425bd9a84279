#include "lib/shape/ray/products.h"

typedef struct halves {
    double high, low;
} halves;

/* Two values of 26 bits each, whose products are exact (Dekker, 1971). The C library's fma would
 * do the same in one call, but MinGW's does not round once. */
static halves split(double value)
{
    double scaled = value * (0x1p27 + 1);
    double high = scaled - (scaled - value);
    return (halves){high, value - high};
}

static double product_error(double a, double b)
{
    halves x = split(a);
    halves y = split(b);
    return (((x.high * y.high - a * b) + x.high * y.low) + x.low * y.high) + x.low * y.low;
}

double still_difference_of_products(double a, double b, double c, double d)
{
    return (a * b - c * d) + (product_error(a, b) - product_error(c, d));
}
