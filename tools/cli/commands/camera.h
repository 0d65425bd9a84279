/* The options that set a picture's size and its camera. */
#ifndef TOOLS_CLI_COMMANDS_CAMERA_H
#define TOOLS_CLI_COMMANDS_CAMERA_H

#include "tools/cli/commands/command.h"
#include "tools/cli/picture/view.h"

extern const option size_options[], camera_options[];

/* The size and the field of view alone. */
view read_lens(const arguments *args);

/* What the options leave open is chosen so that all of the snapshot shows. */
view read_view(const arguments *args, const still_snapshot *snapshot);

#endif
