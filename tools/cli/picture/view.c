#include "tools/cli/picture/view.h"

#include "tools/cli/base/report.h"
#include "tools/cli/base/space.h"

/* Up is y, except for a view along y, which is laid out like a map. */
static still_vec3 up_for(still_vec3 forward)
{
    return fabsf(forward.x) + fabsf(forward.z) > 1e-4f * fabsf(forward.y) ? vec(0, 1, 0)
                                                                          : vec(0, 0, -1);
}

view view_all_of(view lens, still_bounds box)
{
    if (is_empty(box) || largest_part(size_of(box)) == 0)
        box = widen(widen(box, vec(-1, -1, -1)), vec(1, 1, 1));
    still_vec3 forward = unit(vec(-0.55f, -0.62f, -0.8f));
    still_vec3 right = unit(cross(forward, up_for(forward))), up = cross(right, forward);
    float tall = 0.96f * tanf(lens.field_of_view / 2),
          wide = tall * (float)lens.width / (float)lens.height;

    /* How far each side of the pyramid must lie from the box's middle to clear every corner. */
    float top = -INFINITY, bottom = -INFINITY, sides = -INFINITY;
    for (int i = 0; i < 8; i++) {
        still_vec3 signs = vec(i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f);
        still_vec3 corner = multiply(size_of(box), signs);
        float depth = dot(corner, forward);
        top = fmaxf(top, dot(corner, up) - tall * depth);
        bottom = fmaxf(bottom, -dot(corner, up) - tall * depth);
        sides = fmaxf(sides, fabsf(dot(corner, right)) - wide * depth);
    }
    lens.target = along(middle_of(box), up, (top - bottom) / 2);
    lens.position = along(lens.target, forward, -fmaxf((top + bottom) / (2 * tall), sides / wide));
    return lens;
}

still_camera camera_of(view taken)
{
    still_vec3 forward = subtract(taken.target, taken.position);
    taken.up = up_for(forward);
    taken.near_depth = 1e-5f * length_of(forward);
    still_camera camera;
    still_error error;
    if (still_camera_look_at(&taken, &camera, &error) != STILL_OK)
        fail("cannot place the camera: %s", error.message);
    return camera;
}

still_ray pixel_ray(const still_camera *camera, float x, float y)
{
    still_ray ray;
    must(still_camera_ray(camera, x, y, &ray), "aim a ray");
    return ray;
}

void glance(const still_snapshot *snapshot, const still_filter *filter, still_camera camera,
            still_hit hits[GLANCE_RAYS])
{
    camera.width = GLANCE_COLUMNS;
    camera.height = GLANCE_ROWS;
    must(still_render(snapshot, &camera, filter, &(still_images){.hits = hits}), "render");
}
