/* Each point has a row along the normal. Friction acts once for each manifold, at the centre of its
 * points: two rows along the surface, limited to a disc, and one that resists twisting. */
#include "lib/step/solve/contacts.h"

#include "index/lanes.h"

/* Overlap is worked off no faster than this, in m/s. */
#define MAX_PUSH_SPEED 3.0f
/* Slower impacts do not bounce, or nothing would come to rest. */
#define BOUNCE_SPEED 1.0f
/* The share of its stiffness that a contact has within its give. */
#define GIVE_STIFFNESS (1 / 64.0f)

/* For each of the two bodies: the torque of a unit impulse, and the spin that it gives. */
typedef struct row {
    lanes3 torque[2], spin[2];
} row;

typedef struct point_rows {
    row row;
    lanes mass, impulse;
    lanes separation, first_separation;
    lanes lever;   /* its distance from the centre of friction */
    lanes total;   /* the impulse over the step so far */
    lanes closing; /* the speed of approach before the step */
} point_rows;

typedef struct batch_rows {
    lanes3 normal, tangent[2];
    lanes3 inverse_mass[2];
    row slide[2];
    lanes3 twist_spin[2];
    lanes slide_mass, slide_impulse[2], twist_mass, twist_impulse;
    lanes friction, restitution, give;
    point_rows points[];
} batch_rows;

_Static_assert(sizeof(batch_rows) == 53 * 32 && sizeof(point_rows) == 19 * 32, "batch_work_units");

typedef struct speeds {
    lanes3 linear[2], angular[2];
} speeds;

STILL_INLINE lanes3 gather(const void *const from[LANE_COUNT], size_t offset, lanes *fourth)
{
    lanes fields[4];
    lanes_gather_quads(from, offset, fields);
    if (fourth)
        *fourth = fields[3];
    return (lanes3){fields[0], fields[1], fields[2]};
}

STILL_INLINE void scatter(void *const to[LANE_COUNT], size_t offset, lanes3 value)
{
    lanes_scatter_quads(to, offset, (const lanes[4]){value.x, value.y, value.z, value.z});
}

STILL_INLINE void find_movers(const mover *movers, const uint32_t *indices,
                              const void *found[LANE_COUNT])
{
    for (int lane = 0; lane < LANE_COUNT; lane++)
        found[lane] = &movers[indices[lane]];
}

/* Velocity and spin, or shift and turn, which follow each other in the same way. */
STILL_INLINE speeds gather_speeds(const mover *movers, const contact_batch *batch, size_t offset)
{
    speeds s;
    const void *a[LANE_COUNT], *b[LANE_COUNT];
    find_movers(movers, batch->movers[0], a);
    find_movers(movers, batch->movers[1], b);
    s.linear[0] = gather(a, offset, NULL);
    s.angular[0] = gather(a, offset + offsetof(mover, spin), NULL);
    s.linear[1] = gather(b, offset, NULL);
    s.angular[1] = gather(b, offset + offsetof(mover, spin), NULL);
    return s;
}

