/* GLB: glTF's JSON and its first buffer, as two chunks of one file. */
#ifndef TOOLS_CLI_MODEL_GLB_H
#define TOOLS_CLI_MODEL_GLB_H

#include "tools/cli/base/buffer.h"

enum {
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126,
    GLTF_VERTICES = 34962,
    GLTF_INDICES = 34963,
};

/* Both point into the file. */
typedef struct glb_chunks {
    const char *json, *binary;
    size_t json_size, binary_size;
} glb_chunks;

void add_little_endian(buffer *to, uint32_t word);

/* Adds all that comes before the binary chunk's bytes. False if the file would be too large. */
bool glb_begin(buffer *to, const char *json, size_t binary_size);

/* False if the file is cut short. */
bool glb_split(const buffer *file, glb_chunks *chunks);

#endif
