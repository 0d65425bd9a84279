/* Mass, centre and inertia from shapes. */
#ifndef LIB_STEP_MASS_H
#define LIB_STEP_MASS_H

#include "lib/shape/convex/convex.h"

/* A symmetric 3 x 3 matrix. */
typedef struct tensor {
    still_vec3 diagonal;
    still_vec3 across; /* yz, zx, xy */
} tensor;

STILL_INLINE still_vec3 tensor_apply(const tensor *t, still_vec3 v)
{
    return (still_vec3){t->diagonal.x * v.x + t->across.z * v.y + t->across.y * v.z,
                        t->across.z * v.x + t->diagonal.y * v.y + t->across.x * v.z,
                        t->across.y * v.x + t->across.x * v.y + t->diagonal.z * v.z};
}

/* In the body's own frame. */
typedef struct mass_properties {
    float mass;
    still_vec3 centre;
    tensor inverse_inertia; /* about the centre; zero for a shape too thin to have an inverse */
    float inner_radius;     /* of a ball that fits in its thinnest solid */
    float outer_radius;     /* about the centre */
    bool has_surface;       /* a mesh or heightfield, which adds no mass */
} mass_properties;

/* A `given_mass` of 0 takes the mass from the densities. */
mass_properties still_mass_of(const placed_shape *shape, const still_material *material,
                              float given_mass);

/* The inverse inertia in world axes, with rotation about those in `locks` (bits 0 to 2) barred. */
tensor still_world_inverse_inertia(const tensor *local, still_quat rotation, uint32_t locks);

/* The radius of a ball about the origin of its frame that fits in a solid piece. */
double still_convex_inner_radius(const convex *piece);

/* Whether it has edges, and shortening its axes moves all its faces in by the same depth. */
STILL_INLINE bool convex_shrinks_exactly(const convex *piece)
{
    return piece->core == CORE_BOX || piece->core == CORE_CYLINDER;
}

/* A solid piece less a layer of at least `depth`, which is less than its inner radius. */
convex still_convex_shrunk(const convex *piece, double depth);

#endif
