/* Writes a frame as glTF 2.0: a node for each body, and a mesh for each distinct shape. */
#include "tools/cli/base/space.h"
#include "tools/cli/commands/frames.h"
#include "tools/cli/model/glb.h"
#include "tools/cli/model/solids.h"
#include "tools/cli/scene/bodies.h"
#include "tools/cli/table/writer.h"

#include <stdlib.h>
#include <strings.h>

typedef struct document {
    json_t *nodes, *meshes, *accessors, *views;
    json_t *mesh_numbers; /* by a description of the shape */
    buffer binary;
} document;

/* Returns the element's number. */
static json_t *append(json_t *array, json_t *element)
{
    if (json_array_append_new(array, element) != 0)
        fail("out of memory");
    return json_unsigned(json_array_size(array) - 1);
}

/* glTF is little-endian, whatever this machine is. */
static json_t *add_view(document *file, const void *words, size_t count, int target)
{
    json_t *view =
        json_pack("{si so so si}", "buffer", 0, "byteOffset", json_unsigned(file->binary.size),
                  "byteLength", json_unsigned(4 * (uint64_t)count), "target", target);
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)words + 4 * i, sizeof word);
        add_little_endian(&file->binary, word);
    }
    return append(file->views, view);
}

static json_t *add_mesh(document *file, const triangles *mesh, const char *name)
{
    still_bounds box = EMPTY_BOUNDS;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        box = widen(box, mesh->vertices[i]);
    json_t *view = add_view(file, mesh->vertices, 3 * mesh->vertex_count, GLTF_VERTICES);
    json_t *positions = append(
        file->accessors, json_pack("{so si so ss so so}", "bufferView", view, "componentType",
                                   GLTF_FLOAT, "count", json_unsigned(mesh->vertex_count), "type",
                                   "VEC3", "min", json_point(box.min), "max", json_point(box.max)));
    view = add_view(file, mesh->indices, 3 * mesh->count, GLTF_INDICES);
    json_t *indices =
        append(file->accessors,
               json_pack("{so si so ss}", "bufferView", view, "componentType", GLTF_UNSIGNED_INT,
                         "count", json_unsigned(3 * mesh->count), "type", "SCALAR"));
    return append(file->meshes, json_pack("{ss s[{s{so} so}]}", "name", name, "primitives",
                                          "attributes", "POSITION", positions, "indices", indices));
}

/* A number that `mesh_numbers` owns; JSON's null if the shape has no triangles. */
static json_t *find_mesh(document *file, still_shape shape)
{
    char key[96];
    if (shape.geometry)
        snprintf(key, sizeof key, "%p", (const void *)shape.geometry);
    else
        snprintf(key, sizeof key, "%d %a %a %a", shape.kind, shape.size.x, shape.size.y,
                 shape.size.z);
    if (!json_object_get(file->mesh_numbers, key)) {
        triangles mesh = shape.geometry ? triangles_of(shape.geometry) : triangles_of_solid(shape);
        json_object_set_new(file->mesh_numbers, key,
                            mesh.count ? add_mesh(file, &mesh, shape_name(shape)) : json_null());
        triangles_free(&mesh);
    }
    return json_object_get(file->mesh_numbers, key);
}

/* Solids of one kind share a mesh, which the returned scale brings to size. */
static still_vec3 take_scale(still_shape *shape)
{
    still_vec3 size = shape->size;
    if (shape->geometry || shape->kind == STILL_SHAPE_BOX) {
        shape->size = vec(1, 1, 1);
        return size;
    }
    if (shape->kind == STILL_SHAPE_CAPSULE) /* its caps must not stretch */
        return vec(1, 1, 1);
    bool sphere = shape->kind == STILL_SHAPE_SPHERE;
    shape->size = vec(1, sphere ? 0 : 1, 0);
    return vec(size.x, sphere ? size.x : size.y, size.x);
}

static json_t *make_node(still_pose pose, const char *name)
{
    still_quat q = pose.rotation;
    return allocated(json_pack("{so so s[oooo]}", "name", json_text(name), "translation",
                               json_point(pose.position), "rotation", json_float(q.x),
                               json_float(q.y), json_float(q.z), json_float(q.w)));
}

