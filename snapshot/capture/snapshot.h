/* What the channel and recordings may do with a snapshot beyond the public calls. */
#ifndef SNAPSHOT_CAPTURE_SNAPSHOT_H
#define SNAPSHOT_CAPTURE_SNAPSHOT_H

#include "lib/scene/record.h"

#include <stillframe/snapshot.h>

/* A view of a live world, which has no references. */
bool still_snapshot_is_view(const still_snapshot *snapshot);

/* The record of a slot, freed or not; NULL from the slot count on. */
const body_record *still_snapshot_record(const still_snapshot *snapshot, uint32_t slot);

/* Either record is NULL if its snapshot has no such slot. */
typedef void slot_visitor(void *context, const body_record *before, const body_record *after);

/* Calls `visit` once for each slot whose records differ, in an order that depends on the tiers.
 * `before` may be NULL, for a snapshot with no slots. Any thread; allocates nothing. */
void still_snapshot_compare(const still_snapshot *before, const still_snapshot *after,
                            slot_visitor *visit, void *context);

#endif
