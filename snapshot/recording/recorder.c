#include "index/base/error.h"
#include "snapshot/capture/snapshot.h"
#include "snapshot/recording/file.h"
#include "snapshot/recording/frame.h"
#include "snapshot/recording/frame_writer.h"

enum {
    /* A frame is also written whole once the changes since the last such one are this many times
     * its size. Whole frames then add a third to the file, and a seek reads about four of them.
     * They stand beside the changes, not in their place, so that reading in order skips them. */
    CHANGES_PER_WHOLE_FRAME = 3
};

struct still_recorder {
    still_allocator allocator;
    int file;
    chunk_writer chunks;
    geometry_writer geometry;
    buffer payload; /* of the frame in hand, which must follow the geometry that it brings up */
    buffer names;   /* the payload of those that are not written yet */

    const still_snapshot *previous; /* the last frame, or NULL */
    uint64_t whole_bytes;           /* of the last whole frame */
    uint64_t change_bytes;          /* of the frames since */
};

static still_recorder *allocate_recorder(const still_recorder_desc *desc, still_error *error)
{
    still_allocator allocator;
    if (still_allocator_adopt(desc ? desc->allocator : NULL, &allocator, error) != STILL_OK)
        return NULL;
    still_recorder *recorder = still_allocate(&allocator, 1, sizeof *recorder);
    if (!recorder) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    buffer empty = {.allocator = &recorder->allocator};
    *recorder = (still_recorder){
        .allocator = allocator,
        .file = NO_FILE,
        .chunks = {.group = empty, .headers = empty},
        .geometry = {.chunks = &recorder->chunks},
        .payload = empty,
        .names = empty,
    };
    return recorder;
}

/* Returns the errno value of closing the file. */
static int destroy_recorder(still_recorder *recorder)
{
    int code = still_system_close(recorder->file);
    still_snapshot_release(recorder->previous);
    still_geometry_writer_free(&recorder->geometry);
    buffer_free(&recorder->chunks.group);
    buffer_free(&recorder->chunks.headers);
    buffer_free(&recorder->payload);
    buffer_free(&recorder->names);
    still_allocator allocator = recorder->allocator;
    still_deallocate(&allocator, recorder, 1, sizeof *recorder);
    return code;
}

/* `status` is that of getting the recorder its sink. */
static still_recorder *start(still_recorder *recorder, still_status status, still_error *error)
{
    if (status != STILL_OK || still_writer_start(&recorder->chunks, error) != STILL_OK) {
        destroy_recorder(recorder);
        return NULL;
    }
    succeed(error);
    return recorder;
}

still_recorder *still_recorder_create(const char *path, const still_recorder_desc *desc,
                                      still_error *error)
{
    if (!path) {
        still_error_write(error, STILL_INVALID_ARGUMENT, "the path is NULL");
        return NULL;
    }
    still_recorder *recorder = allocate_recorder(desc, error);
    if (!recorder)
        return NULL;
    bool overwrite = desc && desc->overwrite;
    return start(recorder,
                 still_file_create(path, overwrite, &recorder->file, &recorder->chunks.sink, error),
                 error);
}

still_recorder *still_recorder_create_sink(const still_sink *sink, const still_recorder_desc *desc,
                                           still_error *error)
{
    if (!sink || !sink->write) {
        still_error_write(error, STILL_INVALID_ARGUMENT, "the sink or its write function is NULL");
        return NULL;
    }
    still_recorder *recorder = allocate_recorder(desc, error);
    if (!recorder)
        return NULL;
    recorder->chunks.sink = *sink;
    return start(recorder, STILL_OK, error);
}

still_status still_recorder_set_name(still_recorder *recorder, uint64_t user, const char *name,
                                     still_error *error)
{
    if (!recorder || !name)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the %s is NULL",
                          recorder ? "name" : "recorder");
    size_t length = strlen(name);
    if (length > STILL_MAX_NAME_LENGTH)
        return still_fail(error, STILL_OVER_LIMIT, "the name has %zu bytes, but the limit is %d",
                          length, STILL_MAX_NAME_LENGTH);
    uint8_t *at = buffer_room(&recorder->names, 2 * MAX_VARINT_SIZE + length);
    if (!at)
        return still_fail_out_of_memory(error);
    buffer_keep(&recorder->names,
                put_bytes(put_varint(put_varint(at, user), length), name, length));
    return succeed(error);
}

