#include "tools/cli/scene/crowd.h"

#include "tools/cli/base/random.h"
#include "tools/cli/picture/shade.h"

#include <stdlib.h>

enum {
    TRIES = 2000,      /* for one body, before the level counts as full */
    HIGHEST_DROP = 14, /* radii */
};

float fitting_radius(still_bounds area, size_t count)
{
    float side = fmaxf(size_of(area).x, size_of(area).z);
    return clamp(side / (4.5f * sqrtf((float)count + 100)), 1e-4f, 0.5f);
}

bool find_floor(const still_snapshot *snapshot, still_bounds area, uint64_t *seed, still_hit *floor)
{
    still_ray down = {draw_within(seed, area), vec(0, -1, 0), .reach = INFINITY};
    must(still_raycast(snapshot, &down, NULL, floor), "look for a floor");
    return floor->found && !floor->started_inside && floor->normal.y > 0.7f;
}

static bool find_start(const still_snapshot *now, still_bounds area, float radius, uint64_t *seed,
                       still_vec3 *start)
{
    still_hit floor, roof;
    if (!find_floor(now, area, seed, &floor))
        return false;
    float height = radius * draw_between(seed, 1.5f, HIGHEST_DROP);
    still_ray up = {lift_off(&floor), vec(0, 1, 0), .reach = height};
    *start = along(floor.point, up.direction, height);
    bool taken;
    must(still_raycast(now, &up, NULL, &roof), "look for a roof");
    must(still_overlap_any(now, still_sphere(1.3f * radius), (still_pose){*start, NO_ROTATION},
                           NULL, &taken),
         "look for room");
    return !roof.found && !taken;
}

static still_body add_toy(level *built, size_t index, still_pose pose, float radius)
{
    const struct {
        const char *name;
        still_shape shape;
    } toys[] = {
        {"ball", still_sphere(0.9f * radius)},
        {"crate", still_box(times(vec(radius, radius, radius), 0.72f))},
        {"pill", still_capsule(0.55f * radius, 0.6f * radius)},
    };
    still_body_desc desc = still_body_desc_default();
    desc.shape = toys[index % LENGTH_OF(toys)].shape;
    desc.pose = pose;
    desc.motion = STILL_DYNAMIC;
    desc.material.restitution = 0.25f;
    desc.material.id = PAINT_RED + index / LENGTH_OF(toys) % (PAINT_PURPLE - PAINT_RED + 1);
    desc.angular_damping = 0.5f;
    char name[32];
    snprintf(name, sizeof name, "%s %zu", toys[index % LENGTH_OF(toys)].name, index + 1);
    return level_add(built, desc, name);
}

crowd crowd_drop(level *built, still_bounds area, size_t count, float radius, uint64_t seed)
{
    still_bounds all = still_snapshot_bounds(allocated((void *)still_world_view(built->world)));
    crowd dropped = {allocate(count, sizeof(still_body)), allocate(count, sizeof(still_pose)),
                     count, all.min.y - 4 * radius};
    area.max.y += HIGHEST_DROP * radius;
    for (size_t i = 0; i < count; i++) {
        const still_snapshot *now = allocated((void *)still_world_view(built->world));
        still_pose *start = &dropped.starts[i];
        for (int tries = 0; !find_start(now, area, radius, &seed, &start->position); tries++) {
            if (tries == TRIES)
                fail("the level has floors for only %zu of the %zu bodies; is y up?", i, count);
        }
        /* Half a turn about any axis takes no sine, whose last bit differs between machines. */
        still_vec3 axis = draw_direction(&seed);
        start->rotation = (still_quat){axis.x, axis.y, axis.z, 0};
        dropped.bodies[i] = add_toy(built, i, *start, radius);
        progress("placing bodies", i + 1, count);
    }
    return dropped;
}

bool crowd_has_lost(const crowd *dropped, const level *built, size_t index)
{
    still_pose pose;
    return still_world_get_pose(built->world, dropped->bodies[index], &pose) == STILL_OK &&
           pose.position.y < dropped->lost_below;
}

void crowd_free(crowd *dropped)
{
    free(dropped->bodies);
    free(dropped->starts);
}
