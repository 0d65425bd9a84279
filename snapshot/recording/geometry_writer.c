#include "snapshot/recording/geometry_writer.h"

#include "lib/scene/record.h"

static const still_allocator *allocator_of(const geometry_writer *writer)
{
    return writer->chunks->group.allocator;
}

/* The place that has this hash, or the empty one where it belongs. */
static uint32_t *find_place(const geometry_writer *writer, still_hash128 hash)
{
    for (uint64_t probe = hash.low;; probe++) {
        uint32_t *place = &writer->places[probe & (writer->place_count - 1)];
        if (*place == 0 || same_bits(&writer->hashes[*place - 1], &hash, sizeof hash))
            return place;
    }
}

static void refill_places(geometry_writer *writer)
{
    memset(writer->places, 0, writer->place_count * sizeof(uint32_t));
    for (size_t i = 0; i < writer->count; i++)
        *find_place(writer, writer->hashes[i]) = (uint32_t)i + 1;
}

/* Keeps the table at most half full, and its size a power of two. */
static bool make_room(geometry_writer *writer)
{
    const still_allocator *allocator = allocator_of(writer);
    if (!still_reserve(allocator, &writer->hashes, &writer->capacity, writer->count,
                       writer->count + 1, sizeof(still_hash128)))
        return false;
    if (writer->count < writer->place_count / 2)
        return true;

    size_t place_count = writer->place_count > 0 ? 2 * writer->place_count : 16;
    uint32_t *places = still_allocate(allocator, place_count, sizeof(uint32_t));
    if (!places)
        return false;
    still_deallocate(allocator, writer->places, writer->place_count, sizeof(uint32_t));
    writer->places = places;
    writer->place_count = place_count;
    refill_places(writer);
    return true;
}

static bool store_parts(geometry_writer *writer, const still_geometry *compound,
                        stored_geometry *stored)
{
    size_t count = stored->counts[ARRAY_PARTS];
    if (count == 0)
        return true;
    still_part *parts = still_allocate(allocator_of(writer), count, sizeof *parts);
    if (!parts)
        return false;
    still_compound_parts(compound, parts, count);

    stored_part *stored_parts = stored->arrays[ARRAY_PARTS];
    bool worked = true;
    for (size_t i = 0; worked && i < count; i++) {
        stored_parts[i].pose = parts[i].pose;
        worked = still_store_shape(writer, &parts[i].shape, &stored_parts[i].shape);
    }
    still_deallocate(allocator_of(writer), parts, count, sizeof *parts);
    return worked;
}

/* Returns its number, or 0 when out of memory. */
static uint32_t store_geometry(geometry_writer *writer, const still_geometry *geometry)
{
    still_hash128 hash = still_geometry_hash(geometry);
    uint32_t known = writer->count > 0 ? *find_place(writer, hash) : 0;
    if (known != 0)
        return known;

    stored_geometry stored = {.allocator = allocator_of(writer)};
    bool worked = still_stored_geometry_copy(&stored, geometry) &&
                  store_parts(writer, geometry, &stored) && make_room(writer) &&
                  still_writer_begin_chunk(writer->chunks) &&
                  still_put_geometry(&writer->chunks->group, &stored) &&
                  still_writer_end_chunk(writer->chunks, CHUNK_GEOMETRY, hash.low, hash.high);
    still_stored_geometry_free(&stored);
    if (!worked)
        return 0;
    writer->hashes[writer->count++] = hash;
    return *find_place(writer, hash) = (uint32_t)writer->count;
}

bool still_store_shape(geometry_writer *writer, const still_shape *shape, stored_shape *stored)
{
    *stored = shape_stored(shape, shape->geometry ? store_geometry(writer, shape->geometry) : 0);
    return !shape->geometry || stored->geometry != 0;
}

void still_geometry_writer_rewind(geometry_writer *writer, size_t count)
{
    if (count < writer->count) {
        writer->count = count;
        refill_places(writer);
    }
}

void still_geometry_writer_free(geometry_writer *writer)
{
    still_deallocate(allocator_of(writer), writer->hashes, writer->capacity, sizeof(still_hash128));
    still_deallocate(allocator_of(writer), writer->places, writer->place_count, sizeof(uint32_t));
}
