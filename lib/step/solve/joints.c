/* The motor and limits of a joint are solved one by one, then the rows that it locks together and
 * exactly. All are built again after each substep's move, since the arms have turned. */
#include "lib/step/solve/joints.h"

static const still_vec3 AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/* A joint in world axes. */
typedef struct layout {
    still_vec3 arms[2]; /* from the centres of mass */
    still_vec3 gap;     /* from the first anchor to the second */
    still_vec3 axes[2];
    still_quat deviation; /* of the second body from its rest, by the shorter way */
} layout;

static void orient(layout *l, const joint *j, still_quat first, still_quat second)
{
    still_quat d = quat_multiply(second, quat_conjugate(quat_multiply(first, j->rest)));
    l->deviation = d.w < 0 ? (still_quat){-d.x, -d.y, -d.z, -d.w} : d;
    l->axes[0] = vec3_rotate(first, j->axis);
    l->axes[1] = vec3_rotate(l->deviation, l->axes[0]);
}

static still_vec3 vector_part(still_quat q)
{
    return (still_vec3){q.x, q.y, q.z};
}

static float position_of(const joint *j, const layout *l)
{
    switch (j->kind) {
    case STILL_JOINT_FIXED:
        return 0;
    case STILL_JOINT_PRISMATIC:
        return vec3_dot(l->gap, l->axes[0]);
    case STILL_JOINT_DISTANCE:
        return vec3_length(l->gap);
    default:
        return 2 * angle_of(vec3_dot(vector_part(l->deviation), l->axes[0]), l->deviation.w);
    }
}

float still_joint_position(const joint *j, const still_pose poses[2])
{
    layout l = {
        .gap = vec3_sub(pose_apply(poses[1], j->anchors[1]), pose_apply(poses[0], j->anchors[0]))};
    orient(&l, j, poses[0].rotation, poses[1].rotation);
    return position_of(j, &l);
}

static layout layout_of(const joint_work *work)
{
    layout l;
    still_quat rotations[2];
    still_vec3 offsets[2]; /* of the anchors from where the origins were: small, and so precise */
    for (int side = 0; side < 2; side++) {
        const mover *m = work->movers[side];
        still_pose pose = work->poses[side];
        still_vec3 anchor = vec3_rotate(pose.rotation, work->joint->anchors[side]);
        still_vec3 centre = m->is_dynamic ? vec3_sub(m->centre, pose.position) : VEC3_ZERO;
        l.arms[side] = vec3_rotate(m->turned, vec3_sub(anchor, centre));
        offsets[side] = vec3_add(vec3_add(centre, m->shift), l.arms[side]);
        rotations[side] = quat_multiply(m->turned, pose.rotation);
    }
    l.gap = vec3_add(vec3_sub(work->poses[1].position, work->poses[0].position),
                     vec3_sub(offsets[1], offsets[0]));
    orient(&l, work->joint, rotations[0], rotations[1]);
    return l;
}

static joint_row turning_row(still_vec3 about, float error)
{
    return (joint_row){.angular = {about, about}, .error = error};
}

/* Both bodies are pushed at the second anchor, so the row adds no angular momentum. */
static joint_row sliding_row(const layout *l, still_vec3 along, float error)
{
    return (joint_row){
        .linear = along,
        .angular = {vec3_cross(vec3_add(l->arms[0], l->gap), along), vec3_cross(l->arms[1], along)},
        .error = error};
}

static void set_row(joint_work *work, uint32_t index, joint_row row)
{
    for (int side = 0; side < 2; side++)
        row.spin[side] = tensor_apply(&work->movers[side]->inverse_inertia, row.angular[side]);
    work->rows[index] = row;
    work->used |= 1u << index;
}

/* The row along which the joint's position grows. */
static joint_row free_row(const joint *j, const layout *l)
{
    float position = position_of(j, l);
    if (j->kind == STILL_JOINT_PRISMATIC)
        return sliding_row(l, l->axes[0], position);
    if (j->kind == STILL_JOINT_DISTANCE)
        return sliding_row(l, vec3_unit_or(l->gap, AXES[1]), position);
    /* An angle outside its range is taken to be past the nearer limit. */
    float from_middle = position - (j->limits.lower + j->limits.upper) / 2;
    position += from_middle > PI ? -2 * PI : from_middle < -PI ? 2 * PI : 0;
    float alignment = float_max(1 + vec3_dot(l->axes[0], l->axes[1]), 0.1f);
    return turning_row(vec3_scale(vec3_add(l->axes[0], l->axes[1]), 1 / alignment), position);
}

