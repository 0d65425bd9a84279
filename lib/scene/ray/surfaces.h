/* One ray through one mesh or heightfield. Kernels only. */
#ifndef LIB_SCENE_RAY_SURFACES_H
#define LIB_SCENE_RAY_SURFACES_H

#include "lib/scene/ray/crossing.h"
#include "lib/scene/ray/cursor.h"
#include "lib/shape/surface/mesh.h"

/* Where a probe starts in a surface whose frame is the world. */
STILL_INLINE tree_ref level_root(const still_geometry *level, const probe *p)
{
    const column_grid *columns = probe_is_vertical(p) ? surface_columns(level) : NULL;
    return columns ? column_at(columns, p->ray.origin[0], p->ray.origin[2]) : level->root;
}

/* The mesh or heightfield at the end of `path`, for a ray that is aimed in its frame. */
STILL_INLINE void walk_surface(const search *s, probe *p, probe_goal goal, const shape_path *path,
                               const slab_ray *boxes, const screen_ray *screen, screen_form form,
                               const exact_ray *local)
{
    const still_geometry *surface = path->placed->geometry;
    const char *tree = surface->tree;
    uint64_t nodes = 0;
    uint64_t triangles = 0;
    cursor c;
    size_t depth = cursor_begin(&c);
    for (tree_ref ref = form == IN_ANY_FRAME ? surface->root : level_root(surface, p);;
         ref = cursor_pop(&c, &depth, p, goal != FIND_ANY)) {
        ref = cursor_descend(&c, &depth, tree, ref, boxes, p, goal != FIND_ANY, &nodes);
        if (ref == TREE_END)
            break;
        triangle_leaf scratch;
        try_leaf(s, p, goal, path, screen, form, local, surface_leaf(surface, ref, &scratch));
        triangles += TREE_WIDTH;
        if (goal != FIND_NEAREST && probe_is_over(p))
            break;
    }
    search_count_work(s, nodes, triangles);
}

#endif
