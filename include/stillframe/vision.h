/** @file
 * What eyes see. The rules in query.h apply.
 *
 * An eye sees a point that is within its cone and range, when still_sight() finds the line to it
 * clear. `filter` says what blocks lines. Every call may run on any thread, and needs at most
 * 64 KiB of stack. For bad input, still_eye_explain() gives the cause, and the outputs are empty.
 */
#ifndef STILLFRAME_VISION_H
#define STILLFRAME_VISION_H

#include <stillframe/ray.h>

STILL_BEGIN_C

/** The field of view of an eye that sees all round: 2 pi. */
#define STILL_ALL_ROUND 6.2831855f

/** The most lines that may be tried for one body. */
#define STILL_MAX_VISION_SAMPLES 1048576

/** A cone of vision, its boundary included. */
typedef struct still_eye {
    still_vec3 position;  /**< Within #STILL_MAX_COORDINATE on each axis. */
    still_vec3 direction; /**< Of any length but zero. An eye that sees all round needs none. */
    float field_of_view;  /**< Radians from side to side: above 0, up to #STILL_ALL_ROUND. */
    float range;          /**< Metres. Infinite is allowed; negative sees nothing. */
    still_body body;      /**< The viewer, which never blocks and is not listed. All zero: none. */
} still_eye;

/**
 * Lists the bodies that an eye sees, by rising slot.
 *
 * A body is listed only if the eye sees a point of it. The points tried are the nearest to the eye,
 * the nearest to the middle of the view, and up to `samples` more, spread over what the body would
 * cover. So a body that shows much less than one part in `samples` may be missed.
 *
 * @param samples      Up to #STILL_MAX_VISION_SAMPLES; 0 means 64.
 * @param wanted       Which bodies to look for. NULL: each enabled body but the sensors.
 * @param[out] matches Room for `capacity`; may be NULL when that is 0.
 * @param[out] written How many were written.
 * @return #STILL_TRUNCATED when more exist than fit; the lowest slots are kept.
 */
STILL_API still_status still_visible_bodies(const still_snapshot *snapshot, const still_eye *eye,
                                            uint32_t samples, const still_filter *wanted,
                                            const still_filter *filter, still_match *matches,
                                            size_t capacity, size_t *written);

/**
 * Estimates how much of a body an eye sees: of the solid angle that the body would fill on its own,
 * the share that is within the cone and range and is not hidden. The error is about
 * `0.5 / sqrt(samples)` or less, for a body that fills most of its own box.
 *
 * @param samples    Up to #STILL_MAX_VISION_SAMPLES; 0 means 256.
 * @param[out] share From 0 to 1. It is 0 for a disabled body.
 * @return #STILL_STALE_HANDLE if the snapshot does not hold `body`.
 */
STILL_API still_status still_exposure(const still_snapshot *snapshot, const still_eye *eye,
                                      still_body body, uint32_t samples, const still_filter *filter,
                                      float *share);

/** A point that eyes look for. */
typedef struct still_target {
    still_vec3 point; /**< Within #STILL_MAX_COORDINATE on each axis. */
    still_body body;  /**< Never blocks a line to this point. All zero: no body. */
} still_target;

/** How many words each eye's row of a sight matrix takes. */
#define STILL_SIGHT_ROW_WORDS(target_count) ((target_count) / 64 + ((target_count) % 64 != 0))

/**
 * Finds who sees whom, on the filter's executor if it has one. Eye i sees target j when bit
 * `j % 64` of `bits[i * STILL_SIGHT_ROW_WORDS(target_count) + j / 64]` is set. A candidate's
 * `query_index` is `i * target_count + j`.
 *
 * @param[out] bits One row for each eye. The spare bits at a row's end are cleared.
 * @return The status of the first invalid eye, or else target. Those see nothing and are not seen,
 *         and the rest are answered.
 */
STILL_API still_status still_sight_matrix(const still_snapshot *snapshot, const still_eye *eyes,
                                          size_t eye_count, const still_target *targets,
                                          size_t target_count, const still_filter *filter,
                                          uint64_t *bits);

/** The status that a query would give for this eye, count of samples and filter, and its cause. */
STILL_API still_status still_eye_explain(const still_eye *eye, uint32_t samples,
                                         const still_filter *filter, still_error *error);

/** The status that still_sight_matrix() would give for this input, and its cause. */
STILL_API still_status still_sight_matrix_explain(const still_eye *eyes, size_t eye_count,
                                                  const still_target *targets, size_t target_count,
                                                  const still_filter *filter, still_error *error);

STILL_END_C

#endif
