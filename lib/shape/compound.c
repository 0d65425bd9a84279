/* Compounds, and the wrappers that hold a shape with an offset. */
#include "lib/shape/compound.h"

#include "index/base/memory.h"
#include "index/quality/quality.h"
#include "lib/shape/material.h"

_Static_assert(STILL_MAX_COMPOUND_DEPTH + 1 <= COMPOUND_MAX_LEVELS, "a body's offset is a level");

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

static void destroy_compound(still_geometry *geometry)
{
    const compound_geometry *compound = as_compound(geometry);
    for (uint32_t i = 0; i < compound->part_count; i++)
        still_geometry_release(compound->parts[i].geometry);
    still_geometry_free_block(geometry);
}

static void start_compound(compound_geometry *compound, const still_allocator *allocator)
{
    *compound = (compound_geometry){.levels = 1, .scales = {1, 1}};
    geometry_init(&compound->geometry, STILL_SHAPE_COMPOUND, allocator, destroy_compound);
    compound->geometry.bounds = BOUNDS_EMPTY;
    compound->geometry.content_hash[0] = STILL_SHAPE_COMPOUND;
}

static void set_balls(compound_geometry *compound, uint32_t first, still_vec3 centre, float radius)
{
    for (uint32_t i = first; i < COMPOUND_BALLS; i++) {
        for (int axis = 0; axis < 3; axis++)
            compound->ball_centres[axis][i] = vec3_axis(centre, axis);
        compound->ball_radii[i] = radius;
    }
}

/* Takes a part into the compound's totals, and returns its box for the tree. */
static still_bounds account_for(compound_geometry *compound, const placed_shape *part)
{
    still_geometry *whole = &compound->geometry;
    still_bounds box = still_placed_bounds(part);
    float pad = still_placed_pad(part);
    float radius = still_placed_radius(part), reach = vec3_length(part->position) + radius;
    whole->bounds = bounds_union(whole->bounds, box);
    whole->radius = float_max(whole->radius, reach * (1 + 4 * FLT_EPSILON));
    whole->margin = float_max(whole->margin, pad);
    hash_part(whole->content_hash, part);
    if (compound->part_count < COMPOUND_BALLS)
        set_balls(compound, compound->part_count, part->position, radius);
    else
        set_balls(compound, 0, (still_vec3){0, 0, 0}, whole->radius);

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
    start_compound(compound, allocator);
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

static placed_shape place_part(const still_compound_desc *desc, uint32_t index)
{
    placed_shape part = still_place(&desc->parts[index].shape, desc->parts[index].pose);
    part.tag = index;
    return part;
}

static material_table materials_of(const still_compound_desc *desc)
{
    return (material_table){desc->materials, desc->material_count, desc->material_indices,
                            desc->part_count};
}

static still_status check_desc(const still_compound_desc *desc, still_error *error)
{
    if (!desc)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the compound's descriptor is NULL");
    if (desc->part_count == 0 || !desc->parts)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the compound has no parts");
    if (desc->part_count > STILL_MAX_COMPOUND_PARTS)
        return still_fail(error, STILL_OVER_LIMIT, "%zu parts are more than the limit of %d",
                          desc->part_count, STILL_MAX_COMPOUND_PARTS);
    material_table table = materials_of(desc);
    return still_materials_check(&table, "part", error);
}

static still_status check_totals(const compound_geometry *compound, still_error *error)
{
    if (compound->levels > STILL_MAX_COMPOUND_DEPTH)
        return still_fail(error, STILL_OVER_LIMIT, "compounds nest deeper than the limit of %d",
                          STILL_MAX_COMPOUND_DEPTH);
    if (compound->leaf_count > STILL_MAX_COMPOUND_PARTS)
        return still_fail(error, STILL_OVER_LIMIT,
                          "with those of nested compounds, there are more parts than the limit "
                          "of %d",
                          STILL_MAX_COMPOUND_PARTS);
    float reach = bounds_largest_coordinate(compound->geometry.bounds);
    if (reach > STILL_MAX_COORDINATE)
        return still_fail(error, STILL_OVER_LIMIT, "it reaches %g m, beyond the limit of %g m",
                          reach, STILL_MAX_COORDINATE);
    return STILL_OK;
}

static still_status add_part(compound_geometry *compound, const still_compound_desc *desc,
                             uint32_t index, quality_item *item, still_error *error)
{
    still_status status = still_shape_check(&desc->parts[index].shape, error);
    if (status == STILL_OK)
        status = pose_check(desc->parts[index].pose, error);
    if (status != STILL_OK)
        return status;
    placed_shape part = place_part(desc, index);
    *item = quality_item_of(account_for(compound, &part), index, placed_leaf_kind(&part));
    status = point_check(part.position, "the position with the offset", error);
    return status != STILL_OK ? status : check_totals(compound, error);
}

static bool add_parts(compound_geometry *compound, const still_compound_desc *desc,
                      quality_item *items, still_error *error)
{
    still_error cause;
    for (uint32_t i = 0; i < desc->part_count; i++) {
        if (add_part(compound, desc, i, &items[i], &cause) != STILL_OK) {
            (void)still_fail(error, cause.status, "part %u: %s", i, cause.message);
            return false;
        }
    }
    material_table table = materials_of(desc);
    still_materials_hash(&table, compound->geometry.content_hash);
    return true;
}

/* The builder numbers its leaves in an order of its own, but parts stay in the caller's. */
static void point_at_parts(tree_node *nodes, uint32_t node_count, const quality_output *output)
{
    for (uint32_t i = 0; i < node_count; i++) {
        for (int lane = 0; lane < TREE_WIDTH; lane++) {
            tree_ref *child = &nodes[i].child[lane];
            uint32_t kind = tree_kind(*child);
            if (kind == TREE_NODE || kind == TREE_END)
                continue;
            uint32_t leaf = (*child - kind - output->first_leaf) / output->leaf_size;
            *child = (output->first_leaf + output->order[leaf] * output->leaf_size) | kind;
        }
    }
}

/* One block holds the header, the nodes, the parts and the materials. */
static const still_geometry *assemble(const compound_geometry *header,
                                      const still_compound_desc *desc, quality_build *build,
                                      quality_output output, still_error *error)
{
    size_t budget = QUALITY_UNLIMITED;
    still_quality_plan(build, &budget);
    uint32_t node_count = still_quality_node_count(build);
    material_table table = materials_of(desc);
    size_t nodes_at = round_up(sizeof *header, CACHE_LINE);
    size_t parts_at = nodes_at + node_count * sizeof(tree_node);
    size_t materials_at = parts_at + desc->part_count * sizeof(placed_shape);
    size_t bytes = materials_at + still_materials_size(&table);
    char *block = still_allocate(&header->geometry.allocator, bytes, 1);
    if (!block) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }

    output.block = block + nodes_at;
    output.first_leaf = (uint32_t)(parts_at - nodes_at);
    still_quality_write(build, &output, &budget);
    point_at_parts((tree_node *)output.block, node_count, &output);
    placed_shape *parts = (placed_shape *)(block + parts_at);
    for (uint32_t i = 0; i < desc->part_count; i++) {
        parts[i] = place_part(desc, i);
        still_geometry_retain(parts[i].geometry);
    }

    compound_geometry *compound = memcpy(block, header, sizeof *header);
    compound->parts = parts;
    compound->geometry.tree = output.block;
    compound->geometry.root = still_quality_root(build);
    compound->geometry.bytes = bytes;
    still_materials_copy(&table, &compound->geometry, block + materials_at);
    return &compound->geometry;
}

