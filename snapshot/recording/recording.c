#include "index/base/error.h"
#include "snapshot/recording/file.h"
#include "snapshot/recording/frame.h"
#include "snapshot/recording/lookup.h"
#include "snapshot/recording/playback.h"

#include <stillframe/snapshot.h>

#include <inttypes.h>

#define NOTHING SIZE_MAX

typedef struct frame_entry {
    size_t chunk;
    size_t whole;         /* the chunk that has it whole, or NOTHING; the first frame's own */
    uint64_t fingerprint; /* of the chunks up to this one */
} frame_entry;

struct still_recording {
    still_allocator allocator;
    bool salvage;
    int file;
    const uint8_t *memory;

    chunk_reader chunks;
    geometry_reader geometry;
    playback play;

    frame_entry *frames;
    size_t frame_count, frame_capacity, whole_frame_count;
    size_t decoded; /* the frame that `play` has, or NOTHING */
    lookup ticks;   /* to frames */
    lookup names;   /* from user ids to places in `text` */
    buffer text;

    /* The first damage that `salvage` let pass, for verify to report. */
    size_t damaged_chunk; /* or NOTHING */
    still_error damage;
};

/* ---- Opening */

static still_status read_names(still_recording *recording, size_t number, still_error *error)
{
    cursor payload = {0};
    still_status status = still_reader_read(&recording->chunks, number, &payload, error);
    if (status != STILL_OK)
        return status;
    while (cursor_left(&payload) > 0) {
        uint64_t user = take_varint(&payload, UINT64_MAX);
        size_t length = (size_t)take_varint(&payload, STILL_MAX_NAME_LENGTH);
        const uint8_t *name = take_bytes(&payload, length);
        if (payload.fault)
            break;
        if (!still_lookup_add(&recording->names, &recording->allocator, user,
                              recording->text.size) ||
            !buffer_add(&recording->text, name, length) || !buffer_add(&recording->text, "", 1))
            return still_fail_out_of_memory(error);
    }
    return still_reader_check_decoded(&recording->chunks, number, &payload, error);
}

static still_status note_frame(still_recording *recording, size_t number, still_error *error)
{
    const chunk *frame = &recording->chunks.chunks[number];
    size_t index = recording->frame_count;
    if (!still_reserve(&recording->allocator, &recording->frames, &recording->frame_capacity, index,
                       index + 1, sizeof(frame_entry)) ||
        !still_lookup_add(&recording->ticks, &recording->allocator, frame_stamp(frame).tick, index))
        return still_fail_out_of_memory(error);

    frame_entry entry = index > 0 ? recording->frames[index - 1] : (frame_entry){0};
    for (size_t i = entry.chunk + (index > 0); i <= number; i++)
        entry.fingerprint = still_chunk_fold(&recording->chunks.chunks[i], entry.fingerprint);
    entry.chunk = number;
    entry.whole = index == 0 ? number : NOTHING;
    recording->frames[recording->frame_count++] = entry;
    recording->whole_frame_count += index == 0;
    return STILL_OK;
}

static still_status note_whole_frame(still_recording *recording, size_t number, still_error *error)
{
    if (recording->frame_count == 0) {
        recording->chunks.count = number;
        return still_reader_fail(&recording->chunks, number,
                                 "repeats a frame, but none comes before it", error);
    }
    frame_entry *frame = &recording->frames[recording->frame_count - 1];
    if (frame->whole == NOTHING) {
        frame->whole = number;
        recording->whole_frame_count++;
    }
    return STILL_OK;
}

static bool can_be_skipped(uint32_t kind)
{
    char first = (char)(kind & 0xff);
    return kind == CHUNK_GEOMETRY || kind == CHUNK_LIST || kind == CHUNK_END ||
           (first >= 'a' && first <= 'z');
}

