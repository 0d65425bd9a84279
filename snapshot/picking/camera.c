/* Making and checking cameras. */
#include "snapshot/picking/camera.h"

/* The least and greatest lengths of a camera's three vectors, so that their squares are floats. */
#define LEAST_SPAN 1e-12
#define GREATEST_SPAN 1e12

static still_status check_settings(const still_camera *camera, still_error *error)
{
    if (camera->projection != STILL_PERSPECTIVE && camera->projection != STILL_ORTHOGRAPHIC)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the camera's projection %d is unknown",
                          camera->projection);
    if (camera->depth_range < STILL_DEPTH_OPENGL || camera->depth_range > STILL_DEPTH_REVERSED)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the camera's depth range %d is unknown",
                          camera->depth_range);
    if (camera->width == 0 || camera->height == 0)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the image of %u by %u pixels is empty",
                          camera->width, camera->height);
    if (camera->width > STILL_MAX_IMAGE_SIDE || camera->height > STILL_MAX_IMAGE_SIDE)
        return still_fail(error, STILL_OVER_LIMIT,
                          "the image of %u by %u pixels is beyond the limit of %d a side",
                          camera->width, camera->height, STILL_MAX_IMAGE_SIDE);
    return STILL_OK;
}

static still_status check_depths(const still_camera *camera, still_error *error)
{
    float least = camera->projection == STILL_PERSPECTIVE ? 0 : -INFINITY;
    if (camera->near_depth > least && camera->far_depth > camera->near_depth)
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT,
                      "the camera's near depth is %g and its far depth %g, but the near one must "
                      "be finite, the lesser and, in perspective, above 0",
                      camera->near_depth, camera->far_depth);
}

static still_status check_frame(const still_camera *camera, still_error *error)
{
    affine frame = camera_frame(camera);
    double box = 1;
    bool in_range = true;
    for (int axis = 0; axis < 3; axis++) {
        double span = dvec3_length(frame.axis[axis]);
        in_range &= span >= LEAST_SPAN && span <= GREATEST_SPAN;
        box *= span;
    }
    if (!in_range || fabs(affine_determinant(&frame)) < 1e-6 * box)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the camera's forward, right and up vectors must have lengths from %g to "
                          "%g, and not lie in one plane",
                          LEAST_SPAN, GREATEST_SPAN);

    /* Then every ray through the image is valid. */
    double spread = camera->projection == STILL_PERSPECTIVE ? camera->near_depth : 1;
    double reach = spread * (dvec3_length(frame.axis[0]) + dvec3_length(frame.axis[1])) +
                   fabsf(camera->near_depth) * dvec3_length(frame.axis[2]);
    if (dvec3_max_abs(frame.origin) + reach * (1 + 1e-6) > STILL_MAX_COORDINATE)
        return still_fail(error, STILL_OVER_LIMIT,
                          "the camera's near plane reaches beyond the limit of %g m",
                          STILL_MAX_COORDINATE);
    return STILL_OK;
}

still_status still_camera_check(const still_camera *camera, still_error *error)
{
    if (!camera)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the camera is NULL");
    still_status status = check_settings(camera, error);
    if (status == STILL_OK)
        status = point_check(camera->position, "the camera's position", error);
    if (status == STILL_OK)
        status = check_depths(camera, error);
    return status != STILL_OK ? status : check_frame(camera, error);
}

still_status still_camera_explain(const still_camera *camera, const still_filter *filter,
                                  still_error *error)
{
    still_status status = explain_begin(filter, error);
    return status != STILL_OK ? status : still_camera_check(camera, error);
}

still_status still_pixel_check(float x, float y, still_error *error)
{
    if (!isfinite(x) || !isfinite(y))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the pixel (%g, %g) is not finite", x, y);
    if (float_min(x, y) < -STILL_MAX_IMAGE_SIDE || float_max(x, y) > 2 * STILL_MAX_IMAGE_SIDE)
        return still_fail(error, STILL_OVER_LIMIT, "the pixel (%g, %g) is far outside any image", x,
                          y);
    return STILL_OK;
}

still_camera_desc still_camera_desc_default(void)
{
    return (still_camera_desc){.target = {0, 0, -1},
                               .up = {0, 1, 0},
                               .field_of_view = (float)(PI / 3),
                               .view_height = 10,
                               .near_depth = 0.01f,
                               .far_depth = INFINITY,
                               .width = 640,
                               .height = 480};
}

