/* --frame and --tick. */
#ifndef TOOLS_CLI_COMMANDS_FRAMES_H
#define TOOLS_CLI_COMMANDS_FRAMES_H

#include "tools/cli/commands/command.h"
#include "tools/cli/scene/source.h"

extern const option one_frame_options[], many_frame_options[];

typedef struct frame_list {
    size_t *at;    /* the caller frees it */
    size_t count;  /* at least one */
    bool is_range; /* as asked for, even if only one frame lies in it */
} frame_list;

/* The first frame, if neither option was given. */
frame_list choose_frames(const arguments *args, const source *from);

/* For the caller to release. */
const still_snapshot *choose_one_frame(const arguments *args, const source *from);

/* The frame that one value of --frame or --tick names. */
size_t find_frame(const source *from, const char *option_name, const char *text);

#endif
