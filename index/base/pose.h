/* Rotations and poses, and the checks that every entry point makes on them. */
#ifndef INDEX_BASE_POSE_H
#define INDEX_BASE_POSE_H

#include "index/base/error.h"
#include "index/base/vector.h"

#define QUAT_IDENTITY ((still_quat){0, 0, 0, 1})
#define POSE_IDENTITY ((still_pose){{0, 0, 0}, {0, 0, 0, 1}})

/* A squared length this close to 1 is left alone. One normalisation lands within it (a square
 * root, a division and this sum err by at most 9 * 2^-24), so a second changes nothing. */
#define QUAT_UNIT_SLACK (10 * 0x1p-24f)

STILL_INLINE float quat_length_squared(still_quat q)
{
    return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w);
}

STILL_INLINE still_quat quat_normalise(still_quat q)
{
    float squared = quat_length_squared(q);
    if (STILL_LIKELY(fabsf(squared - 1) <= QUAT_UNIT_SLACK))
        return q;
    float length = sqrtf(squared);
    return (still_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

STILL_INLINE bool quat_is_identity(still_quat q)
{
    return q.x == 0 && q.y == 0 && q.z == 0;
}

STILL_INLINE still_quat quat_conjugate(still_quat q)
{
    return (still_quat){-q.x, -q.y, -q.z, q.w};
}

/* Turns by `b`, then by `a`. */
STILL_INLINE still_quat quat_multiply(still_quat a, still_quat b)
{
    return (still_quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                        (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                        (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                        (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

STILL_INLINE still_vec3 pose_apply(still_pose pose, still_vec3 local)
{
    return vec3_add(vec3_rotate(pose.rotation, local), pose.position);
}

STILL_INLINE still_vec3 pose_unapply(still_pose pose, still_vec3 point)
{
    return vec3_unrotate(pose.rotation, vec3_sub(point, pose.position));
}

/* The pose of `inner`, which is given in the frame of `outer`. */
STILL_INLINE still_pose pose_compose(still_pose outer, still_pose inner)
{
    return (still_pose){pose_apply(outer, inner.position),
                        quat_normalise(quat_multiply(outer.rotation, inner.rotation))};
}

/* In these checks `what` starts the message: "the position", "the ray's origin". */
STILL_INLINE still_status finite_check(still_vec3 v, const char *what, still_error *error)
{
    if (STILL_LIKELY(vec3_within(v, FLT_MAX)))
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT, "%s (%g, %g, %g) is not finite", what, v.x,
                      v.y, v.z);
}

STILL_INLINE still_status point_check(still_vec3 v, const char *what, still_error *error)
{
    if (STILL_LIKELY(vec3_within(v, STILL_MAX_COORDINATE)))
        return STILL_OK;
    if (finite_check(v, what, error) != STILL_OK)
        return STILL_INVALID_ARGUMENT;
    return still_fail(error, STILL_OVER_LIMIT, "%s (%g, %g, %g) is beyond the limit of %g m", what,
                      v.x, v.y, v.z, STILL_MAX_COORDINATE);
}

STILL_INLINE still_status direction_check(still_vec3 v, const char *what, still_error *error)
{
    if (v.x == 0 && v.y == 0 && v.z == 0)
        return still_fail(error, STILL_INVALID_ARGUMENT, "%s has no length", what);
    return finite_check(v, what, error);
}

STILL_INLINE still_status rotation_check(still_quat q, const char *what, still_error *error)
{
    float squared = quat_length_squared(q);
    if (STILL_LIKELY(squared >= 0.998f && squared <= 1.002002f)) /* (1 -+ 1e-3)^2, rounded out */
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT,
                      "%s (%g, %g, %g, %g) is not a unit quaternion: its length is %g", what, q.x,
                      q.y, q.z, q.w, sqrtf(squared));
}

STILL_INLINE still_status pose_check(still_pose pose, still_error *error)
{
    still_status status = point_check(pose.position, "the position", error);
    return status != STILL_OK ? status : rotation_check(pose.rotation, "the rotation", error);
}

#endif
