/* Setting poses, which a mirror does for every body in every tick. */
#include "index/base/pose.h"
#include "lib/world/store.h"

STILL_INLINE still_pose normalised(still_pose pose)
{
    return (still_pose){pose.position, quat_normalise(pose.rotation)};
}

/* False if the body was there already. */
STILL_INLINE bool write_pose(still_world *world, uint32_t slot, still_pose pose)
{
    pose = normalised(pose);
    if (placed_is_at(&world_record(world, slot)->placed, pose))
        return false;
    placed_shape *placed = &stage_move(world, slot)->placed;
    placed->position = pose.position;
    placed->rotation = pose.rotation;
    return true;
}

void still_world_write_poses(still_world *world, const uint32_t *slots, const still_pose *poses,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        write_pose(world, slots[i], poses[i]);
}

STILL_INLINE still_status check_move(still_world *world, still_body body, const still_pose *pose)
{
    if (STILL_UNLIKELY(!world_has(world, body)))
        return still_world_check_body(world, body);
    return pose_check(*pose, &world->error);
}

/* At least as many as the call will stage. A mirror sets far more poses than it changes, and room
 * for them all would be a copy of the world. */
static size_t most_changes(const still_world *world, const still_body *bodies,
                           const still_pose *poses, size_t count)
{
    if (count <= world->store->last_count)
        return count;
    size_t changes = 0;
    for (size_t i = 0; i < count; i++)
        changes +=
            !placed_is_at(&world_record(world, bodies[i].slot)->placed, normalised(poses[i]));
    return changes;
}

still_status still_world_set_poses(still_world *world, const still_body *bodies,
                                   const still_pose *poses, size_t count, size_t *failed)
{
    if (failed)
        *failed = count;
    if (!world || (count > 0 && (!bodies || !poses)))
        return world_refuse_null(world, bodies ? "the array of poses" : "the array of bodies");
    for (size_t i = 0; i < count; i++) {
        still_status status = check_move(world, bodies[i], &poses[i]);
        if (STILL_UNLIKELY(status != STILL_OK)) {
            if (failed)
                *failed = i;
            return status;
        }
    }
    size_t changes = most_changes(world, bodies, poses, count);
    still_status status = still_world_reserve(world, changes);
    if (status != STILL_OK || changes == 0)
        return status;
    for (size_t i = 0; i < count; i++) {
        if (write_pose(world, bodies[i].slot, poses[i]))
            world_announce(world, bodies[i].slot, EDIT_MOVED);
    }
    return STILL_OK;
}

still_status still_world_set_pose(still_world *world, still_body body, still_pose pose)
{
    return still_world_set_poses(world, &body, &pose, 1, NULL);
}

still_status still_world_teleport(still_world *world, still_body body, still_pose pose)
{
    still_status status = world ? check_move(world, body, &pose) : STILL_INVALID_ARGUMENT;
    if (status == STILL_OK)
        status = still_world_reserve(world, 1);
    if (status != STILL_OK)
        return status;
    /* An earlier edit may already have put it there since the last capture. */
    if (!write_pose(world, body.slot, pose) && !is_staged(world, body.slot))
        return STILL_OK;
    stage_move(world, body.slot)->jumps++;
    return world_announce(world, body.slot, EDIT_TELEPORTED);
}

still_status still_world_get_pose(const still_world *world, still_body body, still_pose *pose)
{
    if (!pose)
        return world_refuse_null(world, "the pose");
    still_status status = still_world_check_body(world, body);
    *pose =
        status == STILL_OK ? placed_pose(&world_record(world, body.slot)->placed) : (still_pose){0};
    return status;
}
