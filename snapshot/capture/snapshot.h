/* What the channel and recordings may do with a snapshot beyond the public calls. */
#ifndef SNAPSHOT_CAPTURE_SNAPSHOT_H
#define SNAPSHOT_CAPTURE_SNAPSHOT_H

#include "lib/scene/scene.h"

#include <stillframe/snapshot.h>

/* A view of a live world, which has no references. */
bool still_snapshot_is_view(const still_snapshot *snapshot);

/* Adds `count` references to a snapshot that the caller holds. The total must stay below 2^63. */
void still_snapshot_retain_many(const still_snapshot *snapshot, uint64_t count);

/* Drops `count` references, which is not 0. */
void still_snapshot_release_many(const still_snapshot *snapshot, uint64_t count);

/* The record of a slot, freed or not; NULL from the slot count on. */
const body_record *still_snapshot_record(const still_snapshot *snapshot, uint32_t slot);

/* Either record is NULL if its snapshot has no such slot. */
typedef void slot_visitor(void *context, const body_record *before, const body_record *after);

/* Calls `visit` once for each slot whose records differ, in an order that depends on the tiers.
 * `before` may be NULL, for a snapshot with no slots. Any thread; allocates nothing. */
void still_snapshot_compare(const still_snapshot *before, const still_snapshot *after,
                            slot_visitor *visit, void *context);

/* still_snapshot_hash is still_hash_finish of the wrapping sum of every slot's still_record_hash,
 * so whoever follows the changes can keep it up. */
uint64_t still_record_hash(const body_record *record);
uint64_t still_hash_finish(uint64_t sum, uint32_t slot_count);

#endif
