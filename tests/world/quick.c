/* The quick builder, the editor, and the boxes that they are given. */
#include "index/quick/edit.h"
#include "index/quick/paced.h"
#include "lib/scene/tier.h"
#include "tests/index/tree_check.h"
#include "tests/rays/stage.h"

enum {
    MOST_ITEMS = 3000,
    LEAF_SIZE = 32,
    FIRST_NODE = MOST_ITEMS * LEAF_SIZE,
    MOST_NODES = MOST_ITEMS,
};

static alignas(64) char scratch[MOST_ITEMS * 80];
static alignas(64) char block[FIRST_NODE + MOST_NODES * sizeof(tree_node)];
static quick_box items[MOST_ITEMS];

static void set_item(uint32_t i, still_bounds box)
{
    items[i] = quick_box_of(box, i * LEAF_SIZE | LEAF_PRIMITIVE);
}

/* Lanes may be empty anywhere. Counts how often each item is met. */
static void walk(tree_ref ref, still_bounds box, uint32_t depth, uint8_t *met, tree_shape *shape)
{
    if (ref == TREE_END)
        return;
    if (tree_kind(ref) != TREE_NODE) {
        still_bounds own = quick_box_bounds(&items[ref / LEAF_SIZE]);
        assert_memory_equal(&box, &own, sizeof box);
        met[ref / LEAF_SIZE]++;
        return;
    }
    assert_true(depth < TREE_MAX_DEPTH);
    shape->nodes++;
    shape->node_area += depth > 0 && !bounds_is_empty(box) ? bounds_area(box) : 0;
    const tree_node *node = tree_at(block, ref);
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        still_bounds inner = node_bounds(node, lane);
        assert_true(depth == 0 || bounds_is_empty(inner) || bounds_hold(box, inner));
        walk(node->child[lane], inner, depth + 1, met, shape);
    }
}

static tree_shape check_items(tree_ref root, uint32_t count)
{
    uint8_t met[MOST_ITEMS] = {0};
    tree_shape shape = {0};
    walk(root, BOUNDS_EMPTY, 0, met, &shape);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(met[i], items[i].ref != TREE_END);
    return shape;
}

static tree_ref build(quick_tree *tree, uint32_t count, bool same_items)
{
    assert_true(still_quick_bytes(MOST_ITEMS) <= sizeof scratch);
    if (!same_items)
        still_quick_init(tree, scratch, MOST_ITEMS);
    memcpy(tree->boxes, items, count * sizeof *items);
    return still_quick_build(tree, count, same_items, block, FIRST_NODE);
}

/* In the smallest steps, which it counts. */
static tree_ref build_paced(quick_tree *tree, uint32_t count, uint32_t *steps)
{
    static uint64_t roots[MOST_ITEMS];
    quick_planner planner;
    still_quick_init(tree, scratch, count);
    memcpy(tree->boxes, items, count * sizeof *items);
    still_quick_begin(tree, &planner, count, roots);
    for (*steps = 1; !still_quick_advance(tree, &planner, &(size_t){1});)
        ++*steps;
    tree_ref root = still_quick_write_some(tree, block, 0, 0);
    for (uint32_t node = 0; node < tree->node_count; node++)
        assert_int_equal(still_quick_write_some(tree, block, node, node + 1), root);
    return root;
}

static void scatter(uint32_t count, rng *r)
{
    for (uint32_t i = 0; i < count; i++)
        set_item(i, bounds_around(random_in_cube(r, -100, 100), (still_vec3){1, 1, 1}));
}