static still_status note_chunk(still_recording *recording, size_t number, still_error *error)
{
    const chunk *found = &recording->chunks.chunks[number];
    if (found->kind == CHUNK_FRAME)
        return note_frame(recording, number, error);
    if (found->kind == CHUNK_WHOLE_FRAME)
        return note_whole_frame(recording, number, error);
    if (found->kind == CHUNK_NAMES)
        return read_names(recording, number, error);
    if (can_be_skipped(found->kind))
        return STILL_OK;
    still_status status = still_reader_fail(&recording->chunks, number,
                                            "is of a kind that this library does not know", error);
    recording->chunks.count = number; /* the frames after it may depend on it */
    return status;
}

/* The status to go on with, after `status` at that chunk. */
static still_status tolerate(still_recording *recording, still_status status, size_t number,
                             const still_error *error)
{
    if (status != STILL_CORRUPT_FILE || !recording->salvage)
        return status;
    if (number < recording->damaged_chunk) {
        recording->damaged_chunk = number;
        recording->damage = *error;
    }
    return STILL_OK;
}

/* `error` is not NULL. */
static still_status read_contents(still_recording *recording, const still_source *source,
                                  still_error *error)
{
    chunk_reader *chunks = &recording->chunks;
    still_status status = still_reader_open(chunks, source, error);
    if (status != STILL_OK)
        return status;
    status = still_reader_find_chunks(chunks, error);
    status = tolerate(recording, status, chunks->count, error);
    for (size_t i = 0; status == STILL_OK && i < chunks->count; i++)
        status = tolerate(recording, note_chunk(recording, i, error), i, error);
    if (status != STILL_OK)
        return status;
    still_lookup_finish(&recording->ticks);
    still_lookup_finish(&recording->names);

    still_world_desc desc = still_world_desc_default();
    desc.allocator = &recording->allocator;
    recording->play.world = still_world_create(&desc, NULL);
    if (!recording->play.world || !still_geometry_reader_init(&recording->geometry, chunks))
        return still_fail_out_of_memory(error);
    return succeed(error);
}

static still_recording *allocate_recording(const still_recording_desc *desc, still_error *error)
{
    still_allocator allocator;
    if (still_allocator_adopt(desc ? desc->allocator : NULL, &allocator, error) != STILL_OK)
        return NULL;
    still_recording *recording = still_allocate(&allocator, 1, sizeof *recording);
    if (!recording) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    buffer empty = {.allocator = &recording->allocator};
    *recording = (still_recording){
        .allocator = allocator,
        .salvage = desc && desc->salvage,
        .file = NO_FILE,
        .chunks = {.allocator = &recording->allocator, .window = empty},
        .play = {.chunks = &recording->chunks, .geometry = &recording->geometry},
        .decoded = NOTHING,
        .text = empty,
        .damaged_chunk = NOTHING,
    };
    return recording;
}

/* Closes the recording if it fails. */
static still_recording *start(still_recording *recording, const still_source *source,
                              still_error *error)
{
    still_error unwanted;
    if (!recording || read_contents(recording, source, error ? error : &unwanted) == STILL_OK)
        return recording;
    still_recording_close(recording);
    return NULL;
}

static still_recording *refuse(still_error *error, const char *what)
{
    still_error_write(error, STILL_INVALID_ARGUMENT, "%s is NULL", what);
    return NULL;
}

still_recording *still_recording_open(const char *path, const still_recording_desc *desc,
                                      still_error *error)
{
    if (!path)
        return refuse(error, "the path");
    still_recording *recording = allocate_recording(desc, error);
    still_source source = {0};
    if (recording && still_file_open(path, &recording->file, &source, error) != STILL_OK) {
        still_recording_close(recording);
        return NULL;
    }
    return start(recording, &source, error);
}

static int read_memory(void *context, uint64_t offset, void *bytes, size_t size)
{
    const still_recording *recording = context;
    memcpy(bytes, recording->memory + offset, size);
    return 0;
}

still_recording *still_recording_open_memory(const void *bytes, size_t size,
                                             const still_recording_desc *desc, still_error *error)
{
    if (!bytes && size > 0)
        return refuse(error, "the recording's memory");
    still_recording *recording = allocate_recording(desc, error);
    if (recording)
        recording->memory = bytes;
    return start(recording, &(still_source){read_memory, recording, size}, error);
}

