/* Small dynamic bodies, dropped into a level. */
#ifndef TOOLS_CLI_SCENE_CROWD_H
#define TOOLS_CLI_SCENE_CROWD_H

#include "tools/cli/scene/level.h"

typedef struct crowd {
    still_body *bodies;
    still_pose *starts;
    size_t count;
    float lost_below; /* a body under this height has fallen off the level */
} crowd;

/* A radius at which so many bodies fill an area without crowding it. */
float fitting_radius(still_bounds area, size_t count);

/* A point in `area` and the floor under it, which may be indoors. False if it has none. */
bool find_floor(const still_snapshot *snapshot, still_bounds area, uint64_t *seed,
                still_hit *floor);

/* Each starts in free space, a little above a floor within `area`. */
crowd crowd_drop(level *built, still_bounds area, size_t count, float radius, uint64_t seed);

bool crowd_has_lost(const crowd *dropped, const level *built, size_t index);

void crowd_free(crowd *dropped);

#endif
