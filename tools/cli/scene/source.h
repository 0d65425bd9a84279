/* The frames of a recording, or a model as one frame. */
#ifndef TOOLS_CLI_SCENE_SOURCE_H
#define TOOLS_CLI_SCENE_SOURCE_H

#include "tools/cli/scene/names.h"

typedef struct source {
    const char *name; /* for messages */
    size_t frame_count;
    names names;
    still_recording *recording;  /* NULL for a model */
    const still_snapshot *model; /* NULL for a recording */
    buffer bytes;                /* of a recording that came through a pipe */
} source;

source source_open(const char *path, const still_executor *pool);
void source_close(source *from);

/* For the caller to release. */
const still_snapshot *source_frame(const source *from, size_t index);

still_stamp source_stamp(const source *from, size_t index);

/* The last frame that has this tick, or false. */
bool source_find_tick(const source *from, uint64_t tick, size_t *index);

#endif
