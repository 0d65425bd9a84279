/* A host's main job: drop a crate, capture the world, record it, and cast a ray at the crate.
 * Usage: main FILE. Prints the distance of a ray, and the hash of the frame. */
#include <stillframe/stillframe.h>

#include <inttypes.h>
#include <stdio.h>

static const still_snapshot *drop_a_crate(void)
{
    still_world *world = still_world_create(NULL, NULL);
    still_body_desc floor = still_body_desc_default();
    floor.shape = still_box((still_vec3){20, 1, 20});
    floor.pose.position.y = -1;
    still_body_desc crate = still_body_desc_default();
    crate.shape = still_box((still_vec3){0.5f, 0.5f, 0.5f});
    crate.pose.position.y = 2;
    crate.motion = STILL_DYNAMIC;
    crate.angular_velocity = (still_vec3){0.1f, 1, 0.2f};
    bool worked = still_world_add(world, &floor, NULL) == STILL_OK &&
                  still_world_add(world, &crate, NULL) == STILL_OK;
    for (int step = 0; worked && step < 120; step++)
        worked = still_world_step(world, 0.015625f) == STILL_OK;
    const still_snapshot *snapshot = worked ? still_capture(world) : NULL;
    still_world_destroy(world);
    return snapshot;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const still_snapshot *snapshot = drop_a_crate();
    still_recorder *recorder =
        still_recorder_create(argv[1], &(still_recorder_desc){.overwrite = true}, NULL);
    still_ray ray = {.origin = {0, 10, 0}, .direction = {0, -1, 0}, .reach = 100};
    still_hit hit;
    bool worked = still_recorder_append(recorder, snapshot, NULL) == STILL_OK &&
                  still_raycast(snapshot, &ray, NULL, &hit) == STILL_OK;
    if (worked)
        printf("%.1f %" PRIu64 "\n", hit.distance, still_snapshot_hash(snapshot));
    still_snapshot_release(snapshot);
    return still_recorder_close(recorder, NULL) == STILL_OK && worked ? 0 : 1;
}
