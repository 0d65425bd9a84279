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

/* Whether an offset from the eye, whose length is given, lies within the cone. */
STILL_INLINE bool gaze_faces(const gaze *g, dvec3 offset, double length)
{
    return g->is_all_round | (dvec3_dot(g->axis, offset) >= g->half_angle.cosine * length);
}

STILL_INLINE bool gaze_covers(const gaze *g, still_vec3 point)
{
    dvec3 offset = dvec3_sub(vec3_widen(point), g->position);
    double length = dvec3_length(offset);
    return ((float)length <= g->range) & gaze_faces(g, offset, length);
}

#endif
