/* Builds the public index, and checks what its walks are given. */
#include "index/quality/box_index.h"

#include "index/base/memory.h"
#include "index/base/pose.h"
#include "index/quality/quality.h"

static bool has_nan(still_bounds box)
{
    return !vec3_within(box.min, INFINITY) || !vec3_within(box.max, INFINITY);
}

static bool is_inverted(still_bounds box)
{
    return !bounds_touch(box, box);
}

/* Counts the boxes that are not empty. */
static still_status check_boxes(const still_index_desc *desc, uint32_t *count, still_error *error)
{
    if (!desc)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the index's descriptor is NULL");
    if (desc->box_count > STILL_MAX_INDEX_BOXES)
        return still_fail(error, STILL_OVER_LIMIT, "the index has %zu boxes; the limit is %u",
                          desc->box_count, STILL_MAX_INDEX_BOXES);
    if (desc->box_count > 0 && !desc->boxes)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the index's boxes are NULL");
    for (size_t i = 0; i < desc->box_count; i++) {
        still_bounds box = desc->boxes[i];
        if (has_nan(box))
            return still_fail(error, STILL_INVALID_ARGUMENT, "box %zu has a NaN", i);
        if (is_inverted(box))
            continue;
        float largest = bounds_largest_coordinate(box);
        if (largest > STILL_MAX_COORDINATE)
            return still_fail(error, isinf(largest) ? STILL_INVALID_ARGUMENT : STILL_OVER_LIMIT,
                              "box %zu reaches %g m from the origin; the limit is %g m", i, largest,
                              STILL_MAX_COORDINATE);
        ++*count;
    }
    return STILL_OK;
}

static quality_build *plan(void *scratch, const still_index_desc *desc, uint32_t count)
{
    quality_build *build = still_quality_begin(scratch, count);
    quality_item *item = still_quality_items(build);
    for (uint32_t i = 0; i < desc->box_count; i++) {
        still_bounds box = desc->boxes[i];
        if (!is_inverted(box))
            *item++ = quality_item_of(quality_padded(box), i, LEAF_BOX);
    }
    size_t budget = QUALITY_UNLIMITED;
    still_quality_plan(build, &budget);
    return build;
}

static still_index *assemble(quality_build *build, const still_bounds *boxes, uint32_t count,
                             uint32_t *order, const still_allocator *allocator)
{
    size_t header_size = round_up(sizeof(still_index), CACHE_LINE);
    uint32_t first_leaf = still_quality_node_count(build) * (uint32_t)sizeof(tree_node);
    size_t bytes = header_size + first_leaf + count * sizeof(box_leaf);
    still_index *index = still_allocate(allocator, bytes, 1);
    if (!index)
        return NULL;
    char *tree = (char *)index + header_size;
    *index = (still_index){tree, still_quality_root(build), bytes, *allocator};

    size_t budget = QUALITY_UNLIMITED;
    still_quality_write(build, &(quality_output){tree, first_leaf, sizeof(box_leaf), order},
                        &budget);
    box_leaf *leaves = (box_leaf *)(tree + first_leaf);
    for (uint32_t i = 0; i < count; i++)
        leaves[i] = (box_leaf){boxes[order[i]], order[i]};
    return index;
}

still_index *still_index_create(const still_index_desc *desc, still_error *error)
{
    uint32_t count = 0;
    still_allocator allocator;
    if (check_boxes(desc, &count, error) != STILL_OK ||
        still_allocator_adopt(desc->allocator, &allocator, error) != STILL_OK)
        return NULL;

    size_t scratch_size = still_quality_scratch_size(count);
    void *scratch = still_allocate(&allocator, scratch_size, 1);
    uint32_t *order = still_allocate(&allocator, count, sizeof *order);
    still_index *index = NULL;
    if (scratch && order)
        index = assemble(plan(scratch, desc, count), desc->boxes, count, order, &allocator);
    still_deallocate(&allocator, order, count, sizeof *order);
    still_deallocate(&allocator, scratch, scratch_size, 1);
    (void)(index ? succeed(error) : still_fail_out_of_memory(error));
    return index;
}

void still_index_destroy(still_index *index)
{
    if (!index)
        return;
    still_allocator allocator = index->allocator;
    still_deallocate(&allocator, index, index->bytes, 1);
}

static still_status refuse_null(const still_index *index, still_error *error)
{
    return still_fail(error, STILL_INVALID_ARGUMENT, "the %s is NULL", index ? "visitor" : "index");
}

static still_status walk_checked(const still_index *index, const near_walk *walk,
                                 still_error *error)
{
    if (!index || !walk->visit)
        return refuse_null(index, error);
    if (isnan(walk->reach))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the reach is NaN");
    still_status status =
        point_check(walk->origin, walk->direction ? "the ray's origin" : "the point", error);
    if (status == STILL_OK && walk->direction)
        status = direction_check(*walk->direction, "the ray's direction", error);
    if (status != STILL_OK)
        return status;
    STILL_ISA_PICK(still_box_index_near)(index, walk);
    return succeed(error);
}

still_status still_index_walk_ray(const still_index *index, still_vec3 origin, still_vec3 direction,
                                  float reach, still_index_near_visitor *visit, void *context,
                                  still_error *error)
{
    return walk_checked(index, &(near_walk){origin, &direction, reach, visit, context}, error);
}

still_status still_index_walk_near(const still_index *index, still_vec3 point, float reach,
                                   still_index_near_visitor *visit, void *context,
                                   still_error *error)
{
    return walk_checked(index, &(near_walk){point, NULL, reach, visit, context}, error);
}

still_status still_index_walk_box(const still_index *index, still_bounds region,
                                  still_index_visitor *visit, void *context, still_error *error)
{
    if (!index || !visit)
        return refuse_null(index, error);
    if (has_nan(region))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the region has a NaN");
    STILL_ISA_PICK(still_box_index_region)(index, &region, visit, context);
    return succeed(error);
}
