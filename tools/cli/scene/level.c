#include "tools/cli/scene/level.h"

#include "tools/cli/base/pool.h"
#include "tools/cli/scene/bodies.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LARGE_MESH = 50000 /* triangles: such a mesh keeps all threads busy by itself */
};

static level level_around(still_world *world, const still_error *error)
{
    if (!world)
        fail("cannot make a world: %s", error->message);
    return (level){.world = world};
}

level level_create(const still_world_desc *desc)
{
    still_error error;
    return level_around(still_world_create(desc, &error), &error);
}

level level_from_snapshot(const still_snapshot *snapshot, const names *known,
                          const still_world_desc *desc)
{
    still_error error;
    level built = level_around(still_world_from_snapshot(snapshot, desc, &error), &error);
    uint64_t highest = 0;
    for (size_t i = 0; i < name_count(known); i++) {
        highest = name_at(known, i)->user;
        names_add(&built.names, highest, name_at(known, i)->name);
    }
    body_list bodies = list_bodies(snapshot);
    for (size_t i = 0; i < bodies.count; i++)
        highest = bodies.at[i].user > highest ? bodies.at[i].user : highest;
    free(bodies.at);
    built.next_user = highest + (highest < UINT64_MAX);
    return built;
}

void level_destroy(level *built)
{
    still_world_destroy(built->world);
    names_free(&built->names);
}

void level_must(const level *built, still_status status, const char *doing)
{
    if (status != STILL_OK)
        fail("cannot %s: %s", doing, still_world_error(built->world));
}

still_body level_add(level *built, still_body_desc desc, const char *name)
{
    still_body body;
    desc.user = built->next_user;
    if (still_world_add(built->world, &desc, &body) != STILL_OK)
        fail("cannot add \"%s\": %s", name, still_world_error(built->world));
    if (built->next_user < UINT64_MAX) /* else the ids have run out, and it stays nameless */
        names_add(&built->names, built->next_user++, name);
    return body;
}

typedef struct built_mesh {
    const triangles *from;
    const still_geometry *geometry;
    still_error error;
} built_mesh;

static void build_if_small(void *data, size_t index)
{
    built_mesh *mesh = (built_mesh *)data + index;
    if (mesh->from->count < LARGE_MESH)
        mesh->geometry = triangles_to_geometry(mesh->from, NULL, &mesh->error);
}

void level_add_model(level *built, model loaded, const char *path, const still_executor *pool)
{
    built_mesh *meshes = allocate(loaded.mesh_count, sizeof *meshes);
    for (size_t i = 0; i < loaded.mesh_count; i++)
        meshes[i].from = &loaded.meshes[i];
    run_tasks(pool, build_if_small, meshes, loaded.mesh_count);
    for (size_t i = 0; i < loaded.mesh_count; i++) {
        if (meshes[i].from->count >= LARGE_MESH)
            meshes[i].geometry = triangles_to_geometry(meshes[i].from, pool, &meshes[i].error);
        if (!meshes[i].geometry)
            fail("%s: %s", input_name(path), meshes[i].error.message);
        progress("building meshes", i + 1, loaded.mesh_count);
    }

    for (size_t i = 0; i < loaded.body_count; i++) {
        const model_body *body = &loaded.bodies[i];
        still_body_desc desc = still_body_desc_default();
        desc.shape = still_scaled_instance(meshes[body->mesh].geometry, body->scale);
        desc.pose = body->pose;
        level_add(built, desc, body->name);
    }
    for (size_t i = 0; i < loaded.mesh_count; i++)
        still_geometry_release(meshes[i].geometry);
    free(meshes);
    model_free(&loaded);
}

const still_snapshot *level_capture(level *built)
{
    return allocated((void *)still_capture(built->world));
}

static int write_to_stream(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0 ? 0 : errno;
}

static void film_must(const filming *film, bool worked, const still_error *error)
{
    if (!worked)
        fail("%s: %s", film->file.path, error->message);
}

void film_start(filming *film, const names *known)
{
    still_error error;
    still_sink sink = {.write = write_to_stream, .context = film->file.stream};
    film->recorder = still_recorder_create_sink(&sink, NULL, &error);
    film_must(film, film->recorder, &error);
    for (size_t i = 0; i < name_count(known); i++) {
        const named *entry = name_at(known, i);
        still_status status =
            still_recorder_set_name(film->recorder, entry->user, entry->name, &error);
        film_must(film, status == STILL_OK, &error);
    }
}

void film_add(filming *film, const still_snapshot *frame)
{
    still_error error;
    film_must(film, still_recorder_append(film->recorder, frame, &error) == STILL_OK, &error);
    output_keep(&film->file);
}

void film_finish(filming *film)
{
    still_error error;
    film_must(film, still_recorder_close(film->recorder, &error) == STILL_OK, &error);
    output_close(&film->file);
}

void level_save(level *built, output file)
{
    filming film = {.file = file};
    const still_snapshot *frame = level_capture(built);
    film_start(&film, &built->names);
    film_add(&film, frame);
    film_finish(&film);
    still_snapshot_release(frame);
}
