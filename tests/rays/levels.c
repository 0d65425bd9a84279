/* The short cuts that rays take through large meshes and floors change no answer. */
#include "lib/shape/ray/triangle.h"
#include "tests/rays/stage.h"

#include <stdlib.h>

enum {
    STOREYS = 4,
    TILES = 24, /* along each side of a storey */
    TOWER_TRIANGLES = STOREYS * TILES * TILES * 2,
    RAYS = 256,
};

static const still_geometry *make_soup(const still_vec3 *corners, size_t triangle_count)
{
    uint32_t *indices = malloc(3 * triangle_count * sizeof *indices);
    assert_non_null(indices);
    for (uint32_t i = 0; i < 3 * triangle_count; i++)
        indices[i] = i;
    const still_geometry *mesh = make_mesh(corners, 3 * triangle_count, indices, triangle_count);
    free(indices);
    return mesh;
}

/* Flat storeys 3 m apart, from x = z = 0 on, of tiles `width` by 1 m. */
static const still_geometry *make_tower(float width)
{
    static const uint32_t steps[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    static still_vec3 corners[3 * TOWER_TRIANGLES];
    for (uint32_t i = 0; i < 3 * TOWER_TRIANGLES; i++) {
        uint32_t tile = i / 6;
        uint32_t storey = tile / (TILES * TILES);
        corners[i] =
            (still_vec3){(float)(tile % TILES + steps[i % 6][0]) * width, 3 * (float)storey,
                         (float)(tile / TILES % TILES + steps[i % 6][1])};
    }
    return make_soup(corners, TOWER_TRIANGLES);
}

/* On a seam, or anywhere, from just outside the tower to just outside. */
static float across_tower(rng *r)
{
    float at = random_between(r, -1.5f, TILES + 1.5f);
    return random_below(r, 2) ? floorf(at) : at;
}

static void vertical_rays_find_the_next_storey_from_any_column(void **state)
{
    stage *s = *state;
    static const float widths[] = {1, 0x1p-12f, 0x1p12f};
    rng r = {1};
    for (size_t w = 0; w < sizeof widths / sizeof *widths; w++) {
        still_body tower = stage_add(s, still_instance(make_tower(widths[w])), 0, 0, 0);
        const still_snapshot *snapshot = stage_capture(s);
        for (int way = -1; way <= 1; way += 2) {
            still_ray rays[RAYS];
            still_line lines[RAYS];
            for (size_t i = 0; i < RAYS; i++) {
                float x = across_tower(&r) * widths[w];
                float z = across_tower(&r);
                rays[i] = ray_from(x, 4 + 3 * (float)(i % 2), z, -0.0f, (float)way, 0);
                lines[i] = (still_line){.from = rays[i].origin, .to = {x, 50 * (float)way, z}};
            }
            still_hit hits[RAYS];
            bool visible[RAYS];
            cast_everywhere(snapshot, rays, RAYS, NULL, hits);
            see_everywhere(snapshot, lines, RAYS, NULL, visible);
            for (size_t i = 0; i < RAYS; i++) {
                still_vec3 at = rays[i].origin;
                bool over = at.x >= 0 && at.x <= TILES * widths[w] && at.z >= 0 && at.z <= TILES;
                assert_int_equal(hits[i].found, over);
                assert_int_equal(visible[i], !over);
                assert_near(hits[i].distance, !over ? 0 : way < 0 ? 1 : 2, 0);
            }
        }
        still_hit all[STOREYS + 1];
        size_t count;
        assert_ok(cast_all_everywhere(snapshot, ray_from(7 * widths[w], 99, 12, 0, -1, 0), NULL,
                                      all, STOREYS + 1, &count));
        assert_int_equal(count, STOREYS);
        assert_ok(still_world_remove(s->world, tower));
    }
}

/* Walls 2 m high along z, one in each tile. Every other one leans by a millimetre. */
static void vertical_rays_run_past_plumb_walls_and_hit_leaning_ones(void **state)
{
    stage *s = *state;
    enum {
        SIDE = 30,
        WALLS = SIDE * SIDE
    };
    const float lean = 0x1p-10f;
    static still_vec3 corners[3 * WALLS];
    static still_ray rays[WALLS];
    static still_hit hits[WALLS];
    for (uint32_t i = 0; i < WALLS; i++) {
        uint32_t row = i / SIDE;
        float x = (float)(i % SIDE), z = (float)row, top = x + lean * (float)(i % 2);
        corners[3 * i + i % 3] = (still_vec3){x, 0, z};
        corners[3 * i + (i + 1) % 3] = (still_vec3){top, 2, z};
        corners[3 * i + (i + 2) % 3] = (still_vec3){x, 0, z + 1};
        rays[i] = ray_from((x + top) / 2, 5, z + 0.25f, 0, -1, 0);
    }
    stage_add(s, still_instance(make_soup(corners, WALLS)), 0, 0, 0);
    for (uint32_t first = 0; first < WALLS; first += SIDE)
        cast_everywhere(stage_capture(s), rays + first, SIDE, NULL, hits + first);
    for (uint32_t i = 0; i < WALLS; i++) {
        assert_int_equal(hits[i].triangle, i % 2 ? i : STILL_NO_INDEX);
        assert_near(hits[i].distance, i % 2 ? 4 : 0, 1e-6);
    }
}

static void vertical_rays_skip_the_top_of_the_tree(void **state)
{
    stage *s = *state;
    stage_add(s, still_instance(make_tower(1)), 0, 0, 0);
    const still_snapshot *snapshot = stage_capture(s);
    uint64_t nodes[2][2];
    for (int leaning = 0; leaning < 2; leaning++) {
        rng r = {2};
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        still_query_stats singly = {0};
        still_query_stats together = {0};
        for (size_t i = 0; i < RAYS; i++) {
            rays[i] = ray_from(0, 0, 0, (float)leaning * 1e-6f, -1, 0);
            rays[i].origin = random_in_cube(&r, 1, 9);
            assert_ok(still_raycast(snapshot, &rays[i], &(still_filter){.stats = &singly}, hits));
        }
        assert_ok(
            still_raycast_batch(snapshot, rays, RAYS, &(still_filter){.stats = &together}, hits));
        nodes[0][leaning] = singly.nodes_visited;
        nodes[1][leaning] = together.nodes_visited;
    }
    for (int path = 0; path < 2; path++)
        assert_in_range(nodes[path][0], RAYS, nodes[path][1] - RAYS / 2);
}

static void leaning_rays_that_follow_vertical_ones_keep_the_whole_tree(void **state)
{
    stage *s = *state;
    stage_add(s, still_instance(make_tower(1)), 0, 0, 0);
    const still_snapshot *snapshot = stage_capture(s);
    for (int both_ways = 0; both_ways < 2; both_ways++) {
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        for (size_t i = 0; i < RAYS; i++)
            rays[i] = ray_from(1.3f + (float)i / RAYS, 2, 1.2f, i < RAYS / 2 ? 0 : 10,
                               both_ways && i % 2 ? 1 : -1, 0);
        cast_everywhere(snapshot, rays, RAYS, NULL, hits);
        for (size_t i = 0; i < RAYS; i++)
            assert_near(hits[i].point.y, rays[i].direction.y < 0 ? 0 : 3, 1e-5);
    }
}

static float tiny_either_way(rng *r)
{
    float size = ldexpf(1, -(int)random_below(r, 14) - 14);
    return size * random_between(r, -1, 1);
}

/* Each ray passes within rounding of an edge, or starts or ends within rounding of the face. */
static still_ray delicate_ray(rng *r, const still_vec3 corners[3], size_t kind, float distance)
{
    float along = random_between(r, 0.1f, 0.8f);
    float inward = kind == 0 ? tiny_either_way(r) : 0.1f;
    const still_vec3 *from = &corners[random_below(r, 3)];
    still_vec3 aim =
        vec3_add_scaled(*from, vec3_sub(corners[(from - corners + 1) % 3], *from), along);
    aim = vec3_add_scaled(aim, vec3_sub(corners[(from - corners + 2) % 3], *from), inward);
    still_ray ray = {.direction = random_direction(r), .reach = INFINITY};
    ray.origin = vec3_add_scaled(aim, ray.direction, kind == 1 ? tiny_either_way(r) : -distance);
    ray.direction = kind == 1 ? ray.direction : vec3_sub(aim, ray.origin);
    if (kind == 2)
        ray.reach = vec3_length(ray.direction) * (1 + tiny_either_way(r));
    return ray;
}

static void the_screen_never_overrules_the_test_in_doubles(void **state)
{
    stage *s = *state;
    rng r = {3};
    size_t found = 0;
    const size_t rounds = 24;
    for (size_t round = 0; round < rounds; round++) {
        still_vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = random_in_cube(&r, -1, 1);
        if (round % 3 == 0) /* a sliver */
            corners[2] = vec3_add_scaled(corners[1], corners[2], 1e-3f);
        still_vec3 shift = round % 2 ? random_in_cube(&r, -0.3f, 0.3f) : (still_vec3){0, 0, 0};
        still_body body =
            stage_add(s, still_instance(make_soup(corners, 1)), shift.x, shift.y, shift.z);
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        for (size_t i = 0; i < RAYS; i++) {
            rays[i] = delicate_ray(&r, corners, i % 3, i % 2 ? 0.5f : 40);
            rays[i].origin = vec3_add(rays[i].origin, shift);
        }
        cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);

        exact_triangle triangle = {vec3_widen(corners[0]), vec3_widen(corners[1]),
                                   vec3_widen(corners[2])};
        for (size_t i = 0; i < RAYS; i++) {
            still_vec3 squares = vec3_mul(rays[i].direction, rays[i].direction);
            exact_ray local = {dvec3_sub(vec3_widen(rays[i].origin), vec3_widen(shift)),
                               vec3_widen(rays[i].direction)};
            float distance = (float)still_cross_triangle(&triangle, &local,
                                                         sqrtf(squares.x + squares.z + squares.y))
                                 .distance;
            assert_int_equal(hits[i].found,
                             distance >= 0 && distance <= fminf(rays[i].reach, FLT_MAX));
            assert_near(hits[i].distance, hits[i].found ? distance : 0, 0);
            found += hits[i].found;
        }
        assert_ok(still_world_remove(s->world, body));
    }
    assert_in_range(found, rounds * RAYS / 3, rounds * RAYS * 2 / 3);
}

