/* A libFuzzer target: makes hulls, meshes, heightfields and compounds, and queries each alone. */
#include "tests/fuzz/question.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chooser c = chooser_open(data, size);
    for (int round = 0; round < 3; round++) {
        still_body_desc desc = still_body_desc_default();
        desc.shape = still_instance(choose_geometry(&c, 256));
        desc.pose.position = c.home;
        still_world_desc settings = still_world_desc_default();
        still_world *world = still_world_create(&settings, NULL);
        still_body body;
        if (still_world_add(world, &desc, &body) == STILL_OK)
            for (int i = 0; i < 3; i++)
                question(&c, still_world_view(world));
        still_world_destroy(world);
    }
    chooser_close(&c);
    return 0;
}
