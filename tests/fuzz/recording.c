/* A libFuzzer target for the reader, in front of its checksums and behind them. Seed it with the
 * golden folder. */
#include "tests/fuzz/fuzz.h"
#include "tests/recording/seal.h"

#include <stillframe/stillframe.h>

/* The index must agree with the linear scan on whatever loads. */
static void question(const still_snapshot *frame)
{
    const still_ray ray = {.origin = {0.3f, 9, 0.2f}, .direction = {0.01f, -1, 0.02f}, .reach = 99};
    still_hit indexed, linear;
    require(still_raycast(frame, &ray, NULL, &indexed) == STILL_OK);
    still_raycast(frame, &ray, &(still_filter){.flags = STILL_LINEAR_SCAN}, &linear);
    require(indexed.found == linear.found && indexed.distance == linear.distance);
}

/* A file that verifies gives each frame in any order. */
static void read_backwards(const uint8_t *bytes, size_t size)
{
    still_recording *recording =
        still_recording_open_memory(bytes, size, &(still_recording_desc){.salvage = true}, NULL);
    bool sound = still_recording_verify(recording, NULL, NULL, NULL) == STILL_OK;
    for (size_t i = still_recording_frame_count(recording); i-- > 0;) {
        still_error error;
        const still_snapshot *frame = still_recording_frame(recording, i, &error);
        require(frame || (!sound && error.status == STILL_CORRUPT_FILE));
        if (frame)
            question(frame);
        still_snapshot_release(frame);
    }
    still_recording_close(recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_backwards(data, size);
    uint8_t *sealed = malloc(size + 1);
    require(sealed != NULL);
    put_bytes(sealed, data, size);
    seal_chunks(sealed, size);
    read_backwards(sealed, size);
    free(sealed);
    return 0;
}