static bool refuse_triangle(void *context, const still_candidate *candidate)
{
    return candidate->triangle != *(const uint32_t *)context;
}

static void the_next_layer_of_a_leaf_answers_when_the_nearest_may_not(void **state)
{
    stage *s = *state;
    /* Seen from above: 2 shows its back, and then come 0, and 1 and 3 together. */
    static const float heights[] = {0.2f, 0.1f, 0.3f, 0.1f};
    still_vec3 corners[4][3];
    for (int i = 0; i < 4; i++) {
        corners[i][0] = (still_vec3){-4, heights[i], -4};
        corners[i][i == 2 ? 2 : 1] = (still_vec3){0, heights[i], 4};
        corners[i][i == 2 ? 1 : 2] = (still_vec3){4, heights[i], -4};
    }
    stage_add(s, still_instance(make_soup(corners[0], 4)), 0, 0, 0);
    still_ray ray = ray_from(0.1f, 1, 0.2f, 0.1f, -1, 0);
    assert_int_equal(stage_cast(s, ray, NULL).triangle, 2);
    assert_int_equal(stage_cast(s, ray, &(still_filter){.flags = STILL_SKIP_BACK_FACES}).triangle,
                     0);
    uint32_t refused = 2;
    assert_int_equal(
        stage_cast(s, ray, &(still_filter){.accept = refuse_triangle, .context = &refused})
            .triangle,
        0);
    still_filter refusing = {.accept = refuse_triangle, .context = &refused};
    assert_true(
        stage_sees(s, (still_line){.from = ray.origin, .to = {0.2f, 0.25f, 0.2f}}, &refusing));
    assert_false(
        stage_sees(s, (still_line){.from = ray.origin, .to = {0.2f, 0.15f, 0.2f}}, &refusing));
    ray.min_distance = 0.85f;
    assert_int_equal(stage_cast(s, ray, NULL).triangle, 1);
}

