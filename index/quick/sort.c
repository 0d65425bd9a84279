/* Sorts the items along a Morton curve, and ranks the gaps between neighbours by the first bit in
 * which their codes differ. The ranks imply a binary tree (Karras, 2012). */
#include "index/quick/kernels.h"

enum {
    AXIS_BITS = 10,
    /* The top bits of a code set these apart, so that they swell no node of the others. */
    CODE_OVERSIZE = 1 << (3 * AXIS_BITS),
    RANKS_PER_ROUND = 32,
    INSERTION_SORT_LIMIT = 40,
};

#define CODE_EMPTY 0x80000000u
#define EXPONENT_BITS 0x7f800000u

enum sort_pass {
    PASS_NUMBER, /* where a zeroed run starts */
    PASS_MEASURE,
    PASS_CODE,
    PASS_COUNT,
    PASS_SCATTER, /* one for each byte of a code */
    PASS_RANK = PASS_SCATTER + 4,
    PASS_INSERT,
    PASS_RANK_EVENLY,
};

static sort_run sort_run_of(uint32_t first, uint32_t count, uint32_t rounds, uint32_t last_rank)
{
    return (sort_run){.first = first,
                      .count = count,
                      .rounds = rounds,
                      .last_rank = last_rank,
                      .pass = rounds > 0 ? PASS_MEASURE : PASS_RANK_EVENLY};
}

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

/* A power of two of cells spans the side exactly, so that no cut peels a thin layer off it. It is
 * the one that makes them most nearly cubes. */
static float cells_per_unit(float side, float longest)
{
    if (!(side > 0x1p-100f))
        return 0;
    float cells = (1 << AXIS_BITS) * (side / longest) * sqrtf(2);
    return float_from_bits(float_bits(cells) & EXPONENT_BITS) / side;
}

/* One pass over a run, from item `from` to `to` - 1 of it. */
typedef struct slice {
    quick_tree *tree;
    quick_sorter *sorter;
    sort_run *run;
    uint64_t *keys; /* the run's */
    uint32_t from, to;
} slice;

static sort_grid grid_over(still_bounds centres, float usual_size)
{
    still_vec3 sides = vec3_max(vec3_sub(centres.max, centres.min), (still_vec3){0, 0, 0});
    float extent = vec3_max_abs(sides);
    return (sort_grid){centres.min,
                       {cells_per_unit(sides.x, extent), cells_per_unit(sides.y, extent),
                        cells_per_unit(sides.z, extent)},
                       float_max(extent / 8, 8 * usual_size)};
}

