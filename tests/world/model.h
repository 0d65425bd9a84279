/* A world as a plain array, and checks of snapshots against it. */
#ifndef TESTS_WORLD_MODEL_H
#define TESTS_WORLD_MODEL_H

#include "tests/world/yard.h"

enum {
    MODEL_SLOTS = 500,
    MODEL_RAYS = 12,
};

#define MODEL_EXTENT 12.0f

typedef struct model_slot {
    bool alive;
    uint32_t generation, teleports;
    still_body_desc desc;
} model_slot;

typedef struct model {
    uint32_t slot_count, free_count;
    uint32_t free_slots[MODEL_SLOTS];
    model_slot slots[MODEL_SLOTS];
} model;

/* Each body is as the model has it, and the index finds each enabled one once, where it is. */
void check_bodies(const still_snapshot *snapshot, const model *expected);

/* A digest of the answers to fixed rays, which the linear scan must give too. */
uint64_t answers_of(const still_snapshot *snapshot);

void check_diff(const still_snapshot *before, const model *was, const still_snapshot *after,
                const model *is);

/* `blend` is half way from one model to the other. */
void check_blend(const still_snapshot *blend, const model *from, const model *to);

#endif
