/** @file
 * Recordings: snapshots written to a `.still` file, and read back with the same bits.
 *
 * One thread at a time may use each handle; it need not be the world's thread. Paths are UTF-8 on
 * Windows. docs/recordings.md describes the format.
 */
#ifndef STILLFRAME_RECORDING_H
#define STILLFRAME_RECORDING_H

#include <stillframe/world.h>

STILL_BEGIN_C

/** The format version that this library writes. It reads this one and every earlier one. */
#define STILL_RECORDING_VERSION 1

/** The longest name of a body, in bytes, without the terminator. */
#define STILL_MAX_NAME_LENGTH 65535

/** Writes one recording. */
typedef struct still_recorder still_recorder;

/** Reads one recording. */
typedef struct still_recording still_recording;

/** How to write a recording. Every field is optional. */
typedef struct still_recorder_desc {
    bool overwrite;                   /**< Replace a file that exists. Default: refuse to. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
} still_recorder_desc;

/**
 * Where a recording goes, if not to a path. Both functions run on the thread that calls the
 * recorder, and return 0 or an `errno` value.
 */
typedef struct still_sink {
    /** Adds all of `size` bytes at the end. After a failure it may have added some. */
    int (*write)(void *context, const void *bytes, size_t size);
    /**
     * Drops all but the first `size` bytes, to undo a failed write. Without it (NULL), the
     * recorder refuses everything after a failed write.
     */
    int (*truncate)(void *context, uint64_t size);
    void *context; /**< Passed to both. It must work until the recorder is closed. */
} still_sink;

/**
 * Starts a recording in a new file, for the caller to close.
 *
 * @return NULL after #STILL_IO_ERROR (also when the file exists and `overwrite` is not set),
 *         #STILL_INVALID_ARGUMENT or #STILL_OUT_OF_MEMORY.
 */
STILL_API still_recorder *still_recorder_create(const char *path, const still_recorder_desc *desc,
                                                still_error *error);

/** still_recorder_create() into an empty sink, which is copied. */
STILL_API still_recorder *still_recorder_create_sink(const still_sink *sink,
                                                     const still_recorder_desc *desc,
                                                     still_error *error);

/**
 * Adds a frame. Once this returns #STILL_OK, the frame survives the death of the process.
 *
 * Size and mean time follow what differs from the frame before. Snapshots may come from any world
 * and have any stamps, but a view is refused. The recorder holds `snapshot` until the next append,
 * or its close.
 *
 * @return #STILL_IO_ERROR (such as a full disk), #STILL_OUT_OF_MEMORY or #STILL_INVALID_ARGUMENT.
 *         The earlier frames stay whole, and the call may be tried again.
 */
STILL_API still_status still_recorder_append(still_recorder *recorder,
                                             const still_snapshot *snapshot, still_error *error);

/**
 * Names the bodies that have this user id, in every frame. A later name replaces an earlier one.
 * It reaches the file with the next append, or the close.
 *
 * @param name Copied. By convention UTF-8.
 * @return #STILL_OVER_LIMIT past #STILL_MAX_NAME_LENGTH, #STILL_INVALID_ARGUMENT or
 *         #STILL_OUT_OF_MEMORY.
 */
STILL_API still_status still_recorder_set_name(still_recorder *recorder, uint64_t user,
                                               const char *name, still_error *error);

/**
 * Ends the recording and frees the recorder, whatever the result. For a file, it waits until all is
 * on the disk, so the recording then survives a loss of power. Accepts NULL.
 *
 * @return #STILL_IO_ERROR or #STILL_OUT_OF_MEMORY. The frames that were appended still open.
 */
STILL_API still_status still_recorder_close(still_recorder *recorder, still_error *error);

/** How to read a recording. Every field is optional. */
typedef struct still_recording_desc {
    /** Copied. Frames and their geometry use it too. NULL: the C heap. */
    const still_allocator *allocator;
    /**
     * Open in spite of damage that hides the later frames, and give the earlier ones. Damaged
     * names are left out. still_recording_verify() still reports either.
     */
    bool salvage;
} still_recording_desc;

/** Where a recording comes from, if not from a path or from memory. */
typedef struct still_source {
    /**
     * Reads all of `size` bytes at `offset`, never past the end, on the thread that calls the
     * recording. Returns 0 or an `errno` value.
     */
    int (*read)(void *context, uint64_t offset, void *bytes, size_t size);
    void *context; /**< Passed to `read`. It must work until the recording is closed. */
    uint64_t size; /**< Of the whole recording, in bytes. */
} still_source;

/** What a recording held when it was opened. */
typedef struct still_recording_info {
    uint32_t version; /**< Of the format. */
    /**
     * The end mark is missing: the writer died or is still at work, or the file was cut short.
     * Every complete frame is there.
     */
    bool torn;
    uint64_t bytes;           /**< The size of the file. */
    uint64_t ignored_bytes;   /**< Those at its end that are no complete chunk. */
    size_t frame_count;       /**< All frames. */
    size_t whole_frame_count; /**< Those that are stored whole, where seeks start. */
    size_t geometry_count;    /**< Distinct hulls, meshes, heightfields and compounds. */
    size_t name_count;        /**< User ids that have a name. */
} still_recording_info;

/** Whether data that starts with these bytes is a recording. Eight are enough. Any thread. */
STILL_API bool still_is_recording(const void *bytes, size_t size);

/**
 * Opens a recording, without loading any frame. A file with a torn tail opens with every complete
 * frame. Damage is an error, here or in the frames that depend on it.
 *
 * @return NULL after #STILL_IO_ERROR, #STILL_CORRUPT_FILE (also for a newer format version, which
 *         the message says), #STILL_INVALID_ARGUMENT or #STILL_OUT_OF_MEMORY.
 */
STILL_API still_recording *still_recording_open(const char *path, const still_recording_desc *desc,
                                                still_error *error);

/** still_recording_open() on bytes, which are not copied: keep them until the close. */
STILL_API still_recording *still_recording_open_memory(const void *bytes, size_t size,
                                                       const still_recording_desc *desc,
                                                       still_error *error);

/** still_recording_open() on a source, which is copied. */
STILL_API still_recording *still_recording_open_source(const still_source *source,
                                                       const still_recording_desc *desc,
                                                       still_error *error);

/** Frees the recording. The frames that were read from it stay valid. */
STILL_API void still_recording_close(still_recording *recording);

/** All zero for NULL. */
STILL_API still_recording_info still_recording_get_info(const still_recording *recording);

/** Zero for NULL. */
STILL_API size_t still_recording_frame_count(const still_recording *recording);

/**
 * A new capture with the recorded bodies, slots and stamp, for the caller to release. It outlives
 * the recording, and belongs to no live world.
 *
 * The next frame in order costs what changed. Any other costs about four whole frames at most,
 * plus the building of geometry that is not loaded yet.
 *
 * @return NULL after #STILL_INVALID_ARGUMENT (no such frame), #STILL_CORRUPT_FILE,
 *         #STILL_IO_ERROR or #STILL_OUT_OF_MEMORY. The recording stays usable.
 */
STILL_API const still_snapshot *still_recording_frame(still_recording *recording, size_t index,
                                                      still_error *error);

/**
 * A frame's stamp, without loading the frame.
 *
 * @return #STILL_INVALID_ARGUMENT if there is no such frame.
 */
STILL_API still_status still_recording_stamp(const still_recording *recording, size_t index,
                                             still_stamp *stamp, still_error *error);

/**
 * Finds the frame with this tick. Where a rollback repeated the tick, it is the last such frame.
 *
 * @return #STILL_NOT_YET if the tick is later than every frame's, #STILL_EXPIRED if it is missing
 *         otherwise, or #STILL_INVALID_ARGUMENT.
 */
STILL_API still_status still_recording_find_tick(const still_recording *recording, uint64_t tick,
                                                 size_t *index, still_error *error);

/**
 * A hash of all that the file holds up to the end of its first `frame_count` frames. It stays the
 * same as the file grows or is copied, so it tells whether a path still leads to the same frames.
 *
 * @return 0 if `frame_count` is 0, or more than the recording has.
 */
STILL_API uint64_t still_recording_fingerprint(const still_recording *recording,
                                               size_t frame_count);

/** The name for a user id, or NULL. Valid until the close. */
STILL_API const char *still_recording_name(const still_recording *recording, uint64_t user);

/**
 * Lists the names by rising user id. Gives NULL from still_recording_info::name_count on.
 *
 * @param[out] user Its user id. May be NULL.
 */
STILL_API const char *still_recording_name_at(const still_recording *recording, size_t index,
                                              uint64_t *user);

/** Told how many of the file's bytes have been checked. */
typedef void still_verify_progress(void *context, uint64_t done, uint64_t total);

/**
 * Reads every chunk, checks its checksums and loads what it holds. A torn tail is no failure.
 *
 * @param progress Called after each chunk, or NULL.
 * @return #STILL_CORRUPT_FILE with a message that names the first bad chunk by number, kind and
 *         offset; #STILL_IO_ERROR, #STILL_OUT_OF_MEMORY or #STILL_INVALID_ARGUMENT.
 */
STILL_API still_status still_recording_verify(still_recording *recording,
                                              still_verify_progress *progress, void *context,
                                              still_error *error);

STILL_END_C

#endif
