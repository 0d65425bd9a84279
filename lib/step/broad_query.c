#include "index/quality/touch.h"
#include "index/stack.h"
#include "lib/step/stepper.h"

/* `outdated` is the flag of bodies whose entries in this tree no longer count, or 0. */
static void walk(const stepper *s, const reach_tree *tree, uint32_t outdated, still_bounds box,
                 slot_visitor *visit, void *context)
{
    const lanes3 low = lanes3_splat(box.min), high = lanes3_splat(box.max);
    tree_ref stack[TREE_STACK_SIZE];
    stack[0] = tree->root;
    for (uint32_t top = 1; top > 0;) {
        tree_ref ref = stack[--top];
        if (tree_kind(ref) == TREE_NODE) {
            const tree_node *node = tree_at(tree->block, ref);
            top += push_unordered(&stack[top], node, lanes_bits(box_test(node, low, high)));
        } else if (ref != TREE_END) {
            uint32_t slot = ref / (TREE_KIND_MASK + 1);
            const rigid *body = &s->rigids.at[slot];
            if (!(body->flags & outdated) && bounds_touch(body->reach, box))
                visit(context, slot);
        }
    }
}

void STILL_ISA_NAME(still_broad_query)(const stepper *s, still_bounds box, slot_visitor *visit,
                                       void *context)
{
    walk(s, &s->broad.settled, RIGID_RECENT, box, visit, context);
    walk(s, &s->broad.recent, 0, box, visit, context);
}
