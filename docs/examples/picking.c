/* Picking from a renderer's view: a click, a dragged rectangle and an id image. */
#include "example.h"

enum {
    WIDTH = 320,
    HEIGHT = 240,
};

enum {
    WALL = 1,
    CABLE,
    CRATE,
    HIDDEN_CRATE,
};

int main(void)
{
    still_world *world = still_world_create(NULL, NULL);
    REQUIRE(world != NULL);
    add_body(world, still_box((still_vec3){20, 20, 0.5f}), upright_at(0, 0, -10), WALL);
    add_body(world, still_capsule(0.001f, 3), upright_at(-2, 0, -5), CABLE);
    add_body(world, still_box((still_vec3){0.5f, 0.5f, 0.5f}), upright_at(2, 0, -5), CRATE);
    add_body(world, still_box((still_vec3){0.5f, 0.5f, 0.5f}), upright_at(6, 0, -15), HIDDEN_CRATE);
    const still_snapshot *frame = still_capture(world);
    REQUIRE(frame != NULL);

    /* The matrices that the renderer drew with: 3 m back, reversed depth and no far plane. */
    const float view[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -3, 1};
    const float projection[16] = {1.2f, 0, 0, 0, 0, 1.6f, 0, 0, 0, 0, 0, -1, 0, 0, 0.1f, 0};
    still_camera_matrices matrices = {.view = view,
                                      .projection = projection,
                                      .depth_range = STILL_DEPTH_REVERSED,
                                      .width = WIDTH,
                                      .height = HEIGHT};
    still_camera camera;
    REQUIRE(still_camera_from_matrices(&matrices, &camera, NULL) == STILL_OK);

    /* The cable is a twentieth of a pixel wide, at x = 112. A click two pixels off finds it. */
    still_hit hit;
    REQUIRE(still_pick(frame, &camera, 114, 100, 4, NULL, &hit) == STILL_OK);
    REQUIRE(hit.found && hit.user == CABLE);
    printf("clicked body %d, %.2f m away\n", (int)hit.user, hit.distance);

    /* The wall is not wholly inside the rectangle, and it hides the second crate. */
    still_selection dragged = {170, 80, 260, 160, STILL_SELECT_INSIDE | STILL_SELECT_VISIBLE};
    still_match matches[8];
    size_t count;
    REQUIRE(still_select(frame, &camera, &dragged, NULL, matches, 8, &count) == STILL_OK);
    REQUIRE(count == 1 && matches[0].user == CRATE);

    static uint64_t ids[HEIGHT][WIDTH];
    REQUIRE(still_render(frame, &camera, NULL, &(still_images){.users = ids[0]}) == STILL_OK);
    REQUIRE(ids[120][208] == CRATE && ids[0][0] == WALL);

    still_snapshot_release(frame);
    still_world_destroy(world);
    return EXIT_SUCCESS;
}
