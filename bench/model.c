/* Scenes made from the user's own models. */
#include "bench/groups.h"
#include "bench/heap.h"

#ifdef BENCH_MODELS

#include "index/base/vector.h"
#include "tools/cli/model/model.h"

#include <ctype.h>
#include <string.h>

static void *copy_of(const void *array, size_t size)
{
    return memcpy(needed(malloc(size)), array, size);
}

/* The model as one mesh, and as many kinematic bodies as the recipe's count. */
static void make_model(scene *s, const recipe *r)
{
    model loaded = model_load(r->path);
    triangles all = model_flatten(&loaded);
    still_shape shape = scene_keep(
        s, (asset){.vertices = copy_of(all.vertices, all.vertex_count * sizeof(still_vec3)),
                   .indices = copy_of(all.indices, 3 * all.count * sizeof(uint32_t)),
                   .vertex_count = all.vertex_count,
                   .triangle_count = all.count});
    triangles_free(&all);
    model_free(&loaded);
    scene_add_body(s, shape, (still_pose){.rotation.w = 1}, STILL_STATIC);

    /* Whatever is not the size of a level in metres is taken to be 100 people across. */
    still_bounds box = still_geometry_bounds(shape.geometry);
    float across = vec3_length(vec3_sub(box.max, box.min));
    s->unit = across > 20 && across < 1000 ? 1 : across / 100;
    scene_add_people(s, r->count);
}

void add_model(const char *path)
{
    /* A bad file should fail now, not after the other groups have run. */
    model loaded = model_load(path);
    model_free(&loaded);

    /* Names are matched as patterns, so they keep only plain characters. */
    const char *slash = strrchr(path, '/');
    char name[64];
    snprintf(name, sizeof name, "%s", slash ? slash + 1 : path);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '.' && *c != '-')
            *c = '_';
    static int number;
    add_model_cases((recipe){bench_name("model/%d-%s", ++number, name), make_model, 0, 0, path});
}

#else

void add_model(const char *path)
{
    fprintf(stderr, "stillframe-bench: cannot load %s: build with -Dtools=enabled\n", path);
    exit(EXIT_FAILURE);
}

#endif