static json_t *add_shape(document *file, still_shape shape, still_pose pose, const char *name)
{
    json_t *node = make_node(pose, name), *children = json_array();
    if (memcmp(&shape.offset, &(still_pose){0}, sizeof shape.offset) != 0) {
        still_pose offset = offset_of(shape);
        shape.offset = (still_pose){0};
        json_array_append_new(children, add_shape(file, shape, offset, name));
    } else if (shape.kind == STILL_SHAPE_COMPOUND) {
        json_object_set_new(node, "scale", json_point(shape.size));
        size_t count;
        still_part *parts = parts_of(shape.geometry, &count);
        for (size_t i = 0; i < count; i++)
            json_array_append_new(children, add_shape(file, parts[i].shape, parts[i].pose, name));
        free(parts);
    } else {
        json_object_set_new(node, "scale", json_point(take_scale(&shape)));
        json_t *mesh = find_mesh(file, shape);
        if (json_is_integer(mesh))
            json_object_set(node, "mesh", mesh);
    }
    if (json_array_size(children) > 0)
        json_object_set(node, "children", children);
    json_decref(children);
    return append(file->nodes, node);
}

static json_t *add_bodies(document *file, const still_snapshot *frame, const names *known,
                          bool with_sensors)
{
    json_t *roots = json_array();
    body_list bodies = list_bodies(frame);
    for (size_t i = 0; i < bodies.count; i++) {
        const still_body_info *body = &bodies.at[i];
        if (!body->enabled || (body->sensor && !with_sensors))
            continue;
        char by_slot[32];
        snprintf(by_slot, sizeof by_slot, "body %u", body->owner.source_slot);
        const char *name = name_of(known, body->user);
        json_array_append_new(roots,
                              add_shape(file, body->shape, body->pose, name ? name : by_slot));
        progress("export", i + 1, bodies.count);
    }
    free(bodies.at);
    return roots;
}

static json_t *json_data_uri(const buffer *binary)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = binary->data;
    buffer uri = {0};
    buffer_add_text(&uri, "data:application/octet-stream;base64,");
    /* Vertices and triangles take twelve bytes each, so base 64 needs no padding. */
    for (size_t i = 0; i < binary->size; i += 3) {
        uint32_t group = (uint32_t)bytes[i] << 16 | (uint32_t)bytes[i + 1] << 8 | bytes[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6)
            buffer_add(&uri, &digits[group >> shift & 63], 1);
    }
    json_t *text = allocated(json_stringn_nocheck(uri.data, uri.size));
    free(uri.data);
    return text;
}

static void write_document(document *file, json_t *roots, const output *to)
{
    const char *extension = strrchr(to->path, '.');
    bool as_text = extension && strcasecmp(extension, ".gltf") == 0;
    json_t *root = json_pack("{s{ss ss} si s[{so}] so so so so s[{so so*}]}", "asset", "version",
                             "2.0", "generator", "Stillframe " STILLFRAME_VERSION, "scene", 0,
                             "scenes", "nodes", roots, "nodes", file->nodes, "meshes", file->meshes,
                             "accessors", file->accessors, "bufferViews", file->views, "buffers",
                             "byteLength", json_unsigned(file->binary.size), "uri",
                             as_text ? json_data_uri(&file->binary) : NULL);
    char *text = allocated(json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(9)));
    json_decref(root);

    buffer start = {0};
    if (as_text)
        buffer_add_text(&start, text);
    else if (!glb_begin(&start, text, file->binary.size))
        fail("this frame takes more than the 4 GiB that a GLB file can hold");
    output_write(to, start.data, start.size);
    output_write(to, file->binary.data, as_text ? 0 : file->binary.size);
    free(start.data);
    free(text);
}

static void run_export(const arguments *args)
{
    output to = open_binary_output(args, NULL);
    source from = source_open(args->operands[0], args->pool);
    const still_snapshot *frame = choose_one_frame(args, &from);
    document file = {json_array(), json_array(), json_array(), json_array(), json_object(), {0}};
    json_t *roots = add_bodies(&file, frame, &from.names, option_text(args, "sensors"));
    if (json_array_size(file.meshes) == 0)
        fail("%s has nothing to export in that frame", from.name);
    json_t *summary = json_pack("{so so}", "bodies", json_unsigned(json_array_size(roots)),
                                "meshes", json_unsigned(json_array_size(file.meshes)));
    write_document(&file, roots, &to);
    output_close(&to);
    print_summary(args, summary);
    json_decref(file.mesh_numbers);
    free(file.binary.data);
    still_snapshot_release(frame);
    source_close(&from);
}

static const option export_options[] = {
    {"sensors", NULL, "write sensors too", 0},
    {0},
};

const command export_command = {
    .name = "export",
    .operands = "FILE",
    .summary = "write a frame as glTF, for Blender",
    .details = "Writes a named node for each enabled body. Round shapes become triangles. The\n"
               "file is text if its name ends in .gltf, and otherwise binary (GLB).\n",
    .examples = "stillframe export match.still --tick 4100 -o moment.glb\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {export_options, one_frame_options, output_options},
    .run = run_export,
};
