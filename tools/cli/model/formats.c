#include "tools/cli/model/formats.h"

#include "tools/cli/base/text.h"

#include <strings.h>

static bool starts_with(const buffer *file, const char *start)
{
    const char *text = file->data;
    return strncmp(text + strspn(text, " \t\r\n"), start, strlen(start)) == 0;
}

/* What a binary STL file with this count of triangles in its header would take. */
static uint64_t binary_stl_size(const buffer *file)
{
    const unsigned char *bytes = file->data;
    uint64_t count = 0;
    for (int i = 83; i >= 80 && file->size >= 84; i--)
        count = count << 8 | bytes[i];
    return 84 + 50 * count;
}

/* Some writers pad the end. */
static bool is_binary_stl(const buffer *file)
{
    return binary_stl_size(file) > 84 && file->size - binary_stl_size(file) < 50;
}

static bool mend_stl(buffer *file, still_error *error)
{
    if (is_binary_stl(file)) {
        file->size = (size_t)binary_stl_size(file);
        return true;
    }
    const char *last_end = NULL;
    for (const char *at = file->data; (at = strstr(at, "endsolid")); at++)
        last_end = at;
    if (last_end && !strstr(last_end, "facet normal"))
        return true;
    if (file->size == 84 && binary_stl_size(file) == 84)
        return refuse(error, "it has no triangles");
    return refuse(error, "it is cut short, or not STL: it neither ends with \"endsolid\" nor has "
                         "the size that a binary header states");
}

/* assimp fills all memory on a list of indices that holds anything else. */
static bool check_collada(const buffer *file, still_error *error)
{
    for (const char *at = file->data; (at = strstr(at, "<p>"));) {
        at += strlen("<p>");
        at += strspn(at, "0123456789+- \t\r\n");
        if (*at != '<')
            return refuse(error, "it is cut short, or a list of indices holds \"%.12s\"", at);
    }
    return true;
}

static const char *extension_from_name(const char *path)
{
    static const char *const known[] = {".obj", ".stl", ".ply", ".gltf", ".glb", ".fbx", ".dae"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < LENGTH_OF(known); i++) {
        if (strcasecmp(extension, known[i]) == 0)
            return known[i];
    }
    return NULL;
}

/* For a pipe, which has no name to go by. */
static const char *extension_from_contents(const buffer *file)
{
    if (is_binary_stl(file) || starts_with(file, "solid"))
        return ".stl";
    if (starts_with(file, "ply"))
        return ".ply";
    if (starts_with(file, "glTF"))
        return ".glb";
    if (starts_with(file, "{"))
        return ".gltf";
    if (starts_with(file, "Kaydara FBX") || strstr(file->data, "FBXHeaderExtension"))
        return ".fbx";
    if (strstr(file->data, "<COLLADA"))
        return ".dae";
    return starts_with(file, "v ") || strstr(file->data, "\nv ") ? ".obj" : NULL;
}

bool mend_model(const char *path, const void *bytes, size_t size, mended_model *mended,
                still_error *error)
{
    *mended = (mended_model){0};
    buffer *file = &mended->bytes;
    buffer_add(file, bytes, size);
    if (has_byte_order_mark(bytes, size) && !is_binary_stl(file)) {
        text_decoder decoder = {0};
        file->size = 0;
        bool decoded = text_decode(&decoder, bytes, size, true, file);
        text_decoder_free(&decoder);
        if (!decoded)
            return refuse(error, "it starts as UTF-16, but is not");
    }
    if (file->size == 0)
        return refuse(error, "it is empty");
    *buffer_room(file, 1) = '\0';

    const char *named = extension_from_name(path);
    const char *format = named ? named : extension_from_contents(file);
    if (!format)
        return refuse(error, "it is not a recording, nor an OBJ, STL, PLY, glTF, GLB, FBX or "
                             "COLLADA model");
    mended->name = format_text("%s%s", path, named ? "" : format);
    if (strcmp(format, ".obj") == 0)
        return mend_obj(file, error);
    if (strcmp(format, ".ply") == 0)
        return mend_ply(file, error);
    if (strcmp(format, ".gltf") == 0 || strcmp(format, ".glb") == 0)
        return mend_gltf(file, strcmp(format, ".glb") == 0, error);
    if (strcmp(format, ".dae") == 0)
        return check_collada(file, error);
    return strcmp(format, ".stl") != 0 || mend_stl(file, error);
}
