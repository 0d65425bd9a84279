/* Rays that leave one point in nearly one direction, as a camera's do. Kernels only.
 *
 * A beam has eight bundles of eight rays. It meets a node once for all of them, through the range
 * of their slopes, and only what that cannot exclude is tested by bundle and then by ray. As with
 * any box test, that decides what is skipped and nothing else. */
#ifndef LIB_SCENE_RAY_BEAM_H
#define LIB_SCENE_RAY_BEAM_H

#include "lib/scene/ray/frame.h"

enum {
    BUNDLES = LANE_COUNT,
    BEAM_SIZE = BUNDLES * LANE_COUNT,
};

/* Wider than this, in slope, the rays share too little of a tree. */
#define WIDEST_BEAM 0.25f

/* Keeps the filters' tolerances, which go up to its cube, from underflowing. */
#define LEAST_DOUBT 0x1p-28f

typedef float each_ray[BUNDLES][LANE_COUNT];

/* Of some quantity, for each bundle. */
typedef struct bundle_range {
    float least[BUNDLES], greatest[BUNDLES];
} bundle_range;

/* The rays in the frame of one tree. */
typedef struct beam {
    alignas(32) double directions[3][BEAM_SIZE]; /* exact; the caller fills them in */
    each_ray inverses[3];                        /* distance for each unit along an axis */
    each_ray slopes[2];                          /* across, for each unit of depth */
    bundle_range inverse_ranges[3], slope_ranges[2];
    float least_inverse[3], greatest_inverse[3];
    float slope_middle[2], slope_half[2];
    float near_origin[3], far_origin[3]; /* padded */
    uint32_t near_side[3];               /* TREE_LOW or TREE_HIGH */
    uint32_t axes[3]; /* across, across, and the one that all run fastest along */
    dvec3 origin;
    float doubt; /* a length that stands for the origin's rounding in a filter's errors */
} beam;

/* Lane i gets the least, or the greatest, of row i. */
STILL_INLINE lanes fold_rows(each_ray rows, bool greatest)
{
    lanes halves[2][4];
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < 4; i++)
            halves[half][i] =
                lanes_join(quad_load(&rows[i][4 * half]), quad_load(&rows[i + 4][4 * half]));
    }
    lanes folded[4];
    for (int i = 0; i < 4; i++)
        folded[i] = greatest ? lanes_max(halves[0][i], halves[1][i])
                             : lanes_min(halves[0][i], halves[1][i]);
    lanes_transpose_halves(folded);
    return greatest ? lanes_max(lanes_max(folded[0], folded[1]), lanes_max(folded[2], folded[3]))
                    : lanes_min(lanes_min(folded[0], folded[1]), lanes_min(folded[2], folded[3]));
}

STILL_INLINE void measure_range(bundle_range *range, each_ray values, float *least, float *greatest)
{
    lanes low = fold_rows(values, false);
    lanes high = fold_rows(values, true);
    lanes_store(range->least, low);
    lanes_store(range->greatest, high);
    *least = lanes_least(low);
    *greatest = lanes_greatest(high);
}

/* Returns a mask of the rays that differ from the first in a sign or in their fastest axis. */
STILL_INLINE lanes aim_bundle(beam *b, size_t bundle, lanes length)
{
    const uint32_t *axes = b->axes;
    lanes depth = lanes_abs(lanes_load_doubles(&b->directions[axes[2]][bundle * LANE_COUNT]));
    lanes strays = lanes_zero();
    for (int i = 0; i < 3; i++) {
        lanes component = lanes_load_doubles(&b->directions[axes[i]][bundle * LANE_COUNT]);
        lanes sign = lanes_int_splat(b->near_side[axes[i]] << 31);
        lanes speed = lanes_xor(component, sign);
        strays = lanes_or(strays, lanes_less(speed, lanes_zero()));
        if (i < 2) {
            strays = lanes_or(strays, lanes_less_equal(depth, speed));
            lanes_store(b->slopes[i][bundle], lanes_div(component, depth));
        }
        speed = lanes_max(speed, lanes_mul(depth, lanes_splat(SLAB_LEAST_SPEED)));
        lanes_store(b->inverses[axes[i]][bundle], lanes_div(length, speed));
    }
    return strays;
}

