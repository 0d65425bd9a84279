/* A body as the solver sees it, for the length of one step. */
#ifndef LIB_STEP_SOLVE_MOVER_H
#define LIB_STEP_SOLVE_MOVER_H

#include "lib/step/mass.h"
#include "lib/step/rotation.h"

enum {
    FIXED_MOVER = 0 /* stands for every body that does not move in this step */
};

/* What squeezes a body, if that is far heavier than it is. */
typedef struct burden {
    float mass;
    uint32_t source; /* the slot of the heavy body, which may press through others */
} burden;

/* The contact solver gathers the aligned fields in runs of 16 bytes. */
typedef struct mover {
    alignas(16) still_vec3 velocity;
    alignas(16) still_vec3 spin;
    alignas(16) still_vec3 shift;        /* of the centre of mass, since the step began */
    alignas(16) still_vec3 turn;         /* the sum of spin * time since then */
    alignas(16) still_vec3 inverse_mass; /* along each axis; zero where locked */
    alignas(16) tensor inverse_inertia;
    uint32_t slot;
    uint32_t colours;                    /* those that its contacts have taken */
    still_quat turned;                   /* since the step began */
    still_vec3 velocity_gain, spin_gain; /* in each substep */
    float velocity_kept, spin_kept;      /* the share that damping leaves in each substep */
    still_vec3 centre;                   /* when the step began */
    burden burden;                       /* for the next step; no mass until it is worked out */
    uint8_t locks;
    bool is_dynamic;
    bool needs_sweep; /* even if it is slow */
    bool was_cut_short;
    bool is_kept_awake; /* by a motor, or by a kinematic body that moves it */
} mover;

/* A damped spring in terms of one substep (Catto, "Solver2D", 2024). */
typedef struct softness {
    float bias_rate, mass_scale, impulse_scale;
} softness;

typedef struct substep {
    float seconds, rate; /* rate = 1 / seconds */
    float carry;         /* scales the impulses of the last step, whose length may differ */
    softness contact, joint;
} substep;

/* The passes of a step, in order. Those from warming to relaxing repeat for each substep. */
typedef enum solver_pass {
    PASS_PREPARE,
    PASS_WARM,  /* applies the impulses of the substep before */
    PASS_PUSH,  /* also works off overlap, and is followed by the move */
    PASS_RELAX, /* takes back the speed that pushing added */
    PASS_BOUNCE,
    PASS_STORE,
} solver_pass;

#endif
