/* Cameras and images. */
#include "snapshot/picking/looking.h"
#include "tests/picking/yard.h"
#include "tests/support/executor.h"

enum {
    WIDTH = 77,
    HEIGHT = 45,
    PIXELS = WIDTH * HEIGHT,
};

static void our_sine_and_cosine_agree_with_libm(void **state)
{
    (void)state;
    for (int i = -500; i <= 500; i++) {
        double angle = HALF_TURN * i / 500;
        assert_near(still_turn_of(angle).cosine, cos(angle), 2e-15);
        assert_near(still_turn_of(angle).sine, sin(angle), 2e-15);
    }
}

static void rays_pass_through_the_corners_of_the_view(void **state)
{
    (void)state;
    still_camera_desc desc = still_camera_desc_default();
    desc.position = (still_vec3){1, 2, 3};
    desc.target = (still_vec3){9, 2, 3};
    desc.up = (still_vec3){1, 0, 5};
    desc.near_depth = 2;
    desc.far_depth = 50;
    for (int variant = 0; variant < 4; variant++) {
        desc.left_handed = variant & 1;
        desc.projection = variant & 2 ? STILL_ORTHOGRAPHIC : STILL_PERSPECTIVE;
        still_camera camera;
        still_ray ray;
        assert_ok(still_camera_look_at(&desc, &camera, NULL));
        assert_ok(still_camera_ray(&camera, 0, 0, &ray));
        assert_near(vec3_length(ray.direction), 1, 2e-7);
        const float depths[] = {2, 50}, distances[] = {ray.min_distance, ray.reach};
        for (int end = 0; end < 2; end++) {
            float top = variant & 2 ? 5 : depths[end] / sqrtf(3);
            float left = (variant & 1 ? -top : top) * 4 / 3;
            assert_vec3_near(vec3_add_scaled(ray.origin, ray.direction, distances[end]),
                             (still_vec3){1 + depths[end], 2 + left, 3 + top}, 2e-5);
        }
    }
}

/* A view that is off centre, in the textbook forms. */
static void write_projection(float m[16], bool flat, int range, bool left_handed, float far_depth)
{
    const float near_depth = flat ? -3 : 0.5f, sign = left_handed ? 1 : -1;
    const float at_near = range == STILL_DEPTH_OPENGL ? -1 : (float)(range == STILL_DEPTH_REVERSED);
    const float at_far = (float)(range != STILL_DEPTH_REVERSED);
    memset(m, 0, 16 * sizeof *m);
    m[0] = flat ? 0.1f : 1.2f;
    m[5] = flat ? 0.15f : 1.9f;
    m[flat ? 12 : 8] = 0.2f;
    m[flat ? 13 : 9] = -0.1f;
    if (flat) {
        float slope = (at_far - at_near) / (far_depth - near_depth);
        m[10] = sign * slope;
        m[14] = at_near - slope * near_depth;
        m[15] = 1;
    } else {
        m[14] = (at_near - at_far) / (1 / near_depth - 1 / far_depth);
        m[10] = sign * (at_far - m[14] / far_depth);
        m[11] = sign;
    }
}

static void write_view(float m[16], still_pose eye)
{
    static const still_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t column = 0; column < 4; column++) {
        still_vec3 image = column < 3 ? vec3_unrotate(eye.rotation, axes[column])
                                      : pose_unapply(eye, (still_vec3){0, 0, 0});
        memcpy(&m[4 * column], &image, sizeof image);
        m[4 * column + 3] = (float)(column == 3);
    }
}

static void transform(const float m[16], const float from[4], float to[4])
{
    for (int row = 0; row < 4; row++)
        to[row] =
            m[row] * from[0] + m[4 + row] * from[1] + m[8 + row] * from[2] + m[12 + row] * from[3];
}

