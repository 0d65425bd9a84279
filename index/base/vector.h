/* Vectors in single precision (vec3_add, float_min...) and in double (dvec3_add, double_min...). */
#ifndef INDEX_BASE_VECTOR_H
#define INDEX_BASE_VECTOR_H

#include "index/base/platform.h"

#include <stillframe/basics.h>

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct dvec3 {
    double x, y, z;
} dvec3;

#define REAL float
#define VECTOR still_vec3
#define SCALAR(name) float_##name
#define OP(name) vec3_##name
#define ABS fabsf
#define SQRT sqrtf
#define SMALLEST_NORMAL FLT_MIN
#include "index/base/vector_ops.h"

#define REAL double
#define VECTOR dvec3
#define SCALAR(name) double_##name
#define OP(name) dvec3_##name
#define ABS fabs
#define SQRT sqrt
#define SMALLEST_NORMAL DBL_MIN
#include "index/base/vector_ops.h"

STILL_INLINE dvec3 vec3_widen(still_vec3 a)
{
    return (dvec3){a.x, a.y, a.z};
}

STILL_INLINE still_vec3 dvec3_narrow(dvec3 a)
{
    return (still_vec3){(float)a.x, (float)a.y, (float)a.z};
}

STILL_INLINE uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

STILL_INLINE float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
