/* What the host is told after a step. */
#include "lib/step/stepper.h"

/* Bodies touch from this gap, in metres, or from when they push on each other. They part at four
 * times the gap, so that a resting contact does not flicker. */
#define TOUCHING_GAP 0.001f

static still_event *report(stepper *s, still_event_kind kind, uint32_t a, uint32_t b)
{
    still_event *event = &list_append(&s->events);
    memset(event, 0, sizeof *event); /* the padding too, so that hosts can compare events */
    event->kind = kind;
    event->a = (still_body){a, s->rigids.at[a].generation};
    event->user_a = s->rigids.at[a].user;
    if (b != NONE) {
        event->b = (still_body){b, s->rigids.at[b].generation};
        event->user_b = s->rigids.at[b].user;
    }
    return event;
}

static void report_pair(stepper *s, still_event_kind kind, const pair *p, float impulse)
{
    int first = p->flags & PAIR_SENSOR_B ? 1 : 0;
    still_event *event = report(s, kind, p->slots[first], p->slots[!first]);
    event->point = p->point;
    event->normal = p->touch_normal;
    event->impulse = impulse;
}

void still_report_end(stepper *s, const pair *p)
{
    report_pair(s, p->flags & PAIR_SENSOR ? STILL_SENSOR_EXIT : STILL_CONTACT_END, p, 0);
}

void still_report_stop(stepper *s, uint32_t slot)
{
    report(s, STILL_BODY_STOPPED, slot, NONE)->point = slot_pose(s->world, slot).position;
}

typedef struct overlap_test {
    const body_record *second;
    const convex *piece;
    bool found;
} overlap_test;

static bool test_piece(void *context, const body_piece *other)
{
    overlap_test *test = context;
    test->found = STILL_ISA_PICK(still_convex_touch)(test->piece, &other->shape);
    return !test->found;
}

static bool test_against_body(void *context, const body_piece *piece)
{
    overlap_test *test = context;
    test->piece = &piece->shape;
    const float limit = 0;
    STILL_ISA_PICK(still_pieces_near)(test->second, test->piece, NULL, &limit, test_piece, test);
    return !test->found;
}

static void report_sensor(stepper *s, pair *p, bool moved)
{
    bool was_inside = p->flags & PAIR_TOUCHING;
    overlap_test test = {.second = world_record(s->world, p->slots[1]), .found = was_inside};
    if (moved) {
        test.found = false;
        STILL_ISA_PICK(still_pieces_within)
        (world_record(s->world, p->slots[0]), still_placed_tree_bounds(&test.second->placed),
         test_against_body, &test);
    }
    if (test.found)
        report_pair(s, was_inside ? STILL_SENSOR_STAY : STILL_SENSOR_ENTER, p, 0);
    else if (was_inside)
        still_report_end(s, p);
    p->flags = (p->flags & ~PAIR_TOUCHING) | (test.found ? PAIR_TOUCHING : 0);
}

/* The middle of the points that bear the load, or of the nearest if none does. */
static still_vec3 contact_point(const stepper *s, const pair *p, const manifold *m)
{
    int side = !s->movers.at[s->rigids.at[p->slots[0]].mover].is_dynamic;
    still_vec3 sum = VEC3_ZERO;
    float count = 0;
    for (uint32_t i = 0; i < m->count; i++) {
        if (!(m->points[i].separation > m->separation + TOUCHING_GAP)) {
            sum = vec3_add(sum, side ? m->points[i].arm_b : m->points[i].arm_a);
            count++;
        }
    }
    return vec3_add_scaled(s->movers.at[s->rigids.at[p->slots[side]].mover].centre, sum, 1 / count);
}

static void note_depth(stepper *s, const pair *p, float depth)
{
    if (!(depth > s->stats.deepest))
        return;
    s->stats.deepest = depth;
    s->stats.deepest_a = (still_body){p->slots[0], s->rigids.at[p->slots[0]].generation};
    s->stats.deepest_b = (still_body){p->slots[1], s->rigids.at[p->slots[1]].generation};
}

static void report_contact(stepper *s, pair *p)
{
    const manifold *manifolds = &s->manifolds.at[p->first_manifold], *main = manifolds;
    float impulse = 0, gap = INFINITY;
    for (uint32_t i = 0; i < p->manifold_count; i++) {
        impulse += manifolds[i].step_impulse;
        gap = float_min(manifolds[i].separation, gap);
        main = manifolds[i].step_impulse > main->step_impulse ? &manifolds[i] : main;
    }
    note_depth(s, p, -gap);
    bool touched = p->flags & PAIR_TOUCHING;
    if (impulse > 0 || gap <= (touched ? 4 : 1) * TOUCHING_GAP) {
        p->point = contact_point(s, p, main);
        p->touch_normal = main->normal;
        p->flags |= PAIR_TOUCHING;
        if (!touched)
            report_pair(s, STILL_CONTACT_BEGIN, p, impulse);
    } else if (touched) {
        still_report_end(s, p);
        p->flags &= ~PAIR_TOUCHING;
    }
}

void still_report_pairs(stepper *s)
{
    for (size_t i = 0; i < s->visited.count; i++) {
        pair *p = &s->pairs.at[s->visited.at[i]];
        bool listed = bit_get(&s->awake, p->slots[0]) || bit_get(&s->awake, p->slots[1]);
        if (p->flags & PAIR_SENSOR)
            report_sensor(s, p, listed);
        else if (p->manifold_count > 0 ? pair_is_solved(s, p) : p->flags & PAIR_TOUCHING)
            report_contact(s, p);
        if (!listed && !(p->flags & PAIR_SENSOR && p->flags & PAIR_TOUCHING))
            bit_put(&s->active, s->visited.at[i], false);
    }
}

const still_event *still_world_events(const still_world *world, size_t *count)
{
    const stepper *s = world ? world->extension : NULL;
    if (count)
        *count = s ? s->events.count : 0;
    return s ? s->events.at : NULL;
}
