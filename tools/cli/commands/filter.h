/* The options that say which bodies a query sees. */
#ifndef TOOLS_CLI_COMMANDS_FILTER_H
#define TOOLS_CLI_COMMANDS_FILTER_H

#include "tools/cli/commands/command.h"
#include "tools/cli/scene/source.h"

extern const option filter_options[];

/* Free it with free_filter. */
still_filter read_filter(const arguments *args, const source *from);
void free_filter(still_filter *filter);

/* The one body of the frame that a name, or else a slot number, stands for. */
still_body find_body(const source *from, const still_snapshot *frame, const char *text);

#endif
