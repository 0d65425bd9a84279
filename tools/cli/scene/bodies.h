/* What a snapshot holds. */
#ifndef TOOLS_CLI_SCENE_BODIES_H
#define TOOLS_CLI_SCENE_BODIES_H

#include "tools/cli/model/triangles.h"

typedef struct body_list {
    still_body_info *at; /* by rising slot; the caller frees it */
    size_t count;
} body_list;

body_list list_bodies(const still_snapshot *snapshot);

static inline still_body handle_of(still_owner owner)
{
    return (still_body){owner.source_slot, owner.source_generation};
}

/* Such as "box". */
const char *shape_name(still_shape shape);

/* The shape's offset as a pose, also when it has none. */
still_pose offset_of(still_shape shape);

/* The caller frees them. */
still_part *parts_of(const still_geometry *compound, size_t *count);

/* Of a hull, mesh or heightfield, in its own frame. */
triangles triangles_of(const still_geometry *geometry);

/* Of the meshes and heightfields of enabled bodies, counting every instance. */
uint64_t count_placed_triangles(const still_snapshot *snapshot);

/* Of the enabled bodies. Unlike the library's, they fit a turned mesh exactly. */
still_bounds tight_bounds(const still_snapshot *snapshot);

#endif
