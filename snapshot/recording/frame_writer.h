/* Turns the difference between two snapshots into a frame's payload. */
#ifndef SNAPSHOT_RECORDING_FRAME_WRITER_H
#define SNAPSHOT_RECORDING_FRAME_WRITER_H

#include "snapshot/recording/geometry_writer.h"

/* Replaces what `payload` holds, and gives new geometry to `geometry`. With a NULL `before` the
 * frame is a whole one. False: out of memory. */
bool still_encode_frame(buffer *payload, geometry_writer *geometry, const still_snapshot *before,
                        const still_snapshot *after);

#endif
