/* Cuts triangles with a plane, and boxes the pieces. */
#include "index/quality/cut.h"

enum {
    /* A triangle gains at most one corner from each face of a box; the rest is for rounding. */
    MOST_CORNERS = 16
};

typedef struct polygon {
    int count;
    double corners[MOST_CORNERS][3];
} polygon;

/* Keeps the part where sign * (coordinate - plane) is not positive (Sutherland and Hodgman, 1974).
 * One that might overflow is left whole, which is safe. */
static void trim(polygon *shape, int axis, double plane, double sign)
{
    double beyond[MOST_CORNERS];
    bool crosses = false;
    for (int i = 0; i < shape->count; i++) {
        beyond[i] = sign * (shape->corners[i][axis] - plane);
        crosses |= beyond[i] > 0;
    }
    if (!crosses || shape->count * 3 > MOST_CORNERS * 2)
        return;
    double kept[MOST_CORNERS][3];
    int count = 0;
    for (int i = 0, previous = shape->count - 1; i < shape->count; previous = i++) {
        const double *from = shape->corners[previous], *to = shape->corners[i];
        if ((beyond[previous] > 0) != (beyond[i] > 0)) {
            double share = beyond[previous] / (beyond[previous] - beyond[i]);
            for (int k = 0; k < 3; k++)
                kept[count][k] = from[k] + (to[k] - from[k]) * share;
            count++;
        }
        if (beyond[i] <= 0)
            memcpy(kept[count++], to, sizeof kept[0]);
    }
    shape->count = count;
    memcpy(shape->corners, kept, sizeof kept);
}

/* The box of the triangle's part on each side of the plane, within the item's; empty if none. */
static void cut_item(const quality_triangles *mesh, const quality_item *item, int axis, float plane,
                     still_bounds pieces[2])
{
    /* The item's pad is 2^-18 of the largest coordinate. Each plane is moved out by far more than
     * doubles err, and each box by more than rounding to floats takes back. */
    double slack = (double)float_from_bits(item->kind) * 0x1p-22;
    double margin = float_from_bits(item->kind) * 0x1p-5;
    still_vec3 corners[3];
    triangle_corners(mesh->vertices, mesh->indices, item->id, corners);
    polygon halves[2];
    halves[0].count = 3;
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            halves[0].corners[i][k] = coordinate(&corners[i], k);
    for (int k = 0; k < 3; k++) {
        trim(&halves[0], k, coordinate(&item->min, k) - slack, -1);
        trim(&halves[0], k, coordinate(&item->max, k) + slack, 1);
    }
    halves[1] = halves[0];
    trim(&halves[0], axis, plane + slack, 1);
    trim(&halves[1], axis, plane - slack, -1);

    for (int half = 0; half < 2; half++) {
        dvec3 low = {INFINITY, INFINITY, INFINITY}, high = dvec3_negate(low);
        for (int i = 0; i < halves[half].count; i++) {
            const double *corner = halves[half].corners[i];
            low = dvec3_min(low, (dvec3){corner[0], corner[1], corner[2]});
            high = dvec3_max(high, (dvec3){corner[0], corner[1], corner[2]});
        }
        dvec3 by = {margin, margin, margin};
        still_bounds limit = item_bounds(item);
        memcpy((char *)(half ? &limit.min : &limit.max) + axis * sizeof plane, &plane,
               sizeof plane);
        pieces[half] = (still_bounds){vec3_max(dvec3_narrow(dvec3_sub(low, by)), limit.min),
                                      vec3_min(dvec3_narrow(dvec3_add(high, by)), limit.max)};
    }
}

/* The side that takes a crossing item whole, if that is cheaper than cutting it; or -1. */
static int uncut_side(cut *chosen, still_bounds box, float leaf_toll)
{
    float savings[2];
    for (int i = 0; i < 2; i++) {
        float growth =
            bounds_area(bounds_union(chosen->boxes[i], box)) - bounds_area(chosen->boxes[i]);
        savings[i] =
            (bounds_area(chosen->boxes[1 - i]) + leaf_toll) - growth * (float)chosen->counts[i];
    }
    int taker = savings[1] > savings[0];
    if (!(savings[taker] > 0) || chosen->counts[1 - taker] == 1)
        return -1;
    chosen->boxes[taker] = bounds_union(chosen->boxes[taker], box);
    chosen->counts[1 - taker]--;
    return taker;
}

static quality_item *take_place(quality_item *items, destination *room, int to)
{
    return &items[to == 0 ? room->begin++ : --room->end];
}

void STILL_ISA_NAME(still_quality_cut)(quality_build *build, const split_task *task, cut *chosen,
                                       destination *room)
{
    for (uint32_t i = 0; i < task->count; i++) {
        const quality_item *item = &build->items[task->first + i];
        int to = chosen->plane < coordinate(&item->max, chosen->axis);
        if (to && coordinate(&item->min, chosen->axis) < chosen->plane)
            to = uncut_side(chosen, item_bounds(item), build->leaf_toll);
        if (to >= 0) {
            *take_place(build->items, room, to) = *item;
            continue;
        }
        still_bounds pieces[2];
        cut_item(build->triangles, item, chosen->axis, chosen->plane, pieces);
        bool exists[2] = {bounds_touch(pieces[0], pieces[0]), bounds_touch(pieces[1], pieces[1])};
        for (int half = 0; half < 2; half++) {
            if (exists[half])
                *take_place(build->items, room, half) =
                    quality_item_of(pieces[half], item->id, item->kind);
        }
    }
}
