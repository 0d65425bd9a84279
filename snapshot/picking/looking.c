#include "snapshot/picking/looking.h"

#include "lib/scene/volume/results.h"

/* Taylor series of half the angle, by Horner's rule, then the double-angle formulas. */
turn still_turn_of(double angle)
{
    double half = angle / 2, squared = half * half, cosine = 1, sine = 1;
    for (int power = 20; power > 0; power -= 2) {
        cosine = 1 - cosine * (squared * (1.0 / (power * (power - 1))));
        sine = 1 - sine * (squared * (1.0 / (power * (power + 1))));
    }
    sine *= half;
    return (turn){1 - 2 * sine * sine, 2 * sine * cosine};
}

static bool relay_accept(void *context, const still_candidate *candidate)
{
    const relay *r = context;
    still_candidate renumbered = *candidate;
    renumbered.query_index = r->elements ? r->elements[candidate->query_index] : 0;
    return r->callers->accept(r->callers->context, &renumbered);
}

void still_relay_begin(relay *r, const search *callers, const size_t *elements)
{
    *r = (relay){{callers->scene, &r->filter, 0}, *callers->filter, callers->filter, elements};
    r->filter.accept = r->filter.accept ? relay_accept : NULL;
    r->filter.context = r;
}

typedef struct body_walk {
    const search *search;
    box_test *test;
    record_visitor *visit;
    void *context;
} body_walk;

static void offer(const body_walk *walk, const body_record *record)
{
    if (search_sees(walk->search, record) &&
        walk->test(walk->context, still_placed_tree_bounds(&record->placed)))
        walk->visit(walk->context, record);
}

static void walk_tree(const body_walk *walk, const scene_tier *tier)
{
    tree_ref stack[TREE_STACK_SIZE];
    stack[0] = tier->root;
    for (size_t depth = tier->root != TREE_END; depth > 0;) {
        tree_ref ref = stack[--depth];
        if (tree_kind(ref) != TREE_NODE) {
            offer(walk, tree_at(tier->tree, ref));
            continue;
        }
        const tree_node *node = tree_at(tier->tree, ref);
        for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
            still_bounds box = node_bounds(node, lane);
            if (!bounds_is_empty(box) && walk->test(walk->context, box))
                stack[depth++] = node->child[lane];
        }
    }
    if (tier->level)
        offer(walk, tier->level);
}

void still_bodies_where(const search *s, box_test *test, record_visitor *visit, void *context)
{
    body_walk walk = {s, test, visit, context};
    for (uint32_t i = 0; i < s->scene->tier_count; i++) {
        const scene_tier *tier = &s->scene->tiers[i];
        if (!search_has_flag(s, STILL_LINEAR_SCAN))
            walk_tree(&walk, tier);
        else
            for (uint32_t record = 0; record < tier->record_count; record++)
                offer(&walk, &tier->records[record]);
    }
}

static bool has_lower_slot(const void *a, const void *b)
{
    const still_match *first = a, *second = b;
    return first->owner.source_slot < second->owner.source_slot;
}

static const result_order by_slot = {sizeof(still_match), has_lower_slot};

void still_list_body(result_list *list, const scene *in, const body_record *record)
{
    results_add(list, by_slot, &(still_match){scene_owner(in, record), record->user});
}

void still_list_sort(result_list *list)
{
    still_match spare;
    results_sort(list, by_slot, &spare);
}
