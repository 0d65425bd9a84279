/* The triangles of a model file, in metres with y up wherever the format declares them. */
#ifndef TOOLS_CLI_MODEL_MODEL_H
#define TOOLS_CLI_MODEL_MODEL_H

#include "tools/cli/model/triangles.h"

STILL_BEGIN_C

/* One placing of a mesh: scaled, then posed. */
typedef struct model_body {
    size_t mesh;
    still_vec3 scale;
    still_pose pose;
    char *name;
} model_body;

typedef struct model {
    triangles *meshes;
    size_t mesh_count;
    model_body *bodies; /* at least one */
    size_t body_count;
} model;

/* Both end the program with a message if the file is missing or broken. Main thread only. The
 * second takes bytes that were read from `path`, or from standard input if that is "-". */
model model_load(const char *path);
model model_parse(const char *path, const void *bytes, size_t size);

/* Every placed triangle in one mesh, in world space. */
triangles model_flatten(const model *loaded);

void model_free(model *loaded);

STILL_END_C

#endif