static void assert_shows_as_matrices_do(const still_camera *camera, const float view[16],
                                        const float projection[16], bool y_down, still_vec3 point)
{
    float local[4], clip[4];
    transform(view, (float[4]){point.x, point.y, point.z, 1}, local);
    transform(projection, local, clip);
    float x = (1 + clip[0] / clip[3]) * WIDTH / 2, z = clip[2] / clip[3];
    float y = (1 + (y_down ? clip[1] : -clip[1]) / clip[3]) * HEIGHT / 2;

    still_projected shown;
    assert_ok(still_camera_project(camera, point, &shown));
    assert_true(shown.in_view);
    assert_near(shown.x, x, 1e-3);
    assert_near(shown.y, y, 1e-3);
    assert_near(shown.buffer_depth, camera->depth_range == STILL_DEPTH_OPENGL ? (z + 1) / 2 : z,
                1e-5);
    still_ray ray;
    assert_ok(still_camera_ray(camera, x, y, &ray));
    assert_near(vec3_length(vec3_cross(vec3_sub(point, ray.origin), ray.direction)), 0, 1e-4);
    assert_true(vec3_dot(vec3_sub(point, ray.origin), ray.direction) > ray.min_distance);
}

static void a_camera_shows_what_a_renderers_matrices_show(void **state)
{
    (void)state;
    rng r = {1};
    for (int variant = 0; variant < 3 * 32; variant++) {
        bool flat = variant & 1, left_handed = variant & 2, y_down = variant & 4;
        bool is_combined = variant & 8, is_endless = !flat && (variant & 16);
        still_pose eye = random_pose(&r, 10);
        float view[16], projection[16], combined[16];
        write_view(view, eye);
        write_projection(projection, flat, variant / 32, left_handed, is_endless ? INFINITY : 90);
        for (size_t column = 0; column < 4; column++)
            transform(projection, &view[4 * column], &combined[4 * column]);

        still_camera_matrices matrices = {is_combined ? NULL : view,
                                          is_combined ? combined : projection,
                                          variant / 32,
                                          y_down,
                                          WIDTH,
                                          HEIGHT};
        still_camera camera;
        assert_ok(still_camera_from_matrices(&matrices, &camera, NULL));
        if (!is_combined) {
            assert_near(camera.near_depth, flat ? -3 : 0.5, 1e-5);
            assert_near(1 / camera.far_depth, is_endless ? 0 : 1.0 / 90, 1e-6);
        }
        still_vec3 local = random_in_cube(&r, -1, 1);
        local.z += left_handed ? 6 : -6;
        assert_shows_as_matrices_do(&camera, view, projection, y_down, pose_apply(eye, local));
    }
}

static void points_behind_or_beside_are_not_in_view(void **state)
{
    (void)state;
    still_camera camera = square_camera(100, false);
    still_projected shown;
    assert_ok(still_camera_project(&camera, (still_vec3){0, 0, 4}, &shown));
    assert_true(!shown.in_view && shown.x == 0 && shown.depth == -4);
    assert_ok(still_camera_project(&camera, (still_vec3){8, 0, -4}, &shown));
    assert_false(shown.in_view);
    assert_near(shown.x, 150, 1e-4);
    assert_status(still_camera_project(&camera, (still_vec3){NAN, 0, 0}, &shown),
                  STILL_INVALID_ARGUMENT);
    assert_status(still_camera_project(&camera, camera.up, NULL), STILL_INVALID_ARGUMENT);
}

#define assert_desc_refused(change, expected, words)                           \
    do {                                                                       \
        still_camera_desc desc = still_camera_desc_default();                  \
        change;                                                                \
        assert_status(still_camera_look_at(&desc, &camera, &error), expected); \
        assert_mentions(error.message, words);                                 \
        assert_int_equal(camera.width, 0);                                     \
    } while (0)