static void an_upright_box_gives_the_same_bits_alone_and_among_other_solids(void **state)
{
    stage *s = *state;
    stage_add(s, still_box((still_vec3){9, 1, 9}), 0, -1, 0);
    stage_add(s, still_sphere(1), 30, 0, 0);
    const still_snapshot *snapshot = stage_capture(s);
    rng r = {4};
    still_ray rays[RAYS];
    still_hit hits[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        still_vec3 lean = random_in_cube(&r, -0.2f, 0.2f);
        /* The first half meet only the box, so that whole passes do. Some start inside it. */
        bool at_ball = i > RAYS / 2 && i % 3 == 0;
        rays[i] = ray_from(at_ball ? 30 : 20 * lean.y, i % 7 ? 2 : -0.5f, 0, i % 5 ? lean.x : -0.0f,
                           -1, lean.z);
    }
    cast_everywhere(snapshot, rays, RAYS, NULL, hits);
    for (size_t i = 0; i < RAYS; i++) {
        assert_true(hits[i].found);
        if (hits[i].owner.source_slot == 0 && i % 7) {
            assert_near(hits[i].distance, 2 * vec3_length(rays[i].direction), 1e-6);
            assert_memory_equal(&hits[i].normal, (&(still_vec3){0, 1, 0}), sizeof(still_vec3));
        }
    }
}

