#include "index/base/pose.h"
#include "lib/scene/ray/rays.h"

still_status still_ray_check(const still_ray *ray, still_error *error)
{
    still_status status = point_check(ray->origin, "the ray's origin", error);
    if (status == STILL_OK)
        status = direction_check(ray->direction, "the ray's direction", error);
    if (status != STILL_OK)
        return status;
    if (!(ray->min_distance >= 0 && ray->min_distance <= FLT_MAX))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the ray's min_distance is %g, but must be finite and not negative",
                          ray->min_distance);
    if (ray->min_distance > STILL_MAX_COORDINATE)
        return still_fail(error, STILL_OVER_LIMIT,
                          "the ray's min_distance %g is beyond the limit of %g m",
                          ray->min_distance, STILL_MAX_COORDINATE);
    if (isnan(ray->reach))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the ray's reach is NaN");
    return STILL_OK;
}

still_status still_line_check(const still_line *line, still_error *error)
{
    still_status status = point_check(line->from, "the line's start", error);
    return status != STILL_OK ? status : point_check(line->to, "the line's end", error);
}
