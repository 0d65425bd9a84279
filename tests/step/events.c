/* Contact and sensor events. */
#include "tests/step/yard.h"

static const still_event *only_event(const still_world *world, still_event_kind kind)
{
    size_t count;
    const still_event *events = still_world_events(world, &count);
    assert_int_equal(count, 1);
    assert_int_equal(events->kind, kind);
    return events;
}

static const still_event *run_until(still_world *world, still_event_kind kind)
{
    for (int i = 0; i < 200; i++) {
        yard_run(world, 1);
        if (yard_count_events(world, kind) > 0)
            break;
    }
    return only_event(world, kind);
}

static void a_landing_reports_its_point_normal_and_impulse(void **state)
{
    still_world *world = *state;
    still_body floor = yard_floor(world, FLOOR_MESH);
    still_body_desc desc = yard_desc(STILL_DYNAMIC, yard_cube(0.5f), V(1, 1.5f, 2));
    desc.mass = 10;
    desc.user = 42;
    still_body box = yard_add(world, desc);
    const still_event *event = run_until(world, STILL_CONTACT_BEGIN);
    assert_memory_equal(&event->a, &floor, sizeof floor);
    assert_memory_equal(&event->b, &box, sizeof box);
    assert_int_equal(event->user_b, 42);
    assert_vec3_near(event->point, V(1, 0, 2), 0.05);
    assert_vec3_near(event->normal, V(0, 1, 0), 1e-4);
    assert_near(event->impulse, 10 * sqrt(2 * G), 4);

    for (int i = 0; i < 90; i++) {
        yard_run(world, 1);
        assert_int_equal(yard_count_events(world, STILL_CONTACT_END), 0);
    }
    assert_ok(still_world_set_material(world, box, (still_material){1, 0, 500, 0}));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_CONTACT_END), 0);
    assert_ok(still_world_remove(world, box));
    yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(1, 0.6f, 2));
    event = run_until(world, STILL_CONTACT_END);
    assert_memory_equal(&event->b, &box, sizeof box);
    assert_int_equal(event->user_b, 42);
    assert_vec3_near(event->point, V(1, 0, 2), 0.05);
}

static void a_sensor_reports_the_poses_that_the_step_left(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.5f), V(-2.05f, 0, 0));
    still_body_desc desc = yard_desc(STILL_STATIC, yard_cube(1), ZERO);
    desc.sensor = true;
    still_body sensor = yard_add(world, desc);
    assert_ok(still_world_set_velocity(world, ball, V(6, 0, 0), ZERO));
    assert_int_equal(run_until(world, STILL_SENSOR_ENTER)->a.slot, sensor.slot);
    assert_near(yard_position(world, ball).x, -1.45, 1e-4);
    assert_ok(still_world_sleep(world, ball));
    for (int i = 0; i < 5; i++) {
        yard_run(world, 1);
        assert_int_equal(only_event(world, STILL_SENSOR_STAY)->b.slot, ball.slot);
    }
    assert_ok(still_world_set_velocity(world, ball, V(6, 0, 0), ZERO));
    run_until(world, STILL_SENSOR_EXIT);
    assert_near(yard_position(world, ball).x, 1.55, 1e-4);
}

enum {
    CROWD = 40
};

typedef struct ledger {
    still_event open[CROWD][CROWD];
    size_t open_count, begun[2];
} ledger;

static void enter_events(ledger *book, const still_world *world)
{
    size_t count, open_sensors = 0;
    const still_event *events = still_world_events(world, &count);
    for (const still_event *e = events; e < events + count; e++) {
        still_event *open = &book->open[e->a.slot][e->b.slot];
        if (e->kind == STILL_CONTACT_BEGIN || e->kind == STILL_SENSOR_ENTER) {
            assert_int_equal(open->a.generation, 0);
            *open = *e;
            book->open_count++;
            book->begun[e->kind == STILL_SENSOR_ENTER]++;
            continue;
        }
        assert_int_equal(open->a.generation, e->a.generation);
        assert_int_equal(open->b.generation, e->b.generation);
        assert_int_equal(open->kind,
                         e->kind == STILL_CONTACT_END ? STILL_CONTACT_BEGIN : STILL_SENSOR_ENTER);
        if (e->kind != STILL_SENSOR_STAY) {
            *open = (still_event){0};
            book->open_count--;
        }
    }
    for (int i = 0; i < CROWD * CROWD; i++)
        open_sensors += book->open[i / CROWD][i % CROWD].kind == STILL_SENSOR_ENTER;
    assert_int_equal(open_sensors, yard_count_events(world, STILL_SENSOR_ENTER) +
                                       yard_count_events(world, STILL_SENSOR_STAY));
}