static void every_layout_gives_a_tree_of_all_its_items_within_the_limits(void **state)
{
    (void)state;
    const uint32_t counts[] = {0, 1, 8, 9, 40, 41, 300, QUICK_STEP_ITEMS + 1, MOST_ITEMS};
    rng r = {1};
    for (int isa = 0; use_isa(isa); isa++) {
        for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
            for (size_t n = 0; n < sizeof counts / sizeof *counts; n++) {
                for (uint32_t i = 0; i < counts[n]; i++) {
                    set_item(i, layout_box(kind, i, &r));
                    if (n % 2 && random_below(&r, 5) == 0)
                        items[i] = quick_box_of(BOUNDS_EMPTY, TREE_END);
                }
                quick_tree tree;
                tree_shape shape = check_items(build(&tree, counts[n], false), counts[n]);
                assert_int_equal(shape.nodes, tree.node_count);
                assert_true(shape.nodes <= quick_node_limit(counts[n]));
                shape = check_items(build_paced(&tree, counts[n], &(uint32_t){0}), counts[n]);
                assert_int_equal(shape.nodes, tree.node_count);
                assert_true(shape.nodes <= quick_node_limit(counts[n]));
            }
        }
    }
}

/* Each clump parts from the rest at a bit of its own, and all boxes are vast, so the cheapest tree
 * would be a chain of nodes that each hold one clump. */
static void a_staircase_of_clumps_stays_within_the_depth_limit(void **state)
{
    (void)state;
    const uint32_t count = 7 * 3 * 18;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t axis = i / 7 % 3;
        float far = ldexpf(1, 18 - (int)(i / 21));
        still_vec3 at = {axis == 0 ? far : 0, axis == 1 ? far : 0, axis == 2 ? far : 0};
        set_item(i, bounds_grow((still_bounds){at, at}, 0x1p22f));
    }
    quick_tree tree;
    check_items(build(&tree, count, false), count);
    assert_true(tree.depth <= 4);
    check_items(build_paced(&tree, count, &(uint32_t){0}), count);
    assert_true(tree.depth <= 4);
}

static void a_paced_plan_takes_small_steps_to_nearly_as_good_a_tree(void **state)
{
    (void)state;
    rng r = {5};
    quick_tree tree;
    scatter(MOST_ITEMS, &r);
    double at_once = check_items(build(&tree, MOST_ITEMS, false), MOST_ITEMS).node_area;
    uint32_t steps;
    assert_true(check_items(build_paced(&tree, MOST_ITEMS, &steps), MOST_ITEMS).node_area <
                1.1 * at_once);
    const uint32_t passes = 10;
    assert_true(steps >= passes * MOST_ITEMS / QUICK_STEP_ITEMS);
}

static void one_far_or_huge_item_spoils_no_node_of_the_others(void **state)
{
    (void)state;
    rng r = {2};
    quick_tree tree;
    scatter(MOST_ITEMS, &r);
    double plain = check_items(build(&tree, MOST_ITEMS, false), MOST_ITEMS).node_area;
    set_item(7, bounds_around((still_vec3){1e9f, 0, 0}, (still_vec3){1, 1, 1}));
    assert_true(check_items(build(&tree, MOST_ITEMS, false), MOST_ITEMS).node_area < 1.3 * plain);
    set_item(7, bounds_around((still_vec3){0, 0, 0}, (still_vec3){1e4f, 1, 1e4f}));
    assert_true(check_items(build(&tree, MOST_ITEMS, false), MOST_ITEMS).node_area < 1.3 * plain);
}

static void a_plan_is_kept_after_a_nudge_and_replaced_after_a_shuffle(void **state)
{
    (void)state;
    rng r = {3};
    quick_tree tree;
    scatter(MOST_ITEMS, &r);
    double fresh = check_items(build(&tree, MOST_ITEMS, false), MOST_ITEMS).node_area;
    double planned = tree.planned.visits;
    for (uint32_t i = 0; i < MOST_ITEMS; i++)
        set_item(i, bounds_grow(quick_box_bounds(&items[i]), random_between(&r, 0, 0.2f)));
    check_items(build(&tree, MOST_ITEMS, true), MOST_ITEMS);
    assert_near(tree.planned.visits, planned, 0);
    scatter(MOST_ITEMS, &r);
    assert_true(check_items(build(&tree, MOST_ITEMS, true), MOST_ITEMS).node_area < 1.2 * fresh);
}

