#include "tools/cli/scene/town.h"

#include "tools/cli/base/random.h"
#include "tools/cli/picture/shade.h"

#include <stdlib.h>

#define BLOCK 26.0f /* from one street's middle to the next one's */
#define KERB 0.15f
#define STOREY 3.0f

enum {
    RINGS = 2 /* of blocks around the square */
};

typedef struct site {
    level *built;
    const still_geometry *roof;
    uint64_t seed;
    char name[32];    /* of what is being built */
    still_pose where; /* its foot */
} site;

static void begin(site *town, const char *kind, int number, still_vec3 foot, float angle)
{
    snprintf(town->name, sizeof town->name, number ? "%s %d" : "%s", kind, number);
    town->where = (still_pose){foot, turn_about(vec(0, 1, 0), angle)};
}

static void put(site *town, still_shape shape, still_vec3 at, paint colour_id)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = (still_pose){place(town->where, at), town->where.rotation};
    desc.material.id = colour_id;
    level_add(town->built, desc, town->name);
}

/* A mesh with gables at z = -1 and z = 1, eaves at y = 0 and its ridge at y = 1. */
static const still_geometry *make_roof(void)
{
    static const still_vec3 corners[] = {{-1, 0, 1},  {1, 0, 1},  {0, 1, 1},
                                         {-1, 0, -1}, {1, 0, -1}, {0, 1, -1}};
    static const uint32_t faces[] = {0, 1, 2, 4, 3, 5, 1, 4, 5, 1, 5, 2,
                                     3, 0, 2, 3, 2, 5, 0, 3, 4, 0, 4, 1};
    still_mesh_desc desc = {corners, LENGTH_OF(corners), faces,
                            .triangle_count = LENGTH_OF(faces) / 3};
    return allocated((void *)still_mesh_create(&desc, NULL));
}

/* Each pane runs right through the house, and so shows on two walls. */
static void put_windows(site *town, float half_width, float half_depth, int storeys)
{
    for (int storey = 0; storey < storeys; storey++) {
        float y = STOREY * (float)storey + 1.7f;
        for (int i = -1; i <= 1; i++) {
            bool door = storey == 0 && i == 0;
            put(town, still_box(vec(half_width + 0.04f, 0.6f, 0.45f)),
                vec(0, y, 0.6f * half_depth * (float)i), PAINT_GLASS);
            put(town, still_box(vec(0.5f, door ? 1.1f : 0.6f, half_depth + 0.04f)),
                vec(0.6f * half_width * (float)i, door ? 1.1f : y, 0),
                door ? PAINT_WOOD : PAINT_GLASS);
        }
    }
}

static void put_house(site *town)
{
    float half_width = draw_between(&town->seed, 2.8f, 3.7f);
    float half_depth = draw_between(&town->seed, 3.2f, 4.0f);
    int storeys = 1 + (int)draw_between(&town->seed, 0.5f, 2.4f);
    float height = STOREY * (float)storeys + 0.4f, ridge = 0.75f * half_width;
    paint walls = PAINT_CREAM + draw_bits(&town->seed) % 3;
    paint tiles = draw_bits(&town->seed) % 4 ? PAINT_TILE : PAINT_SLATE;
    put(town, still_box(vec(half_width, height / 2, half_depth)), vec(0, height / 2, 0), walls);
    put(town, still_scaled_instance(town->roof, vec(half_width + 0.4f, ridge, half_depth + 0.3f)),
        vec(0, height, 0), tiles);
    put(town, still_box(vec(0.3f, 0.9f, 0.4f)), vec(half_width / 2, height + 0.7f * ridge, 1),
        walls);
    put_windows(town, half_width, half_depth, storeys);
}

static void put_tree(site *town, still_vec3 at)
{
    float size = draw_between(&town->seed, 1.3f, 2.0f);
    put(town, still_cylinder(0.2f, 1.3f), add(at, vec(0, 1.3f, 0)), PAINT_WOOD);
    if (draw_bits(&town->seed) % 3 == 0) {
        put(town, still_cone(size, 1.6f * size), add(at, vec(0, 1.6f + 1.6f * size, 0)),
            PAINT_LEAF);
        return;
    }
    for (int i = 0; i < 4; i++) {
        still_vec3 bough = along(vec(0, 2.2f + size, 0), draw_direction(&town->seed), 0.55f * size);
        put(town, still_sphere(0.75f * size), add(at, bough), PAINT_LEAF);
    }
}

static void put_block(site *town, still_vec3 middle, int number)
{
    begin(town, "pavement", number, middle, 0);
    put(town, still_box(vec(BLOCK / 2 - 3, KERB, BLOCK / 2 - 3)), vec(0, 0, 0), PAINT_STONE);
    for (int lot = 0; lot < 4; lot++) {
        still_vec3 foot = add(middle, vec(lot & 1 ? 4.7f : -4.7f, KERB, lot & 2 ? 4.7f : -4.7f));
        bool garden = draw_bits(&town->seed) % 4 == 0;
        float angle = PI / 2 * (float)(draw_bits(&town->seed) % 2);
        begin(town, garden ? "garden" : "house", 4 * number - 3 + lot, foot, angle);
        if (garden) {
            put(town, still_box(vec(4.2f, 0.1f, 4.2f)), vec(0, 0, 0), PAINT_GRASS);
            put_tree(town, vec(-1.8f, 0, -1.5f));
            put_tree(town, vec(1.9f, 0, 1.7f));
        } else {
            put_house(town);
        }
    }
}

static void put_square(site *town)
{
    begin(town, "square", 0, vec(0, 0, 0), 0);
    put(town, still_cylinder(BLOCK / 2 - 1, KERB), vec(0, 0, 0), PAINT_STONE);
    begin(town, "tower", 0, vec(0, KERB, 0), 0);
    put(town, still_box(vec(2.4f, 0.5f, 2.4f)), vec(0, 0.5f, 0), PAINT_STONE);
    put(town, still_box(vec(1.8f, 7, 1.8f)), vec(0, 7, 0), PAINT_CREAM);
    put(town, still_box(vec(2.3f, 0.2f, 2.3f)), vec(0, 14.2f, 0), PAINT_STONE);
    for (int i = 0; i < 4; i++)
        put(town, still_cylinder(0.22f, 1.4f),
            vec(i & 1 ? 1.7f : -1.7f, 15.8f, i & 2 ? 1.7f : -1.7f), PAINT_CREAM);
    put(town, still_cone(3.2f, 2.4f), vec(0, 19.6f, 0), PAINT_TILE);
}

void build_town(level *built)
{
    site town = {built, make_roof(), .seed = 7};
    const float half_size = BLOCK * (RINGS + 0.5f) + 3;
    begin(&town, "ground", 0, vec(0, 0, 0), 0);
    put(&town, still_box(vec(half_size, 0.25f, half_size)), vec(0, -0.25f, 0), PAINT_ROAD);
    put_square(&town);
    int number = 0;
    for (int z = -RINGS; z <= RINGS; z++) {
        for (int x = -RINGS; x <= RINGS; x++) {
            if (x != 0 || z != 0)
                put_block(&town, vec(BLOCK * (float)x, 0, BLOCK * (float)z), ++number);
        }
    }
    still_geometry_release(town.roof);
}
