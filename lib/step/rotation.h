/* Angles and rotations from sums and products alone: libm's differ between platforms. */
#ifndef LIB_STEP_ROTATION_H
#define LIB_STEP_ROTATION_H

#include "index/base/pose.h"

#define PI 3.14159265358979f
#define VEC3_ZERO ((still_vec3){0, 0, 0})

/* atan2(y, x), to a few ulps; 0 for (0, 0). */
static inline float angle_of(float y, float x)
{
    float length = sqrtf(x * x + y * y);
    if (length == 0)
        return 0;
    /* Halving the angle twice brings it within pi / 8, where the series is short. */
    float t = y / (length + fabsf(x));
    t /= 1 + sqrtf(1 + t * t);
    float series = 0;
    for (int odd = 15; odd > 0; odd -= 2)
        series = 1 / (float)odd - t * t * series;
    float angle = 4 * t * series;
    return x >= 0 ? angle : (y < 0 ? -PI : PI) - angle;
}

static inline float angle_between(still_vec3 a, still_vec3 b)
{
    return angle_of(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

/* The rotation about `turn` by its length, which is finite. */
STILL_INLINE still_quat quat_from_turn(still_vec3 turn)
{
    float squared = vec3_dot(turn, turn) / 4, scale = 0.5f;
    int doublings = 0;
    for (; squared > 0.0625f && doublings < 64; doublings++) {
        squared /= 4;
        scale /= 2;
    }
    scale *= 1 + squared * (-1 / 6.0f + squared * (1 / 120.0f));
    float cosine = 1 + squared * (-0.5f + squared * (1 / 24.0f - squared * (1 / 720.0f)));
    still_quat q = {turn.x * scale, turn.y * scale, turn.z * scale, cosine};
    for (; doublings > 0; doublings--)
        q = quat_normalise(quat_multiply(q, q));
    return q;
}

/* Its inverse, by the shorter way round. */
static inline still_vec3 turn_from_quat(still_quat q)
{
    still_vec3 axis = {q.x, q.y, q.z};
    float angle = 2 * angle_of(vec3_length(axis), fabsf(q.w));
    return vec3_scale(vec3_unit_or(axis, VEC3_ZERO), q.w < 0 ? -angle : angle);
}

/* Completes a right-handed frame (first, second, unit), after Duff et al. (2017). */
static inline void perpendiculars(still_vec3 unit, still_vec3 *first, still_vec3 *second)
{
    float sign = unit.z < 0 ? -1.0f : 1.0f;
    float a = -1 / (sign + unit.z), b = unit.x * unit.y * a;
    *first = (still_vec3){1 + sign * unit.x * unit.x * a, sign * b, -sign * unit.x};
    *second = (still_vec3){b, sign + unit.y * unit.y * a, -unit.y};
}

/* The direction of a vector that is finite and not zero, however long or short. */
static inline still_vec3 direction_of(still_vec3 v)
{
    return dvec3_narrow(dvec3_unit_or(vec3_widen(v), (dvec3){0, 1, 0}));
}

#endif
