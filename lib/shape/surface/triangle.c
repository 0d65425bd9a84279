/* What a mesh needs to know of each triangle. */
#include "lib/shape/surface/mesh.h"

enum {
    AREA_TERMS = 6
};

/* Adds the terms into parts that do not overlap, with no rounding (Shewchuk, 1997), so that their
 * sum is zero only if each part is. */
static bool sum_is_zero(double terms[AREA_TERMS])
{
    for (int next = 1; next < AREA_TERMS; next++) {
        for (int i = 0; i < next; i++) {
            double sum = terms[next] + terms[i];
            double taken = sum - terms[next];
            terms[i] = (terms[next] - (sum - taken)) + (terms[i] - taken);
            terms[next] = sum;
        }
    }
    bool zero = true;
    for (int i = 0; i < AREA_TERMS; i++)
        zero &= terms[i] == 0;
    return zero;
}

bool still_triangle_has_no_area(const still_vec3 corners[3])
{
    dvec3 points[3] = {vec3_widen(corners[0]), vec3_widen(corners[1]), vec3_widen(corners[2])};
    dvec3 a = dvec3_sub(points[1], points[0]), b = dvec3_sub(points[2], points[0]);
    double rounding = 8 * DBL_EPSILON * dvec3_max_abs(a) * dvec3_max_abs(b);
    if (STILL_LIKELY(dvec3_max_abs(dvec3_cross(a, b)) > rounding))
        return false;

    for (int u = 0; u < 3; u++) {
        /* The shoelace formula on one plane. A product of two floats is exact in a double. */
        int v = (u + 1) % 3;
        double terms[AREA_TERMS];
        for (int i = 0; i < 3; i++) {
            terms[i] = dvec3_axis(points[i], u) * dvec3_axis(points[(i + 1) % 3], v);
            terms[3 + i] = -dvec3_axis(points[i], v) * dvec3_axis(points[(i + 1) % 3], u);
        }
        if (!sum_is_zero(terms))
            return false;
    }
    return true;
}

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static uint64_t position_hash(still_vec3 point)
{
    point = vec3_add(point, (still_vec3){0, 0, 0}); /* turns -0 into 0 */
    uint64_t across = (uint64_t)float_bits(point.x) << 32 | float_bits(point.y);
    return mix(mix(across + 0x9e3779b97f4a7c15u) ^ float_bits(point.z));
}

uint64_t still_triangle_edge_hash(const still_vec3 corners[3])
{
    uint64_t ends[3] = {position_hash(corners[0]), position_hash(corners[1]),
                        position_hash(corners[2])};
    /* An edge from a point to itself gives mix(0), which is 0. */
    return mix(ends[0] ^ ends[1]) ^ mix(ends[1] ^ ends[2]) ^ mix(ends[2] ^ ends[0]);
}
