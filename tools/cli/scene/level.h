/* A world that the command builds, and the names of its bodies. */
#ifndef TOOLS_CLI_SCENE_LEVEL_H
#define TOOLS_CLI_SCENE_LEVEL_H

#include "tools/cli/base/files.h"
#include "tools/cli/model/model.h"
#include "tools/cli/scene/names.h"

typedef struct level {
    still_world *world;
    names names;
    uint64_t next_user; /* no body has this user id or a higher one */
} level;

/* `desc` may be NULL. */
level level_create(const still_world_desc *desc);

/* One with the bodies of a snapshot, all static. */
level level_from_snapshot(const still_snapshot *snapshot, const names *known,
                          const still_world_desc *desc);

void level_destroy(level *built);

/* Gives the body the next user id. */
still_body level_add(level *built, still_body_desc desc, const char *name);

/* Adds a body for each placed mesh, and frees the model. `path` is for messages. */
void level_add_model(level *built, model loaded, const char *path, const still_executor *pool);

/* For the caller to release. */
const still_snapshot *level_capture(level *built);

/* Fails with the world's own message unless the status is STILL_OK. */
void level_must(const level *built, still_status status, const char *doing);

/* Writes a level to a recording, frame by frame. */
typedef struct filming {
    output file;
    still_recorder *recorder;
} filming;

/* `film->file` must be open, and `film` must stay where it is. */
void film_start(filming *film, const names *known);
void film_add(filming *film, const still_snapshot *frame);
void film_finish(filming *film);

/* A recording of one frame. */
void level_save(level *built, output file);

#endif
