#include "lib/scene/ray/check.h"

#include "index/base/pose.h"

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

/* Scales a finite direction by a power of two, which changes no answer, and returns the factor that
 * undoes it. For no direction that is zero. */
static float moderate(still_vec3 *direction)
{
    if (vec3_max_abs(*direction) == 0) {
        direction->x = 1;
        return 0;
    }
    /* One that the kernels would take as it is must keep its bits, denormal ones too. The sum is in
     * their order. */
    still_vec3 squares = vec3_mul(*direction, *direction);
    float squared = (squares.x + squares.z) + squares.y;
    if (squared >= LEAST_MODERATE_SQUARE && squared <= 1 / LEAST_MODERATE_SQUARE)
        return 1;
    int exponent;
    (void)frexpf(vec3_max_abs(*direction), &exponent);
    *direction = (still_vec3){ldexpf(direction->x, -exponent), ldexpf(direction->y, -exponent),
                              ldexpf(direction->z, -exponent)};
    return ldexpf(1, exponent);
}

still_status still_ray_tame(const still_ray *ray, still_ray *tamed)
{
    still_status status = still_ray_check(ray, NULL);
    *tamed = status == STILL_OK ? *ray : (still_ray){.reach = -1};
    (void)moderate(&tamed->direction);
    return status;
}

still_status still_line_tame(const still_line *line, tamed_line *tamed)
{
    still_status status = still_line_check(line, NULL);
    still_line valid = status == STILL_OK ? *line : (still_line){0};
    *tamed = (tamed_line){valid.from, valid.to, vec3_sub(valid.to, valid.from), 1};
    tamed->scale = moderate(&tamed->direction);
    return status;
}
