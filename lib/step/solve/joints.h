/* The joint solver. Every kind of joint is a list of rows, each of which constrains one speed. */
#ifndef LIB_STEP_SOLVE_JOINTS_H
#define LIB_STEP_SOLVE_JOINTS_H

#include "lib/step/solve/mover.h"

#include <stillframe/joint.h>

enum {
    MAX_LOCKED_ROWS = 6,
    MOTOR_ROW = MAX_LOCKED_ROWS, /* and two more, for the swing of a spherical joint */
    LOWER_ROW = MOTOR_ROW + 3,
    UPPER_ROW,
    SWING_ROW,
    JOINT_ROWS,
};

typedef struct joint_load {
    float impulses[JOINT_ROWS]; /* of the last substep */
    still_vec3 force, torque;
} joint_load;

typedef struct joint {
    uint32_t generation; /* odd while it is in use */
    uint32_t slots[2];   /* NONE for the world */
    uint32_t next[2];    /* links among each body's joints; free: next[0] is an index */
    still_joint_kind kind;
    bool collide, has_axis;
    still_vec3 anchors[2]; /* in each body's frame */
    still_vec3 axis;       /* in the first body's frame; of unit length */
    still_quat rest;       /* the second body's rotation in that frame, when it was added */
    float length;
    still_joint_limits limits;
    still_joint_motor motor;
    joint_load load;
} joint;

/* Its speed is linear . (v1 - v0) + angular[1] . w1 - angular[0] . w0. */
typedef struct joint_row {
    still_vec3 linear, angular[2];
    still_vec3 spin[2]; /* that a unit impulse gives */
    float error;
} joint_row;

typedef struct joint_work {
    joint *joint;
    mover *movers[2];
    still_pose poses[2]; /* when the step began */
    still_vec3 arm;      /* from the second body's centre to its anchor */
    uint32_t locked_count;
    uint32_t used; /* a bit for each row */
    joint_row rows[JOINT_ROWS];
    /* L and the inverse of D, where the locked rows' responses to each other are L D L^T. */
    float factors[MAX_LOCKED_ROWS][MAX_LOCKED_ROWS];
} joint_work;

void still_solve_joint(joint_work *work, const substep *step, solver_pass pass);

/* The position of a joint whose bodies have these poses. */
float still_joint_position(const joint *j, const still_pose poses[2]);

#endif
