#include "index/quick/edit.h"

#include "index/quality/touch.h"

STILL_INLINE tree_ref node_ref(const tree_editor *editor, uint32_t number)
{
    return editor->first_node + number * (uint32_t)sizeof(tree_node);
}

STILL_INLINE uint32_t node_number(const tree_editor *editor, tree_ref ref)
{
    return (ref - editor->first_node) / (uint32_t)sizeof(tree_node);
}

STILL_INLINE tree_node *node_at(const tree_editor *editor, uint32_t number)
{
    return (tree_node *)(editor->block + node_ref(editor, number));
}

static void note_seat(tree_editor *editor, tree_ref ref, uint32_t seat)
{
    if (tree_kind(ref) == TREE_NODE)
        editor->node_seats[node_number(editor, ref)] = seat;
    else if (ref != TREE_END)
        editor->item_seats[ref / editor->leaf_size] = seat;
}

static void fill_seat(tree_editor *editor, uint32_t seat, const quick_box *box)
{
    node_set_child(node_at(editor, seat / TREE_WIDTH), seat % TREE_WIDTH, quick_box_bounds(box),
                   box->ref);
    note_seat(editor, box->ref, seat);
}

/* What the node's lane in its parent should hold. */
static quick_box node_box(const tree_editor *editor, uint32_t number)
{
    lanes3 low = node_side(node_at(editor, number), TREE_LOW);
    lanes3 high = node_side(node_at(editor, number), TREE_HIGH);
    still_bounds box = {{lanes_least(low.x), lanes_least(low.y), lanes_least(low.z)},
                        {lanes_greatest(high.x), lanes_greatest(high.y), lanes_greatest(high.z)}};
    return quick_box_of(box, node_ref(editor, number));
}

STILL_INLINE bool same_corner(still_vec3 a, still_vec3 b)
{
    return (a.x == b.x) & (a.y == b.y) & (a.z == b.z);
}

/* A node that has become empty keeps its lane, which nothing touches. */
static void refit_ancestors(tree_editor *editor, uint32_t number)
{
    for (uint32_t seat; (seat = editor->node_seats[number]) != NO_SEAT;) {
        quick_box box = node_box(editor, number);
        number = seat / TREE_WIDTH;
        still_bounds old = node_bounds(node_at(editor, number), seat % TREE_WIDTH);
        if (same_corner(old.min, box.min) && same_corner(old.max, box.max))
            return;
        fill_seat(editor, seat, &box);
    }
}

static void clear_node(tree_editor *editor, uint32_t number)
{
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++)
        node_set_child(node_at(editor, number), lane, BOUNDS_EMPTY, TREE_END);
}

static uint32_t new_node(tree_editor *editor)
{
    clear_node(editor, editor->node_count);
    editor->node_seats[editor->node_count] = NO_SEAT;
    return editor->node_count++;
}

STILL_INLINE lanes lanes_area(lanes3 low, lanes3 high)
{
    lanes3 size = lanes3_sub(high, low);
    return lanes3_dot(size, (lanes3){size.y, size.z, size.x});
}

/* The child that `box` adds the least area to, or TREE_END if the node is empty. Pairing with a
 * leaf would make a box that is wholly new. A sliver of a node's own area breaks ties. */
static tree_ref closest_child(const tree_node *node, const quick_box *box)
{
    lanes3 low = node_side(node, TREE_LOW), high = node_side(node, TREE_HIGH);
    lanes joined = lanes_area(lanes3_min(low, lanes3_splat(box->min)),
                              lanes3_max(high, lanes3_splat(box->max)));
    lanes kinds = lanes_and(lanes_load(node->child), lanes_int_splat(TREE_KIND_MASK));
    lanes paid = lanes_and(lanes_int_equal(kinds, lanes_int_splat(TREE_NODE)),
                           lanes_mul(lanes_area(low, high), lanes_splat(63.0f / 64)));
    lanes cost = lanes_min(lanes_sub(joined, paid), lanes_splat(FLT_MAX));
    cost = lanes_select(lanes_less_equal(low.x, high.x), cost, lanes_splat(INFINITY));
    float least = lanes_least(cost);
    if (least == INFINITY)
        return TREE_END;
    return node->child[lowest_bit(lanes_bits(lanes_equal(cost, lanes_splat(least))))];
}

