#include "snapshot/picking/frustum.h"

enum {
    MOST_SLICES = 64
};

void still_frustum_of(frustum *f, const still_camera *camera, rectangle area)
{
    affine frame = camera_frame(camera);
    dvec3 rows[3];
    affine_inverse_rows(&frame, rows);
    f->camera = camera;
    f->area = area;
    const double limits[4] = {camera_u(camera, area.left), camera_u(camera, area.right),
                              camera_v(camera, area.bottom), camera_v(camera, area.top)};
    bool spreads = camera->projection == STILL_PERSPECTIVE;
    for (int side = 0; side < 4; side++) {
        double outward = side % 2 ? 1 : -1;
        dvec3 normal = dvec3_add_scaled(rows[side / 2], rows[2], spreads ? -limits[side] : 0);
        f->normals[side] = dvec3_scale(normal, outward);
        f->offsets[side] = spreads ? 0 : limits[side] * outward;
    }
    f->normals[FRUSTUM_NEAR] = dvec3_negate(rows[2]);
    f->offsets[FRUSTUM_NEAR] = -camera->near_depth;
    f->normals[FRUSTUM_FAR] = rows[2];
    f->offsets[FRUSTUM_FAR] = camera->far_depth;
}

typedef struct interval {
    double low, high;
} interval;

STILL_INLINE interval box_along(const frustum *f, int plane, still_bounds box)
{
    dvec3 origin = vec3_widen(f->camera->position);
    dvec3 from = dvec3_mul(f->normals[plane], dvec3_sub(vec3_widen(box.min), origin));
    dvec3 to = dvec3_mul(f->normals[plane], dvec3_sub(vec3_widen(box.max), origin));
    dvec3 low = dvec3_min(from, to), high = dvec3_max(from, to);
    return (interval){low.x + low.y + low.z, high.x + high.y + high.z};
}

placement still_frustum_place_box(const frustum *f, still_bounds box)
{
    bool inside = true;
    for (int plane = 0; plane < FRUSTUM_PLANES; plane++) {
        interval along = box_along(f, plane, box);
        if (along.low > f->offsets[plane])
            return PLACED_OUTSIDE;
        inside &= along.high <= f->offsets[plane];
    }
    return inside ? PLACED_INSIDE : PLACED_ACROSS;
}

static double farthest_along(const frustum *f, const convex *piece, dvec3 direction)
{
    dvec3 point = STILL_ISA_PICK(still_convex_support)(piece, direction);
    return dvec3_dot(direction, dvec3_sub(point, vec3_widen(f->camera->position)));
}

placement still_frustum_place_piece(const frustum *f, const convex *piece)
{
    placement found = PLACED_INSIDE;
    for (int plane = 0; plane < FRUSTUM_PLANES; plane++) {
        if (farthest_along(f, piece, f->normals[plane]) <= f->offsets[plane])
            continue;
        if (-farthest_along(f, piece, dvec3_negate(f->normals[plane])) > f->offsets[plane])
            return PLACED_OUTSIDE;
        found = PLACED_ACROSS;
    }
    return found;
}

void still_frustum_cut(frustum *f, still_bounds box)
{
    interval depths = box_along(f, FRUSTUM_FAR, box);
    f->offsets[FRUSTUM_NEAR] = double_min(f->offsets[FRUSTUM_NEAR], -depths.low);
    f->offsets[FRUSTUM_FAR] = double_min(f->offsets[FRUSTUM_FAR], depths.high);
}

static void find_corners(const still_camera *camera, rectangle area, interval depths,
                         dvec3 corners[FRUSTUM_CORNERS])
{
    affine frame = camera_frame(camera);
    const double us[2] = {camera_u(camera, area.left), camera_u(camera, area.right)};
    const double vs[2] = {camera_v(camera, area.top), camera_v(camera, area.bottom)};
    for (int i = 0; i < FRUSTUM_CORNERS; i++) {
        double depth = i & 4 ? depths.high : depths.low;
        double spread = camera->projection == STILL_PERSPECTIVE ? depth : 1;
        corners[i] =
            affine_point(&frame, (dvec3){us[i & 1] * spread, vs[i >> 1 & 1] * spread, depth});
    }
}

static interval depths_of(const frustum *f)
{
    return (interval){-f->offsets[FRUSTUM_NEAR], f->offsets[FRUSTUM_FAR]};
}

bool still_frustum_meets(const frustum *f, rectangle area, const convex *piece, dvec3 *shared)
{
    dvec3 corners[FRUSTUM_CORNERS];
    find_corners(f->camera, area, depths_of(f), corners);
    convex solid;
    still_convex_from_points(&solid, corners, FRUSTUM_CORNERS);
    convex_contact contact;
    if (!STILL_ISA_PICK(still_convex_distance)(&solid, piece, 0, &contact))
        return false;
    *shared = contact.point;
    return true;
}

/* The box of a long, slanted frustum holds far more than the frustum does; those of its slices do
 * not. */
bool still_frustum_pieces(const frustum *f, const body_record *record, piece_visitor *visit,
                          void *context)
{
    dvec3 corners[FRUSTUM_CORNERS];
    interval depths = depths_of(f);
    find_corners(f->camera, f->area, depths, corners);
    double length = depths.high - depths.low;
    double width = dvec3_length(dvec3_sub(corners[7], corners[4]));
    int slices = length < width * MOST_SLICES ? 1 + (int)(length / width) : MOST_SLICES;
    if (record->placed.kind <= STILL_SHAPE_HULL)
        slices = 1;

    for (int slice = 0; slice < slices; slice++) {
        interval part = {depths.low + length * slice / slices,
                         depths.low + length * (slice + 1) / slices};
        find_corners(f->camera, f->area, part, corners);
        still_bounds box = BOUNDS_EMPTY;
        for (int i = 0; i < FRUSTUM_CORNERS; i++)
            box = bounds_include(box, dvec3_narrow(corners[i]));
        box = bounds_grow(box, tree_pad(bounds_largest_coordinate(box)));
        if (!STILL_ISA_PICK(still_pieces_within)(record, box, visit, context))
            return false;
    }
    return true;
}
