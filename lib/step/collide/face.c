/* The face, edge or rim with which each kind of piece rests on something. */
#include "index/lanes.h"
#include "lib/step/collide/patch.h"

static void add_corner(face *to, const affine *frame, dvec3 local)
{
    to->corners[to->count++] = dvec3_narrow(affine_point(frame, local));
}

static void box_face(const affine *frame, dvec3 direction, face *found)
{
    int best = 0;
    double best_score = -1, side = 1;
    for (int axis = 0; axis < 3; axis++) {
        dvec3 normal = dvec3_cross(frame->axis[(axis + 1) % 3], frame->axis[(axis + 2) % 3]);
        double along = dvec3_dot(normal, direction);
        double score = along * along / double_max(dvec3_dot(normal, normal), DBL_MIN);
        if (score > best_score) {
            best = axis;
            best_score = score;
            side = along * dvec3_dot(normal, frame->axis[axis]) < 0 ? -1 : 1;
        }
    }
    affine turned = {{frame->axis[best], frame->axis[(best + 1) % 3], frame->axis[(best + 2) % 3]},
                     frame->origin};
    add_corner(found, &turned, (dvec3){side, -1, -1});
    add_corner(found, &turned, (dvec3){side, 1, -1});
    add_corner(found, &turned, (dvec3){side, 1, 1});
    add_corner(found, &turned, (dvec3){side, -1, 1});
}

/* The first of the faces whose normal, once mapped, is nearest to the direction. */
static uint32_t best_hull_face(const hull_geometry *hull, const affine *frame, dvec3 direction)
{
    dvec3 inverse[3];
    affine_inverse_rows(frame, inverse);
    lanes3 rows[3];
    for (int axis = 0; axis < 3; axis++)
        rows[axis] = lanes3_splat(dvec3_narrow(inverse[axis]));
    lanes3 towards = lanes3_splat(dvec3_narrow(direction));
    lanes best = lanes_splat(-2), best_block = lanes_zero();
    for (uint32_t block = 0; block < hull_block_count(hull->face_count); block++) {
        lanes3 local = lanes3_load(hull->planes[block].normal);
        lanes3 normal = lanes3_add_scaled(lanes3_scale(rows[0], local.x), rows[1], local.y);
        normal = lanes3_add_scaled(normal, rows[2], local.z);
        lanes score =
            lanes_div(lanes3_dot(normal, towards), lanes_sqrt(lanes3_dot(normal, normal)));
        best_block = lanes_select(lanes_less(best, score), lanes_int_splat(block), best_block);
        best = lanes_max(score, best);
    }
    uint32_t blocks[LANE_COUNT];
    lanes_store(blocks, best_block);
    uint32_t winners = lanes_bits(lanes_equal(best, lanes_splat(lanes_greatest(best))));
    uint32_t index = hull->face_count - 1;
    for (; winners; winners &= winners - 1) {
        uint32_t winner = blocks[lowest_bit(winners)] * LANE_COUNT + lowest_bit(winners);
        index = winner < index ? winner : index;
    }
    return index;
}

static void hull_face(const hull_geometry *hull, const affine *frame, dvec3 direction, face *found)
{
    uint32_t index = best_hull_face(hull, frame, direction);
    uint32_t first = hull->face_start[index], count = hull->face_start[index + 1] - first;
    uint32_t stride = (count + FACE_CORNERS - 1) / FACE_CORNERS;
    for (uint32_t i = 0; i < count; i += stride) {
        dvec3 vertex = vec3_widen(hull_vertex(hull, hull->corners[first + i]));
        add_corner(found, frame, dvec3_sub(vertex, vec3_widen(hull->centre)));
    }
}

/* The corners of a disc are fixed in the piece, so that it stands still on them. */
static void disc_face(const affine *frame, double y, face *found)
{
    const double d = 0.70710678118654752;
    const double ring[8] = {1, d, 0, -d, -1, -d, 0, d};
    for (int i = 0; i < 8; i++)
        add_corner(found, frame, (dvec3){ring[i], y, ring[(i + 6) % 8]});
}

/* A cylinder or a cone: an end, or the line along its side. */
static void turned_face(const convex *piece, const affine *frame, dvec3 direction, face *found)
{
    bool cone = piece->core == CORE_CONE;
    dvec3 local = affine_pull_back(frame, direction);
    dvec3 rim = dvec3_unit_or((dvec3){local.x, 0, local.z}, (dvec3){1, 0, 0});
    dvec3 foot = {rim.x, -1, rim.z}, head = cone ? (dvec3){0, 1, 0} : (dvec3){rim.x, 1, rim.z};

    /* Whichever of the two lines from the rim lies flatter. */
    dvec3 side = dvec3_unit_or(affine_vector(frame, dvec3_sub(head, foot)), direction);
    dvec3 radial = dvec3_unit_or(affine_vector(frame, rim), direction);
    if ((!cone || local.y < 0) &&
        fabs(dvec3_dot(radial, direction)) < fabs(dvec3_dot(side, direction))) {
        disc_face(frame, local.y < 0 ? -1 : 1, found);
    } else {
        add_corner(found, frame, foot);
        add_corner(found, frame, head);
    }
}

void STILL_ISA_NAME(still_face_towards)(const convex *piece, dvec3 direction, dvec3 origin,
                                        face *found)
{
    affine frame = piece->frame;
    frame.origin = dvec3_add_scaled(dvec3_sub(frame.origin, origin), direction, piece->radius);
    found->count = 0;
    switch (piece->core) {
    case CORE_SEGMENT:
        add_corner(found, &frame, (dvec3){0, -1, 0});
        add_corner(found, &frame, (dvec3){0, 1, 0});
        break;
    case CORE_OVAL: {
        dvec3 skin = dvec3_unit_or(affine_pull_back(&frame, direction), direction);
        add_corner(found, &frame, (dvec3){skin.x, skin.y - piece->oval_half_height, skin.z});
        add_corner(found, &frame, (dvec3){skin.x, skin.y + piece->oval_half_height, skin.z});
        break;
    }
    case CORE_TRIANGLE:
        add_corner(found, &frame, (dvec3){1, 0, 0});
        add_corner(found, &frame, (dvec3){0, 1, 0});
        add_corner(found, &frame, (dvec3){0, 0, 1});
        break;
    case CORE_BOX:
        box_face(&frame, direction, found);
        break;
    case CORE_HULL:
        hull_face(piece->hull, &frame, direction, found);
        break;
    case CORE_CYLINDER:
    case CORE_CONE:
        turned_face(piece, &frame, direction, found);
        break;
    default:
        break;
    }
}
