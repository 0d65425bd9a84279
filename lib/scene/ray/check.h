/* Rays and lines that are invalid, or too long or short for the kernels as they are. */
#ifndef LIB_SCENE_RAY_CHECK_H
#define LIB_SCENE_RAY_CHECK_H

#include <stillframe/ray.h>

still_status still_ray_check(const still_ray *ray, still_error *error);
still_status still_line_check(const still_line *line, still_error *error);

/* A direction whose squared length lies between this and its inverse neither overflows nor
 * underflows in a kernel, under any scale. */
#define LEAST_MODERATE_SQUARE (LEAST_MODERATE_LENGTH * LEAST_MODERATE_LENGTH)
#define LEAST_MODERATE_LENGTH 0x1p-20f

/* Copies a ray with a moderate direction. An invalid one becomes one that finds nothing. */
still_status still_ray_tame(const still_ray *ray, still_ray *tamed);

typedef struct tamed_line {
    still_vec3 from, to;
    still_vec3 direction; /* moderate */
    float scale;          /* times `direction` is to - from */
} tamed_line;

/* Likewise. An invalid line becomes one of no length. */
still_status still_line_tame(const still_line *line, tamed_line *tamed);

#endif
