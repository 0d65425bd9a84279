/* A guard, a low wall and three thieves: who is seen, and how much of them. */
#include "example.h"

enum {
    GUARD = 1,
    WALL,
    IN_THE_OPEN,
    BEHIND_THE_WALL,
    BEHIND_THE_GUARD,
};

enum {
    THIEVES = 3,
    THIEF_LAYER = 2,
};

int main(void)
{
    still_world *world = still_world_create(NULL, NULL);
    REQUIRE(world != NULL);
    const still_shape person = still_capsule(0.3f, 0.6f);
    still_body guard = add_body(world, person, upright_at(0, 0.9f, 0), GUARD);
    add_body(world, still_box((still_vec3){2, 0.6f, 0.1f}), upright_at(0, 0.6f, -9), WALL);

    const still_vec3 chests[THIEVES] = {{5, 0.9f, -10}, {0, 0.9f, -10}, {0, 0.9f, 4}};
    still_target thieves[THIEVES];
    for (int i = 0; i < THIEVES; i++) {
        still_pose pose = upright_at(chests[i].x, chests[i].y, chests[i].z);
        thieves[i] = (still_target){chests[i], add_body(world, person, pose, IN_THE_OPEN + i)};
        REQUIRE(still_world_set_layers(world, thieves[i].body, THIEF_LAYER) == STILL_OK);
    }
    const still_snapshot *frame = still_capture(world);
    REQUIRE(frame != NULL);

    still_eye eye = {.position = {0, 1.7f, 0},
                     .direction = {0, 0, -1},
                     .field_of_view = 2,
                     .range = 30,
                     .body = guard};

    /* One line to each chest is the cheapest test, and takes any number of eyes. */
    uint64_t row[STILL_SIGHT_ROW_WORDS(THIEVES)];
    REQUIRE(still_sight_matrix(frame, &eye, 1, thieves, THIEVES, NULL, row) == STILL_OK);
    REQUIRE(row[0] == 1);

    /* Looking at whole bodies also finds the head above the wall. */
    const still_filter only_thieves = {.layers = THIEF_LAYER};
    still_match seen[THIEVES];
    size_t count;
    REQUIRE(still_visible_bodies(frame, &eye, 0, &only_thieves, NULL, seen, THIEVES, &count) ==
            STILL_OK);
    REQUIRE(count == 2 && seen[0].user == IN_THE_OPEN && seen[1].user == BEHIND_THE_WALL);

    float share;
    REQUIRE(still_exposure(frame, &eye, thieves[1].body, 0, NULL, &share) == STILL_OK);
    REQUIRE(share > 0.3f && share < 0.4f);
    printf("%.0f%% of the second thief shows\n", 100 * share);

    still_snapshot_release(frame);
    still_world_destroy(world);
    return EXIT_SUCCESS;
}