still_recording *still_recording_open_source(const still_source *source,
                                             const still_recording_desc *desc, still_error *error)
{
    if (!source || !source->read)
        return refuse(error, "the source or its read function");
    return start(allocate_recording(desc, error), source, error);
}

void still_recording_close(still_recording *recording)
{
    if (!recording)
        return;
    still_allocator allocator = recording->allocator;
    still_playback_free(&recording->play);
    still_geometry_reader_free(&recording->geometry);
    still_reader_free(&recording->chunks);
    still_lookup_free(&recording->ticks, &allocator);
    still_lookup_free(&recording->names, &allocator);
    buffer_free(&recording->text);
    still_deallocate(&allocator, recording->frames, recording->frame_capacity, sizeof(frame_entry));
    (void)still_system_close(recording->file); /* nothing was written, so nothing can be lost */
    still_deallocate(&allocator, recording, 1, sizeof *recording);
}

/* ---- What it holds */

still_recording_info still_recording_get_info(const still_recording *recording)
{
    if (!recording)
        return (still_recording_info){0};
    const chunk_reader *chunks = &recording->chunks;
    return (still_recording_info){
        .version = chunks->version,
        .torn = !reader_has_end_mark(chunks),
        .bytes = chunks->source.size,
        .ignored_bytes = chunks->source.size - reader_end(chunks),
        .frame_count = recording->frame_count,
        .whole_frame_count = recording->whole_frame_count,
        .geometry_count = recording->geometry.count,
        .name_count = recording->names.count,
    };
}

size_t still_recording_frame_count(const still_recording *recording)
{
    return recording ? recording->frame_count : 0;
}

static still_status check_index(const still_recording *recording, size_t index, still_error *error)
{
    if (!recording)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the recording is NULL");
    if (index >= recording->frame_count)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "there is no frame %zu: the recording has %zu, counted from 0", index,
                          recording->frame_count);
    return succeed(error);
}

static const chunk *frame_chunk(const still_recording *recording, size_t index)
{
    return &recording->chunks.chunks[recording->frames[index].chunk];
}

still_status still_recording_stamp(const still_recording *recording, size_t index,
                                   still_stamp *stamp, still_error *error)
{
    if (!stamp)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the place for the stamp is NULL");
    still_status status = check_index(recording, index, error);
    *stamp = status == STILL_OK ? frame_stamp(frame_chunk(recording, index)) : (still_stamp){0};
    return status;
}

still_status still_recording_find_tick(const still_recording *recording, uint64_t tick,
                                       size_t *index, still_error *error)
{
    if (index)
        *index = 0;
    if (!recording || !index)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the %s is NULL",
                          recording ? "place for the index" : "recording");
    const lookup *ticks = &recording->ticks;
    const lookup_entry *found = still_lookup_find(ticks, tick);
    if (found) {
        *index = found->value;
        return succeed(error);
    }
    if (ticks->count == 0)
        return still_fail(error, STILL_NOT_YET, "the recording has no frames");
    uint64_t first = ticks->entries[0].key, last = ticks->entries[ticks->count - 1].key;
    still_status status = tick > last ? STILL_NOT_YET : STILL_EXPIRED;
    return still_fail(error, status,
                      "no frame has tick %" PRIu64 "; the ticks run from %" PRIu64 " to %" PRIu64,
                      tick, first, last);
}

uint64_t still_recording_fingerprint(const still_recording *recording, size_t frame_count)
{
    bool exists = check_index(recording, frame_count - 1, NULL) == STILL_OK;
    return exists ? recording->frames[frame_count - 1].fingerprint : 0;
}

static const char *name_of(const still_recording *recording, const lookup_entry *entry)
{
    return entry ? (const char *)recording->text.bytes + entry->value : NULL;
}

