#include "index/base/error.h"

#include <stillframe/clock.h>

#include <float.h>
#include <math.h>

still_clock still_clock_default(void)
{
    return (still_clock){.step = 1 / 60.0f, .max_steps = 4};
}

still_status still_clock_advance(still_clock *clock, double elapsed, still_clock_frame *frame,
                                 still_error *error)
{
    if (frame)
        *frame = (still_clock_frame){0};
    if (!clock || !frame)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the clock or the frame is NULL");
    if (!(clock->step > 0 && clock->step <= FLT_MAX) || clock->max_steps == 0 ||
        !(clock->pending >= 0 && clock->pending <= FLT_MAX))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the clock's step (%g s) and max_steps (%u) must be above 0, and its "
                          "pending time (%g s) not negative",
                          clock->step, clock->max_steps, clock->pending);
    if (!(elapsed >= 0 && elapsed <= FLT_MAX))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the elapsed time of %g s is negative or not finite", elapsed);

    if (!clock->paused) {
        /* The step is a float and may be rounded up. Without this allowance, frames of exactly that
         * length would start one step behind. */
        double total = clock->pending + elapsed;
        double due = floor(total / clock->step * (1 + (double)FLT_EPSILON));
        frame->steps = due < clock->max_steps ? (uint32_t)due : clock->max_steps;
        frame->dropped = (due - frame->steps) * clock->step;
        clock->pending = fmin(fmax(total - due * clock->step, 0), clock->step);
        clock->dropped += frame->dropped;
    }
    frame->blend = (float)fmin(clock->pending / clock->step, 1);
    return succeed(error);
}
