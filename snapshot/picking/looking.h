/* What picking and vision share. */
#ifndef SNAPSHOT_PICKING_LOOKING_H
#define SNAPSHOT_PICKING_LOOKING_H

#include "lib/scene/ray/rays.h"
#include "snapshot/volumes/checks.h"

#define PI 3.14159265358979323846

typedef struct turn {
    double cosine, sine;
} turn;

/* For an angle from -pi to pi, to 1e-15. Unlike libm's, it has the same bits everywhere. */
turn still_turn_of(double angle);

/* A search that runs the caller's filter on queries of our own making, and tells its callback which
 * of the caller's elements each one is for. It points into itself, so it cannot be moved. */
typedef struct relay {
    search search;
    still_filter filter;
    const still_filter *callers;
    const size_t *elements; /* one for each query of a batch; NULL if all are for element 0 */
} relay;

void still_relay_begin(relay *r, const search *callers, const size_t *elements);

/* False only if nothing in the box is wanted. */
typedef bool box_test(void *context, still_bounds box);

/* Visits each body that passes search_sees and whose own padded box passes `test`, once, in no
 * fixed order. A test that passes a box must pass every box around it. */
void still_bodies_where(const search *s, box_test *test, record_visitor *visit, void *context);

/* Each body may come once. */
void still_list_body(result_list *list, const scene *in, const body_record *record);

/* Sorts what still_list_body was given. */
void still_list_sort(result_list *list);

STILL_INLINE still_body record_body(const body_record *record)
{
    return (still_body){record->slot, record->generation};
}

#endif
