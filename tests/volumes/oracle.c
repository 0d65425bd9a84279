#include "tests/volumes/oracle.h"

plain_piece oracle_point(still_vec3 point)
{
    return (plain_piece){.kind = STILL_SHAPE_SPHERE,
                         .map = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, vec3_widen(point)}};
}

static dvec3 with_length(dvec3 v, double length)
{
    double now = dvec3_length(v);
    return now > 0 ? dvec3_scale(v, length / now) : v;
}

static dvec3 local_farthest(const plain_piece *piece, dvec3 d)
{
    dvec3 s = vec3_widen(piece->size), rim = with_length((dvec3){d.x, 0, d.z}, s.x);
    dvec3 up = {0, s.y, 0}, end = d.y > 0 ? up : dvec3_negate(up), base = dvec3_sub(rim, up);
    switch (piece->kind) {
    case STILL_SHAPE_SPHERE:
    case STILL_SHAPE_CAPSULE:
        return dvec3_add(with_length(d, s.x), end);
    case STILL_SHAPE_BOX:
        return (dvec3){d.x > 0 ? s.x : -s.x, end.y, d.z > 0 ? s.z : -s.z};
    case STILL_SHAPE_CYLINDER:
        return dvec3_add(rim, end);
    case STILL_SHAPE_CONE:
        return dvec3_dot(up, d) > dvec3_dot(base, d) ? up : base;
    default:
        end = vec3_widen(piece->points[0]);
        for (uint32_t i = 1; i < piece->point_count; i++)
            if (dvec3_dot(dvec3_sub(vec3_widen(piece->points[i]), end), d) > 0)
                end = vec3_widen(piece->points[i]);
        return end;
    }
}

static dvec3 farthest(const plain_piece *piece, dvec3 d)
{
    const dvec3 *axis = piece->map.axis;
    dvec3 local = {dvec3_dot(axis[0], d), dvec3_dot(axis[1], d), dvec3_dot(axis[2], d)};
    return plain_map_point(&piece->map, local_farthest(piece, local));
}

/* Of all the points of `a` less points of `b`, the one that is least along `d`. */
static dvec3 least_difference(oracle_shape a, const plain_piece *b, dvec3 d)
{
    dvec3 point = dvec3_sub(farthest(a.piece, dvec3_negate(d)), farthest(b, d));
    return dvec3_add_scaled(dvec3_add(point, a.shift), a.stretch, dvec3_dot(a.stretch, d) < 0);
}

/* The point nearest the origin in the span of `base` and `count` edges from it, by Gram-Schmidt.
 * False if it lies outside their simplex. */
static bool nearest_in_span(dvec3 base, const dvec3 *edges, int count, dvec3 *nearest)
{
    dvec3 unit[3];
    double upper[3][3], weights[3], total = 0;
    for (int i = 0; i < count; i++) {
        dvec3 rest = edges[i];
        for (int k = 0; k < i; k++) {
            upper[k][i] = dvec3_dot(unit[k], rest);
            rest = dvec3_add_scaled(rest, unit[k], -upper[k][i]);
        }
        upper[i][i] = dvec3_length(rest);
        unit[i] = with_length(rest, 1);
    }
    *nearest = base;
    for (int i = count - 1; i >= 0; i--) {
        double along = -dvec3_dot(base, unit[i]);
        for (int k = i + 1; k < count; k++)
            along -= upper[i][k] * weights[k];
        if (upper[i][i] == 0 || along < 0)
            return false;
        weights[i] = along / upper[i][i];
        total += weights[i];
        *nearest = dvec3_add_scaled(*nearest, edges[i], weights[i]);
    }
    return total <= 1;
}

/* Tries `fresh` with every subset of the kept points, and keeps the best. False if none is better.
 */
