#include "lib/scene/record.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static bool same_content(const still_geometry *a, const still_geometry *b)
{
    return a == b ||
           (a && b && same_bits(a->content_hash, b->content_hash, sizeof a->content_hash));
}

bool still_records_alike(const body_record *a, const body_record *b)
{
    return a->flags == b->flags && a->user == b->user && a->placed.tag == b->placed.tag &&
           a->placed.kind == b->placed.kind &&
           same_bits(&a->placed.size, &b->placed.size, sizeof a->placed.size) &&
           same_bits(&a->material, &b->material, sizeof a->material) &&
           same_content(a->placed.geometry, b->placed.geometry);
}

bool still_records_equal(const body_record *a, const body_record *b)
{
    return a->generation == b->generation && a->jumps == b->jumps &&
           placed_is_at(&a->placed, placed_pose(&b->placed)) && still_records_alike(a, b);
}

/* The same bytes, with no padding, on every little-endian platform. */
typedef struct hashed_fields {
    uint64_t content[2], user;
    still_pose pose;
    still_vec3 size;
    still_material material;
    uint32_t kind, layers, slot, generation, flags, zero;
} hashed_fields;

_Static_assert(sizeof(hashed_fields) == 104, "the hashed fields have no padding");

uint64_t still_record_hash(const body_record *record)
{
    const placed_shape *placed = &record->placed;
    hashed_fields fields = {.user = record->user,
                            .pose = placed_pose(placed),
                            .size = placed->size,
                            .material = record->material,
                            .kind = placed->kind,
                            .layers = placed->tag,
                            .slot = record->slot,
                            .generation = record->generation,
                            .flags = record->flags};
    if (placed->geometry)
        memcpy(fields.content, placed->geometry->content_hash, sizeof fields.content);
    return XXH3_64bits(&fields, sizeof fields);
}

uint64_t still_hash_finish(uint64_t sum, uint32_t slot_count)
{
    uint64_t both[2] = {sum, slot_count};
    return XXH3_64bits(both, sizeof both);
}