/* Finishes a beam whose directions are filled in. Returns false if they are not one beam. */
STILL_INLINE bool beam_aim(beam *b, dvec3 origin, each_ray lengths, bool rounded)
{
    dvec3 speed = dvec3_abs((dvec3){b->directions[0][0], b->directions[1][0], b->directions[2][0]});
    uint32_t fastest = speed.z >= double_max(speed.x, speed.y) ? 2 : speed.y >= speed.x;
    for (uint32_t i = 0; i < 3; i++)
        b->axes[i] = (fastest + 1 + i) % 3;
    b->origin = origin;
    float largest = (float)dvec3_max_abs(origin);
    b->doubt = LEAST_DOUBT + (rounded ? largest / 4 : 0);
    float pad = tree_pad(largest);
    for (int axis = 0; axis < 3; axis++) {
        bool falling = b->directions[axis][0] + b->directions[axis][BEAM_SIZE - 1] < 0;
        b->near_side[axis] = falling ? TREE_HIGH : TREE_LOW;
        b->near_origin[axis] = (float)dvec3_axis(origin, axis) + (falling ? -pad : pad);
        b->far_origin[axis] = (float)dvec3_axis(origin, axis) - (falling ? -pad : pad);
    }

    lanes strays = lanes_zero();
    for (size_t bundle = 0; bundle < BUNDLES; bundle++)
        strays = lanes_or(strays, aim_bundle(b, bundle, lanes_load(lengths[bundle])));
    if (lanes_bits(strays))
        return false;

    for (int axis = 0; axis < 3; axis++)
        measure_range(&b->inverse_ranges[axis], b->inverses[axis], &b->least_inverse[axis],
                      &b->greatest_inverse[axis]);
    for (int i = 0; i < 2; i++) {
        float least;
        float greatest;
        measure_range(&b->slope_ranges[i], b->slopes[i], &least, &greatest);
        b->slope_middle[i] = (least + greatest) / 2;
        b->slope_half[i] = (greatest - least) / 2;
    }
    return b->slope_half[0] <= WIDEST_BEAM / 2 && b->slope_half[1] <= WIDEST_BEAM / 2;
}

/* How far the sides of boxes lie ahead of the origin, along each axis. */
typedef struct gaps {
    lanes near[3], far[3];
} gaps;

/* Of all the children of a node or, if `lane` is one of them, of that one in every lane. */
STILL_INLINE gaps beam_gaps(const beam *b, const tree_node *node, uint32_t lane)
{
    gaps to;
    for (int axis = 0; axis < 3; axis++) {
        const float *near = node->bounds[axis][b->near_side[axis]];
        const float *far = node->bounds[axis][b->near_side[axis] ^ 1];
        lanes sign = lanes_int_splat(b->near_side[axis] << 31);
        to.near[axis] =
            lanes_xor(lanes_sub(lane < TREE_WIDTH ? lanes_splat(near[lane]) : lanes_load(near),
                                lanes_splat(b->near_origin[axis])),
                      sign);
        to.far[axis] =
            lanes_xor(lanes_sub(lane < TREE_WIDTH ? lanes_splat(far[lane]) : lanes_load(far),
                                lanes_splat(b->far_origin[axis])),
                      sign);
    }
    return to;
}

/* The slab test, for rays whose inverses lie between `least` and `greatest`. */
STILL_INLINE lanes gaps_test(const gaps *to, lanes3 least, lanes3 greatest, lanes reach,
                             lanes *entry)
{
    lanes3 near = lanes3_mul((lanes3){to->near[0], to->near[1], to->near[2]}, least);
    lanes3 far = lanes3_mul((lanes3){to->far[0], to->far[1], to->far[2]}, greatest);
    *entry = lanes_max(lanes_max(near.x, near.y), lanes_max(near.z, lanes_zero()));
    return lanes_less_equal(*entry, lanes_min(lanes_min(far.x, far.y), lanes_min(far.z, reach)));
}

