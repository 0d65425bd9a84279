/* Where two circles in space are locally nearest to each other. Kernels only.
 *
 * A point goes half way around the first circle. Its squared distance to the second is
 * square - 2 * radius * sqrt(across) + radius^2, where `square` is its squared distance from the
 * second's centre, and `across` from its axis. So it is level at roots of a polynomial of degree 8,
 * which Descartes' rule of signs isolates in the Bernstein basis. */
#ifndef LIB_SHAPE_CONVEX_CIRCLE_PAIR_H
#define LIB_SHAPE_CONVEX_CIRCLE_PAIR_H

#include "lib/shape/convex/affine.h"

enum {
    CIRCLE_DEGREE = 8,
    CIRCLE_MOST_SPLITS = 12,
    CIRCLE_MOST_STEPS = 64
};

/* mean + cosine * cos(angle) + sine * sin(angle) */
typedef struct wave {
    double mean, cosine, sine;
} wave;

typedef struct circle_pair {
    wave square, height; /* from the second's centre, and from its plane */
    double radius;       /* of the second */
} circle_pair;

/* Places are tangents of half the angle, from -1 to 1. */
typedef struct circle_minima {
    double places[CIRCLE_DEGREE];
    uint32_t count;
} circle_minima;

STILL_INLINE wave wave_rate(wave w)
{
    return (wave){0, w.sine, -w.cosine};
}

typedef struct phase {
    double cosine, sine;
} phase;

STILL_INLINE phase phase_at(double place)
{
    double inverse = 1 / (1 + place * place);
    return (phase){(1 - place * place) * inverse, 2 * place * inverse};
}

STILL_INLINE double wave_at(wave w, phase at)
{
    return w.mean + w.cosine * at.cosine + w.sine * at.sine;
}

/* Rates by the angle of the squared distances to the second circle's near and far sides. The
 * polynomial is a positive multiple of their product. */
typedef struct circle_slopes {
    double place, near_side, far_side;
    double bend; /* the rate of `near_side` */
} circle_slopes;

STILL_INLINE circle_slopes circle_slopes_at(const circle_pair *c, double place)
{
    phase at = phase_at(place);
    double square = wave_at(c->square, at), square_rate = wave_at(wave_rate(c->square), at);
    double height = wave_at(c->height, at), height_rate = wave_at(wave_rate(c->height), at);
    double square_bend = c->square.mean - square, height_bend = c->height.mean - height;
    double inverse = 1 / sqrt(double_max(square - height * height, 0x1p-400));
    double rate = (square_rate - 2 * height * height_rate) * inverse;
    double bend = square_bend - 2 * (height_rate * height_rate + height * height_bend);
    return (circle_slopes){place, square_rate - c->radius * rate, square_rate + c->radius * rate,
                           square_bend - c->radius * inverse * (bend - rate * rate / 2)};
}

/* A wave times 1 + place^2, in the Bernstein basis without its binomial factors. */
STILL_INLINE void wave_terms(wave w, double terms[3])
{
    terms[0] = w.mean - w.sine;
    terms[1] = 2 * w.cosine;
    terms[2] = w.mean + w.sine;
}

/* Adds factor * a * b, for two polynomials with `count` terms. */
STILL_INLINE void add_product(double *sum, double factor, const double *a, const double *b,
                              int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < count; k++)
            sum[i + k] += factor * a[i] * b[k];
}

/* square'^2 * across - radius^2 * across'^2 */
STILL_INLINE void circle_polynomial(const circle_pair *c, double terms[CIRCLE_DEGREE + 1])
{
    static const double one[3] = {1, 0, 1};
    static const double over_binomial[] = {1,       1. / 8,  1. / 28, 1. / 56, 1. / 70,
                                           1. / 56, 1. / 28, 1. / 8,  1};
    double square[3], square_rate[3], height[3], height_rate[3];
    wave_terms(c->square, square);
    wave_terms(wave_rate(c->square), square_rate);
    wave_terms(c->height, height);
    wave_terms(wave_rate(c->height), height_rate);
    double across[5] = {0}, across_rate[5] = {0}, rate_squared[5] = {0};
    add_product(across, 1, square, one, 3);
    add_product(across, -1, height, height, 3);
    add_product(across_rate, 1, square_rate, one, 3);
    add_product(across_rate, -2, height, height_rate, 3);
    add_product(rate_squared, 1, square_rate, square_rate, 3);
    double sum[CIRCLE_DEGREE + 1] = {0};
    add_product(sum, 1, rate_squared, across, 5);
    add_product(sum, -c->radius * c->radius, across_rate, across_rate, 5);
    for (int i = 0; i <= CIRCLE_DEGREE; i++)
        terms[i] = sum[i] * over_binomial[i];
}

/* Newton's method, kept between a place where the distance falls and one where it rises. */
STILL_INLINE double circle_minimum(const circle_pair *c, double low, double high)
{
    double place = (low + high) / 2;
    for (int step = 0; step < CIRCLE_MOST_STEPS; step++) {
        circle_slopes at = circle_slopes_at(c, place);
        low = at.near_side < 0 ? place : low;
        high = at.near_side < 0 ? high : place;
        double change = at.near_side * (1 + place * place) / (2 * at.bend);
        place -= change;
        if (!(place >= low && place <= high))
            place = (low + high) / 2;
        else if (fabs(change) < 0x1p-24)
            break;
    }
    return place;
}

/* Halves an interval until the slopes at its ends account for every root that it may have. It
 * overwrites `terms`. */
static bool isolate_minima(const circle_pair *c, double terms[CIRCLE_DEGREE + 1],
                           const circle_slopes *low, const circle_slopes *high, int splits,
                           circle_minima *minima)
{
    int unexplained = -((low->near_side < 0) != (high->near_side < 0)) -
                      ((low->far_side < 0) != (high->far_side < 0));
    for (int i = 0; i < CIRCLE_DEGREE; i++)
        unexplained += (terms[i] < 0) != (terms[i + 1] < 0);
    if (unexplained == 0) {
        if (low->near_side < 0 && high->near_side >= 0)
            minima->places[minima->count++] = circle_minimum(c, low->place, high->place);
        return minima->count < CIRCLE_DEGREE;
    }
    if (splits == CIRCLE_MOST_SPLITS)
        return false;
    double first_half[CIRCLE_DEGREE + 1];
    for (int i = 0; i <= CIRCLE_DEGREE; i++) {
        first_half[i] = terms[0];
        for (int k = 0; k < CIRCLE_DEGREE - i; k++)
            terms[k] = (terms[k] + terms[k + 1]) / 2;
    }
    circle_slopes middle = circle_slopes_at(c, (low->place + high->place) / 2);
    return isolate_minima(c, first_half, low, &middle, splits + 1, minima) &&
           isolate_minima(c, terms, &middle, high, splits + 1, minima);
}

/* False if some lie too close to other level places to tell them apart. */
STILL_INLINE bool find_circle_minima(const circle_pair *c, circle_minima *minima)
{
    double terms[CIRCLE_DEGREE + 1];
    circle_polynomial(c, terms);
    circle_slopes low = circle_slopes_at(c, -1), high = circle_slopes_at(c, 1);
    minima->count = 0;
    return isolate_minima(c, terms, &low, &high, 0, minima);
}

#endif