/* Sorts by centre along the axis on which the centres spread most. */
static void sort_along_spread(quick_box *boxes, uint32_t count)
{
    still_bounds centres = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++)
        centres = bounds_include(centres, bounds_centre(quick_box_bounds(&boxes[i])));
    still_vec3 spread = bounds_half(centres);
    int axis = spread.x == vec3_max_abs(spread) ? 0 : spread.y > spread.z ? 1 : 2;
    for (uint32_t i = 1; i < count; i++) {
        quick_box box = boxes[i];
        float key = vec3_axis(vec3_add(box.min, box.max), axis);
        uint32_t at = i;
        for (; at > 0 && vec3_axis(vec3_add(boxes[at - 1].min, boxes[at - 1].max), axis) > key;
             at--)
            boxes[at] = boxes[at - 1];
        boxes[at] = box;
    }
}

/* Shares a full node's children and `extra` with a new node, whose box it returns. */
static quick_box split_node(tree_editor *editor, uint32_t number, const quick_box *extra)
{
    const tree_node *node = node_at(editor, number);
    quick_box all[TREE_WIDTH + 1];
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++)
        all[lane] = quick_box_of(node_bounds(node, lane), node->child[lane]);
    all[TREE_WIDTH] = *extra;
    sort_along_spread(all, TREE_WIDTH + 1);

    const uint32_t kept = TREE_WIDTH / 2 + 1;
    uint32_t sibling = new_node(editor);
    clear_node(editor, number);
    for (uint32_t i = 0; i <= TREE_WIDTH; i++)
        fill_seat(editor, i < kept ? number * TREE_WIDTH + i : sibling * TREE_WIDTH + i - kept,
                  &all[i]);
    return node_box(editor, sibling);
}

static void add_child(tree_editor *editor, uint32_t number, const quick_box *child)
{
    for (quick_box box = *child;;) {
        const tree_node *node = node_at(editor, number);
        uint32_t empty =
            lanes_bits(lanes_less(node_side(node, TREE_HIGH).x, node_side(node, TREE_LOW).x));
        if (empty) {
            fill_seat(editor, number * TREE_WIDTH + lowest_bit(empty), &box);
            refit_ancestors(editor, number);
            return;
        }
        box = split_node(editor, number, &box);
        uint32_t seat = editor->node_seats[number];
        if (seat == NO_SEAT) {
            seat = new_node(editor) * TREE_WIDTH;
            editor->root = node_ref(editor, seat / TREE_WIDTH);
            editor->depth++;
        }
        quick_box shrunk = node_box(editor, number);
        fill_seat(editor, seat, &shrunk);
        number = seat / TREE_WIDTH;
    }
}

void STILL_ISA_NAME(still_editor_begin)(tree_editor *editor, uint32_t item_count)
{
    for (uint32_t item = 0; item < item_count; item++)
        editor->item_seats[item] = NO_SEAT;
    editor->node_seats[node_number(editor, editor->root)] = NO_SEAT;
    for (uint32_t seat = 0; seat < editor->node_count * TREE_WIDTH; seat++)
        note_seat(editor, node_at(editor, seat / TREE_WIDTH)->child[seat % TREE_WIDTH], seat);
}

bool STILL_ISA_NAME(still_editor_place)(tree_editor *editor, uint32_t item, const quick_box *box)
{
    /* At worst every level splits, and there is a new root. */
    if (editor->depth == TREE_MAX_DEPTH ||
        editor->node_count + editor->depth + 1 > editor->node_capacity)
        return false;

    uint32_t seat = editor->item_seats[item];
    if (seat != NO_SEAT) {
        node_set_child(node_at(editor, seat / TREE_WIDTH), seat % TREE_WIDTH, BOUNDS_EMPTY,
                       TREE_END);
        editor->item_seats[item] = NO_SEAT;
        refit_ancestors(editor, seat / TREE_WIDTH);
    }
    if (box->ref == TREE_END)
        return true;

    tree_ref host = editor->root;
    for (tree_ref next = host; tree_kind(next) == TREE_NODE;) {
        host = next;
        next = closest_child(tree_at(editor->block, host), box);
    }
    add_child(editor, node_number(editor, host), box);
    return true;
}
