/* A triangle mesh as plain arrays. */
#ifndef TOOLS_CLI_MODEL_TRIANGLES_H
#define TOOLS_CLI_MODEL_TRIANGLES_H

#include <stillframe/stillframe.h>

STILL_BEGIN_C

typedef struct triangles {
    still_vec3 *vertices;
    size_t vertex_count;
    uint32_t *indices; /* three for each */
    size_t count;
} triangles;

/* Makes `count` triangles of three corners each. Corners that are equal become one vertex. */
triangles triangles_weld(const still_vec3 *corners, size_t count);

/* NULL on failure. `executor` may be NULL. */
const still_geometry *triangles_to_geometry(const triangles *mesh, const still_executor *executor,
                                            still_error *error);

void triangles_free(triangles *mesh);

STILL_END_C

#endif
