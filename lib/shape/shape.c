/* Shapes as values: making them, checking them and placing them. */
#include "lib/shape/compound.h"

/* Lets 1e-3f times 1e-3f count as STILL_MIN_SCALE, however they were rounded. */
#define SCALE_SLACK (1 + 1e-6)

still_shape still_sphere(float radius)
{
    return (still_shape){.kind = STILL_SHAPE_SPHERE, .size = {radius, 0, 0}};
}

still_shape still_box(still_vec3 half_extents)
{
    return (still_shape){.kind = STILL_SHAPE_BOX, .size = half_extents};
}

still_shape still_capsule(float radius, float half_height)
{
    return (still_shape){.kind = STILL_SHAPE_CAPSULE, .size = {radius, half_height, 0}};
}

still_shape still_cylinder(float radius, float half_height)
{
    return (still_shape){.kind = STILL_SHAPE_CYLINDER, .size = {radius, half_height, 0}};
}

still_shape still_cone(float radius, float half_height)
{
    return (still_shape){.kind = STILL_SHAPE_CONE, .size = {radius, half_height, 0}};
}

still_shape still_instance(const still_geometry *geometry)
{
    return still_scaled_instance(geometry, (still_vec3){1, 1, 1});
}

still_shape still_scaled_instance(const still_geometry *geometry, still_vec3 scale)
{
    int kind = geometry ? (int)geometry->kind : STILL_SHAPE_NONE;
    return (still_shape){.kind = kind, .size = scale, .geometry = geometry};
}

still_shape still_offset(still_shape shape, still_pose offset)
{
    shape.offset = offset;
    return shape;
}

static const char *const kind_names[] = {
    [STILL_SHAPE_SPHERE] = "sphere",     [STILL_SHAPE_BOX] = "box",
    [STILL_SHAPE_CAPSULE] = "capsule",   [STILL_SHAPE_CYLINDER] = "cylinder",
    [STILL_SHAPE_CONE] = "cone",         [STILL_SHAPE_HULL] = "hull",
    [STILL_SHAPE_MESH] = "mesh",         [STILL_SHAPE_HEIGHTFIELD] = "heightfield",
    [STILL_SHAPE_COMPOUND] = "compound",
};

static still_status check_primitive(const still_shape *shape, still_error *error)
{
    static const char *const box_names[] = {"x half extent", "y half extent", "z half extent"};
    still_vec3 size = used_size(shape);
    for (int axis = 0; axis < 3; axis++) {
        float length = vec3_axis(size, axis);
        if (STILL_LIKELY(length >= 0 && length <= STILL_MAX_COORDINATE))
            continue;
        const char *name = axis == 0 ? "radius" : "half height";
        if (shape->kind == STILL_SHAPE_BOX)
            name = box_names[axis];
        if (length > 0 && length <= FLT_MAX)
            return still_fail(error, STILL_OVER_LIMIT, "the %s's %s %g is beyond the limit of %g m",
                              kind_names[shape->kind], name, length, STILL_MAX_COORDINATE);
        return still_fail(error, STILL_INVALID_ARGUMENT, "the %s's %s %g is %s",
                          kind_names[shape->kind], name, length,
                          length < 0 ? "negative" : "not finite");
    }
    return STILL_OK;
}

