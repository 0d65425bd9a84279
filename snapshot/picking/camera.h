/* Between a checked camera's pixels and the world. */
#ifndef SNAPSHOT_PICKING_CAMERA_H
#define SNAPSHOT_PICKING_CAMERA_H

#include "snapshot/picking/looking.h"

#include <stillframe/picking.h>

still_status still_camera_check(const still_camera *camera, still_error *error);

/* A point within the image or near it. */
still_status still_pixel_check(float x, float y, still_error *error);

/* Maps (u, v, depth), or in perspective (u * depth, v * depth, depth), into the world. */
STILL_INLINE affine camera_frame(const still_camera *camera)
{
    return (affine){
        {vec3_widen(camera->right), vec3_widen(camera->up), vec3_widen(camera->forward)},
        vec3_widen(camera->position)};
}

STILL_INLINE double camera_u(const still_camera *camera, double x)
{
    return (2 * x - camera->width) / camera->width;
}

STILL_INLINE double camera_v(const still_camera *camera, double y)
{
    return (camera->height - 2 * y) / camera->height;
}

/* Rays start at depth 0, or on a near plane that lies behind it. */
STILL_INLINE float camera_start_depth(const still_camera *camera)
{
    return float_min(camera->near_depth, 0);
}

/* Also gives the depth that the ray gains in each metre. */
STILL_INLINE still_ray camera_ray(const still_camera *camera, double u, double v, float *slope)
{
    affine frame = camera_frame(camera);
    float start = camera_start_depth(camera);
    dvec3 origin = frame.origin, direction = frame.axis[2];
    if (camera->projection == STILL_PERSPECTIVE)
        direction = affine_vector(&frame, (dvec3){u, v, 1});
    else
        origin = affine_point(&frame, (dvec3){u, v, start});
    float length = sqrtf((float)dvec3_dot(direction, direction));
    *slope = 1 / length;
    return (still_ray){.origin = dvec3_narrow(origin),
                       .direction = vec3_scale(dvec3_narrow(direction), *slope),
                       .min_distance = (camera->near_depth - start) * length,
                       .reach = (camera->far_depth - start) * length};
}

STILL_INLINE still_ray pixel_ray(const still_camera *camera, double x, double y)
{
    float slope;
    return camera_ray(camera, camera_u(camera, x), camera_v(camera, y), &slope);
}

/* The pixel coordinates and depth of a point. In perspective the first two mean something only if
 * the last is above 0. */
dvec3 still_camera_locate(const still_camera *camera, dvec3 point);

/* For any depth from the near plane's on, infinity too. */
float still_buffer_depth(const still_camera *camera, double depth);

typedef struct rectangle {
    double left, top, right, bottom;
} rectangle;

enum {
    TILE_WIDTH = 8,
    TILE_HEIGHT = 8,
    TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT,
};

/* The first hits of a block of pixels. */
typedef struct tile {
    size_t count;
    size_t pixels[TILE_PIXELS]; /* y * width + x */
    float slopes[TILE_PIXELS];  /* as from camera_ray */
    still_hit hits[TILE_PIXELS];
} tile;

/* Casts through those pixels of the block at (left, top) that lie within `area`, a rectangle of
 * whole pixels. A ray whose pixel's middle is outside `clamp` moves to its edge. */
void still_cast_tile(const search *s, const still_camera *camera, uint32_t left, uint32_t top,
                     const rectangle *area, const rectangle *clamp, tile *cast);

#endif
