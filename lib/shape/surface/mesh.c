/* Checks, builds and reads back meshes. */
#include "lib/shape/surface/mesh.h"

#include "index/base/memory.h"
#include "index/base/pose.h"
#include "index/base/tasks.h"
#include "index/quality/triangles.h"
#include "lib/shape/material.h"

#include <stillframe/mesh.h>

#include <stdio.h>

enum {
    LEAVES_PER_TASK = 4096
};

static material_table table_of(const still_mesh_desc *desc)
{
    return (material_table){desc->materials, desc->material_count, desc->material_indices,
                            desc->triangle_count};
}

static still_status check_sizes(const still_mesh_desc *desc, still_error *error)
{
    if (!desc)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the mesh's descriptor is NULL");
    if (desc->triangle_count == 0)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the mesh has no triangles");
    if (!desc->vertices || !desc->indices)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the mesh's %s are NULL",
                          desc->vertices ? "indices" : "vertices");
    if (desc->triangle_count > STILL_MAX_MESH_TRIANGLES)
        return still_fail(error, STILL_OVER_LIMIT, "the mesh has %zu triangles; the limit is %u",
                          desc->triangle_count, STILL_MAX_MESH_TRIANGLES);
    if (desc->vertex_count > STILL_MAX_MESH_VERTICES)
        return still_fail(error, STILL_OVER_LIMIT, "the mesh has %zu vertices; the limit is %u",
                          desc->vertex_count, STILL_MAX_MESH_VERTICES);
    return executor_check(desc->executor, error);
}

static still_status check_arrays(const still_mesh_desc *desc, still_error *error)
{
    for (size_t i = 0; i < desc->vertex_count; i++) {
        if (!vec3_within(desc->vertices[i], STILL_MAX_COORDINATE)) {
            char name[32];
            (void)snprintf(name, sizeof name, "vertex %zu", i);
            return point_check(desc->vertices[i], name, error);
        }
    }
    for (size_t i = 0; i < 3 * desc->triangle_count; i++)
        if (desc->indices[i] >= desc->vertex_count)
            return still_fail(error, STILL_INVALID_ARGUMENT,
                              "triangle %zu uses vertex %zu, but the mesh has %zu", i / 3,
                              (size_t)desc->indices[i], desc->vertex_count);
    material_table table = table_of(desc);
    return still_materials_check(&table, "triangle", error);
}

/* A mesh on its way, and all that is freed when it arrives. */
typedef struct workshop {
    const still_mesh_desc *desc;
    still_allocator allocator;
    quality_triangles triangles;
    void *scratch;
    quality_build *build;
    still_bounds bounds;
    uint64_t edge_hash;
    triangle_leaf *leaves;
    uint32_t leaf_count;
    column_grid columns;
} workshop;

static void list_triangles(workshop *shop)
{
    quality_item *items = still_quality_items(shop->build);
    uint32_t count = 0;
    shop->bounds = BOUNDS_EMPTY;
    for (uint32_t number = 0; number < shop->desc->triangle_count; number++) {
        still_vec3 corners[3];
        triangle_corners(shop->desc->vertices, shop->desc->indices, number, corners);
        /* A triangle of no area may be what closes a seam. */
        shop->edge_hash ^= still_triangle_edge_hash(corners);
        if (still_triangle_has_no_area(corners))
            continue;
        quality_item item = quality_triangle_item(corners, number);
        shop->bounds = bounds_union(shop->bounds, (still_bounds){item.min, item.max});
        items[count++] = item;
    }
    shop->triangles.count = count;
}

static bool plan(workshop *shop)
{
    uint32_t count = (uint32_t)shop->desc->triangle_count;
    shop->triangles = (quality_triangles){.vertices = shop->desc->vertices,
                                          .indices = shop->desc->indices,
                                          .capacity = count + count / 4 * 3,
                                          .leaf_kind = LEAF_TRIANGLES};
    size_t scratch_size = still_quality_scratch_size(shop->triangles.capacity);
    shop->scratch = still_allocate(&shop->allocator, scratch_size, 1);
    if (!shop->scratch)
        return false;
    shop->build = still_quality_begin_triangles(shop->scratch, &shop->triangles);
    list_triangles(shop);
    still_quality_plan_triangles(shop->build, shop->desc->executor);
    shop->leaf_count = still_quality_leaf_count(shop->build);
    return true;
}

static void fill_leaves(void *data, size_t task)
{
    const workshop *shop = data;
    size_t end = (task + 1) * LEAVES_PER_TASK;
    for (size_t i = task * LEAVES_PER_TASK; i < end && i < shop->leaf_count; i++) {
        triangle_leaf *leaf = &shop->leaves[i];
        for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
            still_vec3 corners[3] = {{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
            if (leaf->number[lane] != STILL_NO_INDEX)
                triangle_corners(shop->desc->vertices, shop->desc->indices, leaf->number[lane],
                                 corners);
            for (int corner = 0; corner < 3; corner++)
                for (int axis = 0; axis < 3; axis++)
                    leaf->corners[axis][corner][lane] = vec3_axis(corners[corner], axis);
        }
    }
}

static bool is_plumb(still_vec3 a, still_vec3 b)
{
    return a.x == b.x && a.z == b.z;
}

/* A ray along y is parallel to a triangle with a plumb edge, and so never hits it. */
static uint32_t boxes_of_all_but_walls(const void *triangles, still_bounds boxes[TREE_WIDTH])
{
    const triangle_leaf *leaf = triangles;
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        still_vec3 a = leaf_corner(leaf, lane, 0), b = leaf_corner(leaf, lane, 1);
        still_vec3 c = leaf_corner(leaf, lane, 2);
        if (leaf->number[lane] != STILL_NO_INDEX && !is_plumb(a, b) && !is_plumb(b, c) &&
            !is_plumb(c, a))
            boxes[count++] =
                quality_padded(bounds_include(bounds_include((still_bounds){a, a}, b), c));
    }
    return count;
}