static void add_locked_rows(joint_work *work, const layout *l, const still_vec3 across[2])
{
    const joint *j = work->joint;
    uint32_t count = 0;
    if (j->kind == STILL_JOINT_DISTANCE) {
        joint_row row = free_row(j, l);
        row.error -= j->length;
        if (!j->limits.enabled)
            set_row(work, count++, row);
    } else {
        bool slides = j->kind == STILL_JOINT_PRISMATIC;
        for (int i = 0; i < 3 - slides; i++) {
            still_vec3 along = slides ? across[i] : AXES[i];
            set_row(work, count++, sliding_row(l, along, vec3_dot(l->gap, along)));
        }
    }
    if (j->kind == STILL_JOINT_REVOLUTE) {
        still_vec3 lean = vec3_cross(l->axes[0], l->axes[1]);
        for (int i = 0; i < 2; i++)
            set_row(work, count++, turning_row(across[i], vec3_dot(lean, across[i])));
    } else if (j->kind == STILL_JOINT_FIXED || j->kind == STILL_JOINT_PRISMATIC) {
        for (int i = 0; i < 3; i++)
            set_row(work, count++,
                    turning_row(AXES[i], 2 * vec3_axis(vector_part(l->deviation), i)));
    }
    work->locked_count = count;
}

/* A limit's error is the room that is left. */
static void add_bounded_rows(joint_work *work, const layout *l, const still_vec3 across[2])
{
    const joint *j = work->joint;
    bool swings = j->kind == STILL_JOINT_SPHERICAL;
    if (j->motor.max_force == 0 && !j->limits.enabled)
        return;
    joint_row row = free_row(j, l);
    if (j->motor.max_force > 0) {
        set_row(work, MOTOR_ROW, row);
        for (int i = 0; swings && i < 2; i++)
            set_row(work, MOTOR_ROW + 1 + i, turning_row(across[i], 0));
    }
    if (!j->limits.enabled)
        return;
    set_row(work, UPPER_ROW,
            (joint_row){.linear = vec3_negate(row.linear),
                        .angular = {vec3_negate(row.angular[0]), vec3_negate(row.angular[1])},
                        .error = j->limits.upper - row.error});
    row.error -= j->limits.lower;
    set_row(work, LOWER_ROW, row);
    if (swings)
        set_row(work, SWING_ROW,
                turning_row(vec3_unit_or(vec3_cross(l->axes[1], l->axes[0]), across[0]),
                            j->limits.swing - angle_between(l->axes[0], l->axes[1])));
}

/* The speed along one row that a unit impulse along another gives. */
static float response(const joint_work *work, const joint_row *row, const joint_row *other)
{
    still_vec3 both = vec3_add(work->movers[0]->inverse_mass, work->movers[1]->inverse_mass);
    return vec3_dot(vec3_mul(both, row->linear), other->linear) +
           vec3_dot(row->angular[0], other->spin[0]) + vec3_dot(row->angular[1], other->spin[1]);
}

/* A row that axis locks and the earlier rows already settle gets no impulse. */
static void factor(joint_work *work)
{
    for (uint32_t i = 0; i < work->locked_count; i++) {
        float scaled[MAX_LOCKED_ROWS];
        float own = response(work, &work->rows[i], &work->rows[i]), pivot = own;
        for (uint32_t j = 0; j < i; j++) {
            scaled[j] = response(work, &work->rows[i], &work->rows[j]);
            for (uint32_t k = 0; k < j; k++)
                scaled[j] -= scaled[k] * work->factors[j][k];
            work->factors[i][j] = scaled[j] * work->factors[j][j];
            pivot -= scaled[j] * work->factors[i][j];
        }
        work->factors[i][i] = pivot > 2e-6f * own + FLT_MIN ? 1 / pivot : 0;
    }
}

static void build_rows(joint_work *work)
{
    layout l = layout_of(work);
    const mover *first = work->movers[0];
    still_vec3 across[2];
    perpendiculars(work->joint->axis, &across[0], &across[1]);
    for (int i = 0; i < 2; i++)
        across[i] = vec3_rotate(first->turned, vec3_rotate(work->poses[0].rotation, across[i]));
    work->used = 0;
    work->arm = l.arms[1];
    add_locked_rows(work, &l, across);
    add_bounded_rows(work, &l, across);
    factor(work);
}

