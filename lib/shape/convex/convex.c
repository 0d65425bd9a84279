/* Makes convex pieces. */
#include "lib/shape/convex/from_placed.h"

void still_convex_from_placed(convex *piece, const placed_shape *placed, const affine *outer)
{
    convex_from_placed(piece, placed, outer);
}

void still_convex_from_points(convex *piece, const dvec3 *points, uint32_t count)
{
    *piece = (convex){
        .frame = AFFINE_IDENTITY, .core = CORE_CLOUD, .point_count = count, .points = points};
    piece->frame.origin = points[0];
    for (uint32_t i = 1; i < count; i++)
        piece->extent = double_max(piece->extent, dvec3_max_abs(dvec3_sub(points[i], points[0])));
}