/* From the image's middle to its top: in perspective, at a depth of 1. */
static still_status half_height_of(const still_camera_desc *desc, double *half, still_error *error)
{
    if (desc->projection == STILL_ORTHOGRAPHIC) {
        *half = desc->view_height / 2;
        if (desc->view_height > 0 && desc->view_height <= FLT_MAX)
            return STILL_OK;
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the view's height is %g, but must be finite and above 0",
                          desc->view_height);
    }
    if (!(desc->field_of_view > 0 && desc->field_of_view < PI))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the field of view is %g, but must be above 0 and below pi radians",
                          desc->field_of_view);
    turn angle = still_turn_of(desc->field_of_view / 2);
    *half = angle.sine / angle.cosine;
    return STILL_OK;
}

static still_status aim(const still_camera_desc *desc, still_camera *camera, still_error *error)
{
    const dvec3 none = {0, 0, 0};
    *camera = (still_camera){.projection = desc->projection,
                             .depth_range = desc->depth_range,
                             .width = desc->width,
                             .height = desc->height,
                             .position = desc->position,
                             .near_depth = desc->near_depth,
                             .far_depth = desc->far_depth};
    double half = 0;
    still_status status = check_settings(camera, error);
    if (status == STILL_OK)
        status = point_check(desc->position, "the camera's position", error);
    if (status == STILL_OK)
        status = point_check(desc->target, "the camera's target", error);
    if (status == STILL_OK)
        status = direction_check(desc->up, "the camera's up direction", error);
    if (status == STILL_OK)
        status = half_height_of(desc, &half, error);
    if (status != STILL_OK)
        return status;

    dvec3 forward =
        dvec3_unit_or(dvec3_sub(vec3_widen(desc->target), vec3_widen(desc->position)), none);
    dvec3 right = dvec3_cross(forward, dvec3_unit_or(vec3_widen(desc->up), none));
    if (dvec3_length(right) < 1e-6)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the camera's %s",
                          dvec3_length(forward) == 0 ? "target is its own position"
                                                     : "up direction lies along its view");
    right = dvec3_unit_or(right, none);
    double half_width = half * desc->width / desc->height;
    camera->forward = dvec3_narrow(forward);
    camera->right = dvec3_narrow(dvec3_scale(right, desc->left_handed ? -half_width : half_width));
    camera->up = dvec3_narrow(dvec3_scale(dvec3_cross(right, forward), half));
    return STILL_OK;
}

/* The last step of making a camera, after `status` from the others. */
static still_status deliver(still_status status, const still_camera *made, still_camera *camera,
                            still_error *error)
{
    if (!camera)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the camera is NULL");
    if (status == STILL_OK)
        status = still_camera_explain(made, NULL, error);
    *camera = status == STILL_OK ? *made : (still_camera){0};
    return status;
}

still_status still_camera_look_at(const still_camera_desc *desc, still_camera *camera,
                                  still_error *error)
{
    still_camera_desc settings = desc ? *desc : still_camera_desc_default();
    still_camera made;
    return deliver(aim(&settings, &made, error), &made, camera, error);
}

/* One clip coordinate of a point p is dot(normal, p) + offset. */
typedef struct clip_row {
    dvec3 normal;
    double offset;
} clip_row;

static clip_row clip_row_of(const still_camera_matrices *matrices, int row)
{
    static const float identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    const float *view = matrices->view ? matrices->view : identity;
    double sums[4] = {0};
    for (int column = 0; column < 4; column++)
        for (int i = 0; i < 4; i++)
            sums[column] += (double)matrices->projection[4 * i + row] * view[4 * column + i];
    return (clip_row){{sums[0], sums[1], sums[2]}, sums[3]};
}

/* The map from the values of three rows, each divided by `unit`, back into the world. */
static affine invert_rows(clip_row x, clip_row y, clip_row z, double unit)
{
    affine inverse = {0};
    affine_inverse_rows(&(affine){.axis = {x.normal, y.normal, z.normal}}, inverse.axis);
    inverse.origin = affine_vector(&inverse, (dvec3){-x.offset, -y.offset, -z.offset});
    for (int axis = 0; axis < 3; axis++)
        inverse.axis[axis] = dvec3_scale(inverse.axis[axis], unit);
    return inverse;
}

/* What a pair of matrices comes to. */
typedef struct lens {
    affine frame;
    double depths[2]; /* near and far */
    bool is_tilted;   /* its near plane is not parallel to the image */
} lens;

