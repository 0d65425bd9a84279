/* Each solid is a unit core under an affine map, so its moments are the core's, mapped. */
#include "lib/step/mass.h"

#include "lib/shape/compound.h"
#include "lib/step/rotation.h"

/* The integrals of 1, p and p p^T. */
typedef struct moments {
    double zeroth;
    dvec3 first;
    dvec3 squares, products; /* xx, yy, zz and yz, zx, xy */
} moments;

typedef struct tally {
    moments by_mass, by_volume;
    double inner_radius;
    bool has_surface;
} tally;

static void add_outer_product(moments *sum, dvec3 p, double weight)
{
    sum->squares = dvec3_add_scaled(sum->squares, dvec3_mul(p, p), weight);
    sum->products =
        dvec3_add_scaled(sum->products, (dvec3){p.y * p.z, p.z * p.x, p.x * p.y}, weight);
}

static void add_point(moments *sum, dvec3 p, double weight)
{
    sum->zeroth += weight;
    sum->first = dvec3_add_scaled(sum->first, p, weight);
    add_outer_product(sum, p, weight);
}

/* A fan of tetrahedra from the hull's centre, which is the origin of `frame`. Four points with a
 * twentieth of the weight each and the centroid with the rest have a tetrahedron's moments. */
static void add_hull(moments *sum, const hull_geometry *hull, const affine *frame, double density)
{
    for (uint32_t face = 0; face < hull->face_count; face++) {
        uint32_t first = hull->face_start[face];
        for (uint32_t i = first + 1; i + 1 < hull->face_start[face + 1]; i++) {
            const uint32_t corners[3] = {first, i, i + 1};
            affine solid = {.origin = frame->origin};
            for (int k = 0; k < 3; k++) {
                dvec3 vertex = vec3_widen(hull_vertex(hull, hull->corners[corners[k]]));
                solid.axis[k] = affine_vector(frame, dvec3_sub(vertex, vec3_widen(hull->centre)));
            }
            double mass = density * fabs(affine_determinant(&solid)) / 6;
            add_point(sum, affine_point(&solid, (dvec3){0.25, 0.25, 0.25}), 0.8 * mass);
            add_point(sum, solid.origin, mass / 20);
            for (int k = 0; k < 3; k++)
                add_point(sum, dvec3_add(solid.origin, solid.axis[k]), mass / 20);
        }
    }
}

static void add_primitive(moments *sum, const placed_shape *shape, const affine *frame,
                          double density)
{
    const double pi = 3.14159265358979323846;
    dvec3 size = vec3_widen(shape->size);
    double r = size.x, h = size.y, disc = pi * r * r;
    double volume, centre_y = 0;
    dvec3 variance;
    if (shape->kind == STILL_SHAPE_BOX) {
        volume = 8 * size.x * size.y * size.z;
        variance = dvec3_scale(dvec3_mul(size, size), 1 / 3.0);
    } else if (shape->kind == STILL_SHAPE_CYLINDER) {
        volume = 2 * h * disc;
        variance = (dvec3){r * r / 4, h * h / 3, r * r / 4};
    } else if (shape->kind == STILL_SHAPE_CONE) {
        volume = 2 * h * disc / 3;
        centre_y = -h / 2;
        variance = (dvec3){0.15 * r * r, 0.15 * h * h, 0.15 * r * r};
    } else { /* a capsule; a sphere is one of no height */
        volume = (2 * h + 4 * r / 3) * disc;
        double tube = h > 0 ? h / (h + 2 * r / 3) : 0, caps = 1 - tube;
        double across = r * r * (tube / 4 + caps / 5);
        double along = tube * h * h / 3 + caps * (h * h + 0.75 * h * r + r * r / 5);
        variance = (dvec3){across, along, across};
    }
    double mass = density * volume * fabs(affine_determinant(frame));
    add_point(sum, affine_point(frame, (dvec3){0, centre_y, 0}), mass);
    for (int axis = 0; axis < 3; axis++)
        add_outer_product(sum, frame->axis[axis], mass * dvec3_axis(variance, axis));
}

static void add_shape(tally *sum, const placed_shape *shape, const affine *outer,
                      const still_material *material)
{
    if (shape->kind == STILL_SHAPE_MESH || shape->kind == STILL_SHAPE_HEIGHTFIELD) {
        sum->has_surface = true;
        return;
    }
    affine own = affine_from_pose(shape->position, shape->rotation);
    affine frame = affine_compose(outer, &own);
    if (shape->kind == STILL_SHAPE_COMPOUND) {
        const compound_geometry *compound = as_compound(shape->geometry);
        affine_stretch(&frame, shape->size);
        for (uint32_t i = 0; i < compound->part_count; i++)
            add_shape(sum, &compound->parts[i], &frame,
                      geometry_material(shape->geometry, i, material));
        return;
    }
    convex piece;
    still_convex_from_placed(&piece, shape, outer);
    sum->inner_radius = double_min(sum->inner_radius, still_convex_inner_radius(&piece));
    if (shape->kind == STILL_SHAPE_HULL) {
        add_hull(&sum->by_mass, piece.hull, &piece.frame, material->density);
        add_hull(&sum->by_volume, piece.hull, &piece.frame, 1);
    } else {
        add_primitive(&sum->by_mass, shape, &frame, material->density);
        add_primitive(&sum->by_volume, shape, &frame, 1);
    }
}

