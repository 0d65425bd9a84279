#include "snapshot/recording/geometry_reader.h"

#include "index/base/error.h"
#include "lib/shape/geometry.h"

enum {
    LEAST_TRIMMED_BYTES = 16 << 20
};

bool still_geometry_reader_init(geometry_reader *reader, chunk_reader *chunks)
{
    size_t count = reader_count_kind(chunks, CHUNK_GEOMETRY);
    *reader = (geometry_reader){
        .chunks = chunks,
        .entries = still_allocate(chunks->allocator, count, sizeof(geometry_entry)),
    };
    for (size_t i = 0; reader->entries && i < chunks->count; i++) {
        if (chunks->chunks[i].kind == CHUNK_GEOMETRY)
            reader->entries[reader->count++] = (geometry_entry){.chunk = i};
    }
    return reader->entries != NULL;
}

size_t still_geometry_count_before(const geometry_reader *reader, size_t chunk_number)
{
    size_t low = 0, high = reader->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (reader->entries[middle].chunk < chunk_number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static still_status load(geometry_reader *reader, size_t number, int depth,
                         const still_geometry **geometry, still_error *error);

/* Loads the parts, if there are any, and then the geometry itself. */
static still_status build(geometry_reader *reader, geometry_entry *entry,
                          const stored_geometry *stored, int depth, still_error *error)
{
    size_t count = stored->counts[ARRAY_PARTS];
    if (count > 0 && depth == STILL_MAX_COMPOUND_DEPTH)
        return still_reader_fail(reader->chunks, entry->chunk, "is nested too deeply", error);
    still_part *parts = still_allocate(stored->allocator, count, sizeof *parts);
    if (!parts)
        return still_fail_out_of_memory(error);

    const stored_part *stored_parts = stored->arrays[ARRAY_PARTS];
    still_status status = STILL_OK;
    for (size_t i = 0; status == STILL_OK && i < count; i++) {
        const still_geometry *inner = NULL;
        status = load(reader, stored_parts[i].shape.geometry, depth + 1, &inner, error);
        parts[i] =
            (still_part){shape_restored(&stored_parts[i].shape, inner), stored_parts[i].pose};
    }
    if (status == STILL_OK) {
        still_error cause;
        entry->loaded = still_stored_geometry_build(stored, parts, &cause);
        if (!entry->loaded)
            status = still_reader_blame(reader->chunks, entry->chunk, &cause, error);
    }
    still_deallocate(stored->allocator, parts, count, sizeof *parts);
    return status;
}

static still_status read_entry(geometry_reader *reader, geometry_entry *entry, int depth,
                               still_error *error)
{
    cursor payload = {0};
    still_status status = still_reader_read(reader->chunks, entry->chunk, &payload, error);
    if (status != STILL_OK)
        return status;

    stored_geometry stored = {.allocator = reader->chunks->allocator};
    status = still_take_geometry(&payload, (size_t)(entry - reader->entries), &stored)
                 ? still_reader_check_decoded(reader->chunks, entry->chunk, &payload, error)
                 : still_fail_out_of_memory(error);
    if (status == STILL_OK)
        status = build(reader, entry, &stored, depth, error);
    still_stored_geometry_free(&stored);
    if (status == STILL_OK) {
        entry->next_loaded = reader->last_loaded;
        reader->last_loaded = entry;
        reader->loaded_bytes += still_geometry_bytes(entry->loaded);
    }
    return status;
}

/* `depth` counts the compounds that wait for this geometry. */
static still_status load(geometry_reader *reader, size_t number, int depth,
                         const still_geometry **geometry, still_error *error)
{
    *geometry = NULL;
    if (number == 0)
        return STILL_OK;
    geometry_entry *entry = &reader->entries[number - 1];
    still_status status = entry->loaded ? STILL_OK : read_entry(reader, entry, depth, error);
    *geometry = entry->loaded;
    return status;
}

still_status still_geometry_load(geometry_reader *reader, size_t number,
                                 const still_geometry **geometry, still_error *error)
{
    return load(reader, number, 0, geometry, error);
}

void still_geometry_reader_trim(geometry_reader *reader)
{
    /* Waiting until it has doubled spares a recording that goes back and forth between two levels,
     * and spreads the cost of the walk below. */
    if (reader->loaded_bytes < LEAST_TRIMMED_BYTES || reader->loaded_bytes / 2 < reader->kept_bytes)
        return;
    for (geometry_entry **link = &reader->last_loaded; *link;) {
        geometry_entry *entry = *link;
        /* Only a holder can add a reference, so a count of one cannot rise meanwhile. */
        if (atomic_load_explicit(&entry->loaded->references, memory_order_relaxed) > 1) {
            link = &entry->next_loaded;
            continue;
        }
        reader->loaded_bytes -= still_geometry_bytes(entry->loaded);
        still_geometry_release(entry->loaded);
        entry->loaded = NULL;
        *link = entry->next_loaded;
    }
    reader->kept_bytes = reader->loaded_bytes;
}

void still_geometry_reader_free(geometry_reader *reader)
{
    for (const geometry_entry *entry = reader->last_loaded; entry; entry = entry->next_loaded)
        still_geometry_release(entry->loaded);
    if (reader->entries)
        still_deallocate(reader->chunks->allocator, reader->entries, reader->count,
                         sizeof(geometry_entry));
}
