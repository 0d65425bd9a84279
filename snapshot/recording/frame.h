/* The codes in a frame's payload, which hold for ever. See docs/recordings.md. */
#ifndef SNAPSHOT_RECORDING_FRAME_H
#define SNAPSHOT_RECORDING_FRAME_H

#include "snapshot/recording/chunk.h"

#include <stillframe/world.h>

/* Which fields an entry has. They follow in this order. */
enum frame_fields {
    FIELD_IDENTITY = 1 << 0, /* generation, flags and the count of teleports */
    FIELD_POSITION = 1 << 1,
    FIELD_ROTATION = 1 << 2,
    FIELD_SHAPE = 1 << 3,
    FIELD_MATERIAL = 1 << 4,
    FIELD_LAYERS = 1 << 5,
    FIELD_USER = 1 << 6,
    FIELDS_ALL = (1 << 7) - 1,
};

enum stored_flags {
    STORED_ALIVE = 1 << 0,
    STORED_ENABLED = 1 << 1,
    STORED_SENSOR = 1 << 2,
    STORED_FLAGS_ALL = (1 << 3) - 1,
};

/* An entry gives its slot as a signed step from the one after the last entry's. The sign goes to
 * the lowest bit, so that short steps in either direction are small numbers. */
static inline uint32_t step_between(uint32_t expected, uint32_t slot)
{
    return slot >= expected ? 2 * (slot - expected) : 2 * (expected - slot) - 1;
}

/* A step to before slot 0 wraps to a slot that no frame has. */
static inline uint32_t slot_after_step(uint32_t expected, uint32_t step)
{
    return expected + (step & 1 ? ~(step >> 1) : step >> 1);
}

static inline uint64_t time_label(still_stamp stamp)
{
    uint64_t bits;
    memcpy(&bits, &stamp.time, sizeof bits);
    return bits;
}

static inline still_stamp frame_stamp(const chunk *frame)
{
    still_stamp stamp = {.tick = frame->label[0]};
    memcpy(&stamp.time, &frame->label[1], sizeof stamp.time);
    return stamp;
}

#endif
