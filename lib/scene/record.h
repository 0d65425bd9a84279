/* Comparing and hashing what a query can see of a record. */
#ifndef LIB_SCENE_RECORD_H
#define LIB_SCENE_RECORD_H

#include "lib/scene/scene.h"

/* For values with no padding. Unlike ==, it tells -0 from 0, as the hash does. */
STILL_INLINE bool same_bits(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

STILL_INLINE bool placed_is_at(const placed_shape *placed, still_pose pose)
{
    return same_bits(&placed->position, &pose.position, sizeof pose.position) &&
           same_bits(&placed->rotation, &pose.rotation, sizeof pose.rotation);
}

/* Whether the shape, by content, and the material, layers, user id and flags are the same. */
bool still_records_alike(const body_record *a, const body_record *b);

/* Alike, and with the same generation, pose and jumps. */
bool still_records_equal(const body_record *a, const body_record *b);

uint64_t still_record_hash(const body_record *record);

/* A scene's hash, from the wrapping sum of its records' hashes. */
uint64_t still_hash_finish(uint64_t sum, uint32_t slot_count);

#endif
