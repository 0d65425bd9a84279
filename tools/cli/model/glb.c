#include "tools/cli/model/glb.h"

enum {
    FILE_HEADER = 12,
    CHUNK_HEADER = 8,
};

void add_little_endian(buffer *to, uint32_t word)
{
    const unsigned char bytes[] = {word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24};
    buffer_add(to, bytes, sizeof bytes);
}

bool glb_begin(buffer *to, const char *json, size_t binary_size)
{
    size_t length = strlen(json), padding = -length % 4;
    uint64_t total = (uint64_t)FILE_HEADER + CHUNK_HEADER + length + padding +
                     (binary_size > 0 ? CHUNK_HEADER + (uint64_t)binary_size : 0);
    buffer_add_text(to, "glTF");
    add_little_endian(to, 2);
    add_little_endian(to, (uint32_t)total);
    add_little_endian(to, (uint32_t)(length + padding));
    buffer_add_text(to, "JSON");
    buffer_add(to, json, length);
    buffer_add(to, "   ", padding);
    if (binary_size > 0) {
        add_little_endian(to, (uint32_t)binary_size);
        buffer_add(to, "BIN", 4);
    }
    return total <= UINT32_MAX;
}

static bool take_chunk(const buffer *file, size_t *at, const char **chunk, size_t *size)
{
    if (file->size < *at + CHUNK_HEADER)
        return false;
    const unsigned char *bytes = (const unsigned char *)file->data + *at;
    *size = bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
    *chunk = (const char *)bytes + CHUNK_HEADER;
    if (*size > file->size - *at - CHUNK_HEADER)
        return false;
    *at += CHUNK_HEADER + *size + -*size % 4;
    return true;
}

bool glb_split(const buffer *file, glb_chunks *chunks)
{
    size_t at = FILE_HEADER;
    *chunks = (glb_chunks){0};
    return take_chunk(file, &at, &chunks->json, &chunks->json_size) &&
           (at >= file->size || take_chunk(file, &at, &chunks->binary, &chunks->binary_size));
}