static void single_edits_keep_a_tree_whole_until_its_nodes_run_out(void **state)
{
    (void)state;
    static uint32_t item_seats[MOST_ITEMS], node_seats[MOST_NODES];
    rng r = {4};
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        use_isa((int)kind % 3);
        quick_tree tree;
        for (uint32_t i = 0; i < MOST_ITEMS; i++)
            items[i] = quick_box_of(BOUNDS_EMPTY, TREE_END);
        scatter(20, &r);
        tree_editor editor = {.block = block,
                              .leaf_size = LEAF_SIZE,
                              .first_node = FIRST_NODE,
                              .node_capacity = 200,
                              .root = build(&tree, 20, false),
                              .item_seats = item_seats,
                              .node_seats = node_seats};
        editor.node_count = tree.node_count;
        editor.depth = tree.depth;
        STILL_ISA_PICK(still_editor_begin)(&editor, MOST_ITEMS);
        for (uint32_t edits = 0;; edits++) {
            uint32_t i = random_below(&r, MOST_ITEMS);
            quick_box box = quick_box_of(layout_box(kind, i, &r), i * LEAF_SIZE | LEAF_HULL);
            if (edits % 4 == 0)
                box = quick_box_of(BOUNDS_EMPTY, TREE_END);
            if (!STILL_ISA_PICK(still_editor_place)(&editor, i, &box))
                break;
            items[i] = box;
        }
        assert_in_range(check_items(editor.root, MOST_ITEMS).nodes, 150, 200);
    }
}

static void boxes_hold_the_padded_shapes_and_are_tight_for_primitives(void **state)
{
    (void)state;
    enum {
        COUNT = 203
    };
    static body_record records[COUNT];
    const still_vec3 corners[] = {{3, 0, 0}, {4, 0, 0}, {3, 2, 0}, {3, 0, 1}};
    const still_geometry *hull =
        still_hull_create(&(still_hull_desc){.points = corners, .point_count = 4}, NULL);
    const still_geometry *mesh = make_square(2);
    rng r = {5};
    for (uint32_t i = 0; i < COUNT; i++) {
        still_vec3 size = vec3_scale(random_in_cube(&r, 0.1f, 1), i % 5 ? 1 : 1e4f);
        const still_shape shapes[] = {still_sphere(size.x),
                                      still_box(size),
                                      still_capsule(size.x, size.y),
                                      still_cylinder(size.x, size.y),
                                      still_cone(size.x, size.y),
                                      still_scaled_instance(hull, vec3_negate(size)),
                                      still_scaled_instance(mesh, size)};
        records[i].placed = still_place(&shapes[i % 7], random_pose(&r, i % 3 ? 1 : 1e7f));
        records[i].flags = BODY_ENABLED;
    }
    for (int isa = 0; use_isa(isa); isa++) {
        STILL_ISA_PICK(still_record_boxes)(records, 0, COUNT, NULL, items);
        for (uint32_t i = 0; i < COUNT; i++) {
            const placed_shape *placed = &records[i].placed;
            still_bounds exact = still_placed_tree_bounds(placed),
                         box = quick_box_bounds(&items[i]);
            assert_true(bounds_hold(box, exact));
            assert_true(i % 7 > 2 ||
                        bounds_hold(bounds_grow(exact, still_placed_pad(placed)), box));
            assert_int_equal(items[i].ref, i * sizeof *records | placed_leaf_kind(placed));
        }
    }
    still_geometry_release(hull);
    still_geometry_release(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_a_tree_of_all_its_items_within_the_limits),
        cmocka_unit_test(a_staircase_of_clumps_stays_within_the_depth_limit),
        cmocka_unit_test(a_paced_plan_takes_small_steps_to_nearly_as_good_a_tree),
        cmocka_unit_test(one_far_or_huge_item_spoils_no_node_of_the_others),
        cmocka_unit_test(a_plan_is_kept_after_a_nudge_and_replaced_after_a_shuffle),
        cmocka_unit_test(single_edits_keep_a_tree_whole_until_its_nodes_run_out),
        cmocka_unit_test(boxes_hold_the_padded_shapes_and_are_tight_for_primitives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