static void measure(slice s)
{
    quick_sorter *sorter = s.sorter;
    still_bounds before = s.from > 0 ? sorter->centres : BOUNDS_EMPTY;
    lanes3 low = lanes3_splat(before.min), high = lanes3_splat(before.max);
    lanes sizes = s.from > 0 ? lanes_load(sorter->sizes) : lanes_zero();
    for (uint32_t first = s.from; first < s.to; first += LANE_COUNT) {
        /* An empty box's centre is NaN, which these ignore in their first argument. */
        eight_items items = load_items(s.tree->boxes, s.keys, first, s.to);
        low = lanes3_min(items.centre, low);
        high = lanes3_max(items.centre, high);
        sizes = lanes_add(sizes, items.size);
    }
    sorter->centres =
        (still_bounds){{lanes_least(low.x), lanes_least(low.y), lanes_least(low.z)},
                       {lanes_greatest(high.x), lanes_greatest(high.y), lanes_greatest(high.z)}};
    lanes_store(sorter->sizes, sizes);
    /* One lane's sum is enough of a sample, and the least leaves the giants out. */
    sorter->grid = grid_over(sorter->centres, lanes_least(sizes) * LANE_COUNT / (float)s.to);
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

static void write_codes(slice s)
{
    const sort_grid cells = s.sorter->grid;
    uint64_t *keys = s.keys;
    for (uint32_t first = s.from; first < s.to; first += LANE_COUNT) {
        eight_items items = load_items(s.tree->boxes, keys, first, s.to);
        lanes x = spread_cell(items.centre.x, cells.origin.x, cells.cells_per_unit.x);
        lanes y = spread_cell(items.centre.y, cells.origin.y, cells.cells_per_unit.y);
        lanes z = spread_cell(items.centre.z, cells.origin.z, cells.cells_per_unit.z);
        lanes code = lanes_or(lanes_or(lanes_shift_left(x, 2), lanes_shift_left(z, 1)), y);
        lanes oversize = lanes_less(lanes_splat(cells.oversize), items.size);
        code = lanes_or(code, lanes_and(oversize, lanes_int_splat(CODE_OVERSIZE)));
        uint32_t codes[LANE_COUNT];
        lanes_store(codes, lanes_select(items.present, code, lanes_int_splat(CODE_EMPTY)));
        for (uint32_t i = 0; i < LANE_COUNT && first + i < s.to; i++)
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

static void count_digits(slice s)
{
    uint32_t(*starts)[4] = s.sorter->starts;
    if (s.from == 0)
        memset(starts, 0, sizeof s.sorter->starts);
    for (uint32_t i = s.from; i < s.to; i++) {
        uint32_t code = key_code(s.keys[i]);
        starts[code & 255][0]++;
        starts[code >> 8 & 255][1]++;
        starts[code >> 16 & 255][2]++;
        starts[code >> 24][3]++;
    }
    quad sums = quad_int_splat(0);
    for (int digit = 0; s.to == s.run->count && digit < 256; digit++) {
        quad sizes = quad_load(starts[digit]);
        quad_store(starts[digit], sums);
        sums = quad_int_add(sums, sizes);
    }
}

/* By one byte of the code. An even number of these leaves the result in `keys`. */
STILL_INLINE void scatter(slice s, uint32_t byte)
{
    const uint64_t *from = byte % 2 ? s.tree->spare : s.keys;
    uint64_t *to = byte % 2 ? s.keys : s.tree->spare;
    uint32_t(*starts)[4] = s.sorter->starts;
    for (uint32_t i = s.from; i < s.to; i++)
        to[starts[key_code(from[i]) >> 8 * byte & 255][byte]++] = from[i];
}

/* Ranks the gap after each item. It stops after many that share a code, which become the next run,
 * and returns where. */
static uint32_t rank(slice s)
{
    sort_run *run = s.run;
    const uint32_t first = run->first, count = run->count, rounds = run->rounds;
    uint32_t tied = run->tied;
    for (uint32_t end = s.from + 1; end <= s.to; end++) {
        uint32_t differing = end < count ? key_code(s.keys[end - 1] ^ s.keys[end]) : 1;
        if (!differing)
            continue;
        uint32_t gap_rank =
            end < count ? rounds * RANKS_PER_ROUND + highest_bit(differing) : run->last_rank;
        uint32_t ties = end - tied;
        if (ties > TREE_WIDTH) {
            s.sorter->runs[s.sorter->run_count++] =
                sort_run_of(first + tied, ties, ties < count ? rounds - 1 : 0, gap_rank);
            return run->tied = end;
        }
        rank_evenly(s.tree, first + tied, 0, ties - 1);
        rank_gap(s.tree, first + end - 1, gap_rank);
        tied = end;
    }
    run->tied = tied;
    return s.to;
}

/* Returns how far it came. */
static uint32_t make_pass(slice s)
{
    switch (s.run->pass) {
    case PASS_NUMBER:
        /* Or the first scatter would fault on hundreds of new pages of `spare` in one step. */
        for (uint32_t i = s.from; i < s.to; i++)
            s.keys[i] = s.tree->spare[i] = i;
        break;
    case PASS_MEASURE:
        measure(s);
        break;
    case PASS_CODE:
        write_codes(s);
        break;
    case PASS_COUNT:
        count_digits(s);
        break;
    case PASS_INSERT:
        insertion_sort(s.keys, s.run->count);
        return s.run->count;
    case PASS_RANK:
        return rank(s);
    case PASS_RANK_EVENLY:
        rank_evenly(s.tree, s.run->first, s.from, s.to);
        rank_gap(s.tree, s.run->first + s.run->count - 1, s.run->last_rank);
        break;
    default:
        scatter(s, s.run->pass - PASS_SCATTER);
    }
    return s.to;
}

static uint32_t next_pass(const sort_run *run)
{
    switch (run->pass) {
    case PASS_NUMBER:
        return run->count > TREE_WIDTH ? PASS_MEASURE : PASS_RANK_EVENLY;
    case PASS_CODE:
        return run->count > INSERTION_SORT_LIMIT ? PASS_COUNT : PASS_INSERT;
    case PASS_INSERT:
        return PASS_RANK;
    default:
        return run->pass + 1;
    }
}

uint32_t STILL_ISA_NAME(still_quick_sort)(quick_tree *tree, quick_sorter *sorter, uint32_t most)
{
    sort_run *run = &sorter->runs[sorter->run_count - 1];
    uint32_t from = run->done, to = run->count - from < most ? run->count : from + most;
    if (from < to) {
        run->done = make_pass((slice){tree, sorter, run, tree->keys + run->first, from, to});
        return run->done - from;
    }
    if (run->pass == PASS_RANK || run->pass == PASS_RANK_EVENLY) {
        sorter->run_count--;
    } else {
        run->pass = next_pass(run);
        run->done = 0;
    }
    return 0;
}
