/* Turns a patch of a heightfield into eight triangles. */
#include "index/lanes.h"
#include "lib/shape/surface/heightfield.h"

void STILL_ISA_NAME(still_heightfield_expand)(const still_geometry *heightfield, tree_ref ref,
                                              triangle_leaf *leaf)
{
    /* How many samples each corner of each lane lies from the patch's first. */
    static const float steps_x[3][TREE_WIDTH] = {
        {0, 0, 1, 1, 0, 0, 1, 1}, {0, 1, 1, 2, 0, 1, 1, 2}, {1, 1, 2, 2, 1, 1, 2, 2}};
    static const float steps_z[3][TREE_WIDTH] = {
        {0, 0, 0, 0, 1, 1, 1, 1}, {1, 1, 1, 1, 2, 2, 2, 2}, {1, 0, 1, 0, 2, 1, 2, 1}};

    const heightfield_geometry *field = as_heightfield(heightfield);
    uint32_t patch = ref / (TREE_KIND_MASK + 1);
    uint32_t x = 2 * (patch & ((1u << field->patch_x_bits) - 1));
    uint32_t z = 2 * (patch >> field->patch_x_bits);
    size_t row = field->grid.count_x;
    const float *first = &field->heights[z * row + x];
    lanes here = lanes_join(quad_load(first), quad_load(first + row));
    lanes next = lanes_join(quad_load(first + row), quad_load(first + 2 * row));
    lanes heights[3] = {lanes_shuffle(here, here, 0, 0, 1, 1),
                        lanes_shuffle(next, next, 0, 1, 1, 2),
                        lanes_blend(0xaa, lanes_shuffle(here, here, 1, 1, 2, 2),
                                    lanes_shuffle(next, next, 1, 1, 2, 2))};

    /* All ones is both a NaN and STILL_NO_INDEX. */
    lanes missing = lanes_from_bits(field->missing[cell_patch(field, x, z)]);
    for (int corner = 0; corner < 3; corner++) {
        lanes along_x = lanes_add(lanes_splat((float)x), lanes_load(steps_x[corner]));
        lanes along_z = lanes_add(lanes_splat((float)z), lanes_load(steps_z[corner]));
        along_x = lanes_mul(along_x, lanes_splat(field->grid.spacing_x));
        along_z = lanes_mul(along_z, lanes_splat(field->grid.spacing_z));
        lanes_store(leaf->corners[0][corner], lanes_or(along_x, missing));
        lanes_store(leaf->corners[1][corner], lanes_or(heights[corner], missing));
        lanes_store(leaf->corners[2][corner], lanes_or(along_z, missing));
    }

    uint32_t per_row = 2 * (field->grid.count_x - 1);
    uint32_t number = z * per_row + 2 * x;
    lanes rows = lanes_join(quad_int_splat(number), quad_int_splat(number + per_row - 4));
    lanes_store(leaf->number, lanes_or(lanes_int_add(rows, lanes_numbers()), missing));
}
