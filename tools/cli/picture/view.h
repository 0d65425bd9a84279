/* Where a picture is taken from. */
#ifndef TOOLS_CLI_PICTURE_VIEW_H
#define TOOLS_CLI_PICTURE_VIEW_H

#include <stillframe/stillframe.h>

typedef still_camera_desc view;

/* Sets the position and the target so that all of `box` shows, from above and to one side. */
view view_all_of(view lens, still_bounds box);

/* Chooses the up direction and the near plane. */
still_camera camera_of(view taken);

still_ray pixel_ray(const still_camera *camera, float x, float y);

enum {
    GLANCE_COLUMNS = 32,
    GLANCE_ROWS = 18,
    GLANCE_RAYS = GLANCE_COLUMNS * GLANCE_ROWS,
};

/* What a coarse grid of rays over the picture hits, by rows. */
void glance(const still_snapshot *snapshot, const still_filter *filter, still_camera camera,
            still_hit hits[GLANCE_RAYS]);

#endif