static void senseless_cameras_are_refused_with_their_cause(void **state)
{
    (void)state;
    still_camera camera;
    still_error error;
    assert_desc_refused(desc.field_of_view = 60, STILL_INVALID_ARGUMENT, "radians");
    assert_desc_refused(desc.field_of_view = 1e-20f, STILL_INVALID_ARGUMENT, "lengths");
    assert_desc_refused(desc.target = desc.position, STILL_INVALID_ARGUMENT, "own position");
    assert_desc_refused(desc.up = desc.target, STILL_INVALID_ARGUMENT, "along its view");
    assert_desc_refused(desc.up.y = 0, STILL_INVALID_ARGUMENT, "no length");
    assert_desc_refused(desc.target.x = NAN, STILL_INVALID_ARGUMENT, "target");
    assert_desc_refused(desc.position.x = 2e12f, STILL_OVER_LIMIT, "position");
    assert_desc_refused(desc.near_depth = 0, STILL_INVALID_ARGUMENT, "near depth");
    assert_desc_refused(desc.near_depth = 9e11f, STILL_OVER_LIMIT, "near plane");
    assert_desc_refused(desc.far_depth = NAN, STILL_INVALID_ARGUMENT, "far depth");
    assert_desc_refused(desc.height = 0, STILL_INVALID_ARGUMENT, "empty");
    assert_desc_refused(desc.width = 40000, STILL_OVER_LIMIT, "limit");
    assert_desc_refused(desc.projection = 2, STILL_INVALID_ARGUMENT, "projection");
    assert_desc_refused(desc.depth_range = 3, STILL_INVALID_ARGUMENT, "depth range");
    assert_desc_refused((desc.projection = STILL_ORTHOGRAPHIC, desc.view_height = -1),
                        STILL_INVALID_ARGUMENT, "height");
    assert_status(still_camera_look_at(NULL, NULL, NULL), STILL_INVALID_ARGUMENT);
    assert_status(still_camera_explain(NULL, NULL, NULL), STILL_INVALID_ARGUMENT);

    still_ray ray;
    assert_ok(still_camera_look_at(NULL, &camera, &error));
    assert_string_equal(error.message, "");
    assert_status(still_camera_ray(&camera, NAN, 0, &ray), STILL_INVALID_ARGUMENT);
    assert_status(still_camera_ray(&camera, 0, 1e9f, &ray), STILL_OVER_LIMIT);
    assert_status(still_camera_ray(&camera, 0, 0, NULL), STILL_INVALID_ARGUMENT);
    camera.up = camera.right;
    assert_status(still_camera_ray(&camera, 0, 0, &ray), STILL_INVALID_ARGUMENT);
}

static void assert_matrices_refused(const still_camera_matrices *matrices, const char *words)
{
    still_camera camera;
    still_error error;
    assert_status(still_camera_from_matrices(matrices, &camera, &error), STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, words);
}

static void senseless_matrices_are_refused_with_their_cause(void **state)
{
    (void)state;
    float projection[16] = {0};
    still_camera_matrices matrices = {.projection = projection, .width = 8, .height = 8};
    assert_matrices_refused(NULL, "NULL");
    assert_matrices_refused(&matrices, "no inverse");
    write_projection(projection, false, STILL_DEPTH_REVERSED, false, 100);
    assert_matrices_refused(&matrices, "another depth range");
    matrices.depth_range = STILL_DEPTH_DIRECT3D;
    assert_matrices_refused(&matrices, "another depth range");
    projection[2] = 0.5f;
    assert_matrices_refused(&matrices, "not parallel");
    projection[0] = NAN;
    assert_matrices_refused(&matrices, "not finite");
    matrices.depth_range = -1;
    assert_matrices_refused(&matrices, "unknown");
}

typedef struct pictures {
    float depth[PIXELS], buffer_depth[PIXELS];
    still_vec3 normals[PIXELS];
    uint32_t slots[PIXELS];
    uint64_t users[PIXELS];
    still_hit hits[PIXELS];
} pictures;

static void render(const yard *y, const still_camera *camera, const still_filter *filter,
                   pictures *p)
{
    still_images images = {p->depth, p->buffer_depth, p->normals, p->slots, p->users, p->hits};
    assert_ok(still_render(y->snapshot, camera, filter, &images));
}

static still_camera wide_camera(bool flat)
{
    still_camera camera = square_camera(HEIGHT, flat);
    camera.width = WIDTH;
    camera.near_depth = flat ? -1 : 1;
    camera.far_depth = 21;
    return camera;
}

