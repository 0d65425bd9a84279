/* Finds the bodies whose reach touches a box.
 *
 * Bodies that have lately changed their reach are in one tree, which is refitted as they do, and
 * the rest are in another, which is seldom rebuilt. Which tree holds a body affects no result. */
#ifndef LIB_STEP_BROAD_H
#define LIB_STEP_BROAD_H

#include "index/base/isa.h"
#include "index/quick/quick.h"
#include "lib/step/list.h"

struct stepper;

typedef struct reach_tree {
    quick_tree plan;
    char *block; /* the nodes, then the plan */
    uint32_t capacity;
    tree_ref root;
} reach_tree;

typedef struct refit {
    uint32_t slot;
    still_bounds old_reach;
} refit;

typedef struct broad_phase {
    reach_tree settled, recent;
    LIST(uint32_t) recent_slots;
    LIST(refit) refits; /* of the step under way */
    size_t unsettled;   /* entries of the settled tree that are out of date */
    size_t waste;       /* work since the last rebuild that one would have saved */
    bool is_current;
} broad_phase;

/* Gives each listed body that needs one a new reach, and updates the trees. */
bool still_broad_plan(struct stepper *s);

/* Ends the plan: either keeps the new reaches, or puts the old ones back. */
void still_broad_finish(struct stepper *s, bool keep);

void still_broad_free(broad_phase *broad, const still_allocator *allocator);

/* Visits exactly those slots, once each, in no fixed order. */
typedef void slot_visitor(void *context, uint32_t slot);
typedef void broad_query_function(const struct stepper *s, still_bounds box, slot_visitor *visit,
                                  void *context);
STILL_ISA_DECLARE(broad_query_function, still_broad_query);

#endif