const still_geometry *still_compound_create(const still_compound_desc *desc, still_error *error)
{
    still_allocator allocator;
    if (check_desc(desc, error) != STILL_OK ||
        still_allocator_adopt(desc->allocator, &allocator, error) != STILL_OK)
        return NULL;

    uint32_t count = (uint32_t)desc->part_count;
    size_t order_at = round_up(still_quality_scratch_size(count), sizeof(uint32_t));
    size_t scratch_size = order_at + count * sizeof(uint32_t);
    char *scratch = still_allocate(&allocator, scratch_size, 1);
    if (!scratch) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }

    compound_geometry header;
    start_compound(&header, &allocator);
    quality_build *build = still_quality_begin(scratch, count);
    quality_output output = {.leaf_size = sizeof(placed_shape),
                             .order = (uint32_t *)(scratch + order_at)};
    const uint64_t *key = header.geometry.content_hash;
    const still_geometry *made = NULL;
    if (add_parts(&header, desc, still_quality_items(build), error)) {
        made = still_cache_find(desc->cache, key);
        if (made)
            succeed(error);
        else
            made = still_cache_keep(desc->cache, key, assemble(&header, desc, build, output, error),
                                    error);
    }
    still_deallocate(&allocator, scratch, scratch_size, 1);
    return made;
}

size_t still_compound_parts(const still_geometry *compound, still_part *parts, size_t capacity)
{
    if (still_geometry_kind(compound) != STILL_SHAPE_COMPOUND)
        return 0;
    uint32_t count = as_compound(compound)->part_count;
    for (uint32_t i = 0; parts && i < count && i < capacity; i++) {
        const placed_shape *part = &as_compound(compound)->parts[i];
        parts[i] = (still_part){still_placed_get_shape(part), placed_pose(part)};
    }
    return count;
}
