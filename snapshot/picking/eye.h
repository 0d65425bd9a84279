/* An eye's cone. */
#ifndef SNAPSHOT_PICKING_EYE_H
#define SNAPSHOT_PICKING_EYE_H

#include "snapshot/picking/looking.h"

#include <stillframe/vision.h>

typedef struct gaze {
    dvec3 position;
    dvec3 axis; /* of unit length */
    turn half_angle;
    double range;
    bool is_all_round;
} gaze;

still_status still_eye_check(const still_eye *eye, still_error *error);

/* Of a checked eye. */
gaze still_gaze_of(const still_eye *eye);

/* Whether an offset from the eye lies within the cone. Both sides are squared, keeping their signs,
 * to save a square root. */
STILL_INLINE bool gaze_faces(const gaze *g, dvec3 offset)
{
    double ahead = dvec3_dot(g->axis, offset), cosine = g->half_angle.cosine;
    return g->is_all_round ||
           ahead * fabs(ahead) >= cosine * fabs(cosine) * dvec3_dot(offset, offset);
}

STILL_INLINE bool gaze_covers(const gaze *g, still_vec3 point)
{
    dvec3 offset = dvec3_sub(vec3_widen(point), g->position);
    bool in_range = dvec3_dot(offset, offset) <= g->range * fabs(g->range);
    return in_range & gaze_faces(g, offset);
}

#endif
