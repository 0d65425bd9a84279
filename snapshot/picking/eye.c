/* Eyes, and the matrix of who sees whom. */
#include "snapshot/picking/eye.h"

enum {
    WORD_BITS = 64,
    /* Longer batches are faster. These fill the stack that the walk leaves, and that an executor's
     * bookkeeping leaves as well. */
    MOST_LINES = 320,
    MOST_LINES_IN_A_TASK = 192,
    /* Up to 512 lines, which repay waking a thread. */
    LEAST_WORDS = 8,
};

still_status still_eye_check(const still_eye *eye, still_error *error)
{
    if (!eye)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the eye is NULL");
    if (!(eye->field_of_view > 0 && eye->field_of_view <= STILL_ALL_ROUND))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the eye's field of view is %g, but must be above 0 and at most 2 pi "
                          "radians",
                          eye->field_of_view);
    if (isnan(eye->range))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the eye's range is NaN");
    still_status status = point_check(eye->position, "the eye's position", error);
    if (status != STILL_OK)
        return status;
    if (eye->field_of_view == STILL_ALL_ROUND)
        return finite_check(eye->direction, "the eye's direction", error);
    return direction_check(eye->direction, "the eye's direction", error);
}

still_status still_eye_explain(const still_eye *eye, uint32_t samples, const still_filter *filter,
                               still_error *error)
{
    still_status status = explain_begin(filter, error);
    if (status == STILL_OK && samples > STILL_MAX_VISION_SAMPLES)
        return still_fail(error, STILL_OVER_LIMIT, "%u samples are more than the limit of %d",
                          samples, STILL_MAX_VISION_SAMPLES);
    return status != STILL_OK ? status : still_eye_check(eye, error);
}

gaze still_gaze_of(const still_eye *eye)
{
    /* Both limits are widened by a rounding, to take in the boundary that the caller meant. */
    const double widening = 1 + FLT_EPSILON;
    double half_angle = eye->field_of_view * widening / 2;
    bool is_all_round = half_angle >= PI;
    return (gaze){vec3_widen(eye->position),
                  dvec3_unit_or(vec3_widen(eye->direction), (dvec3){0, 0, 1}),
                  is_all_round ? (turn){-1, 0} : still_turn_of(half_angle), eye->range * widening,
                  is_all_round};
}

typedef struct matrix {
    const still_eye *eyes;
    const still_target *targets;
    size_t target_count, row_words;
    uint64_t *bits;
} matrix;

/* Lines that passed the cone and the range, and wait to be tested together. */
typedef struct waiting_lines {
    relay relay;
    size_t count, capacity;
    still_line *lines;
    size_t *pairs; /* eye * target_count + target, rising */
} waiting_lines;

static void test_waiting(waiting_lines *w, matrix m)
{
    size_t count = w->count;
    if (count == 0)
        return;
    bool visible[MOST_LINES];
    (void)STILL_ISA_PICK(still_see_many)(&w->relay.search, w->lines, count, visible);
    size_t row = 0;
    for (size_t i = 0; i < count; i++) {
        if (w->pairs[i] - row * m.target_count >= m.target_count)
            row = w->pairs[i] / m.target_count;
        size_t j = w->pairs[i] - row * m.target_count;
        m.bits[row * m.row_words + j / WORD_BITS] |= (uint64_t)visible[i] << j % WORD_BITS;
    }
    w->count = 0;
}

/* An invalid target either fails the cone or makes an invalid line, which is not visible. */
static void queue_targets(waiting_lines *w, matrix m, size_t row, size_t first, size_t end)
{
    const gaze g = still_gaze_of(&m.eyes[row]);
    const still_eye eye = m.eyes[row];
    size_t count = w->count;
    for (size_t j = first; j < end; j++) {
        const still_target *target = &m.targets[j];
        w->lines[count] = (still_line){eye.position, target->point, eye.body, target->body};
        w->pairs[count] = row * m.target_count + j;
        count += gaze_covers(&g, target->point);
        if (count == w->capacity) {
            w->count = count;
            test_waiting(w, m);
            count = 0;
        }
    }
    w->count = count;
}