static bool improve(dvec3 kept[4], int *count, dvec3 fresh, dvec3 *nearest)
{
    int best = -1;
    for (int subset = 0; subset < 1 << *count; subset++) {
        dvec3 edges[3], point;
        int used = 0;
        for (int i = 0; i < *count; i++)
            if (subset >> i & 1)
                edges[used++] = dvec3_sub(kept[i], fresh);
        if (nearest_in_span(fresh, edges, used, &point) &&
            dvec3_dot(point, point) < dvec3_dot(*nearest, *nearest)) {
            *nearest = point;
            best = subset;
        }
    }
    int used = 0;
    for (int i = 0; best >= 0 && i < *count; i++)
        if (best >> i & 1)
            kept[used++] = kept[i];
    kept[used] = fresh;
    *count = used + 1;
    return best >= 0 && *count < 4;
}

oracle_gap oracle_distance(oracle_shape a, const plain_piece *b, double precision, double enough)
{
    dvec3 apart = dvec3_sub(dvec3_add(a.piece->map.origin, a.shift), b->map.origin);
    dvec3 nearest = least_difference(a, b, apart), kept[4] = {nearest};
    int count = 1;
    double low = double_max(dvec3_dot(nearest, with_length(apart, 1)), 0);
    for (int step = 0; step < 200 && low <= enough; step++) {
        dvec3 fresh = least_difference(a, b, nearest);
        low = double_max(low, dvec3_dot(fresh, with_length(nearest, 1)));
        if (dvec3_length(nearest) - low <= precision || !improve(kept, &count, fresh, &nearest))
            break;
    }
    return (oracle_gap){low, dvec3_length(nearest)};
}

double oracle_depth_along(oracle_shape a, const plain_piece *b, dvec3 direction)
{
    direction = with_length(direction, 1);
    return -dvec3_dot(least_difference(a, b, direction), direction);
}

double oracle_depth(oracle_shape a, const plain_piece *b)
{
    rng r = {1};
    dvec3 best = {0, 1, 0};
    double least = oracle_depth_along(a, b, best), step = 4;
    for (int i = 0; i < 300; i++) {
        dvec3 tried = dvec3_add_scaled(best, vec3_widen(random_direction(&r)), step);
        double depth = oracle_depth_along(a, b, tried);
        if (depth < least) {
            least = depth;
            best = with_length(tried, 1);
        }
        step *= i < 60 ? 1 : 0.965;
    }
    return least;
}

bool oracle_surely_overlaps(oracle_shape a, const plain_piece *b, double tolerance)
{
    /* They still meet after a nudge to each corner of a tetrahedron, so also after any within it.
     */
    static const dvec3 nudges[4] = {{2, 2, 2}, {2, -2, -2}, {-2, 2, -2}, {-2, -2, 2}};
    for (int i = 0; i < 4; i++) {
        oracle_shape nudged = {a.piece, dvec3_add_scaled(a.shift, nudges[i], tolerance), a.stretch};
        if (oracle_distance(nudged, b, tolerance / 16, 0).high > tolerance / 8)
            return false;
    }
    return true;
}

/* Van Oosterom and Strackee, 1983. */
double oracle_winding(const plain_shapes *shapes, size_t closed_mesh, still_vec3 point)
{
    double sum = 0;
    for (const plain_piece *p = shapes->pieces; p != shapes->pieces + shapes->piece_count; p++) {
        if (p->closed_mesh != closed_mesh)
            continue;
        dvec3 to[3];
        for (int k = 0; k < 3; k++) {
            dvec3 corner = plain_map_point(&p->map, vec3_widen(p->points[k]));
            to[k] = with_length(dvec3_sub(corner, vec3_widen(point)), 1);
        }
        sum +=
            atan2(dvec3_dot(to[0], dvec3_cross(to[1], to[2])),
                  1 + dvec3_dot(to[0], to[1]) + dvec3_dot(to[1], to[2]) + dvec3_dot(to[2], to[0]));
    }
    return sum / (2 * acos(-1));
}
