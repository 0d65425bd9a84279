/* Soft constraints with substeps and warm starting, after Catto's "Solver2D" (2024).
 *
 * Contacts are coloured so that no two of a colour move the same body. Those of one colour can then
 * be solved in any lanes and on any threads, with the same result. */
#include "index/base/tasks.h"
#include "lib/step/stepper.h"

enum {
    /* Colour 0 is for contacts that found no other, and its lanes take turns. Contacts with what
     * does not move come last and so have the last word: a squeezed body stays above the floor. */
    CROWDED_COLOUR = 0,
    FIRST_FIXED_COLOUR = 24,
    COLOUR_COUNT = 32,
    BUCKET_COUNT = COLOUR_COUNT * PATCH_POINTS,
    BATCHES_PER_TASK = 48,
    FLOATS_PER_UNIT = 8,
};

/* How far springs swing in one substep, and their damping ratios. Tall stacks start to shiver when
 * contacts are about a third stiffer than this. */
#define CONTACT_RADIANS 1.0f
#define CONTACT_DAMPING 5.0f
#define JOINT_RADIANS 1.6f
#define JOINT_DAMPING 2.0f

typedef struct solver {
    stepper *s;
    substep substep;
    uint32_t colour_start[COLOUR_COUNT + 1]; /* in batches */
    contact_job job;
} solver;

bool still_solver_plan(stepper *s, size_t manifold_count)
{
    size_t spare = manifold_count < COLOUR_COUNT ? manifold_count : COLOUR_COUNT;
    size_t batches = manifold_count / BATCH_WIDTH + spare;
    size_t per_batch = batch_work_units(PATCH_POINTS) * FLOATS_PER_UNIT;
    return batches <= UINT32_MAX / per_batch && stepper_scratch(s, contacts, manifold_count) &&
           stepper_scratch(s, batches, batches) &&
           stepper_scratch(s, batch_work, batches * per_batch) &&
           stepper_scratch(s, joint_works, s->joints.count);
}

static uint32_t take_colour(mover *a, mover *b, bool against_fixed)
{
    const uint32_t fixed_colours = ~0u << FIRST_FIXED_COLOUR;
    uint32_t open =
        (against_fixed ? fixed_colours : ~fixed_colours & ~1u) & ~a->colours & ~b->colours;
    uint32_t colour = open ? lowest_bit(open) : CROWDED_COLOUR;
    a->colours |= (uint32_t)a->is_dynamic << colour;
    b->colours |= (uint32_t)b->is_dynamic << colour;
    return colour;
}

static void list_contacts(stepper *s, const pair *p, uint32_t bucket_sizes[BUCKET_COUNT])
{
    const rigid *first = &s->rigids.at[p->slots[0]], *second = &s->rigids.at[p->slots[1]];
    mover *a = &s->movers.at[first->mover], *b = &s->movers.at[second->mover];
    bool against_fixed = first->mover == FIXED_MOVER || second->mover == FIXED_MOVER;
    if (a->is_dynamic != b->is_dynamic && !against_fixed)
        a->is_kept_awake = b->is_kept_awake = true;
    for (uint32_t i = p->first_manifold; i < p->first_manifold + p->manifold_count; i++) {
        const manifold *m = &s->manifolds.at[i];
        uint32_t bucket = take_colour(a, b, against_fixed) * PATCH_POINTS + PATCH_POINTS - m->count;
        list_append(&s->contacts) = (listed_contact){i, {first->mover, second->mover}, bucket};
        bucket_sizes[bucket]++;
        s->stats.contacts += m->count;
        if (against_fixed) { /* one that is this deep could be pressed right through */
            const rigid *moving = a->is_dynamic ? first : second;
            s->movers.at[moving->mover].needs_sweep |=
                m->separation < -moving->mass.inner_radius / 5;
        }
    }
}

static void fill_spare_lanes(contact_batch *batch)
{
    for (uint32_t lane = batch->count; lane < BATCH_WIDTH; lane++) {
        batch->manifolds[lane] = batch->manifolds[0];
        batch->movers[0][lane] = batch->movers[0][0];
        batch->movers[1][lane] = batch->movers[1][0];
    }
}

/* A counting sort by colour and then by points, so that a batch wastes few rows. */
static void make_batches(solver *v)
{
    stepper *s = v->s;
    uint32_t next[BUCKET_COUNT] = {0}, total = 0;
    for (size_t i = 0; i < s->visited.count; i++) {
        const pair *p = &s->pairs.at[s->visited.at[i]];
        if (p->manifold_count > 0 && pair_is_solved(s, p))
            list_contacts(s, p, next);
    }
    for (uint32_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        uint32_t size = next[bucket];
        next[bucket] = total;
        total += size;
        if ((bucket + 1) % PATCH_POINTS > 0)
            continue;
        total = (uint32_t)round_up(total, BATCH_WIDTH);
        v->colour_start[bucket / PATCH_POINTS + 1] = total / BATCH_WIDTH;
    }
    s->batches.count = total / BATCH_WIDTH;
    for (size_t i = 0; i < s->batches.count; i++)
        s->batches.at[i] =
            (contact_batch){.shares_bodies = i < v->colour_start[CROWDED_COLOUR + 1]};
    for (size_t i = 0; i < s->contacts.count; i++) {
        const listed_contact *c = &s->contacts.at[i];
        uint32_t place = next[c->bucket]++, lane = place % BATCH_WIDTH;
        contact_batch *batch = &s->batches.at[place / BATCH_WIDTH];
        batch->manifolds[lane] = &s->manifolds.at[c->manifold];
        batch->count++;
        if (lane == 0)
            batch->points = (uint8_t)(PATCH_POINTS - c->bucket % PATCH_POINTS);
        for (int side = 0; side < 2; side++) {
            batch->movers[side][lane] = c->movers[side];
            batch->dynamic[side] |= (uint8_t)(s->movers.at[c->movers[side]].is_dynamic << lane);
        }
    }
    for (uint32_t i = 0, units = 0; i < s->batches.count; i++) {
        fill_spare_lanes(&s->batches.at[i]);
        s->batches.at[i].work = units;
        units += batch_work_units(s->batches.at[i].points);
    }
}

