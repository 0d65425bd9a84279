/* Plays frames into a private world.
 *
 * Frames are decoded into a plain array first, and only what then differs from the world is handed
 * to it. So a seek builds no geometry and no tree for the frames that it passes, and whatever
 * fails, the next call carries on from a known state. */
#ifndef SNAPSHOT_RECORDING_PLAYBACK_H
#define SNAPSHOT_RECORDING_PLAYBACK_H

#include "snapshot/recording/geometry_reader.h"

#include <stillframe/world.h>

typedef struct stored_body stored_body;

typedef struct playback {
    chunk_reader *chunks;
    geometry_reader *geometry;
    still_world *world;

    stored_body *bodies; /* by slot */
    uint32_t slot_count; /* of the frame that was decoded last */
    uint32_t known;      /* the bodies that were ever set */
    size_t capacity;

    uint32_t *stale; /* the slots whose body the world may not have yet, each once */
    size_t stale_count, stale_capacity;
} playback;

/* Unless the chunk is `whole`, it comes on top of the frame that was decoded last. After a failure,
 * start again from a whole one. */
still_status still_playback_decode(playback *play, size_t chunk_number, bool whole,
                                   still_error *error);

/* Whether the world has the frame that was decoded last. */
bool still_playback_is_current(const playback *play);

/* Captures the frame that was decoded last, which is that chunk's. */
const still_snapshot *still_playback_capture(playback *play, size_t chunk_number,
                                             still_error *error);

void still_playback_free(playback *play);

#endif
