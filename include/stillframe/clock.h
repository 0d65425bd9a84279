/** @file
 * A clock that turns frames of any length into steps of one length.
 */
#ifndef STILLFRAME_CLOCK_H
#define STILLFRAME_CLOCK_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** A plain value, for one thread at a time. Start from still_clock_default(). */
typedef struct still_clock {
    float step;         /**< Seconds, above 0: what to give still_world_step(). Default 1/60. */
    uint32_t max_steps; /**< The most steps for one frame, at least 1. Default 4. */
    bool paused;        /**< While set, time is ignored: it is neither owed nor dropped. */
    double pending;     /**< Seconds that have passed and do not yet fill a step. */
    double dropped;     /**< All the seconds that have been dropped. */
} still_clock;

/** What one frame should do. */
typedef struct still_clock_frame {
    uint32_t steps; /**< How many steps to take now. */
    float blend;    /**< From 0 to 1: how far to interpolate between the last two captures. */
    double dropped; /**< Seconds past the bound on catching up. They are never replayed. */
} still_clock_frame;

/** The defaults that the fields name. */
STILL_API still_clock still_clock_default(void);

/**
 * Adds the real time of a frame, in seconds.
 *
 * @return #STILL_INVALID_ARGUMENT for NULL, a negative or infinite time, or a field out of range.
 */
STILL_API still_status still_clock_advance(still_clock *clock, double elapsed,
                                           still_clock_frame *frame, still_error *error);

STILL_END_C

#endif