static void a_beam_into_fine_detail_is_answered_ray_by_ray(void **state)
{
    stage *s = *state;
    enum {
        GRAINS = 12000
    };
    static still_vec3 corners[3 * GRAINS];
    rng r = {5};
    for (size_t i = 0; i < 3 * (size_t)GRAINS; i++)
        corners[i] = i % 3 ? vec3_add(corners[i - i % 3], random_in_cube(&r, -0.03f, 0.03f))
                           : random_in_cube(&r, -1, 1);
    stage_add(s, still_instance(make_soup(corners, GRAINS)), 0, 0, 0);
    still_ray rays[RAYS / 2];
    still_hit hits[RAYS / 2];
    for (size_t i = 0; i < RAYS / 2; i++) {
        rays[i] = ray_from(-2, -2, -10, 0, 0, 0);
        rays[i].direction = vec3_sub(random_in_cube(&r, -0.8f, 0.8f), rays[i].origin);
    }
    cast_everywhere(stage_capture(s), rays, RAYS / 2, NULL, hits);
    size_t found = 0;
    for (size_t i = 0; i < RAYS / 2; i++)
        found += hits[i].found;
    assert_in_range(found, RAYS / 16, RAYS / 2 - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(vertical_rays_find_the_next_storey_from_any_column),
        stage_test(vertical_rays_run_past_plumb_walls_and_hit_leaning_ones),
        stage_test(vertical_rays_skip_the_top_of_the_tree),
        stage_test(leaning_rays_that_follow_vertical_ones_keep_the_whole_tree),
        stage_test(the_screen_never_overrules_the_test_in_doubles),
        stage_test(the_next_layer_of_a_leaf_answers_when_the_nearest_may_not),
        stage_test(an_upright_box_gives_the_same_bits_alone_and_among_other_solids),
        stage_test(a_beam_into_fine_detail_is_answered_ray_by_ray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
