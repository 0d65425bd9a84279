/* The little vector arithmetic that the command does for itself. */
#ifndef TOOLS_CLI_BASE_SPACE_H
#define TOOLS_CLI_BASE_SPACE_H

#include <stillframe/stillframe.h>

#include <math.h>

#define PI 3.14159265358979323846f
#define DEGREE (PI / 180)
#define NO_ROTATION ((still_quat){0, 0, 0, 1})
#define EMPTY_BOUNDS \
    ((still_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline still_vec3 vec(float x, float y, float z)
{
    return (still_vec3){x, y, z};
}

static inline still_vec3 vec_at(const float *values)
{
    return vec(values[0], values[1], values[2]);
}

static inline still_vec3 add(still_vec3 a, still_vec3 b)
{
    return vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline still_vec3 subtract(still_vec3 a, still_vec3 b)
{
    return vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline still_vec3 multiply(still_vec3 a, still_vec3 b)
{
    return vec(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline still_vec3 times(still_vec3 a, float factor)
{
    return multiply(a, vec(factor, factor, factor));
}

static inline still_vec3 along(still_vec3 from, still_vec3 direction, float distance)
{
    return add(from, times(direction, distance));
}

static inline still_vec3 blend(still_vec3 from, still_vec3 to, float share)
{
    return along(from, subtract(to, from), share);
}

static inline float dot(still_vec3 a, still_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline still_vec3 cross(still_vec3 a, still_vec3 b)
{
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float length_of(still_vec3 a)
{
    return sqrtf(dot(a, a));
}

static inline still_vec3 unit(still_vec3 a)
{
    return times(a, 1 / length_of(a));
}

static inline float largest_part(still_vec3 a)
{
    return fmaxf(fabsf(a.x), fmaxf(fabsf(a.y), fabsf(a.z)));
}

static inline float clamp(float value, float least, float most)
{
    return value > least ? (value < most ? value : most) : least;
}

static inline still_quat turn_about(still_vec3 axis, float angle)
{
    still_vec3 part = times(axis, sinf(angle / 2));
    return (still_quat){part.x, part.y, part.z, cosf(angle / 2)};
}

static inline still_vec3 rotate(still_quat rotation, still_vec3 a)
{
    still_vec3 axis = vec(rotation.x, rotation.y, rotation.z), twice = times(cross(axis, a), 2);
    return add(along(a, twice, rotation.w), cross(axis, twice));
}

static inline still_vec3 place(still_pose pose, still_vec3 point)
{
    return add(rotate(pose.rotation, point), pose.position);
}

static inline still_bounds widen(still_bounds box, still_vec3 p)
{
    return (still_bounds){
        {fminf(box.min.x, p.x), fminf(box.min.y, p.y), fminf(box.min.z, p.z)},
        {fmaxf(box.max.x, p.x), fmaxf(box.max.y, p.y), fmaxf(box.max.z, p.z)},
    };
}

static inline bool is_empty(still_bounds box)
{
    return box.min.x > box.max.x;
}

static inline still_vec3 size_of(still_bounds box)
{
    return subtract(box.max, box.min);
}

static inline still_vec3 middle_of(still_bounds box)
{
    return blend(box.min, box.max, 0.5f);
}

#endif
