/* Whether a point is inside a closed mesh: the parity of its crossings along the mesh's own x axis.
 *
 * Corners are taken relative to the point in single precision, so that their products in double are
 * exact and triangles agree about the edges that they share. A line through an edge or a corner is
 * moved aside by a fixed, infinitely small step (Edelsbrunner and Muecke, 1990). */
#include "lib/scene/volume/parity.h"
#include "lib/shape/surface/surface.h"

enum {
    /* A triangle can be in several leaves, so crossings are listed by number: so many in a pass. */
    PASS_CROSSINGS = 128
};

typedef struct parity_probe {
    probe probe;
    const still_geometry *mesh;
    still_vec3 point;
    uint32_t floor; /* lower numbers were counted by earlier passes */
    uint32_t count;
    uint32_t numbers[PASS_CROSSINGS + 1]; /* rising */
} parity_probe;

/* Which side of the edge the line passes, and twice the area that they span. */
static int side_of_edge(dvec3 from, dvec3 to, double *area)
{
    *area = from.y * to.z - from.z * to.y;
    double deciding = *area != 0 ? *area : from.z != to.z ? from.z - to.z : to.y - from.y;
    return (deciding > 0) - (deciding < 0);
}

static bool is_crossed(const still_vec3 corners[3], still_vec3 point)
{
    dvec3 relative[3];
    for (int k = 0; k < 3; k++)
        relative[k] = vec3_widen(vec3_sub(corners[k], point));
    int sides = 0;
    double ahead = 0;
    for (int k = 0; k < 3; k++) {
        double area;
        sides += side_of_edge(relative[(k + 1) % 3], relative[(k + 2) % 3], &area);
        ahead += area * relative[k].x;
    }
    return (sides == 3 || sides == -3) && ahead * sides > 0;
}

static void list_crossing(probe *p, const body_piece *piece)
{
    parity_probe *self = (parity_probe *)p;
    uint32_t number = piece->element.triangle, at = self->count;
    while (at > 0 && self->numbers[at - 1] > number)
        at--;
    if (number < self->floor || (at > 0 && self->numbers[at - 1] == number))
        return;
    still_vec3 corners[3];
    still_surface_triangle(self->mesh, number, corners);
    if (!is_crossed(corners, self->point))
        return;
    memmove(self->numbers + at + 1, self->numbers + at, (self->count - at) * sizeof number);
    self->numbers[at] = number;
    self->count += self->count < PASS_CROSSINGS;
}

bool STILL_ISA_NAME(still_mesh_encloses)(const site *mesh, dvec3 point, const search *s)
{
    affine inverse;
    affine_inverse_rows(&mesh->frame, inverse.axis);
    still_vec3 local =
        dvec3_narrow(affine_pull_back(&inverse, dvec3_sub(point, mesh->frame.origin)));
    if (!bounds_touch(mesh->geometry->bounds, (still_bounds){local, local}))
        return false;

    site own = {.geometry = mesh->geometry,
                .frame = AFFINE_IDENTITY,
                .stretch = {1, 1, 1},
                .growth = 1,
                .is_upright = true,
                .is_rigid = true,
                .element = mesh->element};
    convex start;
    convex_from_point(&start, vec3_widen(local));
    parity_probe self;
    probe_begin(&self.probe, &start, &(dvec3){1, 0, 0}, search_has_flag(s, STILL_LINEAR_SCAN),
                list_crossing);
    probe_set_limit(&self.probe, 4 * mesh->geometry->radius);
    self.mesh = mesh->geometry;
    self.point = local;
    self.floor = 0;
    /* A full pass has an even count, so the last one decides. */
    for (;; self.floor = self.numbers[PASS_CROSSINGS - 1] + 1) {
        self.count = 0;
        STILL_ISA_NAME(still_probe_triangles)(&self.probe, &own);
        if (self.count < PASS_CROSSINGS)
            break;
    }
    probe_add_work(&self.probe, s);
    return self.count % 2;
}
