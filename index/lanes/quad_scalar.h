/* Four lanes in plain C: the meaning that every other instruction set must match. */
#ifndef INDEX_LANES_QUAD_SCALAR_H
#define INDEX_LANES_QUAD_SCALAR_H

#include "index/base/vector.h"

typedef union quad {
    uint32_t u[4];
    int32_t i[4];
    float f[4];
} quad;

/* Not forced inline: four copies of everything would make this variant the slowest to compile. */
#define QUAD_OP(name, parameters, field, expression) \
    static inline quad quad_##name parameters        \
    {                                                \
        quad result;                                 \
        for (int k = 0; k < 4; k++)                  \
            result.field[k] = (expression);          \
        return result;                               \
    }

QUAD_OP(splat, (float value), f, value)
QUAD_OP(int_splat, (uint32_t value), u, value)
QUAD_OP(add, (quad a, quad b), f, a.f[k] + b.f[k])
QUAD_OP(sub, (quad a, quad b), f, a.f[k] - b.f[k])
QUAD_OP(mul, (quad a, quad b), f, a.f[k] * b.f[k])
QUAD_OP(div, (quad a, quad b), f, a.f[k] / b.f[k])
QUAD_OP(sqrt, (quad a), f, sqrtf(a.f[k]))
QUAD_OP(min, (quad a, quad b), f, float_min(a.f[k], b.f[k]))
QUAD_OP(max, (quad a, quad b), f, float_max(a.f[k], b.f[k]))
QUAD_OP(less, (quad a, quad b), i, -(a.f[k] < b.f[k]))
QUAD_OP(less_equal, (quad a, quad b), i, -(a.f[k] <= b.f[k]))
QUAD_OP(equal, (quad a, quad b), i, -(a.f[k] == b.f[k]))
QUAD_OP(and, (quad a, quad b), u, a.u[k] & b.u[k])
QUAD_OP(or, (quad a, quad b), u, a.u[k] | b.u[k])
QUAD_OP(xor, (quad a, quad b), u, a.u[k] ^ b.u[k])
QUAD_OP(and_not, (quad a, quad b), u, a.u[k] & ~b.u[k])
QUAD_OP(select, (quad mask, quad yes, quad no), u, (yes.u[k] & mask.u[k]) | (no.u[k] & ~mask.u[k]))
QUAD_OP(int_add, (quad a, quad b), u, a.u[k] + b.u[k])
QUAD_OP(int_sub, (quad a, quad b), u, a.u[k] - b.u[k])
QUAD_OP(int_less, (quad a, quad b), i, -(a.i[k] < b.i[k]))
QUAD_OP(int_equal, (quad a, quad b), i, -(a.i[k] == b.i[k]))
QUAD_OP(int_min, (quad a, quad b), i, a.i[k] < b.i[k] ? a.i[k] : b.i[k])
QUAD_OP(int_max, (quad a, quad b), i, a.i[k] > b.i[k] ? a.i[k] : b.i[k])
QUAD_OP(shift_left, (quad a, int count), u, a.u[k] << count)
QUAD_OP(shift_right, (quad a, int count), u, a.u[k] >> count)
QUAD_OP(truncate, (quad a), i, (int32_t)a.f[k]) /* the value must fit */
QUAD_OP(from_int, (quad a), f, (float)a.i[k])
QUAD_OP(load_doubles, (const double *from), f, (float)from[k])

#undef QUAD_OP

static inline void quad_store_doubles(double *to, quad a)
{
    for (int k = 0; k < 4; k++)
        to[k] = a.f[k];
}

/* (a[i], a[j], b[k], b[l]). */
static inline quad quad_shuffle(quad a, quad b, int i, int j, int k, int l)
{
    return (quad){.u = {a.u[i], a.u[j], b.u[k], b.u[l]}};
}

static inline quad quad_make(float x, float y, float z, float w)
{
    return (quad){.f = {x, y, z, w}};
}

static inline quad quad_load(const void *from)
{
    quad result;
    memcpy(&result, from, sizeof result);
    return result;
}

static inline void quad_store(void *to, quad a)
{
    memcpy(to, &a, sizeof a);
}

static inline float quad_first(quad a)
{
    return a.f[0];
}

static inline uint32_t quad_first_int(quad a)
{
    return a.u[0];
}

static inline uint32_t quad_bits(quad a)
{
    return a.u[0] >> 31 | a.u[1] >> 31 << 1 | a.u[2] >> 31 << 2 | a.u[3] >> 31 << 3;
}

#endif
