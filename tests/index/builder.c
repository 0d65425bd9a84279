#include "index/base/memory.h"
#include "index/quality/quality.h"
#include "tests/index/tree_check.h"

enum {
    LEAF_SIZE = 8,
    MOST_BOXES = 20000
};

typedef struct built {
    uint32_t count, first_leaf;
    still_bounds boxes[MOST_BOXES];
    uint32_t order[MOST_BOXES];
    bool seen[MOST_BOXES];
    tree_node nodes[MOST_BOXES];
    tree_shape shape;
    size_t work, calls;
} built;

static built first, second;

static uint32_t kind_of(uint32_t id)
{
    return 1 + id % 6;
}

static void leaf_is_its_item(void *context, tree_ref ref, still_bounds box)
{
    built *tree = context;
    uint32_t place = (ref - tree->first_leaf) / LEAF_SIZE;
    assert_in_range(place, 0, tree->count - 1);
    uint32_t id = tree->order[place];
    assert_false(tree->seen[id]);
    tree->seen[id] = true;
    assert_int_equal(tree_kind(ref), kind_of(id));
    assert_memory_equal(&box, &tree->boxes[id], sizeof box);
}

static void build(built *tree, layout kind, uint32_t count, size_t slice)
{
    still_allocator heap;
    assert_ok(still_allocator_adopt(NULL, &heap, NULL));
    size_t size = still_quality_scratch_size(count);
    void *scratch = memset(still_allocate(&heap, size, 1), (int)slice, size);
    quality_build *job = still_quality_begin(scratch, count);
    rng r = {count};
    for (uint32_t i = 0; i < count; i++) {
        tree->boxes[i] = layout_box(kind, i, &r);
        tree->seen[i] = false;
        still_quality_items(job)[i] = quality_item_of(tree->boxes[i], i, kind_of(i));
    }

    tree->count = count;
    tree->work = tree->calls = 0;
    for (bool done = false; !done; tree->calls++) {
        size_t budget = slice;
        if (still_quality_plan(job, &budget)) {
            tree->first_leaf = still_quality_node_count(job) * (uint32_t)sizeof(tree_node);
            quality_output output = {(char *)tree->nodes, tree->first_leaf, LEAF_SIZE, tree->order};
            done = still_quality_write(job, &output, &budget);
        }
        tree->work += slice - budget;
    }
    tree->shape = check_tree((char *)tree->nodes, still_quality_root(job), leaf_is_its_item, tree);
    assert_int_equal(tree->shape.leaves, count);
    assert_int_equal(tree->shape.nodes, still_quality_node_count(job));
    still_deallocate(&heap, scratch, size, 1);
}

static void assert_same_trees(void)
{
    assert_int_equal(first.first_leaf, second.first_leaf);
    assert_memory_equal(first.nodes, second.nodes, first.first_leaf);
    assert_memory_equal(first.order, second.order, first.count * sizeof *first.order);
}

static void every_box_is_one_leaf_at_every_small_count(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        for (uint32_t count = 0; count <= 70; count++) {
            build(&first, kind, count, QUALITY_UNLIMITED);
            assert_true(count > TREE_WIDTH || first.shape.nodes == (count > 0));
        }
    }
}

static void no_layout_makes_the_work_quadratic_or_the_nodes_sparse(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        build(&first, kind, MOST_BOXES, QUALITY_UNLIMITED);
        assert_in_range(first.work / MOST_BOXES, 1, 5 * QUALITY_WORK_PER_ITEM);
        assert_in_range(first.shape.nodes, MOST_BOXES / 7, MOST_BOXES / 4);
    }
}

static void a_resumed_build_equals_one_made_in_one_go(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        build(&first, kind, 1500, QUALITY_UNLIMITED);
        assert_int_equal(first.calls, 1);
        for (size_t slice = 1; slice < 1000; slice *= 29) {
            build(&second, kind, 1500, slice);
            assert_same_trees();
            assert_true(second.calls * (slice + 200) >= first.work);
        }
    }
}

static void every_instruction_set_builds_the_same_tree(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        build(&first, kind, 1000, QUALITY_UNLIMITED);
        for (int isa = 0; use_isa(isa); isa++) {
            build(&second, kind, 1000, QUALITY_UNLIMITED);
            assert_same_trees();
        }
    }
}

static void a_huge_box_swells_no_node_below_the_root(void **state)
{
    (void)state;
    build(&first, LAYOUT_HUGE_AMONG_TINY, 5000, QUALITY_UNLIMITED);
    assert_true(first.shape.node_area < bounds_area(first.boxes[0]) / 10);
}

static void a_far_outlier_swells_no_node_below_the_root(void **state)
{
    (void)state;
    build(&first, LAYOUT_OUTLIER, 5000, QUALITY_UNLIMITED);
    assert_true(first.shape.node_area < 1e6);
}

static void boxes_that_mostly_overlap_get_a_shallow_tree(void **state)
{
    (void)state;
    build(&first, LAYOUT_LONG, 5000, QUALITY_UNLIMITED);
    assert_in_range(first.shape.depth, 5, 8);
}

static void scattered_boxes_get_a_tree_near_to_a_regular_grid(void **state)
{
    (void)state;
    build(&first, LAYOUT_SCATTERED, 4096, QUALITY_UNLIMITED);
    /* Cutting the 100 m cube into eight, three times over, gives 2 + 4 + 8 times its area. */
    assert_true(first.shape.node_area < 14 * 3 * 100 * 100);
}

static void an_impossible_count_asks_for_impossible_memory(void **state)
{
    (void)state;
    assert_true(still_quality_scratch_size(UINT32_MAX) == SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_box_is_one_leaf_at_every_small_count),
        cmocka_unit_test(no_layout_makes_the_work_quadratic_or_the_nodes_sparse),
        cmocka_unit_test(a_resumed_build_equals_one_made_in_one_go),
        cmocka_unit_test(every_instruction_set_builds_the_same_tree),
        cmocka_unit_test(a_huge_box_swells_no_node_below_the_root),
        cmocka_unit_test(a_far_outlier_swells_no_node_below_the_root),
        cmocka_unit_test(boxes_that_mostly_overlap_get_a_shallow_tree),
        cmocka_unit_test(scattered_boxes_get_a_tree_near_to_a_regular_grid),
        cmocka_unit_test(an_impossible_count_asks_for_impossible_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
