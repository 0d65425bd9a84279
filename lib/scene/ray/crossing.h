/* From the triangles of a leaf to the caller's answer. Kernels only. */
#ifndef LIB_SCENE_RAY_CROSSING_H
#define LIB_SCENE_RAY_CROSSING_H

#include "lib/scene/ray/report.h"
#include "lib/shape/ray/triangle.h"

/* An exact_crossing in floats. */
typedef struct crossing {
    alignas(16) float distance;
    float u, v, slope;
} crossing;

/* Whether every crossing of a surface that the probe sees is a hit, with no more asked. */
STILL_INLINE bool any_crossing_counts(const search *s)
{
    return !s->filter->accept && !search_has_flag(s, STILL_SKIP_BACK_FACES);
}

STILL_INLINE quad normal_in_world(quad normal, const shape_path *path)
{
    if (STILL_LIKELY(path->is_aligned))
        return normal;
    return quad_from_vec3(world_normal(vec3_widen(quad_to_vec3(normal)), path));
}

STILL_INLINE element surface_element(const shape_path *path, uint32_t number)
{
    return (element){path->record,
                     geometry_material(path->placed->geometry, number, path->material), path->part,
                     number, true};
}

/* `normal` faces the ray, in world space. The probe must see the triangle's body. */
STILL_INLINE void report_crossing(const search *s, probe *p, probe_goal goal,
                                  const shape_path *path, uint32_t number, const crossing *at,
                                  quad normal)
{
    bool back_face = !(float_bits(at->slope) & SIGN_BIT);
    if (STILL_UNLIKELY(search_has_flag(s, STILL_SKIP_BACK_FACES)) && back_face)
        return;
    element found = surface_element(path, number);
    if (claim(s, p, goal, &found))
        report(s, p, goal, &found,
               (ray_contact){normal, at->distance, {at->u, at->v}, .back_face = back_face});
}

STILL_INLINE bool probe_spans(const probe *p, float distance)
{
    return distance >= p->start && distance <= p->reach;
}

STILL_INLINE crossing crossing_narrow(const exact_crossing *exact)
{
    return (crossing){(float)exact->distance, (float)exact->u, (float)exact->v,
                      (float)exact->slope};
}

STILL_INLINE quad facing_normal(const exact_crossing *exact)
{
    quad turn = quad_and_not(quad_int_splat(SIGN_BIT), quad_splat((float)exact->slope));
    return quad_xor(quad_from_vec3(dvec3_narrow(exact->front)), turn);
}

/* Tests the triangles that a screen has left, however the ray passes them. `local` is the ray in
 * their frame. */
typedef void try_triangles_function(const search *s, probe *p, const shape_path *path,
                                    const exact_ray *local, const triangle_leaf *leaf,
                                    uint32_t clear, uint32_t unsure);
STILL_ISA_DECLARE(try_triangles_function, still_try_triangles);

/* lowest_bit, but by branches for the lanes that most hits are in. Where rays follow one another,
 * as a camera's do, the processor then works out the crossing while the screen still runs. That
 * gains them a few percent, and wrong guesses cost scattered rays about as much. */
STILL_INLINE uint32_t guess_lowest_bit(uint32_t bits)
{
    static const volatile uint8_t guesses[] = {0, 1, 2, 3}; /* or the branches would be folded */
    for (size_t i = 0; i < sizeof guesses; i++) {
        if (bits >> i & 1)
            return guesses[i];
    }
    return lowest_bit(bits);
}

/* `local` may be NULL in a level, whose frame is the world. */
STILL_INLINE void try_leaf(const search *s, probe *p, probe_goal goal, const shape_path *path,
                           const screen_ray *screen, screen_form form, const exact_ray *local,
                           const triangle_leaf *leaf)
{
    screened found = screen_leaf(screen, form, p->reach, leaf);
    if (STILL_UNLIKELY(found.unsure ||
                       (goal == FIND_ANY && !any_crossing_counts(s) && found.clear))) {
        /* Copies, so that the compiler still knows what the walk's own hold. */
        search search_copy = *s;
        shape_path path_copy = *path;
        STILL_ISA_NAME(still_try_triangles)
        (&search_copy, p, &path_copy, local, leaf, found.clear, found.unsure);
        return;
    }
    if (goal == FIND_ANY && found.clear)
        probe_block(p);
    if (goal == FIND_ANY || !found.clear)
        return;
    uint32_t left = found.clear;
    if (goal == FIND_NEAREST && (left & (left - 1)) && any_crossing_counts(s))
        left = first_crossings(&found, screen, p->start);
    do {
        uint32_t lane = probe_is_vertical(p) ? lowest_bit(left) : guess_lowest_bit(left);
        exact_crossing exact =
            cross_plane(leaf_triangle(leaf, lane), local ? *local : probe_exact_ray(p), p->length);
        crossing at = crossing_narrow(&exact);
        if (STILL_LIKELY(probe_spans(p, at.distance)))
            report_crossing(s, p, goal, path, leaf->number[lane], &at,
                            normal_in_world(facing_normal(&exact), path));
    } while (STILL_UNLIKELY(left &= left - 1));
}

/* The crossings of eight rays. A loop that fills this in handles doubles alone: with floats among
 * them it would be vectorised twice as wide as the registers allow. */
typedef struct eight_crossings {
    alignas(32) double distance[LANE_COUNT];
    double u[LANE_COUNT], v[LANE_COUNT], slope[LANE_COUNT], front[3][LANE_COUNT];
} eight_crossings;

STILL_INLINE void crossing_store(eight_crossings *to, size_t lane, exact_crossing exact)
{
    to->distance[lane] = exact.distance;
    to->u[lane] = exact.u;
    to->v[lane] = exact.v;
    to->slope[lane] = exact.slope;
    to->front[0][lane] = exact.front.x;
    to->front[1][lane] = exact.front.y;
    to->front[2][lane] = exact.front.z;
}

/* Eight crossings and their facing normals, as report_crossing takes them. */
typedef struct crossing_rows {
    crossing at[LANE_COUNT];
    float normals[LANE_COUNT][4];
} crossing_rows;

/* `fields` are those of a crossing. */
STILL_INLINE void crossing_rows_store(crossing_rows *to, const lanes fields[4], lanes3 front)
{
    lanes turn = lanes_and_not(lanes_int_splat(SIGN_BIT), fields[3]);
    store_rows(to->at, fields);
    store_rows(to->normals, (const lanes[4]){lanes_xor(front.x, turn), lanes_xor(front.y, turn),
                                             lanes_xor(front.z, turn), turn});
}

#endif
