/* What the examples share: giving up on an error, and adding a body in one line. */
#ifndef DOCS_EXAMPLES_EXAMPLE_H
#define DOCS_EXAMPLES_EXAMPLE_H

#include <stillframe/stillframe.h>

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
        exit(EXIT_FAILURE);
    }
}

static inline still_pose upright_at(float x, float y, float z)
{
    return (still_pose){{x, y, z}, {0, 0, 0, 1}};
}

static inline still_body add_body(still_world *world, still_shape shape, still_pose pose,
                                  uint64_t user)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = pose;
    desc.user = user;
    still_body body;
    REQUIRE(still_world_add(world, &desc, &body) == STILL_OK);
    return body;
}

#endif
