/* Sorts the items along a Morton curve, and ranks the gaps between neighbours by the first bit in
 * which their codes differ. The ranks imply a binary tree (Karras, 2012). */
#include "index/quick/kernels.h"

enum {
    AXIS_BITS = 10,
    /* The top bits of a code set these apart, so that they swell no node of the others. */
    CODE_OVERSIZE = 1 << (3 * AXIS_BITS),
    /* Items that share a code, as all others do when one is far away, are sorted again in their own
     * bounds, up to this many times in all. */
    SORT_ROUNDS = 3,
    RANKS_PER_ROUND = 32,
    INSERTION_SORT_LIMIT = 40,
};

#define CODE_EMPTY 0x80000000u
#define EXPONENT_BITS 0x7f800000u

/* A key is a code above an item's number. */
STILL_INLINE uint32_t key_code(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

typedef struct eight_items {
    lanes3 centre; /* doubled */
    lanes size;    /* the longest side */
    lanes present; /* the mask of those that are not empty */
} eight_items;

/* Past `count` it repeats the last. */
STILL_INLINE eight_items load_items(const quick_box *boxes, const uint64_t *keys, uint32_t first,
                                    uint32_t count)
{
    const void *items[LANE_COUNT];
    for (uint32_t i = 0; i < LANE_COUNT; i++)
        items[i] = &boxes[(uint32_t)keys[first + i < count ? first + i : count - 1]];
    lanes low[4], high[4];
    lanes_gather_quads(items, offsetof(quick_box, min), low);
    lanes_gather_quads(items, offsetof(quick_box, max), high);
    lanes3 min = {low[0], low[1], low[2]}, max = {high[0], high[1], high[2]};
    lanes3 sides = lanes3_sub(max, min);
    lanes present = lanes_less_equal(min.x, max.x);
    lanes size = lanes_and(present, lanes_max(lanes_max(sides.x, sides.y), sides.z));
    return (eight_items){lanes3_add(min, max), size, present};
}

/* Cells over the items' doubled centres. */
typedef struct grid {
    still_vec3 origin;
    still_vec3 cells_per_unit;
    float oversize;
} grid;

/* A power of two of cells spans the side exactly, so that no cut peels a thin layer off it. It is
 * the one that makes them most nearly cubes. */
static float cells_per_unit(float side, float longest)
{
    if (!(side > 0x1p-100f))
        return 0;
    float cells = (1 << AXIS_BITS) * (side / longest) * sqrtf(2);
    return float_from_bits(float_bits(cells) & EXPONENT_BITS) / side;
}

static grid measure(const quick_box *boxes, const uint64_t *keys, uint32_t count)
{
    lanes3 low = lanes3_splat(BOUNDS_EMPTY.min), high = lanes3_splat(BOUNDS_EMPTY.max);
    lanes sizes = lanes_zero();
    for (uint32_t first = 0; first < count; first += LANE_COUNT) {
        /* An empty box's centre is NaN, which these ignore in their first argument. */
        eight_items items = load_items(boxes, keys, first, count);
        low = lanes3_min(items.centre, low);
        high = lanes3_max(items.centre, high);
        sizes = lanes_add(sizes, items.size);
    }
    still_vec3 origin = {lanes_least(low.x), lanes_least(low.y), lanes_least(low.z)};
    still_vec3 end = {lanes_greatest(high.x), lanes_greatest(high.y), lanes_greatest(high.z)};
    still_vec3 sides = vec3_max(vec3_sub(end, origin), (still_vec3){0, 0, 0});
    float extent = vec3_max_abs(sides);
    /* One lane's sum is enough of a sample, and the least leaves the giants out. */
    float usual_size = lanes_least(sizes) * LANE_COUNT / (float)count;
    return (grid){origin,
                  {cells_per_unit(sides.x, extent), cells_per_unit(sides.y, extent),
                   cells_per_unit(sides.z, extent)},
                  float_max(extent / 8, 8 * usual_size)};
}

/* The cell's number, with two zeros after each of its bits. */
STILL_INLINE lanes spread_cell(lanes centre, float origin, float cells_per_unit)
{
    lanes cell = lanes_mul(lanes_sub(centre, lanes_splat(origin)), lanes_splat(cells_per_unit));
    lanes bits = lanes_truncate(lanes_clamp(cell, lanes_zero(), lanes_splat((1 << AXIS_BITS) - 1)));
    bits = lanes_and(lanes_or(bits, lanes_shift_left(bits, 16)), lanes_int_splat(0x030000ff));
    bits = lanes_and(lanes_or(bits, lanes_shift_left(bits, 8)), lanes_int_splat(0x0300f00f));
    bits = lanes_and(lanes_or(bits, lanes_shift_left(bits, 4)), lanes_int_splat(0x030c30c3));
    return lanes_and(lanes_or(bits, lanes_shift_left(bits, 2)), lanes_int_splat(0x09249249));
}

static void write_codes(const quick_box *boxes, uint64_t *keys, uint32_t count)
{
    grid cells = measure(boxes, keys, count);
    for (uint32_t first = 0; first < count; first += LANE_COUNT) {
        eight_items items = load_items(boxes, keys, first, count);
        lanes x = spread_cell(items.centre.x, cells.origin.x, cells.cells_per_unit.x);
        lanes y = spread_cell(items.centre.y, cells.origin.y, cells.cells_per_unit.y);
        lanes z = spread_cell(items.centre.z, cells.origin.z, cells.cells_per_unit.z);
        lanes code = lanes_or(lanes_or(lanes_shift_left(x, 2), lanes_shift_left(z, 1)), y);
        lanes oversize = lanes_less(lanes_splat(cells.oversize), items.size);
        code = lanes_or(code, lanes_and(oversize, lanes_int_splat(CODE_OVERSIZE)));
        uint32_t codes[LANE_COUNT];
        lanes_store(codes, lanes_select(items.present, code, lanes_int_splat(CODE_EMPTY)));
        for (uint32_t i = 0; i < LANE_COUNT && first + i < count; i++)
            keys[first + i] = (uint64_t)codes[i] << 32 | (uint32_t)keys[first + i];
    }
}

static void insertion_sort(uint64_t *keys, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        uint32_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* By code, a byte at a time. An even number of passes leaves the result in `keys`. */
static STILL_NOINLINE void radix_sort(uint64_t *keys, uint64_t *spare, uint32_t count)
{
    uint32_t starts[256][4] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t code = key_code(keys[i]);
        starts[code & 255][0]++;
        starts[code >> 8 & 255][1]++;
        starts[code >> 16 & 255][2]++;
        starts[code >> 24][3]++;
    }
    quad sums = quad_int_splat(0);
    for (int digit = 0; digit < 256; digit++) {
        quad sizes = quad_load(starts[digit]);
        quad_store(starts[digit], sums);
        sums = quad_int_add(sums, sizes);
    }
    for (int pass = 0; pass < 4; pass++) {
        const uint64_t *from = pass % 2 ? spare : keys;
        uint64_t *to = pass % 2 ? keys : spare;
        for (uint32_t i = 0; i < count; i++)
            to[starts[key_code(from[i]) >> 8 * pass & 255][pass]++] = from[i];
    }
}

/* Sorts `count` keys from `first` on, and ranks the gap after each but the last. It may overwrite
 * the last gap. */
static void sort_and_rank(quick_tree *tree, uint32_t first, uint32_t count, uint32_t rounds)
{
    if (count <= TREE_WIDTH || rounds == 0) {
        rank_evenly(tree, first, count);
        return;
    }
    uint64_t *keys = tree->keys + first;
    write_codes(tree->boxes, keys, count);
    if (count <= INSERTION_SORT_LIMIT)
        insertion_sort(keys, count);
    else
        radix_sort(keys, tree->spare, count);

    for (uint32_t run = 0, end = 1; end <= count; end++) {
        uint32_t differing = end < count ? key_code(keys[end - 1] ^ keys[end]) : 1;
        if (!differing)
            continue;
        if (end - run > 1)
            sort_and_rank(tree, first + run, end - run, end - run < count ? rounds - 1 : 0);
        rank_gap(tree, first + end - 1, rounds * RANKS_PER_ROUND + highest_bit(differing));
        run = end;
    }
}

void STILL_ISA_NAME(still_quick_sort)(quick_tree *tree)
{
    for (uint32_t i = 0; i < tree->count; i++)
        tree->keys[i] = i;
    sort_and_rank(tree, 0, tree->count, SORT_ROUNDS);
}
