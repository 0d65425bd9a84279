/* Runs assimp, and keeps its faults from reaching the user. */
#ifndef TOOLS_CLI_MODEL_IMPORTER_H
#define TOOLS_CLI_MODEL_IMPORTER_H

#include <assimp/scene.h>
#include <stddef.h>

/* A scene for aiReleaseImport, with no polygons, and whose faces use only finite vertices that
 * exist. Anything else ends the program with a message. */
const struct aiScene *import_scene(const char *path, const void *bytes, size_t size);

#endif