/* Of a body of that mass, whose moments about its centre are given. */
static tensor inverse_inertia_of(const moments *central, double mass)
{
    dvec3 s = dvec3_scale(central->squares, mass / central->zeroth);
    dvec3 p = dvec3_scale(central->products, -mass / central->zeroth);
    affine inertia = {
        .axis = {{s.y + s.z, p.z, p.y}, {p.z, s.z + s.x, p.x}, {p.y, p.x, s.x + s.y}}};
    dvec3 rows[3];
    affine_inverse_rows(&inertia, rows);
    dvec3 diagonal = {rows[0].x, rows[1].y, rows[2].z};
    if (!dvec3_within(diagonal, FLT_MAX))
        return (tensor){0};
    return (tensor){dvec3_narrow(diagonal), dvec3_narrow((dvec3){rows[1].z, rows[2].x, rows[0].y})};
}

mass_properties still_mass_of(const placed_shape *shape, const still_material *material,
                              float given_mass)
{
    placed_shape local = *shape;
    local.position = VEC3_ZERO;
    local.rotation = QUAT_IDENTITY;
    float radius = still_placed_radius(&local);
    tally sum = {.inner_radius = radius};
    add_shape(&sum, &local, &AFFINE_IDENTITY, material);

    double mass = given_mass > 0 ? given_mass : double_min(sum.by_mass.zeroth, FLT_MAX);
    mass_properties result = {.mass = (float)mass,
                              .inner_radius = (float)sum.inner_radius,
                              .outer_radius = radius,
                              .has_surface = sum.has_surface};
    moments spread = sum.by_mass.zeroth > 0 ? sum.by_mass : sum.by_volume;
    if (spread.zeroth > 0) {
        dvec3 centre = dvec3_scale(spread.first, 1 / spread.zeroth);
        add_outer_product(&spread, centre, -spread.zeroth);
        result.centre = dvec3_narrow(centre);
        result.outer_radius += vec3_length(result.centre);
        result.inverse_inertia = inverse_inertia_of(&spread, mass);
    }
    return result;
}

tensor still_world_inverse_inertia(const tensor *local, still_quat rotation, uint32_t locks)
{
    static const still_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    still_vec3 own[3], mapped[3];
    for (int i = 0; i < 3; i++) {
        own[i] = vec3_unrotate(rotation, axes[i]);
        mapped[i] = tensor_apply(local, own[i]);
    }
    float m[3][3];
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            m[i][j] = m[j][i] = vec3_dot(own[i], mapped[j]);

    /* The torque that holds a locked axis still also acts on the others: a Schur complement. */
    for (int k = 0; k < 3; k++) {
        if (!(locks >> k & 1) || m[k][k] <= 0)
            continue;
        const float held[3] = {m[k][0], m[k][1], m[k][2]};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                m[i][j] = i == k || j == k ? 0 : m[i][j] - held[i] * (held[j] / held[k]);
    }
    return (tensor){{m[0][0], m[1][1], m[2][2]}, {m[1][2], m[2][0], m[0][1]}};
}

double still_convex_inner_radius(const convex *piece)
{
    if (piece->core == CORE_POINT || piece->core == CORE_SEGMENT)
        return piece->radius;
    const dvec3 *axis = piece->frame.axis;
    double across = double_min(dvec3_length(axis[0]), dvec3_length(axis[2]));
    double along = dvec3_length(axis[1]);
    if (piece->core == CORE_CONE) { /* it must also fit about the centre of mass */
        across /= 2 + across / double_max(along, DBL_MIN); /* at most the distance to the slant */
        along /= 2;
    }
    double least = double_min(across, along);
    return piece->core == CORE_HULL ? least * piece->hull->inner_radius : least;
}

convex still_convex_shrunk(const convex *piece, double depth)
{
    convex smaller = *piece;
    if (piece->radius > 0) {
        smaller.radius -= depth;
        return smaller;
    }
    double inner_radius = convex_shrinks_exactly(piece) ? 0 : still_convex_inner_radius(piece);
    for (int i = 0; i < 3 && depth > 0; i++) {
        double size = inner_radius > 0 ? inner_radius : dvec3_length(piece->frame.axis[i]);
        smaller.frame.axis[i] = dvec3_scale(piece->frame.axis[i], 1 - depth / size);
    }
    return smaller;
}