const char *still_recording_name(const still_recording *recording, uint64_t user)
{
    return recording ? name_of(recording, still_lookup_find(&recording->names, user)) : NULL;
}

const char *still_recording_name_at(const still_recording *recording, size_t index, uint64_t *user)
{
    const lookup_entry *entry =
        recording && index < recording->names.count ? &recording->names.entries[index] : NULL;
    if (user)
        *user = entry ? entry->key : 0;
    return name_of(recording, entry);
}

/* ---- Frames */

static still_status decode(still_recording *recording, size_t index, bool whole, still_error *error)
{
    const frame_entry *frame = &recording->frames[index];
    still_status status =
        still_playback_decode(&recording->play, whole ? frame->whole : frame->chunk, whole, error);
    recording->decoded = status == STILL_OK ? index : NOTHING;
    return status;
}

/* Decodes from the nearest whole frame, or from the frame in hand if that is nearer. */
static still_status seek(still_recording *recording, size_t index, still_error *error)
{
    size_t decoded = recording->decoded, first = index;
    if (decoded != NOTHING && index == decoded + 1)
        first = decoded;
    while (first != decoded && recording->frames[first].whole == NOTHING)
        first--;
    still_status status = first == decoded ? STILL_OK : decode(recording, first, true, error);
    for (size_t i = first + 1; status == STILL_OK && i <= index; i++)
        status = decode(recording, i, false, error);
    return status;
}

const still_snapshot *still_recording_frame(still_recording *recording, size_t index,
                                            still_error *error)
{
    if (check_index(recording, index, error) != STILL_OK ||
        seek(recording, index, error) != STILL_OK)
        return NULL;
    const still_snapshot *frame =
        still_playback_capture(&recording->play, recording->frames[index].chunk, error);
    still_geometry_reader_trim(&recording->geometry);
    return frame;
}

/* The frame before it has just been captured. */
static still_status verify_whole_frame(still_recording *recording, size_t number,
                                       still_error *error)
{
    still_status status = still_playback_decode(&recording->play, number, true, error);
    if (status == STILL_OK && !still_playback_is_current(&recording->play))
        status = still_reader_fail(&recording->chunks, number,
                                   "differs from the frame that it repeats", error);
    if (status != STILL_OK)
        recording->decoded = NOTHING;
    return status;
}

/* `error` is not NULL. The two counts are of the frames and the geometry before this chunk. */
static still_status verify_chunk(still_recording *recording, size_t number, size_t *frames,
                                 size_t *geometries, still_error *error)
{
    cursor payload;
    const still_geometry *geometry = NULL;
    still_status status = still_reader_read(&recording->chunks, number, &payload, error);
    switch (status == STILL_OK ? recording->chunks.chunks[number].kind : 0) {
    case CHUNK_GEOMETRY:
        return still_geometry_load(&recording->geometry, ++*geometries, &geometry, error);
    case CHUNK_FRAME:
        still_snapshot_release(still_recording_frame(recording, (*frames)++, error));
        return error->status;
    case CHUNK_WHOLE_FRAME:
        return verify_whole_frame(recording, number, error);
    default:
        return status;
    }
}

still_status still_recording_verify(still_recording *recording, still_verify_progress *progress,
                                    void *context, still_error *error)
{
    if (!recording)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the recording is NULL");
    still_error unwanted;
    error = error ? error : &unwanted;

    chunk_reader *chunks = &recording->chunks;
    chunks->window.size = 0; /* check the file as it is now */
    recording->decoded = NOTHING;
    size_t frames = 0, geometries = 0;
    for (size_t i = 0; i < chunks->count && i < recording->damaged_chunk; i++) {
        still_status status = verify_chunk(recording, i, &frames, &geometries, error);
        if (status != STILL_OK)
            return status;
        if (progress)
            progress(context, chunk_end(&chunks->chunks[i]), reader_end(chunks));
    }
    if (recording->damaged_chunk == NOTHING)
        return succeed(error);
    *error = recording->damage;
    return error->status;
}
