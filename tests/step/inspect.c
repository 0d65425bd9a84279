/* The clock, the figures of steps and the wire frames. */
#include "tests/step/yard.h"

#include <stdlib.h>

static still_clock_frame tick(still_clock *clock, double elapsed)
{
    still_clock_frame frame;
    assert_ok(still_clock_advance(clock, elapsed, &frame, NULL));
    return frame;
}

static void the_clock_accounts_for_all_time(void **state)
{
    (void)state;
    still_clock clock = still_clock_default();
    for (int i = 0; i < 10000; i++)
        assert_int_equal(tick(&clock, 1 / 60.0).steps, 1);
    rng r = {9};
    double passed = 0, stepped = 0;
    for (int i = 0; i < 1000; i++) {
        double elapsed = random_between(&r, 0, 0.1f);
        still_clock_frame frame = tick(&clock, elapsed);
        passed += elapsed;
        stepped += frame.steps * (double)clock.step;
        assert_true(frame.steps <= 4 && frame.blend >= 0 && frame.blend <= 1);
        assert_near(stepped + clock.dropped + frame.blend * clock.step, passed, 1e-6);
    }
}

static void neither_a_stall_nor_a_pause_builds_a_backlog(void **state)
{
    (void)state;
    still_clock clock = {.step = 0.25f, .max_steps = 3};
    still_clock_frame frame = tick(&clock, 10.125);
    assert_int_equal(frame.steps, 3);
    assert_near(frame.dropped, 9.25, 0);
    assert_int_equal(tick(&clock, 0).steps, 0);
    clock.paused = true;
    frame = tick(&clock, 100);
    assert_int_equal(frame.steps, 0);
    assert_near(frame.blend, 0.5, 0);
    clock.paused = false;
    assert_int_equal(tick(&clock, 0.125).steps, 1);

    still_error error;
    assert_status(still_clock_advance(&clock, NAN, &frame, &error), STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, "elapsed");
    assert_status(still_clock_advance(&clock, -1, &frame, NULL), STILL_INVALID_ARGUMENT);
    assert_status(still_clock_advance(&(still_clock){0}, 1, &frame, &error),
                  STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, "step");
    assert_status(still_clock_advance(&clock, 1, NULL, NULL), STILL_INVALID_ARGUMENT);
    assert_near(clock.dropped, 9.25, 0);
}

static void the_ring_keeps_the_latest_steps_and_writes_them_as_csv(void **state)
{
    still_world *world = *state;
    static still_step_stats kept[STILL_STEP_HISTORY + 1];
    assert_int_equal(still_world_step_stats(world, kept, 9), 0);
    yard_floor(world, FLOOR_BOX);
    yard_body(world, STILL_DYNAMIC, still_sphere(0.5f), V(3, 0.5f, 0));
    yard_run(world, 299);
    still_body sunk = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 0.47f, 0));
    yard_run(world, 1);
    assert_int_equal(still_world_step_stats(world, kept, STILL_STEP_HISTORY + 1),
                     STILL_STEP_HISTORY);
    const still_step_stats *last = &kept[STILL_STEP_HISTORY - 1];
    assert_int_equal(kept[0].tick, 301 - STILL_STEP_HISTORY);
    assert_true(last->pairs == 2 && last->contacts == 4 && last->moving_bodies == 1);
    assert_near(last->deepest, 0.5 - yard_position(world, sunk).y, 4e-3);
    assert_int_equal(last->deepest_b.slot, sunk.slot);

    size_t length = still_world_step_stats_csv(world, NULL, 0), lines = 0, commas = 0;
    char *text = malloc(length + 1), start[8];
    assert_int_equal(still_world_step_stats_csv(world, text, length + 1), length);
    for (const char *c = text; *c; c++) {
        lines += *c == '\n';
        commas += *c == ',';
    }
    assert_int_equal(lines, STILL_STEP_HISTORY + 1);
    assert_int_equal(commas, 15 * lines);
    assert_mentions(text, "\n300,");
    assert_string_equal(text + length - 9, ",0,1,2,1\n");
    free(text);
    assert_int_equal(still_world_step_stats_csv(world, start, sizeof start), length);
    assert_string_equal(start, "tick,to");
}

typedef struct canvas {
    size_t lines;
    uint32_t colour;
    double length;
    const still_snapshot *surface; /* that the ends of lines must lie on, or NULL */
} canvas;

