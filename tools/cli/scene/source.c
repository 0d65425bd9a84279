#include "tools/cli/scene/source.h"

#include "tools/cli/scene/level.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Such a recording is read where it lies, so that its size does not matter. */
static bool is_recording_on_disk(const char *path)
{
    struct stat facts;
    if (is_standard_stream(path) || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    int input = open_input(path);
    if (input < 0)
        return false;
    char start[8];
    ssize_t got = read(input, start, sizeof start);
    close(input);
    return got > 0 && still_is_recording(start, (size_t)got);
}

static void adopt_recording(source *from, still_recording *recording, const still_error *error)
{
    if (!recording)
        fail("%s: %s", from->name, error->message);
    still_recording_info info = still_recording_get_info(recording);
    from->recording = recording;
    from->frame_count = info.frame_count;
    for (size_t i = 0; i < info.name_count; i++) {
        uint64_t user;
        const char *name = still_recording_name_at(recording, i, &user);
        names_add(&from->names, user, name);
    }
    if (info.torn)
        note("%s is unfinished or cut short; it has %zu whole frames", from->name,
             from->frame_count);
}

static void adopt_model(source *from, const char *path, const still_executor *pool)
{
    model loaded = model_parse(path, from->bytes.data, from->bytes.size);
    free(from->bytes.data);
    from->bytes = (buffer){0};
    level built = level_create(NULL);
    level_add_model(&built, loaded, path, pool);
    from->model = level_capture(&built);
    from->frame_count = 1;
    from->names = built.names;
    still_world_destroy(built.world);
}

source source_open(const char *path, const still_executor *pool)
{
    source from = {.name = input_name(path)};
    still_error error;
    if (is_recording_on_disk(path))
        adopt_recording(&from, still_recording_open(path, NULL, &error), &error);
    else if (!read_file(path, &from.bytes))
        fail("cannot read %s: %s", from.name, strerror(errno));
    else if (still_is_recording(from.bytes.data, from.bytes.size))
        adopt_recording(&from,
                        still_recording_open_memory(from.bytes.data, from.bytes.size, NULL, &error),
                        &error);
    else
        adopt_model(&from, path, pool);
    return from;
}

void source_close(source *from)
{
    still_recording_close(from->recording);
    still_snapshot_release(from->model);
    names_free(&from->names);
    free(from->bytes.data);
}

const still_snapshot *source_frame(const source *from, size_t index)
{
    if (from->model)
        return still_snapshot_retain(from->model);
    still_error error;
    const still_snapshot *frame = still_recording_frame(from->recording, index, &error);
    if (!frame)
        fail("%s, frame %zu: %s", from->name, index, error.message);
    return frame;
}

still_stamp source_stamp(const source *from, size_t index)
{
    still_stamp stamp = {0};
    if (from->recording)
        must(still_recording_stamp(from->recording, index, &stamp, NULL), "read a stamp");
    return stamp;
}

bool source_find_tick(const source *from, uint64_t tick, size_t *index)
{
    *index = 0;
    if (from->model)
        return tick == 0;
    return still_recording_find_tick(from->recording, tick, index, NULL) == STILL_OK;
}