/* Other tasks read the movers that are not dynamic, so those must not be written at all. */
STILL_INLINE void scatter_side(mover *movers, const uint32_t *indices, uint32_t written,
                               lanes3 linear, lanes3 angular)
{
    mover discard;
    void *to[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        to[lane] = &movers[indices[lane]];
    for (uint32_t others = ~written & 0xff; others; others &= others - 1)
        to[lowest_bit(others)] = &discard;
    scatter(to, offsetof(mover, velocity), linear);
    scatter(to, offsetof(mover, spin), angular);
}

STILL_INLINE lanes turning_speed(const row *r, const speeds *s)
{
    return lanes_sub(lanes3_dot(r->torque[1], s->angular[1]),
                     lanes3_dot(r->torque[0], s->angular[0]));
}

STILL_INLINE lanes linear_speed(lanes3 direction, const speeds *s)
{
    return lanes3_dot(direction, lanes3_sub(s->linear[1], s->linear[0]));
}

STILL_INLINE void apply_spin(const lanes3 spin[2], lanes impulse, speeds *s)
{
    s->angular[0] = lanes3_sub(s->angular[0], lanes3_scale(spin[0], impulse));
    s->angular[1] = lanes3_add_scaled(s->angular[1], spin[1], impulse);
}

STILL_INLINE void apply_linear(const batch_rows *rows, lanes3 impulse, speeds *s)
{
    s->linear[0] = lanes3_sub(s->linear[0], lanes3_mul(rows->inverse_mass[0], impulse));
    s->linear[1] = lanes3_add(s->linear[1], lanes3_mul(rows->inverse_mass[1], impulse));
}

/* ---- Preparing ---- */

/* The columns of both inverse inertias. */
typedef struct inertias {
    lanes3 column[2][3];
} inertias;

STILL_INLINE lanes3 spin_from(const lanes3 column[3], lanes3 torque)
{
    return (lanes3){lanes3_dot(column[0], torque), lanes3_dot(column[1], torque),
                    lanes3_dot(column[2], torque)};
}

static void gather_masses(const mover *movers, const contact_batch *batch, batch_rows *rows,
                          inertias *inertia)
{
    for (int side = 0; side < 2; side++) {
        const void *from[LANE_COUNT];
        find_movers(movers, batch->movers[side], from);
        rows->inverse_mass[side] = gather(from, offsetof(mover, inverse_mass), NULL);
        lanes3 d = gather(from, offsetof(mover, inverse_inertia.diagonal), NULL);
        lanes3 a = gather(from, offsetof(mover, inverse_inertia.across), NULL);
        inertia->column[side][0] = (lanes3){d.x, a.z, a.y};
        inertia->column[side][1] = (lanes3){a.z, d.y, a.x};
        inertia->column[side][2] = (lanes3){a.y, a.x, d.z};
    }
}

static void make_row(row *r, const inertias *inertia, const lanes3 arms[2], lanes3 direction)
{
    for (int side = 0; side < 2; side++) {
        r->torque[side] = lanes3_cross(arms[side], direction);
        r->spin[side] = spin_from(inertia->column[side], r->torque[side]);
    }
}

/* The speed along one row that a unit impulse along another gives. */
STILL_INLINE lanes response(const batch_rows *rows, const row *r, lanes3 direction,
                            const row *other, lanes3 other_direction)
{
    lanes3 both = lanes3_add(rows->inverse_mass[0], rows->inverse_mass[1]);
    return lanes_add(lanes3_dot(lanes3_mul(both, direction), other_direction),
                     lanes_add(lanes3_dot(r->torque[0], other->spin[0]),
                               lanes3_dot(r->torque[1], other->spin[1])));
}

STILL_INLINE lanes inverse_above(lanes value, lanes floor)
{
    return lanes_and(lanes_less(floor, value), lanes_div(lanes_splat(1), lanes_max(value, floor)));
}

/* A row that axis locks leave almost no response would fling its bodies along the free axes. */
static lanes least_response(const batch_rows *rows)
{
    lanes3 both = lanes3_add(rows->inverse_mass[0], rows->inverse_mass[1]);
    lanes greatest = lanes_max(lanes_max(both.x, both.y), both.z);
    return lanes_max(lanes_mul(greatest, lanes_splat(1e-3f)), lanes_splat(FLT_MIN));
}

/* As perpendiculars() does. */
static void make_tangents(batch_rows *rows)
{
    lanes3 n = rows->normal;
    lanes sign = lanes_or(lanes_sign(n.z), lanes_splat(1));
    lanes a = lanes_div(lanes_splat(-1), lanes_add(sign, n.z));
    lanes b = lanes_mul(lanes_mul(n.x, n.y), a);
    rows->tangent[1] =
        (lanes3){b, lanes_add(sign, lanes_mul(lanes_mul(n.y, n.y), a)), lanes_negate(n.y)};
    rows->tangent[0] = lanes3_cross(rows->tangent[1], n);
}

static void prepare_friction(batch_rows *rows, const inertias *inertia, const lanes3 centre[2])
{
    const row *slide = rows->slide;
    const lanes3 *tangent = rows->tangent;
    lanes own[2], twist = lanes_zero();
    for (int i = 0; i < 2; i++) {
        make_row(&rows->slide[i], inertia, centre, tangent[i]);
        own[i] = response(rows, &slide[i], tangent[i], &slide[i], tangent[i]);
        rows->twist_spin[i] = spin_from(inertia->column[i], rows->normal);
        twist = lanes_add(twist, lanes3_dot(rows->twist_spin[i], rows->normal));
    }
    /* One mass for both directions, so that sliding friction opposes the motion exactly. */
    lanes shared = lanes_abs(response(rows, &slide[0], tangent[0], &slide[1], tangent[1]));
    rows->slide_mass =
        inverse_above(lanes_add(lanes_max(own[0], own[1]), shared), least_response(rows));
    rows->twist_mass = inverse_above(twist, lanes_splat(FLT_MIN));
}

/* Also finds the centre of friction, to which points that are still apart add little. */
static void prepare_points(const contact_job *job, const contact_batch *batch, batch_rows *rows,
                           const inertias *inertia, lanes count, lanes3 centre[2])
{
    const void *const *manifolds = (const void *const *)batch->manifolds;
    speeds s = gather_speeds(job->movers, batch, offsetof(mover, velocity));
    lanes weights = lanes_zero(), floor = least_response(rows);
    lanes3 arms[PATCH_POINTS][2];
    centre[0] = centre[1] = lanes3_splat(VEC3_ZERO);
    for (uint32_t i = 0; i < batch->points; i++) {
        point_rows *p = &rows->points[i];
        size_t offset = offsetof(manifold, points) + i * sizeof(manifold_point);
        arms[i][0] = gather(manifolds, offset, &p->separation);
        arms[i][1] = gather(manifolds, offset + offsetof(manifold_point, arm_b), &p->impulse);
        make_row(&p->row, inertia, arms[i], rows->normal);
        lanes present = lanes_int_less(lanes_int_splat(i), count);
        lanes own = response(rows, &p->row, rows->normal, &p->row, rows->normal);
        p->mass = lanes_and(present, inverse_above(own, floor));
        p->impulse = lanes_and(lanes_less(lanes_zero(), p->mass),
                               lanes_mul(p->impulse, lanes_splat(job->substep->carry)));
        p->first_separation = p->separation;
        p->total = lanes_zero();
        p->closing =
            lanes_negate(lanes_add(linear_speed(rows->normal, &s), turning_speed(&p->row, &s)));

        lanes apart = lanes_mul(p->separation, lanes_splat(4 / CONTACT_MARGIN));
        lanes weight = lanes_and(present, lanes_clamp(lanes_sub(lanes_splat(1.5f), apart),
                                                      lanes_splat(1e-3f), lanes_splat(1)));
        weights = lanes_add(weights, weight);
        for (int side = 0; side < 2; side++)
            centre[side] = lanes3_add_scaled(centre[side], arms[i][side], weight);
    }
    for (int side = 0; side < 2; side++)
        centre[side] = lanes3_scale(centre[side], lanes_div(lanes_splat(1), weights));
    for (uint32_t i = 0; i < batch->points; i++) {
        lanes3 lever = lanes3_sub(arms[i][0], centre[0]);
        rows->points[i].lever = lanes_sqrt(lanes3_dot(lever, lever));
    }
}

static void prepare(const contact_job *job, contact_batch *batch, batch_rows *rows)
{
    const void *const *manifolds = (const void *const *)batch->manifolds;
    inertias inertia;
    lanes count, carry = lanes_splat(job->substep->carry);
    gather_masses(job->movers, batch, rows, &inertia);
    rows->normal = gather(manifolds, offsetof(manifold, normal), &rows->friction);
    lanes3 surface = gather(manifolds, offsetof(manifold, restitution), &count);
    rows->restitution = surface.x;
    rows->give = surface.y;
    batch->bounces = lanes_bits(lanes_less(lanes_zero(), rows->restitution)) != 0;
    make_tangents(rows);

    lanes3 held = gather(manifolds, offsetof(manifold, friction_impulse), &rows->twist_impulse);
    rows->twist_impulse = lanes_mul(rows->twist_impulse, carry);
    for (int i = 0; i < 2; i++)
        rows->slide_impulse[i] = lanes_mul(lanes3_dot(held, rows->tangent[i]), carry);

    lanes3 centre[2];
    prepare_points(job, batch, rows, &inertia, count, centre);
    prepare_friction(rows, &inertia, centre);
}

/* ---- Solving. Only the lanes in the mask `live` may change. ---- */

STILL_INLINE void apply_friction(const batch_rows *rows, const lanes slide[2], lanes3 linear,
                                 speeds *s)
{
    linear = lanes3_add_scaled(linear, rows->tangent[0], slide[0]);
    apply_linear(rows, lanes3_add_scaled(linear, rows->tangent[1], slide[1]), s);
    apply_spin(rows->slide[0].spin, slide[0], s);
    apply_spin(rows->slide[1].spin, slide[1], s);
}

STILL_INLINE void warm(const batch_rows *rows, uint32_t points, speeds *s)
{
    lanes load = lanes_zero();
    for (uint32_t i = 0; i < points; i++) {
        apply_spin(rows->points[i].row.spin, rows->points[i].impulse, s);
        load = lanes_add(load, rows->points[i].impulse);
    }
    apply_spin(rows->twist_spin, rows->twist_impulse, s);
    apply_friction(rows, rows->slide_impulse, lanes3_scale(rows->normal, load), s);
}

/* Moves a point's impulse towards that which makes its bodies part at the speed -bias. */
STILL_INLINE lanes solve_point(const batch_rows *rows, point_rows *p, lanes bias, lanes mass_scale,
                               lanes impulse_scale, lanes live, speeds *s)
{
    lanes speed = lanes_add(linear_speed(rows->normal, s), turning_speed(&p->row, s));
    lanes excess = lanes_add(lanes_mul(lanes_mul(p->mass, mass_scale), lanes_add(speed, bias)),
                             lanes_mul(impulse_scale, p->impulse));
    lanes change = lanes_and(live, lanes_negate(lanes_min(excess, p->impulse)));
    p->impulse = lanes_add(p->impulse, change);
    apply_linear(rows, lanes3_scale(rows->normal, change), s);
    apply_spin(p->row.spin, change, s);
    return change;
}

STILL_INLINE void push(batch_rows *rows, uint32_t points, const substep *step, lanes live,
                       speeds *s)
{
    for (uint32_t i = 0; i < points; i++) {
        point_rows *p = &rows->points[i];
        lanes apart = lanes_less(lanes_zero(), p->separation);
        lanes rate =
            lanes_select(apart, lanes_splat(step->rate), lanes_splat(step->contact.bias_rate));
        lanes given = lanes_clamp(lanes_negate(p->separation), lanes_zero(), rows->give);
        lanes felt = lanes_add(p->separation, lanes_mul(given, lanes_splat(1 - GIVE_STIFFNESS)));
        lanes bias = lanes_max(lanes_mul(felt, rate), lanes_splat(-MAX_PUSH_SPEED));
        solve_point(rows, p, bias,
                    lanes_select(apart, lanes_splat(1), lanes_splat(step->contact.mass_scale)),
                    lanes_and_not(lanes_splat(step->contact.impulse_scale), apart), live, s);
    }
}

STILL_INLINE void solve_friction(batch_rows *rows, lanes load, lanes twist_load, lanes live,
                                 speeds *s)
{
    lanes limit = lanes_mul(rows->friction, twist_load);
    lanes twisting = lanes3_dot(rows->normal, lanes3_sub(s->angular[1], s->angular[0]));
    lanes twist = lanes_sub(rows->twist_impulse, lanes_mul(rows->twist_mass, twisting));
    twist = lanes_select(live, lanes_clamp(twist, lanes_negate(limit), limit), rows->twist_impulse);
    apply_spin(rows->twist_spin, lanes_sub(twist, rows->twist_impulse), s);
    rows->twist_impulse = twist;

    lanes wanted[2], change[2];
    for (int i = 0; i < 2; i++) {
        lanes speed =
            lanes_add(linear_speed(rows->tangent[i], s), turning_speed(&rows->slide[i], s));
        wanted[i] = lanes_sub(rows->slide_impulse[i], lanes_mul(rows->slide_mass, speed));
    }
    lanes length =
        lanes_sqrt(lanes_add(lanes_mul(wanted[0], wanted[0]), lanes_mul(wanted[1], wanted[1])));
    lanes share =
        lanes_div(lanes_mul(rows->friction, load), lanes_max(length, lanes_splat(1e-30f)));
    share = lanes_min(share, lanes_splat(1));
    for (int i = 0; i < 2; i++) {
        change[i] = lanes_and(live, lanes_sub(lanes_mul(wanted[i], share), rows->slide_impulse[i]));
        rows->slide_impulse[i] = lanes_add(rows->slide_impulse[i], change[i]);
    }
    apply_friction(rows, change, lanes3_splat(VEC3_ZERO), s);
}

/* Separations follow the motion to first order, which is exact for a ball that rolls. */
STILL_INLINE void measure(const contact_job *job, const contact_batch *batch, batch_rows *rows)
{
    speeds moved = gather_speeds(job->movers, batch, offsetof(mover, shift));
    lanes parted = linear_speed(rows->normal, &moved);
    for (uint32_t i = 0; i < batch->points; i++) {
        point_rows *p = &rows->points[i];
        p->separation =
            lanes_add(p->first_separation, lanes_add(parted, turning_speed(&p->row, &moved)));
    }
}

STILL_INLINE void relax(batch_rows *rows, uint32_t points, const substep *step, lanes live,
                        speeds *s)
{
    lanes load = lanes_zero(), twist_load = lanes_zero();
    for (uint32_t i = 0; i < points; i++) {
        point_rows *p = &rows->points[i];
        lanes bias = lanes_mul(lanes_max(p->separation, lanes_zero()), lanes_splat(step->rate));
        solve_point(rows, p, bias, lanes_splat(1), lanes_zero(), live, s);
        p->total = lanes_add(p->total, lanes_and(live, p->impulse));
        load = lanes_add(load, p->impulse);
        twist_load = lanes_add(twist_load, lanes_mul(p->impulse, p->lever));
    }
    solve_friction(rows, load, twist_load, live, s);
}

/* The points of a flat landing must agree, or the body leaves spinning: hence the rounds. */
static void bounce(batch_rows *rows, uint32_t points, lanes live, speeds *s)
{
    lanes resting[PATCH_POINTS], struck[PATCH_POINTS];
    live = lanes_and(live, lanes_less(lanes_zero(), rows->restitution));
    for (uint32_t i = 0; i < points; i++) {
        const point_rows *p = &rows->points[i];
        resting[i] = p->impulse;
        struck[i] = lanes_and(lanes_and(live, lanes_less(lanes_zero(), p->total)),
                              lanes_less(lanes_splat(BOUNCE_SPEED), p->closing));
    }
    for (uint32_t round = 0; round < 3 * points - 2; round++) {
        for (uint32_t i = 0; i < points; i++) {
            point_rows *p = &rows->points[i];
            lanes bias = lanes_negate(lanes_mul(rows->restitution, p->closing));
            lanes change = solve_point(rows, p, bias, lanes_splat(1), lanes_zero(), struck[i], s);
            p->total = lanes_add(p->total, change);
        }
    }
    for (uint32_t i = 0; i < points; i++) /* a bounce is no load to start the next step with */
        rows->points[i].impulse = resting[i];
}

STILL_INLINE void solve_lanes(const contact_job *job, solver_pass pass, const contact_batch *batch,
                              batch_rows *rows, uint32_t chosen)
{
    lanes live = lanes_from_bits(chosen);
    speeds s = gather_speeds(job->movers, batch, offsetof(mover, velocity));
    if (pass == PASS_WARM) {
        warm(rows, batch->points, &s);
    } else if (pass == PASS_PUSH) {
        push(rows, batch->points, job->substep, live, &s);
    } else if (pass == PASS_RELAX) {
        relax(rows, batch->points, job->substep, live, &s);
    } else {
        speeds bounced = s; /* lets `s` stay in registers in the other passes */
        bounce(rows, batch->points, live, &bounced);
        s = bounced;
    }
    scatter_side(job->movers, batch->movers[0], batch->dynamic[0] & chosen, s.linear[0],
                 s.angular[0]);
    scatter_side(job->movers, batch->movers[1], batch->dynamic[1] & chosen, s.linear[1],
                 s.angular[1]);
}

static void store(const contact_batch *batch, const batch_rows *rows)
{
    float impulses[PATCH_POINTS][LANE_COUNT], separations[PATCH_POINTS][LANE_COUNT];
    float totals[LANE_COUNT];
    lanes total = lanes_zero();
    for (uint32_t i = 0; i < batch->points; i++) {
        lanes_store(impulses[i], rows->points[i].impulse);
        lanes_store(separations[i], rows->points[i].separation);
        total = lanes_add(total, rows->points[i].total);
    }
    lanes_store(totals, total);
    lanes3 held = lanes3_add_scaled(lanes3_scale(rows->tangent[0], rows->slide_impulse[0]),
                                    rows->tangent[1], rows->slide_impulse[1]);
    manifold discard;
    void *to[LANE_COUNT];
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        to[lane] = lane < batch->count ? batch->manifolds[lane] : &discard;
    lanes_scatter_quads(to, offsetof(manifold, friction_impulse),
                        (const lanes[4]){held.x, held.y, held.z, rows->twist_impulse});
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        manifold *m = batch->manifolds[lane];
        m->step_impulse = totals[lane];
        m->separation = INFINITY;
        for (uint32_t i = 0; i < m->count && i < batch->points; i++) {
            m->points[i].impulse = impulses[i][lane];
            m->points[i].separation = separations[i][lane];
            m->separation = float_min(m->separation, separations[i][lane]);
        }
    }
}

void STILL_ISA_NAME(still_solve_contacts)(const contact_job *job)
{
    const solver_pass pass = job->pass;
    for (size_t i = 0; i < job->count; i++) {
        contact_batch *batch = &job->batches[i];
        batch_rows *rows = (batch_rows *)((lanes *)job->work + batch->work);
        if (pass == PASS_PREPARE) {
            prepare(job, batch, rows);
        } else if (pass == PASS_STORE) {
            store(batch, rows);
        } else if (pass != PASS_BOUNCE || batch->bounces) {
            if (pass == PASS_RELAX)
                measure(job, batch, rows);
            uint32_t turns = batch->shares_bodies ? batch->count : 1;
            for (uint32_t turn = 0; turn < turns; turn++)
                solve_lanes(job, pass, batch, rows, batch->shares_bodies ? 1u << turn : 0xff);
        }
    }
}