static still_status write_names(still_recorder *recorder, still_error *error)
{
    if (recorder->names.size == 0)
        return STILL_OK;
    chunk_writer *chunks = &recorder->chunks;
    still_status status = still_writer_begin_group(chunks, error);
    if (status != STILL_OK)
        return status;
    if (!still_writer_add_chunk(chunks, &recorder->names, CHUNK_NAMES, 0, 0))
        return still_fail_out_of_memory(error);
    status = still_writer_commit(chunks, error);
    if (status == STILL_OK)
        buffer_free(&recorder->names);
    return status;
}

/* Adds a frame's chunk to the group. Returns its size, or 0 when out of memory. */
static uint64_t add_frame(still_recorder *recorder, uint32_t kind, const still_snapshot *before,
                          const still_snapshot *after)
{
    still_stamp stamp = kind == CHUNK_FRAME ? still_snapshot_stamp(after) : (still_stamp){0};
    bool worked = still_encode_frame(&recorder->payload, &recorder->geometry, before, after) &&
                  still_writer_add_chunk(&recorder->chunks, &recorder->payload, kind, stamp.tick,
                                         time_label(stamp));
    return worked ? CHUNK_HEADER_SIZE + (uint64_t)recorder->payload.size : 0;
}

static still_status write_frame(still_recorder *recorder, const still_snapshot *snapshot,
                                still_error *error)
{
    still_status status = still_writer_begin_group(&recorder->chunks, error);
    if (status != STILL_OK)
        return status;
    uint64_t bytes = add_frame(recorder, CHUNK_FRAME, recorder->previous, snapshot);
    uint64_t whole_bytes = recorder->previous ? recorder->whole_bytes : bytes;
    uint64_t change_bytes = recorder->previous ? recorder->change_bytes + bytes : 0;
    if (bytes > 0 && change_bytes >= CHANGES_PER_WHOLE_FRAME * whole_bytes) {
        whole_bytes = bytes = add_frame(recorder, CHUNK_WHOLE_FRAME, NULL, snapshot);
        change_bytes = 0;
    }
    status =
        bytes > 0 ? still_writer_commit(&recorder->chunks, error) : still_fail_out_of_memory(error);
    if (status == STILL_OK) {
        recorder->whole_bytes = whole_bytes;
        recorder->change_bytes = change_bytes;
    }
    return status;
}

still_status still_recorder_append(still_recorder *recorder, const still_snapshot *snapshot,
                                   still_error *error)
{
    if (!recorder || !snapshot)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the %s is NULL",
                          recorder ? "snapshot" : "recorder");
    if (still_snapshot_is_view(snapshot))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "a view of a live world cannot be recorded; capture the world");

    size_t old_geometry = recorder->geometry.count;
    still_status status = write_names(recorder, error);
    if (status == STILL_OK)
        status = write_frame(recorder, snapshot, error);
    if (recorder->geometry.count > old_geometry)
        buffer_free(&recorder->chunks.group); /* it may be as large as a level */
    if (status != STILL_OK) {
        still_geometry_writer_rewind(&recorder->geometry, old_geometry);
        return status;
    }

    still_snapshot_retain(snapshot);
    still_snapshot_release(recorder->previous);
    recorder->previous = snapshot;
    return succeed(error);
}

still_status still_recorder_close(still_recorder *recorder, still_error *error)
{
    if (!recorder)
        return succeed(error);
    still_status status = write_names(recorder, error);
    if (status == STILL_OK)
        status = still_writer_finish(&recorder->chunks, error);
    /* Also after a failure, which leaves the earlier frames worth keeping. */
    int sync_code = recorder->file == NO_FILE ? 0 : still_system_sync(recorder->file);
    int close_code = destroy_recorder(recorder);
    if (status != STILL_OK)
        return status;
    int code = sync_code != 0 ? sync_code : close_code;
    return code != 0 ? still_fail_io(error, "close the recording", code) : succeed(error);
}