STILL_INLINE lanes beam_touches(const beam *b, const tree_node *node, float reach, lanes *entry)
{
    gaps to = beam_gaps(b, node, TREE_WIDTH);
    return gaps_test(&to, lanes3_splat_array(b->least_inverse),
                     lanes3_splat_array(b->greatest_inverse), lanes_splat(reach), entry);
}

STILL_INLINE uint32_t bundles_touching(const beam *b, const gaps *box, lanes reaches)
{
    const bundle_range *r = b->inverse_ranges;
    lanes3 least = {lanes_load(r[0].least), lanes_load(r[1].least), lanes_load(r[2].least)};
    lanes3 greatest = {lanes_load(r[0].greatest), lanes_load(r[1].greatest),
                       lanes_load(r[2].greatest)};
    lanes entry;
    return lanes_bits(gaps_test(box, least, greatest, reaches, &entry));
}

STILL_INLINE uint32_t rays_touching(const beam *b, size_t bundle, const gaps *box, lanes reaches)
{
    lanes3 inverse = {lanes_load(b->inverses[0][bundle]), lanes_load(b->inverses[1][bundle]),
                      lanes_load(b->inverses[2][bundle])};
    lanes entry;
    return lanes_bits(gaps_test(box, inverse, inverse, reaches, &entry));
}

/* Seen from the beam's origin, a triangle is three half-planes of slopes. Each is a linear form
 * x * slope_x + y * slope_y + z, and already holds what rounding can cost, so a ray that crosses
 * the triangle makes none negative. Their sum times the crossing's depth is at least `volume`. */
typedef struct outlines {
    alignas(32) float edges[3][3][LANE_COUNT]; /* [edge][x, y or z][triangle] */
    float volume[LANE_COUNT];
    float margin[LANE_COUNT]; /* a ray that takes every form above this crosses it clearly */
} outlines;

STILL_INLINE lanes3 load_corners(const beam *b, const triangle_leaf *leaf, int corner)
{
    return (lanes3){lanes_load(leaf->corners[b->axes[0]][corner]),
                    lanes_load(leaf->corners[b->axes[1]][corner]),
                    lanes_load(leaf->corners[b->axes[2]][corner])};
}

STILL_INLINE lanes largest_component(lanes3 a, lanes3 b)
{
    lanes3 both = lanes3_max(lanes3_abs(a), lanes3_abs(b));
    return lanes_max(lanes_max(both.x, both.y), both.z);
}

/* The most that a form reaches over slopes within `half` of `middle`. */
STILL_INLINE lanes form_at_most(lanes3 form, const lanes middle[2], const lanes half[2])
{
    lanes at_middle =
        lanes_loose_mul_add(form.x, middle[0], lanes_loose_mul_add(form.y, middle[1], form.z));
    return lanes_loose_mul_add(lanes_abs(form.x), half[0],
                               lanes_loose_mul_add(lanes_abs(form.y), half[1], at_middle));
}

