#include <stdio.h>
#include <stillframe/stillframe.h>

int main(void)
{
    still_world *world = still_world_create(NULL, NULL);
    still_body_desc crate = still_body_desc_default();
    crate.shape = still_box((still_vec3){0.5f, 0.5f, 0.5f});
    crate.pose.position = (still_vec3){5, 0, 0};
    crate.user = 42;
    if (still_world_add(world, &crate, NULL) != STILL_OK)
        return 1;

    /* A snapshot is frozen: any thread may query it, even once the world is gone. */
    const still_snapshot *snapshot = still_capture(world);
    still_world_destroy(world);

    still_ray ray = {.origin = {0, 0, 0}, .direction = {1, 0, 0}, .reach = 100};
    still_hit hit;
    if (still_raycast(snapshot, &ray, NULL, &hit) == STILL_OK && hit.found)
        printf("hit body %d at %g m\n", (int)hit.user, hit.distance); /* body 42 at 4.5 m */

    still_snapshot_release(snapshot);
    return hit.user == 42 && hit.distance == 4.5f ? 0 : 1;
}