static void take_line(void *context, still_vec3 from, still_vec3 to, uint32_t colour)
{
    canvas *c = context;
    c->lines++;
    c->colour = colour;
    c->length += vec3_length(vec3_sub(to, from));
    still_hit hit = {0};
    if (c->surface)
        assert_ok(still_nearest(c->surface, to, 9, NULL, &hit));
    assert_near(hit.distance, 0, 1e-4);
}

static canvas draw(const still_world *world, uint32_t flags, const still_snapshot *surface)
{
    canvas c = {.surface = surface};
    assert_ok(still_world_draw(world, &(still_draw_desc){take_line, &c, flags, NULL}));
    return c;
}

static void wire_frames_lie_on_their_shapes(void **state)
{
    still_world *world = *state;
    const double turn = 2 * HALF_TURN;
    const double lengths[] = {3 * 0.3 * turn,
                              8 * 0.9,
                              4 * 0.2 * turn + 2.4,
                              2 * 0.3 * turn + 2,
                              0.35 * turn + 4 * hypot(0.35, 0.6),
                              12 * 0.4};
    rng r = {2};
    for (int kind = 0; kind <= SOLID_KINDS; kind++) {
        still_shape shape =
            kind < SOLID_KINDS ? yard_solid(kind) : yard_sheet(V(1, 0, 0), V(0, 1, 0));
        still_body_desc desc = yard_desc(STILL_STATIC, shape, ZERO);
        desc.pose = random_pose(&r, 3);
        still_body body = yard_add(world, desc);
        still_geometry_release(shape.geometry);
        const still_snapshot *snapshot = still_capture(world);
        canvas c = draw(world, STILL_DRAW_SHAPES, snapshot);
        assert_true(c.lines >= 6 && c.colour == STILL_COLOUR_STATIC);
        if (kind < 6)
            assert_near(c.length / lengths[kind], 1, 0.005);
        still_snapshot_release(snapshot);
        assert_ok(still_world_remove(world, body));
    }
}

static void lines_show_motion_sleep_centres_and_contacts(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body box = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 0.5f, 0));
    assert_int_equal(draw(world, STILL_DRAW_CENTRES | STILL_DRAW_CONTACTS, NULL).lines, 3);
    assert_int_equal(draw(world, STILL_DRAW_SHAPES, NULL).colour, STILL_COLOUR_AWAKE);
    yard_run(world, 60);
    canvas c = draw(world, STILL_DRAW_BOUNDS, NULL);
    assert_near(c.length, 4 * 33 + 12, 0.01);
    assert_int_equal(c.colour, STILL_COLOUR_ASLEEP);
    c = draw(world, STILL_DRAW_CONTACTS, NULL);
    assert_true(c.lines == 4 && c.colour == STILL_COLOUR_CONTACT);
    assert_ok(still_world_set_motion(world, box, STILL_KINEMATIC));
    assert_int_equal(draw(world, STILL_DRAW_SHAPES | STILL_DRAW_CONTACTS, NULL).colour,
                     STILL_COLOUR_KINEMATIC);
    assert_ok(still_world_set_sensor(world, box, true));
    assert_int_equal(draw(world, STILL_DRAW_SHAPES, NULL).colour, STILL_COLOUR_SENSOR);

    c = (canvas){0};
    still_bounds region = {{-1, 0.5f, -1}, {1, 9, 1}};
    still_draw_desc desc = {take_line, &c, STILL_DRAW_SHAPES, &region};
    assert_ok(still_world_draw(world, &desc));
    region.max.x = NAN;
    assert_status(still_world_draw(world, &desc), STILL_INVALID_ARGUMENT);
    assert_status(still_world_draw(world, &(still_draw_desc){take_line, &c, 1u << 31, NULL}),
                  STILL_INVALID_ARGUMENT);
    assert_status(still_world_draw(world, NULL), STILL_INVALID_ARGUMENT);
    assert_int_equal(c.lines, 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_accounts_for_all_time),
        cmocka_unit_test(neither_a_stall_nor_a_pause_builds_a_backlog),
        yard_test(the_ring_keeps_the_latest_steps_and_writes_them_as_csv),
        yard_test(wire_frames_lie_on_their_shapes),
        yard_test(lines_show_motion_sleep_centres_and_contacts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
