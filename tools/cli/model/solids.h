/* Triangles that stand in for the round and square solids, in a file that has no such shapes. */
#ifndef TOOLS_CLI_MODEL_SOLIDS_H
#define TOOLS_CLI_MODEL_SOLIDS_H

#include "tools/cli/model/triangles.h"

/* Of a sphere, box, capsule, cylinder or cone, without its offset. They face outwards. */
triangles triangles_of_solid(still_shape shape);

#endif