static void list_joints(stepper *s)
{
    for (size_t i = 1; i < s->movers.count && s->joints.count > 0; i++) {
        uint32_t slot = s->movers.at[i].slot;
        for (uint32_t link = s->rigids.at[slot].first_joint; link != NONE;
             link = next_joint(s, link)) {
            uint32_t partner = joint_partner(s, link), side = link % 2;
            mover *own = &s->movers.at[i];
            mover *other =
                &s->movers.at[partner == NONE ? FIXED_MOVER : s->rigids.at[partner].mover];
            if (!own->is_dynamic || (other->is_dynamic && side == 1) ||
                (partner != NONE && !slot_is_enabled(s->world, partner)))
                continue;
            joint_work *work = &list_append(&s->joint_works);
            work->joint = &s->joints.at[link / 2];
            work->movers[side] = own;
            work->movers[!side] = other;
            work->poses[side] = slot_pose(s->world, slot);
            work->poses[!side] = partner == NONE ? POSE_IDENTITY : slot_pose(s->world, partner);
            const still_joint_motor *motor = &work->joint->motor;
            own->is_kept_awake |= (motor->speed != 0 && motor->max_force > 0) ||
                                  (!other->is_dynamic && other->slot != NONE);
        }
    }
    s->stats.joints = (uint32_t)s->joint_works.count;
}

static void solve_batches(void *data, size_t task)
{
    contact_job job = *(const contact_job *)data;
    size_t first = task * BATCHES_PER_TASK;
    job.batches += first;
    job.count = job.count - first < BATCHES_PER_TASK ? job.count - first : BATCHES_PER_TASK;
    STILL_ISA_PICK(still_solve_contacts)(&job);
}

static void run_batches(solver *v, uint32_t first, uint32_t end, const still_executor *executor)
{
    if (first == end)
        return;
    v->job.batches = v->s->batches.at + first;
    v->job.count = end - first;
    run_tasks(executor, solve_batches, &v->job,
              (end - first + BATCHES_PER_TASK - 1) / BATCHES_PER_TASK);
}

static void run_pass(solver *v, solver_pass pass)
{
    stepper *s = v->s;
    const still_executor *executor = s->world->executor;
    for (size_t i = 0; i < s->joint_works.count; i++)
        still_solve_joint(&s->joint_works.at[i], &v->substep, pass);
    v->job.pass = pass;
    if (pass == PASS_PREPARE || pass == PASS_STORE) {
        run_batches(v, 0, v->colour_start[COLOUR_COUNT], executor);
        return;
    }
    for (uint32_t colour = 0; colour < COLOUR_COUNT; colour++)
        run_batches(v, v->colour_start[colour], v->colour_start[colour + 1],
                    colour == CROWDED_COLOUR ? NULL : executor);
}

static void accelerate(stepper *s)
{
    for (size_t i = 1; i < s->movers.count; i++) {
        mover *m = &s->movers.at[i];
        m->velocity = vec3_scale(vec3_add(m->velocity, m->velocity_gain), m->velocity_kept);
        m->spin = vec3_scale(vec3_add(m->spin, m->spin_gain), m->spin_kept);
    }
}

static void move(stepper *s, float seconds)
{
    for (size_t i = 1; i < s->movers.count; i++) {
        mover *m = &s->movers.at[i];
        still_vec3 turn = vec3_scale(m->spin, seconds);
        m->shift = vec3_add_scaled(m->shift, m->velocity, seconds);
        m->turn = vec3_add(m->turn, turn);
        m->turned = quat_multiply(quat_from_turn(turn), m->turned);
    }
}

static softness spring(float radians, float damping, float rate)
{
    float stiffness = radians * (2 * damping + radians);
    return (softness){.bias_rate = rate * radians / (2 * damping + radians),
                      .mass_scale = stiffness / (1 + stiffness),
                      .impulse_scale = 1 / (1 + stiffness)};
}

static bool any_bounces(const stepper *s)
{
    for (size_t i = 0; i < s->batches.count; i++)
        if (s->batches.at[i].bounces)
            return true;
    return false;
}

void still_solve(stepper *s)
{
    float h = s->seconds / (float)s->world->substep_count;
    solver v = {.s = s,
                .substep = {.seconds = h,
                            .rate = 1 / h,
                            .carry = h / float_max(s->totals.last_substep, h / 4),
                            .contact = spring(CONTACT_RADIANS, CONTACT_DAMPING, 1 / h),
                            .joint = spring(JOINT_RADIANS, JOINT_DAMPING, 1 / h)}};
    v.job = (contact_job){.work = s->batch_work.at, .movers = s->movers.at, .substep = &v.substep};
    s->totals.last_substep = h;
    make_batches(&v);
    list_joints(s);

    run_pass(&v, PASS_PREPARE);
    for (uint32_t i = 0; i < s->world->substep_count; i++) {
        accelerate(s);
        run_pass(&v, PASS_WARM);
        run_pass(&v, PASS_PUSH);
        move(s, h);
        run_pass(&v, PASS_RELAX);
    }
    if (any_bounces(s))
        run_pass(&v, PASS_BOUNCE);
    run_pass(&v, PASS_STORE);
}
