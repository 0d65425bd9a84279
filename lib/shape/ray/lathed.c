/* A ray against a cylinder or a cone: a solid whose radius is linear in y. */
#include "lib/shape/ray/exact_ray.h"

/* Lets a ray that exactly touches a rim or a side count, whichever way doubles round. */
#define TOUCHING 0x1p-46

typedef struct stretch {
    double enter, leave;
} stretch;

/* The caller's frame decides what is inside: a ray in a boundary plane stays in. */
static stretch clip_to_slab(stretch in, double origin, double direction, double half)
{
    if (direction == 0)
        return fabs(origin) <= half ? in : (stretch){INFINITY, 0};
    double toward = direction > 0 ? half : -half;
    return (stretch){double_max(in.enter, (-toward - origin) / direction),
                     double_min(in.leave, (toward - origin) / direction)};
}

double still_ray_enter_lathed(const exact_ray *ray, const placed_shape *placed, dvec3 *normal)
{
    dvec3 direction = ray->direction;
    double base = placed->size.x;
    double half_height = placed->size.y;
    /* A cone too flat for floats to tell from a disc is one: its taper would magnify the rounding
     * of y into a wild radius. */
    bool tapers = placed->kind == STILL_SHAPE_CONE && half_height > base * 0x1p-24;
    double taper = tapers ? base / 2 / half_height : 0;

    /* From the edge of the local box, the squares below are no larger than the shape's own. */
    stretch between_caps =
        clip_to_slab((stretch){0, INFINITY}, ray->origin.y, direction.y, half_height);
    stretch in = clip_to_slab(between_caps, ray->origin.x, direction.x, base);
    in = clip_to_slab(in, ray->origin.z, direction.z, base);
    in.leave += in.leave * TOUCHING;
    if (!(in.enter <= in.leave))
        return NAN;
    dvec3 point = dvec3_add_scaled(ray->origin, direction, in.enter);

    /* Along the ray, x^2 + z^2 - radius^2 is a t^2 + 2 b t + c. */
    double radius = base - taper * (point.y + half_height);
    double widening = -taper * direction.y;
    double a = direction.x * direction.x + direction.z * direction.z - widening * widening;
    double b = point.x * direction.x + point.z * direction.z - radius * widening;
    double c = point.x * point.x + point.z * point.z - radius * radius;

    double farther = 0;
    if (c > radius * radius * TOUCHING) {
        double discriminant = b * b - a * c;
        double divisor = sqrt(double_max(discriminant, 0)) - b;
        if (discriminant < -b * b * TOUCHING || divisor <= 0)
            return NAN;
        farther = c / divisor;
        if (in.enter + farther > in.leave)
            return NAN;
        point = dvec3_add_scaled(point, direction, farther);
    } else if (in.enter == between_caps.enter) {
        *normal = (dvec3){0, -direction.y, 0};
        return in.enter;
    }
    *normal = (dvec3){point.x, taper * sqrt(point.x * point.x + point.z * point.z), point.z};
    return in.enter + farther;
}
