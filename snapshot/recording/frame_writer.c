#include "snapshot/recording/frame_writer.h"

#include "snapshot/capture/snapshot.h"
#include "snapshot/recording/frame.h"

#define MAX_ENTRY_SIZE \
    (7 * MAX_VARINT_SIZE + sizeof(still_pose) + MAX_SHAPE_SIZE + sizeof(still_material))

enum {
    RECORDS_AHEAD = 16
};

typedef struct frame_writer {
    buffer *payload;
    geometry_writer *geometry;
    uint32_t kept;             /* the slots that the frame before has too */
    const body_record **added; /* the records of the others, by slot */
    uint32_t expected_slot;
    bool out_of_memory;
} frame_writer;

/* What a reader has for a freed slot, but for its identity; and for the slot before the first. */
static const body_record blank_record = {0};

static uint32_t stored_flags(uint32_t flags)
{
    return (flags & BODY_ALIVE ? STORED_ALIVE : 0u) | (flags & BODY_ENABLED ? STORED_ENABLED : 0u) |
           (flags & BODY_SENSOR ? STORED_SENSOR : 0u);
}

#define DIFFER(a, b, field) (!same_bits(&(a)->field, &(b)->field, sizeof(a)->field))

static uint32_t differing_fields(const body_record *base, const body_record *record)
{
    bool identity = base->generation != record->generation || base->flags != record->flags ||
                    base->jumps != record->jumps;
    uint32_t fields = identity ? FIELD_IDENTITY : 0;
    if (!(record->flags & BODY_ALIVE))
        return fields;
    if (!(base->flags & BODY_ALIVE))
        base = &blank_record;

    const placed_shape *a = &base->placed, *b = &record->placed;
    bool shape = a->kind != b->kind || a->geometry != b->geometry || DIFFER(a, b, size);
    return fields | (DIFFER(a, b, position) ? FIELD_POSITION : 0u) |
           (DIFFER(a, b, rotation) ? FIELD_ROTATION : 0u) | (shape ? FIELD_SHAPE : 0u) |
           (DIFFER(base, record, material) ? FIELD_MATERIAL : 0u) |
           (a->tag != b->tag ? FIELD_LAYERS : 0u) | (base->user != record->user ? FIELD_USER : 0u);
}

/* Writes the entry that turns `base` into `record`. */
static void put_entry(frame_writer *writer, const body_record *base, const body_record *record)
{
    uint8_t *at = writer->out_of_memory ? NULL : buffer_room(writer->payload, MAX_ENTRY_SIZE);
    if (!at) {
        writer->out_of_memory = true;
        return;
    }
    uint32_t fields = differing_fields(base, record);
    at = put_varint(put_varint(at, step_between(writer->expected_slot, record->slot)), fields);
    writer->expected_slot = record->slot + 1;

    if (fields & FIELD_IDENTITY) {
        at = put_varint(put_varint(at, record->generation), stored_flags(record->flags));
        at = put_varint(at, record->jumps);
    }
    if (fields & FIELD_POSITION)
        at = put_words(at, &record->placed.position, sizeof(still_vec3));
    if (fields & FIELD_ROTATION)
        at = put_words(at, &record->placed.rotation, sizeof(still_quat));
    if (fields & FIELD_SHAPE) {
        still_shape shape = still_placed_get_shape(&record->placed);
        stored_shape stored;
        writer->out_of_memory = !still_store_shape(writer->geometry, &shape, &stored);
        at = still_put_shape(at, &stored);
    }
    if (fields & FIELD_MATERIAL)
        at = put_words(at, &record->material, sizeof(still_material));
    if (fields & FIELD_LAYERS)
        at = put_varint(at, record->placed.tag);
    if (fields & FIELD_USER)
        at = put_varint(at, record->user);
    buffer_keep(writer->payload, at);
}

static void visit_slot(void *context, const body_record *before, const body_record *after)
{
    frame_writer *writer = context;
    if (before && after)
        put_entry(writer, before, after);
    else if (after)
        writer->added[after->slot - writer->kept] = after;
}

/* Bodies that are added together tend to be alike, so each new slot starts from its neighbour. */
static void put_added(frame_writer *writer, const body_record *base, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        /* Records lie in the order of their trees, so these reads go all over memory. */
        const body_record *coming =
            writer->added[i + RECORDS_AHEAD < count ? i + RECORDS_AHEAD : i];
        prefetch(coming);
        prefetch(&coming->flags);
        put_entry(writer, base, writer->added[i]);
        base = writer->added[i];
    }
}

bool still_encode_frame(buffer *payload, geometry_writer *geometry, const still_snapshot *before,
                        const still_snapshot *after)
{
    uint32_t count = (uint32_t)still_snapshot_slot_count(after);
    uint32_t old_count = (uint32_t)still_snapshot_slot_count(before);
    frame_writer writer = {
        .payload = payload, .geometry = geometry, .kept = old_count < count ? old_count : count};
    payload->size = 0;
    uint8_t *at = buffer_room(payload, MAX_VARINT_SIZE);
    if (!at)
        return false;
    buffer_keep(payload, put_varint(at, writer.kept));

    uint32_t added_count = count - writer.kept;
    if (added_count > 0) {
        writer.added = still_allocate(payload->allocator, added_count, sizeof(body_record *));
        if (!writer.added)
            return false;
    }
    still_snapshot_compare(before, after, visit_slot, &writer);
    if (added_count > 0) {
        put_added(&writer,
                  writer.kept > 0 ? still_snapshot_record(after, writer.kept - 1) : &blank_record,
                  added_count);
        still_deallocate(payload->allocator, writer.added, added_count, sizeof(body_record *));
    }
    return !writer.out_of_memory;
}