static float speed_along(const joint_work *work, const joint_row *row)
{
    const mover *a = work->movers[0], *b = work->movers[1];
    return vec3_dot(row->linear, vec3_sub(b->velocity, a->velocity)) +
           (vec3_dot(row->angular[1], b->spin) - vec3_dot(row->angular[0], a->spin));
}

static void apply(joint_work *work, const joint_row *row, float impulse)
{
    for (int side = 0; side < 2; side++) {
        mover *m = work->movers[side];
        float share = side ? impulse : -impulse;
        if (!m->is_dynamic)
            continue;
        m->velocity = vec3_add_scaled(m->velocity, vec3_mul(m->inverse_mass, row->linear), share);
        m->spin = vec3_add_scaled(m->spin, row->spin[side], share);
    }
}

static void solve_locked(joint_work *work, softness soft)
{
    float *impulses = work->joint->load.impulses, x[MAX_LOCKED_ROWS];
    for (uint32_t i = 0; i < work->locked_count; i++) {
        x[i] = speed_along(work, &work->rows[i]) + soft.bias_rate * work->rows[i].error;
        for (uint32_t j = 0; j < i; j++)
            x[i] -= work->factors[i][j] * x[j];
    }
    for (uint32_t i = work->locked_count; i-- > 0;) {
        x[i] *= work->factors[i][i];
        for (uint32_t j = i + 1; j < work->locked_count; j++)
            x[i] -= work->factors[j][i] * x[j];
        float change = -soft.mass_scale * x[i] - soft.impulse_scale * impulses[i];
        impulses[i] += change;
        apply(work, &work->rows[i], change);
    }
}

static const softness RIGID = {.mass_scale = 1};

static void solve_bounded(joint_work *work, uint32_t index, const substep *step, softness soft)
{
    const joint_row *row = &work->rows[index];
    const still_joint_motor *motor = &work->joint->motor;
    float *impulse = &work->joint->load.impulses[index];
    float own = response(work, row, row), low = 0, high = FLT_MAX, bias;
    if (own < FLT_MIN)
        return;
    if (index < LOWER_ROW) {
        high = motor->max_force * step->seconds;
        low = -high;
        bias = index == MOTOR_ROW ? -motor->speed : 0;
        soft = RIGID;
    } else if (row->error > 0) {
        bias = row->error * step->rate;
        soft = RIGID;
    } else {
        bias = row->error * soft.bias_rate;
    }
    float change =
        -soft.mass_scale * (speed_along(work, row) + bias) / own - soft.impulse_scale * *impulse;
    change = float_clamp(*impulse + change, low, high) - *impulse;
    *impulse += change;
    apply(work, row, change);
}

static void store_load(joint_work *work, const substep *step)
{
    joint_load *load = &work->joint->load;
    load->force = load->torque = VEC3_ZERO;
    for (uint32_t rest = work->used; rest; rest &= rest - 1) {
        const joint_row *row = &work->rows[lowest_bit(rest)];
        float amount = load->impulses[lowest_bit(rest)] * step->rate;
        load->force = vec3_add_scaled(load->force, row->linear, amount);
        load->torque = vec3_add_scaled(load->torque, row->angular[1], amount);
    }
    load->torque = vec3_sub(load->torque, vec3_cross(work->arm, load->force));
}

void still_solve_joint(joint_work *work, const substep *step, solver_pass pass)
{
    float *impulses = work->joint->load.impulses;
    if (pass == PASS_PREPARE || pass == PASS_RELAX)
        build_rows(work);
    if (pass == PASS_PREPARE) {
        for (uint32_t i = 0; i < JOINT_ROWS; i++)
            impulses[i] = work->used >> i & 1 ? impulses[i] * step->carry : 0;
    } else if (pass == PASS_WARM) {
        for (uint32_t rest = work->used; rest; rest &= rest - 1)
            apply(work, &work->rows[lowest_bit(rest)], impulses[lowest_bit(rest)]);
    } else if (pass == PASS_PUSH || pass == PASS_RELAX) {
        softness soft = pass == PASS_PUSH ? step->joint : RIGID;
        for (uint32_t rest = work->used >> MOTOR_ROW << MOTOR_ROW; rest; rest &= rest - 1)
            solve_bounded(work, lowest_bit(rest), step, soft);
        solve_locked(work, soft);
    } else if (pass == PASS_STORE) {
        store_load(work, step);
    }
}