/* Returns a bit for each triangle that the beam may cross. */
STILL_INLINE uint32_t outline_leaf(const beam *b, const triangle_leaf *leaf, outlines *out)
{
    const uint32_t *axes = b->axes;
    const float world_order[3] = {(float)b->origin.x, (float)b->origin.y, (float)b->origin.z};
    lanes3 origin = lanes3_splat(
        (still_vec3){world_order[axes[0]], world_order[axes[1]], world_order[axes[2]]});
    lanes3 corners[3] = {load_corners(b, leaf, 0), load_corners(b, leaf, 1),
                         load_corners(b, leaf, 2)};
    lanes3 sides[3] = {lanes3_sub(corners[1], corners[0]), lanes3_sub(corners[2], corners[1]),
                       lanes3_sub(corners[0], corners[2])};
    lanes3 first = lanes3_sub(corners[0], origin);

    /* A form errs by at most 48 * 2^-24 * distance * size, and by six times the size for each unit
     * that the origin was rounded; the volume by that times the size. */
    lanes size = largest_component(sides[0], sides[2]);
    size = lanes_add(size, size);
    lanes distance =
        lanes_add(lanes_add(largest_component(first, first), size), lanes_splat(b->doubt));
    lanes error = lanes_mul(distance, lanes_splat(0x1p-18f));
    error = lanes_loose_mul_add(error, size, lanes_splat(FLT_MIN));
    lanes volume = lanes3_dot(first, lanes3_cross(sides[2], sides[0]));
    lanes turn = lanes_sign(volume);
    volume = lanes_sub(lanes_abs(volume), lanes_loose_mul_add(error, size, lanes_splat(FLT_MIN)));
    lanes_store(out->volume, volume);
    /* From within the triangle's plane nothing is certain, so every ray passes. */
    error = lanes_select(lanes_less(lanes_zero(), volume), error, lanes_splat(FLT_MAX / 8));

    lanes_store(out->margin, lanes_mul(error, lanes_splat(2.5f)));

    lanes depth_sign = lanes_int_splat(b->near_side[axes[2]] << 31);
    lanes middle[2] = {lanes_splat(b->slope_middle[0]), lanes_splat(b->slope_middle[1])};
    lanes half[2] = {lanes_splat(b->slope_half[0]), lanes_splat(b->slope_half[1])};
    lanes inside = lanes_int_splat(UINT32_MAX);
    for (int edge = 0; edge < 3; edge++) {
        lanes3 plane = lanes3_cross(lanes3_sub(corners[edge], origin), sides[edge]);
        lanes3 form = {lanes_xor(plane.x, turn), lanes_xor(plane.y, turn),
                       lanes_add(lanes_xor(plane.z, lanes_xor(turn, depth_sign)), error)};
        lanes_store(out->edges[edge][0], form.x);
        lanes_store(out->edges[edge][1], form.y);
        lanes_store(out->edges[edge][2], form.z);
        inside =
            lanes_and(inside, lanes_less_equal(lanes_zero(), form_at_most(form, middle, half)));
    }
    return lanes_bits(inside);
}

STILL_INLINE lanes3 outline_form(const outlines *of, int edge, uint32_t triangle)
{
    return (lanes3){lanes_splat(of->edges[edge][0][triangle]),
                    lanes_splat(of->edges[edge][1][triangle]),
                    lanes_splat(of->edges[edge][2][triangle])};
}

/* A bit for each range of slopes that may cross the triangle no deeper than `depth`. With no
 * `half` each is one slope, and `clear` gets the mask of those that surely cross it clearly. */
STILL_INLINE uint32_t outline_admits(const outlines *of, uint32_t triangle, const lanes middle[2],
                                     const lanes half[2], lanes depth, lanes *clear)
{
    lanes values[3];
    for (int edge = 0; edge < 3; edge++) {
        lanes3 form = outline_form(of, edge, triangle);
        values[edge] = half ? form_at_most(form, middle, half)
                            : lanes_loose_mul_add(form.x, middle[0],
                                                  lanes_loose_mul_add(form.y, middle[1], form.z));
    }
    lanes least = lanes_min(lanes_min(values[0], values[1]), values[2]);
    lanes sum = lanes_add(lanes_add(values[0], values[1]), values[2]);
    lanes too_deep = lanes_less(lanes_mul(sum, depth), lanes_splat(of->volume[triangle]));
    *clear = lanes_less(lanes_splat(of->margin[triangle]), least);
    return lanes_bits(lanes_and_not(lanes_less_equal(lanes_zero(), least), too_deep));
}

#endif
