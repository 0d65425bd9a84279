/* The demo's own level. */
#ifndef TOOLS_CLI_SCENE_TOWN_H
#define TOOLS_CLI_SCENE_TOWN_H

#include "tools/cli/scene/level.h"

/* Streets of houses around a square with a tower. The ground is at y = 0. */
void build_town(level *built);

#endif
