/* What the package's copy of the library exports besides the public interface. Each loop stops at
 * the first element that fails, and gives its index in `failed`. */
#ifndef TOOLS_PYTHON_STILLFRAME_LOOPS_H
#define TOOLS_PYTHON_STILLFRAME_LOOPS_H

#include <stillframe/stillframe.h>

STILL_API still_status still_python_add_bodies(still_world *world, const still_body_desc *descs,
                                               still_body *bodies, size_t count, size_t *failed);

STILL_API still_status still_python_get_bodies(const still_world *world, const still_body *bodies,
                                               still_body_desc *descs, size_t count,
                                               size_t *failed);

typedef enum still_python_edit_kind {
    STILL_EDIT_REMOVE,
    STILL_EDIT_SHAPE,
    STILL_EDIT_MATERIAL,
    STILL_EDIT_LAYERS,
    STILL_EDIT_ENABLED,
    STILL_EDIT_MOTION,
    STILL_EDIT_VELOCITY,
    STILL_EDIT_IMPULSE,
} still_python_edit_kind;

/* Each kind reads the fields that its public call takes. */
typedef struct still_python_edit {
    still_python_edit_kind kind;
    still_body body;
    still_shape shape;
    still_material material;
    uint32_t layers;
    bool enabled;
    still_motion motion;
    still_vec3 linear, angular, impulse;
} still_python_edit;

STILL_API still_status still_python_edit_bodies(still_world *world, const still_python_edit *edits,
                                                size_t count, size_t *failed);

/* The owners must be the snapshot's own. */
STILL_API void still_python_read_bodies(const still_snapshot *snapshot, const still_owner *owners,
                                        size_t count, still_body_info *infos);

STILL_API still_status still_python_signed_distances(const still_snapshot *snapshot,
                                                     const still_vicinity *points, size_t count,
                                                     const still_filter *filter, still_hit *hits);

/* Copies `count` packed vectors of floats or doubles, each 3 or 4 wide, to floats that lie `stride`
 * bytes apart. NumPy takes five times as long, which shows beside a ray. */
STILL_API void still_python_spread(const void *vectors, bool doubles, size_t count, size_t width,
                                   float *target, size_t stride);

/* A match, and the element of the batch that found it. */
typedef struct still_python_pair {
    still_owner owner;
    uint64_t user;
    ptrdiff_t query;
} still_python_pair;

/* Closes the gaps in what still_overlap_batch wrote for `count` volumes from `first` on. */
STILL_API void still_python_pair_up(const still_match *matches, size_t capacity,
                                    const size_t *written, size_t count, size_t first,
                                    still_python_pair *pairs);

/* The stamps of the first `count` frames, which must exist. */
STILL_API void still_python_stamps(const still_recording *recording, size_t count,
                                   still_stamp *stamps);

#endif
