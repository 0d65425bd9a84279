/* Finds a view worth showing in a level that nobody has seen. */
#ifndef TOOLS_CLI_PICTURE_SCOUT_H
#define TOOLS_CLI_PICTURE_SCOUT_H

#include "tools/cli/picture/view.h"

/* The best of many views from within `box`, or else one of all of it. `ground` gets the part of the
 * level in its foreground. */
view scout_view(const still_snapshot *snapshot, still_bounds box, view lens, still_bounds *ground);

#endif