static still_body drop_solid(still_world *world, rng *r)
{
    still_shape shape = yard_solid((int)random_below(r, SOLID_KINDS));
    still_body body = yard_body(world, STILL_DYNAMIC, shape, random_in_cube(r, 0.5f, 3));
    still_geometry_release(shape.geometry);
    return body;
}

static void meddle(still_world *world, still_body *body, rng *r)
{
    bool rarely = random_below(r, 3) == 0;
    switch (random_below(r, 9)) {
    case 0:
        assert_ok(still_world_remove(world, *body));
        *body = drop_solid(world, r);
        break;
    case 1:
        assert_ok(still_world_set_enabled(world, *body, !rarely));
        break;
    case 2:
        assert_ok(still_world_set_sensor(world, *body, rarely));
        break;
    case 3:
        assert_ok(still_world_set_motion(world, *body, random_below(r, 3)));
        break;
    case 4:
        assert_ok(still_world_teleport(world, *body,
                                       (still_pose){random_in_cube(r, 0.5f, 3), QUAT_IDENTITY}));
        break;
    case 5:
        assert_ok(still_world_set_collision_filter(world, *body, 0, rarely));
        break;
    case 6:
        assert_ok(still_world_set_shape(world, *body, yard_solid(rarely ? 5 : 1)));
        break;
    default: /* refused unless it is dynamic */
        (void)still_world_sleep(world, *body);
    }
}

static void every_begin_gets_its_end_whatever_the_edits(void **state)
{
    still_world *world = *state;
    static ledger book;
    rng r = {21};
    still_body bodies[CROWD] = {yard_floor(world, FLOOR_HEIGHTFIELD)};
    for (int i = 1; i < CROWD; i++)
        bodies[i] = drop_solid(world, &r);
    for (int step = 0; step < 600; step++) {
        for (uint32_t edits = random_below(&r, 4); edits > 0; edits--)
            meddle(world, &bodies[1 + random_below(&r, CROWD - 1)], &r);
        yard_run(world, 1);
        enter_events(&book, world);
    }
    assert_true(book.begun[0] > 300 && book.begun[1] > 30);
    for (int i = 0; i < CROWD; i++)
        assert_ok(still_world_remove(world, bodies[i]));
    yard_run(world, 1);
    enter_events(&book, world);
    assert_int_equal(book.open_count, 0);
    assert_int_equal(yard_stats(world).pairs, 0);
}

static void thousands_of_events_in_one_step_all_arrive(void **state)
{
    still_world *world = *state;
    assert_null(still_world_events(world, NULL));
    for (int i = 0; i < 3600; i++) {
        int row = i / 60;
        yard_body(world, STILL_DYNAMIC, still_sphere(0.1f),
                  V(0.25f * (i % 60) - 7.5f, 0.1f, 0.25f * row - 7.5f));
    }
    still_body floor = yard_floor(world, FLOOR_BOX);
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_CONTACT_BEGIN), 3600);
    assert_ok(still_world_set_sensor(world, floor, true));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_CONTACT_END), 3600);
    assert_int_equal(yard_count_events(world, STILL_SENSOR_ENTER), 3600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(a_landing_reports_its_point_normal_and_impulse),
        space_test(a_sensor_reports_the_poses_that_the_step_left),
        yard_test(every_begin_gets_its_end_whatever_the_edits),
        yard_test(thousands_of_events_in_one_step_all_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
