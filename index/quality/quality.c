/* Lays out a build and takes it through its stages. */
#include "index/quality/build.h"

#include "index/base/tasks.h"

enum {
    /* Tasks are split one level at a time until there are about this many to share out. */
    SPREAD_TASKS = 128,
    /* A smaller task is not worth waking a thread for. */
    SPREAD_LEAST_ITEMS = 2048,
};

/* A triangle's box is snug while bounds_area is within this many times its longest normal
 * component, which is twice its largest shadow. */
#define SNUG_BOX 4

size_t still_quality_scratch_size(uint32_t count)
{
    /* Items have two halves, and a binary tree has fewer than two nodes for each item. */
    uint64_t size =
        sizeof(quality_build) + 2 * (uint64_t)count * (sizeof(quality_item) + sizeof(binary_node));
    return count <= INT32_MAX && size == (size_t)size ? (size_t)size : SIZE_MAX;
}

static void start_writer(quality_build *build)
{
    writer *walk = &build->writer;
    walk->pending[0] = (pending_node){0, 0, 0};
    walk->node_count = walk->pending_count = build->count > 0;
    walk->leaf_count = 0;
}

static quality_build *lay_out(void *scratch, uint32_t capacity, const quality_triangles *triangles)
{
    quality_build *build = scratch;
    build->capacity = capacity;
    build->items = (quality_item *)(build + 1);
    build->nodes = (binary_node *)(build->items + 2 * (size_t)capacity);
    build->triangles = triangles;
    build->leaf_toll = LEAST_AREA;
    return build;
}

static void start(quality_build *build, uint32_t count)
{
    build->stage = count > 0 ? STAGE_SPLIT : STAGE_COUNT;
    build->count = count;
    atomic_init(&build->nodes_used, 1);
    splitter_start(&build->splitter, (split_task){.count = count, .room_end = build->capacity});
    build->pricer.path_length = 1;
    build->pricer.priced_count = 0;
    build->pricer.path[0] = 0;
    build->pricer.children_seen[0] = 0;
    start_writer(build);
}

quality_build *still_quality_begin(void *scratch, uint32_t count)
{
    quality_build *build = lay_out(scratch, count, NULL);
    start(build, count);
    return build;
}

quality_build *still_quality_begin_triangles(void *scratch, const quality_triangles *triangles)
{
    return lay_out(scratch, triangles->capacity, triangles);
}

quality_item *still_quality_items(quality_build *build)
{
    return build->items;
}

static bool split_all(quality_build *build, splitter *state, size_t *budget)
{
    split_function *split = STILL_ISA_PICK(still_quality_split);
    while (state->task_count > 0 && *budget > 0)
        split(build, state, budget);
    return state->task_count == 0;
}

bool still_quality_plan(quality_build *build, size_t *budget)
{
    if (build->stage == STAGE_SPLIT && split_all(build, &build->splitter, budget))
        build->stage = STAGE_PRICE;
    if (build->stage == STAGE_PRICE && STILL_ISA_PICK(still_quality_price)(build, budget))
        build->stage = STAGE_COUNT;
    if (build->stage == STAGE_COUNT && still_quality_emit(build, NULL, budget)) {
        build->node_count = build->writer.node_count;
        build->leaf_count = build->writer.leaf_count;
        start_writer(build);
        build->stage = STAGE_WRITE;
    }
    return build->stage == STAGE_WRITE;
}

typedef struct frontier {
    quality_build *build;
    uint32_t count;
    split_task tasks[2 * SPREAD_TASKS];
} frontier;

/* Task i leaves its parts at i and count + i. */
static void split_once(void *data, size_t index)
{
    frontier *open = data;
    splitter state;
    splitter_start(&state, open->tasks[index]);
    size_t budget = QUALITY_UNLIMITED;
    while (state.task_count == 1)
        STILL_ISA_PICK(still_quality_split)(open->build, &state, &budget);
    open->tasks[index] = state.tasks[0];
    open->tasks[open->count + index] = state.tasks[1];
}

static void split_to_the_end(void *data, size_t index)
{
    frontier *open = data;
    splitter state;
    splitter_start(&state, open->tasks[index]);
    size_t budget = QUALITY_UNLIMITED;
    split_all(open->build, &state, &budget);
}

/* Puts the tasks of at least `least` items first, and counts them. */
static uint32_t bring_forward(split_task *tasks, uint32_t count, uint32_t least)
{
    uint32_t large = 0;
    for (uint32_t i = 0; i < count; i++) {
        split_task task = tasks[i];
        if (task.count >= least) {
            tasks[i] = tasks[large];
            tasks[large++] = task;
        }
    }
    return large;
}

static void split_spread(quality_build *build, const still_executor *executor)
{
    frontier open = {build, 1, {build->splitter.tasks[0]}};
    uint32_t least = SPREAD_LEAST_ITEMS + build->count / (SPREAD_TASKS / 2);
    while (open.count <= SPREAD_TASKS) {
        uint32_t large = bring_forward(open.tasks, open.count, least);
        if (large == 0)
            break;
        run_tasks(executor, split_once, &open, large);
        open.count += large;
    }
    run_tasks(executor, split_to_the_end, &open, open.count);
    build->splitter.task_count = 0;
}

/* The area of a typical triangle's box, once cuts have made it fit. Widths are averaged, so that
 * one huge triangle counts for little. */
static float typical_area(const quality_build *build)
{
    double widths = 0;
    for (uint32_t i = 0; i < build->count; i++) {
        const quality_item *item = &build->items[i];
        still_vec3 corners[3];
        triangle_corners(build->triangles->vertices, build->triangles->indices, item->id, corners);
        still_vec3 normal =
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        widths += sqrtf(float_min(bounds_area(item_bounds(item)), SNUG_BOX * vec3_max_abs(normal)));
    }
    double mean = widths / build->count;
    return (float)(mean * mean);
}

void still_quality_plan_triangles(quality_build *build, const still_executor *executor)
{
    start(build, build->triangles->count);
    size_t budget = QUALITY_UNLIMITED;
    if (build->count > 0) {
        build->leaf_toll = float_max(typical_area(build), LEAST_AREA);
        split_spread(build, executor);
        still_quality_reinsert(build);
    }
    still_quality_plan(build, &budget);
}

uint32_t still_quality_node_count(const quality_build *build)
{
    return build->node_count;
}

uint32_t still_quality_leaf_count(const quality_build *build)
{
    return build->leaf_count;
}

tree_ref still_quality_root(const quality_build *build)
{
    return build->count > 0 ? TREE_NODE : TREE_END;
}

bool still_quality_write(quality_build *build, const quality_output *output, size_t *budget)
{
    return still_quality_emit(build, output, budget);
}
