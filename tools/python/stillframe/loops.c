/* Loops over single calls, which would cost a microsecond each in Python. */
#include "loops.h"

still_status still_python_add_bodies(still_world *world, const still_body_desc *descs,
                                     still_body *bodies, size_t count, size_t *failed)
{
    for (*failed = 0; *failed < count; ++*failed) {
        still_status status = still_world_add(world, &descs[*failed], &bodies[*failed]);
        if (status != STILL_OK)
            return status;
    }
    return STILL_OK;
}

still_status still_python_get_bodies(const still_world *world, const still_body *bodies,
                                     still_body_desc *descs, size_t count, size_t *failed)
{
    for (*failed = 0; *failed < count; ++*failed) {
        still_status status = still_world_get_body(world, bodies[*failed], &descs[*failed]);
        if (status != STILL_OK)
            return status;
    }
    return STILL_OK;
}

static still_status apply(still_world *world, const still_python_edit *edit)
{
    switch (edit->kind) {
    case STILL_EDIT_REMOVE:
        return still_world_remove(world, edit->body);
    case STILL_EDIT_SHAPE:
        return still_world_set_shape(world, edit->body, edit->shape);
    case STILL_EDIT_MATERIAL:
        return still_world_set_material(world, edit->body, edit->material);
    case STILL_EDIT_LAYERS:
        return still_world_set_layers(world, edit->body, edit->layers);
    case STILL_EDIT_ENABLED:
        return still_world_set_enabled(world, edit->body, edit->enabled);
    case STILL_EDIT_MOTION:
        return still_world_set_motion(world, edit->body, edit->motion);
    case STILL_EDIT_VELOCITY:
        return still_world_set_velocity(world, edit->body, edit->linear, edit->angular);
    default:
        return still_world_apply_impulse(world, edit->body, edit->impulse);
    }
}

still_status still_python_edit_bodies(still_world *world, const still_python_edit *edits,
                                      size_t count, size_t *failed)
{
    for (*failed = 0; *failed < count; ++*failed) {
        still_status status = apply(world, &edits[*failed]);
        if (status != STILL_OK)
            return status;
    }
    return STILL_OK;
}

void still_python_read_bodies(const still_snapshot *snapshot, const still_owner *owners,
                              size_t count, still_body_info *infos)
{
    for (size_t i = 0; i < count; i++)
        still_snapshot_body(snapshot, owners[i], &infos[i]);
}

/* A single call gives its candidates the index 0. */
typedef struct renumbering {
    const still_filter *filter;
    size_t index;
} renumbering;

static bool accept_renumbered(void *context, const still_candidate *candidate)
{
    const renumbering *asking = context;
    still_candidate renumbered = *candidate;
    renumbered.query_index = asking->index;
    return asking->filter->accept(asking->filter->context, &renumbered);
}

still_status still_python_signed_distances(const still_snapshot *snapshot,
                                           const still_vicinity *points, size_t count,
                                           const still_filter *filter, still_hit *hits)
{
    renumbering asking = {filter, 0};
    still_filter renumbered = filter ? *filter : (still_filter){0};
    renumbered.accept = renumbered.accept ? accept_renumbered : NULL;
    renumbered.context = &asking;

    still_status status = STILL_OK;
    for (size_t i = 0; i < count && status == STILL_OK; asking.index = ++i)
        status = still_signed_distance(snapshot, points[i].point, points[i].reach, &renumbered,
                                       &hits[i]);
    return status;
}

static inline void spread(const void *vectors, bool doubles, size_t count, size_t width,
                          float *target, size_t stride)
{
    for (size_t i = 0; i < count * width; i += width, target += stride / sizeof(float)) {
        for (size_t j = 0; j < width; j++)
            target[j] =
                doubles ? (float)((const double *)vectors)[i + j] : ((const float *)vectors)[i + j];
    }
}

void still_python_spread(const void *vectors, bool doubles, size_t count, size_t width,
                         float *target, size_t stride)
{
    /* A constant width lets the compiler unroll the inner loop. */
    if (width == 3)
        spread(vectors, doubles, count, 3, target, stride);
    else
        spread(vectors, doubles, count, 4, target, stride);
}

void still_python_pair_up(const still_match *matches, size_t capacity, const size_t *written,
                          size_t count, size_t first, still_python_pair *pairs)
{
    for (size_t i = 0; i < count; i++, matches += capacity) {
        for (size_t j = 0; j < written[i]; j++)
            *pairs++ =
                (still_python_pair){matches[j].owner, matches[j].user, (ptrdiff_t)(first + i)};
    }
}

void still_python_stamps(const still_recording *recording, size_t count, still_stamp *stamps)
{
    for (size_t i = 0; i < count; i++)
        still_recording_stamp(recording, i, &stamps[i], NULL);
}