static void fill_words(const search *s, matrix m, size_t count, waiting_lines w)
{
    if (m.target_count == 0 || m.row_words == 0)
        return;
    still_relay_begin(&w.relay, s, w.pairs);
    size_t row = s->first_index / m.row_words;
    for (size_t word = s->first_index, end = word + count; word < end; row++) {
        size_t row_start = row * m.row_words;
        bool ends_row = end - row_start >= m.row_words;
        if (still_eye_check(&m.eyes[row], NULL) == STILL_OK)
            queue_targets(&w, m, row, (word - row_start) * WORD_BITS,
                          ends_row ? m.target_count : (end - row_start) * WORD_BITS);
        word = row_start + m.row_words;
    }
    test_waiting(&w, m);
}

static STILL_NOINLINE void fill_all(const search *s, matrix m, size_t count)
{
    still_line lines[MOST_LINES];
    size_t pairs[MOST_LINES] = {0};
    fill_words(s, m, count,
               (waiting_lines){.capacity = MOST_LINES, .lines = lines, .pairs = pairs});
}

/* A piece is a run of whole words, so no two threads share one. */
static still_status fill_piece(const search *s, void *data, size_t count)
{
    still_line lines[MOST_LINES_IN_A_TASK];
    size_t pairs[MOST_LINES_IN_A_TASK] = {0};
    fill_words(s, *(const matrix *)data, count,
               (waiting_lines){.capacity = MOST_LINES_IN_A_TASK, .lines = lines, .pairs = pairs});
    return STILL_OK;
}

static still_status check_arrays(const still_eye *eyes, size_t eye_count,
                                 const still_target *targets, size_t target_count,
                                 still_error *error)
{
    if (target_count > 0 && eye_count > PTRDIFF_MAX / sizeof(uint64_t) / target_count)
        return still_fail(error, STILL_OVER_LIMIT, "%zu eyes by %zu targets are too many to count",
                          eye_count, target_count);
    if ((!eyes && eye_count > 0) || (!targets && target_count > 0))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the eyes or the targets are NULL");
    return STILL_OK;
}

still_status still_sight_matrix_explain(const still_eye *eyes, size_t eye_count,
                                        const still_target *targets, size_t target_count,
                                        const still_filter *filter, still_error *error)
{
    still_status status = explain_begin(filter, error);
    if (status == STILL_OK)
        status = check_arrays(eyes, eye_count, targets, target_count, error);
    if (status != STILL_OK)
        return status;
    still_error cause;
    for (size_t i = 0; i < eye_count; i++)
        if (still_eye_check(&eyes[i], &cause) != STILL_OK)
            return still_fail(error, cause.status, "eye %zu: %s", i, cause.message);
    for (size_t i = 0; i < target_count; i++)
        if (point_check(targets[i].point, "its point", &cause) != STILL_OK)
            return still_fail(error, cause.status, "target %zu: %s", i, cause.message);
    return STILL_OK;
}

still_status still_sight_matrix(const still_snapshot *snapshot, const still_eye *eyes,
                                size_t eye_count, const still_target *targets, size_t target_count,
                                const still_filter *filter, uint64_t *bits)
{
    still_status status = check_arrays(eyes, eye_count, targets, target_count, NULL);
    if (status == STILL_OVER_LIMIT)
        return status;
    matrix m = {eyes, targets, target_count, STILL_SIGHT_ROW_WORDS(target_count), bits};
    size_t words = eye_count * m.row_words;
    if (words > 0 && !bits)
        return STILL_INVALID_ARGUMENT;
    for (size_t i = 0; i < words; i++)
        bits[i] = 0;

    search s;
    if (status == STILL_OK)
        status = search_begin(&s, snapshot, filter);
    if (status != STILL_OK)
        return status;
    if (s.filter->executor)
        (void)still_batch_run(&s, fill_piece, &m, words, LEAST_WORDS);
    else
        fill_all(&s, m, words);
    return still_sight_matrix_explain(eyes, eye_count, targets, target_count, NULL, NULL);
}