static lens perspective_lens(const clip_row rows[4], const double ends[2])
{
    double unit = dvec3_length(rows[3].normal);
    lens l = {.frame = invert_rows(rows[0], rows[1], rows[3], unit)};
    /* Clip z over clip w is at_infinity + per_depth / depth. */
    dvec3 slopes = dvec3_scale(affine_pull_back(&l.frame, rows[2].normal), 1 / unit);
    double at_infinity = slopes.z;
    double per_depth = (dvec3_dot(rows[2].normal, l.frame.origin) + rows[2].offset) / unit;
    l.is_tilted = fabs(slopes.x) + fabs(slopes.y) > 1e-3;
    for (int end = 0; end < 2; end++)
        l.depths[end] = per_depth / (ends[end] - at_infinity);
    /* Renderers set an infinite far plane a rounding short of the end of the range. */
    if (fabs(ends[1] - at_infinity) < 1e-12 ||
        (l.depths[1] < 0 && fabs(ends[1] - at_infinity) < 1e-3))
        l.depths[1] = INFINITY;
    return l;
}

/* Depth counts from the view's origin, which has the clip z `origin_z`. */
static lens orthographic_lens(const clip_row rows[4], const double ends[2], double origin_z)
{
    double w = rows[3].offset;
    lens l = {.frame = invert_rows(rows[0], rows[1], rows[2], w)};
    double z_per_metre = dvec3_length(rows[2].normal) / (ends[1] > ends[0] ? fabs(w) : -fabs(w));
    l.frame.origin = affine_point(&l.frame, (dvec3){0, 0, origin_z / w});
    l.frame.axis[2] = dvec3_scale(l.frame.axis[2], z_per_metre);
    for (int end = 0; end < 2; end++)
        l.depths[end] = (ends[end] - origin_z / w) / z_per_metre;
    return l;
}

static still_status check_lens(const lens *l, bool is_perspective, still_error *error)
{
    if (!dvec3_within(l->frame.origin, FLT_MAX) ||
        !dvec3_within(affine_cube_extent(&l->frame), FLT_MAX))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the camera's matrices are not finite, or have no inverse");
    if (l->is_tilted)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the projection's near plane is not parallel to the image; are the "
                          "matrices transposed?");
    if (is_perspective && !(l->depths[0] > 0 && l->depths[1] > l->depths[0]))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the projection has its near plane at %g and its far plane at %g; was it "
                          "made for another depth range, or transposed?",
                          l->depths[0], l->depths[1]);
    return STILL_OK;
}

static still_status read_matrices(const still_camera_matrices *matrices, still_camera *camera,
                                  still_error *error)
{
    static const double ends[][2] = {[STILL_DEPTH_OPENGL] = {-1, 1},
                                     [STILL_DEPTH_DIRECT3D] = {0, 1},
                                     [STILL_DEPTH_REVERSED] = {1, 0}};
    if (!matrices || !matrices->projection)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the camera's projection matrix is NULL");
    clip_row rows[4];
    for (int row = 0; row < 4; row++)
        rows[row] = clip_row_of(matrices, row);
    bool is_perspective = !dvec3_within(rows[3].normal, 0);
    *camera = (still_camera){.projection = is_perspective ? STILL_PERSPECTIVE : STILL_ORTHOGRAPHIC,
                             .depth_range = matrices->depth_range,
                             .width = matrices->width,
                             .height = matrices->height};
    still_status status = check_settings(camera, error);
    if (status != STILL_OK)
        return status;

    const double *range = ends[matrices->depth_range];
    lens l = is_perspective ? perspective_lens(rows, range)
                            : orthographic_lens(rows, range, matrices->projection[14]);
    camera->position = dvec3_narrow(l.frame.origin);
    camera->right = dvec3_narrow(l.frame.axis[0]);
    camera->up = dvec3_narrow(dvec3_scale(l.frame.axis[1], matrices->y_down ? -1 : 1));
    camera->forward = dvec3_narrow(l.frame.axis[2]);
    camera->near_depth = (float)l.depths[0];
    camera->far_depth = (float)l.depths[1];
    return check_lens(&l, is_perspective, error);
}

still_status still_camera_from_matrices(const still_camera_matrices *matrices, still_camera *camera,
                                        still_error *error)
{
    still_camera made;
    return deliver(read_matrices(matrices, &made, error), &made, camera, error);
}
