/* The box of a turned hull, from eight vertices at a time. */
#include "index/lanes.h"
#include "lib/shape/hull.h"

still_bounds STILL_ISA_NAME(still_hull_bounds)(const hull_geometry *hull, const still_vec3 rows[3])
{
    lanes3 low = lanes3_splat(BOUNDS_EMPTY.min), high = lanes3_splat(BOUNDS_EMPTY.max);
    for (uint32_t block = 0; block < hull_block_count(hull->vertex_count); block++) {
        lanes3 local = lanes3_load(hull->vertices[block].position);
        lanes3 turned = {lanes3_dot(lanes3_splat(rows[0]), local),
                         lanes3_dot(lanes3_splat(rows[1]), local),
                         lanes3_dot(lanes3_splat(rows[2]), local)};
        low = lanes3_min(low, turned);
        high = lanes3_max(high, turned);
    }
    return (still_bounds){{lanes_least(low.x), lanes_least(low.y), lanes_least(low.z)},
                          {lanes_greatest(high.x), lanes_greatest(high.y), lanes_greatest(high.z)}};
}