static still_status check_scale(const still_geometry *geometry, still_vec3 scale,
                                still_error *error)
{
    if (finite_check(scale, "the scale", error) != STILL_OK)
        return STILL_INVALID_ARGUMENT;
    scale_range range = scale_range_of(geometry, scale);
    if (range.least == 0)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the scale (%g, %g, %g) has a zero in it",
                          scale.x, scale.y, scale.z);
    bool small = range.least * SCALE_SLACK < STILL_MIN_SCALE;
    if (small || range.greatest > STILL_MAX_SCALE * SCALE_SLACK)
        return still_fail(error, STILL_OVER_LIMIT,
                          "the scale (%g, %g, %g) gives a factor of %g in all, outside the limits "
                          "of %g to %g",
                          scale.x, scale.y, scale.z, small ? range.least : range.greatest,
                          STILL_MIN_SCALE, STILL_MAX_SCALE);

    float reach = bounds_largest_coordinate((still_bounds){vec3_mul(geometry->bounds.min, scale),
                                                           vec3_mul(geometry->bounds.max, scale)});
    if (reach > STILL_MAX_COORDINATE && !bounds_is_empty(geometry->bounds))
        return still_fail(error, STILL_OVER_LIMIT,
                          "the scaled %s reaches %g m, beyond the limit of %g m",
                          kind_names[geometry->kind], reach, STILL_MAX_COORDINATE);
    return STILL_OK;
}

static still_status check_instance(const still_shape *shape, still_error *error)
{
    if (!shape->geometry || shape->geometry->kind != (uint32_t)shape->kind)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the shape is a %s, but its geometry is %s", kind_names[shape->kind],
                          shape->geometry ? "of another kind" : "NULL");
    if (shape->size.x == 1 && shape->size.y == 1 && shape->size.z == 1)
        return STILL_OK;
    return check_scale(shape->geometry, shape->size, error);
}

static still_status check_offset(const still_shape *shape, still_error *error)
{
    if (STILL_LIKELY(!shape_has_offset(shape) && shape->offset.rotation.w == 0))
        return STILL_OK;
    still_status status = point_check(shape->offset.position, "the offset's position", error);
    if (status != STILL_OK)
        return status;
    return rotation_check(shape->offset.rotation, "the offset's rotation", error);
}

still_status still_shape_check(const still_shape *shape, still_error *error)
{
    if (shape->kind == STILL_SHAPE_NONE)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the shape was never set, or is an instance of NULL geometry");
    if (shape->kind < STILL_SHAPE_NONE || shape->kind > STILL_SHAPE_COMPOUND)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the shape's kind %d is unknown",
                          shape->kind);
    still_status status =
        needs_geometry(shape->kind) ? check_instance(shape, error) : check_primitive(shape, error);
    return status != STILL_OK ? status : check_offset(shape, error);
}

placed_shape still_place(const still_shape *shape, still_pose pose)
{
    if (STILL_UNLIKELY(shape_has_offset(shape))) {
        still_pose offset = {shape->offset.position, quat_normalise(shape->offset.rotation)};
        pose = pose_compose((still_pose){pose.position, quat_normalise(pose.rotation)}, offset);
    }
    placed_shape placed;
    place_bare(&placed, shape, &pose);
    return placed;
}

still_status still_placed_set_shape(placed_shape *placed, const still_shape *shape,
                                    const still_allocator *allocator, still_error *error)
{
    if (STILL_LIKELY(!shape_has_offset(shape))) {
        placed->kind = (uint32_t)shape->kind;
        placed->size = used_size(shape);
        placed->geometry =
            needs_geometry(shape->kind) ? still_geometry_retain(shape->geometry) : NULL;
        return STILL_OK;
    }
    placed_shape part;
    place_bare(&part, shape, &shape->offset);
    const still_geometry *wrapper = still_offset_wrap(&part, allocator);
    if (!wrapper)
        return still_fail_out_of_memory(error);
    placed->kind = STILL_SHAPE_COMPOUND;
    placed->size = (still_vec3){1, 1, 1};
    placed->geometry = wrapper;
    return STILL_OK;
}

still_shape still_placed_get_shape(const placed_shape *placed)
{
    still_pose offset = {0};
    if (placed->kind == STILL_SHAPE_COMPOUND &&
        as_compound(placed->geometry)->parts[0].tag == STILL_NO_INDEX) {
        placed = as_compound(placed->geometry)->parts;
        offset = placed_pose(placed);
    }
    return (still_shape){(int)placed->kind, placed->size, placed->geometry, offset};
}