static void write_tree(workshop *shop, mesh_geometry *mesh, char *tree)
{
    shop->leaves = (triangle_leaf *)(tree + mesh->first_leaf);
    quality_output output = {
        .block = tree, .first_leaf = mesh->first_leaf, .leaf_size = sizeof(triangle_leaf)};
    size_t budget = QUALITY_UNLIMITED;
    still_quality_write(shop->build, &output, &budget);
    run_tasks(shop->desc->executor, fill_leaves, shop,
              (shop->leaf_count + LEAVES_PER_TASK - 1) / LEAVES_PER_TASK);
    still_columns_write(&shop->columns, tree, boxes_of_all_but_walls);
    mesh->columns = shop->columns;
    mesh->geometry.tree = tree;
    mesh->geometry.root = still_quality_root(shop->build);
    mesh->geometry.bounds = shop->bounds;
    mesh->geometry.radius = shop->leaf_count > 0 ? bounds_radius(shop->bounds) : 0;
}

static mesh_geometry *assemble(workshop *shop, still_error *error)
{
    const still_mesh_desc *desc = shop->desc;
    material_table table = table_of(desc);
    uint64_t node_count = still_quality_node_count(shop->build);
    node_count += still_columns_plan(&shop->columns, shop->bounds, shop->leaf_count,
                                     (tree_ref)(node_count * sizeof(tree_node)));
    uint64_t first_leaf = (node_count + node_count % 2) * sizeof(tree_node); /* on a cache line */
    uint64_t tree_size = first_leaf + (uint64_t)shop->leaf_count * sizeof(triangle_leaf);
    size_t header_size = round_up(sizeof(mesh_geometry), CACHE_LINE);
    size_t vertex_size = desc->vertex_count * sizeof(still_vec3);
    size_t index_count = 3 * desc->triangle_count;
    size_t index_size = packed_indices_size(index_count, (uint32_t)desc->vertex_count);
    uint64_t size =
        header_size + tree_size + vertex_size + index_size + still_materials_size(&table);
    bool addressable = tree_size <= UINT32_MAX && size == (size_t)size;
    char *block = addressable ? still_allocate(&shop->allocator, (size_t)size, 1) : NULL;
    if (!block) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }

    mesh_geometry *mesh = (mesh_geometry *)block;
    geometry_init(&mesh->geometry, STILL_SHAPE_MESH, &shop->allocator, still_geometry_free_block);
    mesh->geometry.bytes = (size_t)size;
    char *source = block + header_size + tree_size;
    mesh->vertices = memcpy(source, desc->vertices, vertex_size);
    mesh->indices = pack_indices((uint32_t *)(source + vertex_size), desc->indices, index_count,
                                 (uint32_t)desc->vertex_count);
    still_materials_copy(&table, &mesh->geometry, source + vertex_size + index_size);
    mesh->vertex_count = (uint32_t)desc->vertex_count;
    mesh->triangle_count = (uint32_t)desc->triangle_count;
    mesh->first_leaf = (uint32_t)first_leaf;
    mesh->leaf_count = shop->leaf_count;
    mesh->closed = shop->edge_hash == 0 && shop->leaf_count > 0;
    write_tree(shop, mesh, block + header_size);
    return mesh;
}

const still_geometry *still_mesh_create(const still_mesh_desc *desc, still_error *error)
{
    workshop shop = {.desc = desc};
    if (check_sizes(desc, error) != STILL_OK || check_arrays(desc, error) != STILL_OK ||
        still_allocator_adopt(desc->allocator, &shop.allocator, error) != STILL_OK)
        return NULL;

    uint64_t hash[2] = {STILL_SHAPE_MESH, 0};
    material_table table = table_of(desc);
    still_hash_add(hash, desc->vertices, desc->vertex_count * sizeof(still_vec3));
    still_hash_add(hash, desc->indices, desc->triangle_count * 3 * sizeof(uint32_t));
    still_materials_hash(&table, hash);
    const still_geometry *known = still_cache_find(desc->cache, hash);
    if (known) {
        succeed(error);
        return known;
    }

    if (!plan(&shop)) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    mesh_geometry *mesh = assemble(&shop, error);
    still_deallocate(&shop.allocator, shop.scratch,
                     still_quality_scratch_size(shop.triangles.capacity), 1);
    if (!mesh)
        return NULL;
    memcpy(mesh->geometry.content_hash, hash, sizeof hash);
    return still_cache_keep(desc->cache, hash, &mesh->geometry, error);
}

/* One with nothing in it, for NULL or another kind. */
static const mesh_geometry *mesh_or_none(const still_geometry *geometry)
{
    static const mesh_geometry none;
    return still_geometry_kind(geometry) == STILL_SHAPE_MESH ? as_mesh(geometry) : &none;
}

size_t still_mesh_vertices(const still_geometry *mesh, still_vec3 *vertices, size_t capacity)
{
    const mesh_geometry *from = mesh_or_none(mesh);
    return still_copy_out(vertices, capacity, from->vertices, from->vertex_count, sizeof *vertices);
}

size_t still_mesh_triangles(const still_geometry *mesh, uint32_t *indices, size_t capacity)
{
    const mesh_geometry *from = mesh_or_none(mesh);
    size_t copied = capacity < from->triangle_count ? capacity : from->triangle_count;
    for (size_t i = 0; indices && i < 3 * copied; i++)
        indices[i] = packed_index(from->indices, i);
    return from->triangle_count;
}

bool still_mesh_is_closed(const still_geometry *mesh)
{
    return mesh_or_none(mesh)->closed;
}
