/* A live world from a snapshot. */
#include "snapshot/capture/capture.h"

static still_status fill_world(still_world *world, const still_snapshot *snapshot)
{
    still_status status = still_world_set_slot_count(world, snapshot->slot_count);
    /* Backwards, so that the lowest free slot is used first. */
    for (uint32_t slot = snapshot->slot_count; status == STILL_OK && slot-- > 0;) {
        const body_record *record = still_snapshot_record(snapshot, slot);
        status = still_world_put(world, record);
        if (!(record->flags & BODY_ALIVE))
            world_offer_slot(world, slot, record->generation);
    }
    world->stamp = still_snapshot_stamp(snapshot);
    return status;
}

still_world *still_world_from_snapshot(const still_snapshot *snapshot, const still_world_desc *desc,
                                       still_error *error)
{
    if (!snapshot) {
        (void)still_fail(error, STILL_INVALID_ARGUMENT, "the snapshot is NULL");
        return NULL;
    }
    still_world *world = still_world_create(desc, error);
    if (world && fill_world(world, snapshot) != STILL_OK) {
        (void)still_fail_out_of_memory(error);
        still_world_destroy(world);
        return NULL;
    }
    return world;
}
