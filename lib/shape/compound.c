/* Compounds, and the wrappers that hold a shape with an offset. */
#include "lib/shape/compound.h"

#include "index/base/memory.h"

/* A tree of one node and one leaf, in one block with its header. */
typedef struct offset_wrapper {
    compound_geometry compound;
    tree_node node;
    placed_shape part;
} offset_wrapper;

static void hash_part(uint64_t hash[2], const placed_shape *part)
{
    /* All that comes before the pointer, which has no padding in it. */
    enum {
        FIELD_BYTES = offsetof(placed_shape, tag) + sizeof(uint32_t)
    };
    unsigned char record[FIELD_BYTES + 2 * sizeof(uint64_t)] = {0};
    memcpy(record, part, FIELD_BYTES);
    if (part->geometry)
        memcpy(record + FIELD_BYTES, part->geometry->content_hash, 2 * sizeof(uint64_t));
    still_hash_add(hash, record, sizeof record);
}

static void destroy_wrapper(still_geometry *geometry)
{
    still_geometry_release(as_compound(geometry)->parts[0].geometry);
    still_geometry_free_block(geometry);
}

static void start_compound(compound_geometry *compound, const still_allocator *allocator,
                           void (*destroy)(still_geometry *geometry))
{
    *compound = (compound_geometry){.levels = 1, .scales = {1, 1}};
    geometry_init(&compound->geometry, STILL_SHAPE_COMPOUND, allocator, destroy);
    compound->geometry.bounds = BOUNDS_EMPTY;
    compound->geometry.content_hash[0] = STILL_SHAPE_COMPOUND;
}

/* Takes a part into the compound's totals, and returns its box for the tree. */
static still_bounds account_for(compound_geometry *compound, const placed_shape *part)
{
    still_geometry *whole = &compound->geometry;
    still_bounds box = still_placed_bounds(part);
    float pad = still_placed_pad(part);
    float reach = vec3_length(part->position) + still_placed_radius(part);
    whole->bounds = bounds_union(whole->bounds, box);
    whole->radius = float_max(whole->radius, reach * (1 + 4 * FLT_EPSILON));
    whole->margin = float_max(whole->margin, pad);
    hash_part(whole->content_hash, part);

    const compound_geometry *nested =
        part->kind == STILL_SHAPE_COMPOUND ? as_compound(part->geometry) : NULL;
    compound->part_count++;
    compound->leaf_count += nested ? nested->leaf_count : 1;
    if (nested && nested->levels >= compound->levels)
        compound->levels = nested->levels + 1;
    if (part->geometry) {
        scale_range range = scale_range_of(part->geometry, part->size);
        compound->scales.least = double_min(compound->scales.least, range.least);
        compound->scales.greatest = double_max(compound->scales.greatest, range.greatest);
    }
    return bounds_grow(box, pad);
}

const still_geometry *still_offset_wrap(const placed_shape *part, const still_allocator *allocator)
{
    offset_wrapper *wrapper = still_allocate(allocator, 1, sizeof *wrapper);
    if (!wrapper)
        return NULL;
    wrapper->part = *part;
    wrapper->part.tag = STILL_NO_INDEX;
    still_geometry_retain(part->geometry);

    compound_geometry *compound = &wrapper->compound;
    start_compound(compound, allocator, destroy_wrapper);
    compound->parts = &wrapper->part;
    compound->geometry.tree = (const char *)wrapper;
    compound->geometry.root = offsetof(offset_wrapper, node);
    compound->geometry.bytes = sizeof *wrapper;
    node_set_child(&wrapper->node, 0, account_for(compound, &wrapper->part),
                   offsetof(offset_wrapper, part) | placed_leaf_kind(part));
    for (uint32_t lane = 1; lane < TREE_WIDTH; lane++)
        node_set_child(&wrapper->node, lane, BOUNDS_EMPTY, TREE_END);
    return &compound->geometry;
}
