#include "bench/mirror.h"

#include "bench/heap.h"

static void *counted_allocate(void *context, size_t size, size_t alignment)
{
    ((mirror *)context)->bytes += size;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void counted_release(void *context, void *memory, size_t size)
{
    ((mirror *)context)->bytes -= size;
    free(memory);
}

_Noreturn void mirror_fail(const mirror *m, still_status status)
{
    fprintf(stderr, "stillframe-bench: %s %s\n", still_status_name(status),
            still_world_error(m->world));
    exit(EXIT_FAILURE);
}

const still_snapshot *mirror_capture(mirror *m)
{
    const still_snapshot *next = needed((void *)still_capture(m->world));
    still_snapshot_release(m->snapshot);
    return m->snapshot = next;
}

mirror *mirror_open(const scene *s)
{
    mirror *m = NEW_ARRAY(mirror, 1);
    still_allocator counted = {counted_allocate, counted_release, m};
    still_world_desc settings = still_world_desc_default();
    settings.allow_sleep = false;
    settings.allocator = &counted;
    m->scene = s;
    m->world = needed(still_world_create(&settings, NULL));
    m->bodies = NEW_ARRAY(still_body, s->body_count);

    const still_geometry **meshes = NEW_ARRAY(const still_geometry *, s->asset_count);
    for (size_t i = 0; i < s->body_count; i++) {
        still_body_desc body = s->bodies[i];
        if (body.shape.kind == STILL_SHAPE_MESH) {
            const asset *source = scene_asset(s, body.shape.geometry);
            const still_geometry **mesh = &meshes[source - s->assets];
            body.shape.geometry = *mesh = *mesh ? *mesh : asset_build(source, &counted, NULL);
        }
        mirror_require(m, still_world_add(m->world, &body, &m->bodies[i]));
    }
    for (size_t i = 0; i < s->asset_count; i++)
        still_geometry_release(meshes[i]);
    free(meshes);
    mirror_capture(m);
    return m;
}

void mirror_close(mirror *m)
{
    still_snapshot_release(m->snapshot);
    still_world_destroy(m->world);
    free(m->bodies);
    free(m);
}
