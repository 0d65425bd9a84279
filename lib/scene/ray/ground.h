/* A box that spans a whole tree, as the ground of a world with no level does. Kernels only.
 *
 * So many rays reach it that a flight tests it as they take off, while they still lie in lanes,
 * and walks the tree without it. */
#ifndef LIB_SCENE_RAY_GROUND_H
#define LIB_SCENE_RAY_GROUND_H

#include "lib/scene/ray/flight.h"
#include "lib/scene/ray/intake.h"

/* The least share of its tree's area that is the ground's. */
#define GROUND_SHARE 0.4f

/* Sets the flight's ground, and turns the stop to a root without it, if the stop has one. */
static void find_ground(flight *f, whereabouts *stop)
{
    const tree_node *root = (const tree_node *)stop->target;
    still_bounds all = BOUNDS_EMPTY;
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++)
        all = bounds_union(all, node_bounds(root, lane));
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        if (tree_kind(root->child[lane]) != LEAF_PRIMITIVE ||
            bounds_area(node_bounds(root, lane)) < bounds_area(all) * GROUND_SHARE)
            continue;
        const body_record *record = tree_at(stop->tree, root->child[lane]);
        if (is_upright_box(&record->placed) && search_sees(&f->search, record)) {
            f->ground = record;
            f->root_over_ground = *root;
            node_set_child(&f->root_over_ground, lane, BOUNDS_EMPTY, TREE_END);
            stop->target = (const char *)&f->root_over_ground;
            return;
        }
    }
}

STILL_INLINE void report_ground(const search s, const body_record *ground, flyer *const *rays,
                                const eight_entries *entries)
{
    const shape_path path = path_to(ground, true);
    entry_rows rows;
    entry_rows_store(&rows, entries);
    for (uint32_t found = lanes_bits(entries->found); found; found &= found - 1) {
        uint32_t lane = lowest_bit(found);
        probe *p = &rays[lane]->probe;
        float t = rows.normals[lane][3];
        if (!probe_ignores(p, ground) && claim_solid(&s, p, FIND_NEAREST, &path, t))
            report_solid(&s, p, FIND_NEAREST, &path, t, quad_load(rows.normals[lane]));
    }
}

/* For eight rays whose probes are ready. */
STILL_INLINE void try_ground(const flight *f, flyer *const *rays, const eight_queries *queries)
{
    const placed_shape *ground = &f->ground->placed;
    eight_entries entries = enter_upright_boxes(
        from_their_starts(queries->rays.origin, octet_units(&queries->rays), queries->start),
        lanes3_splat(ground->position), lanes3_splat(ground->size));
    if (f->is_unfiltered)
        report_ground(unfiltered(f->search.scene), f->ground, rays, &entries);
    else
        report_ground(f->search, f->ground, rays, &entries);
}

#endif
