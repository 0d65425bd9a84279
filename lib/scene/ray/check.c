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

static bool passes(still_status found, still_status *first)
{
    *first = *first == STILL_OK ? found : *first;
    return found == STILL_OK;
}

void still_rays_tame(const still_ray *rays, int count, still_ray *tamed, still_status *status)
{
    for (int i = 0; i < count; i++) {
        tamed[i] =
            passes(still_ray_check(&rays[i], NULL), status) ? rays[i] : (still_ray){.reach = -1};
        (void)moderate(&tamed[i].direction);
    }
}

void still_lines_tame(const still_line *lines, int count, tamed_line *tamed, bool *visible,
                      still_status *status)
{
    for (int i = 0; i < count; i++) {
        visible[i] = passes(still_line_check(&lines[i], NULL), status);
        still_line line = visible[i] ? lines[i] : (still_line){0};
        tamed[i] = (tamed_line){line.from, line.to, vec3_sub(line.to, line.from), 1};
        tamed[i].scale = moderate(&tamed[i].direction);
    }
}
