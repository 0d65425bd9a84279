/* assimp refuses a glTF file over the order of its texture coordinates or a fault in a material,
 * and misreads one whose geometry needs an extension. So it is given the geometry alone. */
#include "tools/cli/model/formats.h"
#include "tools/cli/model/glb.h"

#include <jansson.h>
#include <stdlib.h>

static bool lists(const json_t *root, const char *list, const char *extension)
{
    const json_t *entries = json_object_get(root, list);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *entry = json_string_value(json_array_get(entries, i));
        if (entry && strcmp(entry, extension) == 0)
            return true;
    }
    return false;
}

static bool check_extensions(const json_t *root, still_error *error)
{
    static const char *const unread[][2] = {
        {"extensionsUsed", "EXT_mesh_gpu_instancing"},
        {"extensionsRequired", "EXT_meshopt_compression"},
        {"extensionsRequired", "KHR_meshopt_compression"},
    };
    for (size_t i = 0; i < LENGTH_OF(unread); i++) {
        if (lists(root, unread[i][0], unread[i][1]))
            return refuse(error, "it uses %s; export it without that", unread[i][1]);
    }
    return true;
}

/* Returns the position, or NULL. */
static json_t *keep_position(json_t *owner)
{
    json_t *position = json_object_get(json_object_get(owner, "attributes"), "POSITION");
    if (position)
        json_object_set_new(owner, "attributes", json_pack("{sO}", "POSITION", position));
    return position;
}

static bool strip_primitive(const json_t *root, json_t *primitive, still_error *error)
{
    json_object_del(primitive, "material");
    json_object_del(primitive, "targets");
    keep_position(
        json_object_get(json_object_get(primitive, "extensions"), "KHR_draco_mesh_compression"));
    const json_t *position = keep_position(primitive);
    const json_t *accessor =
        json_array_get(json_object_get(root, "accessors"), (size_t)json_integer_value(position));
    if (position && accessor &&
        json_number_value(json_object_get(accessor, "componentType")) != GLTF_FLOAT)
        return refuse(error, "its positions are not floats; export it without quantization");
    return true;
}

static bool strip(json_t *root, still_error *error)
{
    static const char *const unwanted[] = {"animations", "images", "materials", "samplers",
                                           "textures"};
    for (size_t i = 0; i < LENGTH_OF(unwanted); i++)
        json_object_del(root, unwanted[i]);
    const json_t *meshes = json_object_get(root, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            if (!strip_primitive(root, json_array_get(primitives, k), error))
                return false;
        }
    }
    return check_extensions(root, error);
}

static bool is_version_2(const json_t *root)
{
    const char *version =
        json_string_value(json_object_get(json_object_get(root, "asset"), "version"));
    return version && *version == '2';
}

bool mend_gltf(buffer *file, bool binary, still_error *error)
{
    glb_chunks chunks = {.json = file->data, .json_size = file->size};
    if (binary && !glb_split(file, &chunks))
        return refuse(error, "it is cut short, or not GLB");
    json_error_t fault;
    json_t *root = json_loadb(chunks.json, chunks.json_size, JSON_DISABLE_EOF_CHECK, &fault);
    /* jansson cannot hold a 64-bit id among the extras, but assimp can read such a file as it is.
     */
    if (!root && json_error_code(&fault) == json_error_numeric_overflow)
        return true;
    if (!root)
        return refuse(error, "its JSON is broken at line %d, column %d: %s", fault.line,
                      fault.column, fault.text);
    bool worked = is_version_2(root) ? strip(root, error) : refuse(error, "it is not glTF 2.0");
    char *text = allocated(json_dumps(root, JSON_COMPACT));
    json_decref(root);

    buffer mended = {0};
    if (binary)
        glb_begin(&mended, text, chunks.binary_size);
    else
        buffer_add_text(&mended, text);
    buffer_add(&mended, chunks.binary, chunks.binary_size);
    free(text);
    free(file->data);
    *file = mended;
    return worked;
}
