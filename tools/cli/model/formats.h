/* Mends, or refuses, the files that assimp would misread without a word. */
#ifndef TOOLS_CLI_MODEL_FORMATS_H
#define TOOLS_CLI_MODEL_FORMATS_H

#include "tools/cli/base/buffer.h"

/* Free both. */
typedef struct mended_model {
    char *name; /* what assimp should call it: the extension picks the reader */
    buffer bytes;
} mended_model;

bool mend_model(const char *path, const void *bytes, size_t size, mended_model *mended,
                still_error *error);

/* Each changes a file in place. A zero byte lies past the end of what they are given. */
bool mend_gltf(buffer *file, bool binary, still_error *error);
bool mend_obj(buffer *file, still_error *error);
bool mend_ply(buffer *file, still_error *error);

#endif