static void a_wall_has_one_depth_and_a_ball_its_closed_form(void **state)
{
    static pictures p;
    yard *y = *state;
    yard_add(y, still_box((still_vec3){99, 49, 1}), at(0, -49.01f, -12));
    yard_add(y, still_sphere(2), at(0, 0, -7));
    yard_capture(y);
    for (int flat = 0; flat < 2; flat++) {
        still_camera camera = wide_camera(flat);
        camera.depth_range = flat ? STILL_DEPTH_DIRECT3D : STILL_DEPTH_REVERSED;
        render(y, &camera, NULL, &p);
        assert_true(isinf(p.depth[0]) && p.slots[0] == STILL_NO_INDEX && p.users[0] == 0);
        assert_true(p.buffer_depth[0] == (float)flat && vec3_length(p.normals[0]) == 0);
        assert_true(p.slots[PIXELS / 2] == 1 && p.users[PIXELS / 2] == 101);
        assert_near(p.depth[PIXELS / 2], 5, 1e-5);
        for (size_t i = PIXELS - WIDTH; i < PIXELS; i++) {
            assert_near(p.depth[i], 11, 1e-5);
            assert_near(p.buffer_depth[i], flat ? 12.0 / 22 : (21.0 / 11 - 1) / 20, 1e-6);
            assert_vec3_near(p.normals[i], (still_vec3){0, 0, 1}, 0);
        }
    }
}

static bool accept_odd_pixels(void *context, const still_candidate *candidate)
{
    (void)context;
    return candidate->query_index % 2;
}

static void each_pixel_is_its_own_ray_with_any_executor_or_instruction_set(void **state)
{
    static pictures first, again;
    yard *y = *state;
    rng r = {2};
    yard_scatter(y, &r, 300, 12);
    yard_capture(y);
    test_pool pool;
    test_pool_init(&pool, 3);
    for (int flat = 0; flat < 2; flat++) {
        still_camera camera = wide_camera(flat);
        render(y, &camera, NULL, &first);
        for (int isa = 0; use_isa(isa); isa++) {
            still_query_stats stats = {0};
            render(y, &camera, &(still_filter){.executor = &pool.executor, .stats = &stats},
                   &again);
            assert_true(memcmp(first.hits, again.hits, sizeof first.hits) == 0);
            assert_int_equal(stats.queries, PIXELS);
        }
        render(y, &camera, &(still_filter){.accept = accept_odd_pixels, .executor = &pool.executor},
               &again);
        size_t found = 0;
        for (uint32_t i = 0; i < PIXELS; i++) {
            uint32_t row = i / WIDTH;
            still_hit hit;
            assert_ok(still_pick(y->snapshot, &camera, (float)(i % WIDTH) + 0.5f, (float)row + 0.5f,
                                 0, NULL, &hit));
            assert_memory_equal(&hit, &first.hits[i], sizeof hit);
            assert_int_equal(again.slots[i], i % 2 ? first.slots[i] : STILL_NO_INDEX);
            found += hit.found;
        }
        assert_in_range(found, PIXELS / 10, PIXELS - 1);
    }
    assert_true(pool.tasks_run > 0);
}

static void bad_input_leaves_the_images_alone(void **state)
{
    still_camera camera = square_camera(1, false);
    const still_snapshot *snapshot = yard_capture(*state);
    float depth = 7;
    still_images images = {.depth = &depth};
    assert_status(still_render(NULL, &camera, NULL, &images), STILL_INVALID_ARGUMENT);
    assert_status(still_render(snapshot, NULL, NULL, &images), STILL_INVALID_ARGUMENT);
    assert_status(still_render(snapshot, &camera, NULL, NULL), STILL_INVALID_ARGUMENT);
    assert_true(depth == 7);
    assert_ok(still_render(snapshot, &camera, NULL, &images));
    assert_true(isinf(depth));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_sine_and_cosine_agree_with_libm),
        cmocka_unit_test(rays_pass_through_the_corners_of_the_view),
        cmocka_unit_test(a_camera_shows_what_a_renderers_matrices_show),
        cmocka_unit_test(points_behind_or_beside_are_not_in_view),
        cmocka_unit_test(senseless_cameras_are_refused_with_their_cause),
        cmocka_unit_test(senseless_matrices_are_refused_with_their_cause),
        yard_test(a_wall_has_one_depth_and_a_ball_its_closed_form),
        yard_test(each_pixel_is_its_own_ray_with_any_executor_or_instruction_set),
        yard_test(bad_input_leaves_the_images_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
