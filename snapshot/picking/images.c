/* From pixels to rays and back, one at a time or a whole image. */
#include "snapshot/picking/camera.h"

enum {
    /* About a thousand rays, which repay waking a thread. */
    LEAST_TILES = 16
};

still_status still_camera_ray(const still_camera *camera, float x, float y, still_ray *ray)
{
    if (!ray)
        return STILL_INVALID_ARGUMENT;
    still_status status = still_pick_explain(camera, x, y, 0, NULL, NULL);
    *ray = status == STILL_OK ? pixel_ray(camera, x, y) : (still_ray){0};
    return status;
}

dvec3 still_camera_locate(const still_camera *camera, dvec3 point)
{
    affine frame = camera_frame(camera), inverse;
    affine_inverse_rows(&frame, inverse.axis);
    dvec3 local = affine_pull_back(&inverse, dvec3_sub(point, frame.origin));
    double spread = camera->projection == STILL_PERSPECTIVE ? local.z : 1;
    if (spread <= 0)
        return (dvec3){0, 0, local.z};
    return (dvec3){(1 + local.x / spread) * camera->width / 2,
                   (1 - local.y / spread) * camera->height / 2, local.z};
}

float still_buffer_depth(const still_camera *camera, double depth)
{
    double near_depth = camera->near_depth, far_depth = camera->far_depth;
    /* From 1 on the near plane to 0 on the far one, which keeps the precision of reversed depth. */
    double nearness = 0;
    if (depth < far_depth && camera->projection == STILL_PERSPECTIVE)
        nearness = (1 / depth - 1 / far_depth) / (1 / near_depth - 1 / far_depth);
    else if (depth < far_depth)
        nearness = 1 - (depth - near_depth) / (far_depth - near_depth);
    nearness = double_min(nearness, 1);
    return (float)(camera->depth_range == STILL_DEPTH_REVERSED ? nearness : 1 - nearness);
}

still_status still_camera_project(const still_camera *camera, still_vec3 point,
                                  still_projected *projected)
{
    if (!projected)
        return STILL_INVALID_ARGUMENT;
    *projected = (still_projected){0};
    still_status status = still_camera_check(camera, NULL);
    if (status == STILL_OK)
        status = point_check(point, "the point", NULL);
    if (status != STILL_OK)
        return status;

    still_vec3 at = dvec3_narrow(still_camera_locate(camera, vec3_widen(point)));
    bool between = at.z >= camera->near_depth && at.z <= camera->far_depth;
    bool within =
        at.x >= 0 && at.x <= (float)camera->width && at.y >= 0 && at.y <= (float)camera->height;
    *projected = (still_projected){between && within, at.x, at.y, at.z,
                                   between ? still_buffer_depth(camera, at.z) : 0};
    return STILL_OK;
}

void still_cast_tile(const search *s, const still_camera *camera, uint32_t left, uint32_t top,
                     const rectangle *area, const rectangle *clamp, tile *cast)
{
    const still_camera view = *camera; /* a copy, which the stores below cannot alias */
    double us[TILE_WIDTH], vs[TILE_HEIGHT];
    for (uint32_t i = 0; i < TILE_WIDTH; i++)
        us[i] = camera_u(&view, double_clamp(left + i + 0.5, clamp->left, clamp->right));
    for (uint32_t i = 0; i < TILE_HEIGHT; i++)
        vs[i] = camera_v(&view, double_clamp(top + i + 0.5, clamp->top, clamp->bottom));

    still_ray rays[TILE_PIXELS];
    uint32_t columns = (uint32_t)area->right - left, rows = (uint32_t)area->bottom - top;
    size_t count = 0;
    for (uint32_t i = 0; i < TILE_PIXELS; i++) {
        /* Along a Z curve, so that each run of 8, 16 or 64 rays is a compact block. */
        uint32_t x = (i & 1) | (i >> 1 & 2) | (i >> 2 & 4);
        uint32_t y = (i >> 1 & 1) | (i >> 2 & 2) | (i >> 3 & 4);
        if (x >= columns || y >= rows)
            continue;
        rays[count] = camera_ray(&view, us[x], vs[y], &cast->slopes[count]);
        cast->pixels[count++] = (size_t)(top + y) * view.width + left + x;
    }
    cast->count = count;

    relay by_pixel;
    still_relay_begin(&by_pixel, s, cast->pixels);
    (void)STILL_ISA_PICK(still_cast_many)(&by_pixel.search, rays, count, cast->hits);
}

typedef struct picture {
    const still_camera *camera;
    still_images images;
    uint32_t tiles_across;
} picture;

static void paint(const picture *p, const tile *cast)
{
    const still_images to = p->images;
    float start = camera_start_depth(p->camera);
    for (size_t i = 0; i < cast->count; i++) {
        const still_hit *hit = &cast->hits[i];
        size_t pixel = cast->pixels[i];
        float depth = hit->found ? start + hit->distance * cast->slopes[i] : INFINITY;
        if (to.depth)
            to.depth[pixel] = depth;
        if (to.buffer_depth)
            to.buffer_depth[pixel] = still_buffer_depth(p->camera, depth);
        if (to.normals)
            to.normals[pixel] = hit->normal;
        if (to.slots)
            to.slots[pixel] = hit->found ? hit->owner.source_slot : STILL_NO_INDEX;
        if (to.users)
            to.users[pixel] = hit->user;
        if (to.hits)
            memcpy(&to.hits[pixel], hit, sizeof *hit);
    }
}

static still_status render_tiles(const search *s, void *data, size_t count)
{
    const picture *p = data;
    rectangle whole = {0, 0, p->camera->width, p->camera->height};
    tile cast;
    for (size_t i = s->first_index; i < s->first_index + count; i++) {
        still_cast_tile(s, p->camera, (uint32_t)(i % p->tiles_across) * TILE_WIDTH,
                        (uint32_t)(i / p->tiles_across) * TILE_HEIGHT, &whole, &whole, &cast);
        paint(p, &cast);
    }
    return STILL_OK;
}

still_status still_render(const still_snapshot *snapshot, const still_camera *camera,
                          const still_filter *filter, const still_images *images)
{
    search s;
    still_status status = images ? search_begin(&s, snapshot, filter) : STILL_INVALID_ARGUMENT;
    if (status == STILL_OK)
        status = still_camera_check(camera, NULL);
    if (status != STILL_OK)
        return status;
    picture p = {camera, *images, (camera->width + TILE_WIDTH - 1) / TILE_WIDTH};
    size_t tiles_down = (camera->height + TILE_HEIGHT - 1) / TILE_HEIGHT;
    return still_batch_run(&s, render_tiles, &p, p.tiles_across * tiles_down, LEAST_TILES);
}
