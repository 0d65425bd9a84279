/* Splits items in two where the surface area heuristic is least, a little at a time. */
#include "index/base/memory.h"
#include "index/quality/cut.h"

enum {
    /* Up to this many items get a bin each, so that every split of their order is tried. */
    RANKED_COUNT = 24,
    /* More get this many bins, and one more for every so many items. */
    LEAST_BINS = 6,
    ITEMS_PER_BIN = 16,
    /* Boxes are binned from a sample of about this many or more, but no sparser than this. */
    LEAST_SAMPLES = 64,
    MOST_STRIDE = 15,
    /* In units of budget. */
    WORK_PER_BINNED_ITEM = 2,
    WORK_PER_BIN = 3,
    WORK_PER_RANKED_ITEM = 5,
    /* Room is also the allowance of memory: a leaf may be split only where some is left over. */
    ROOM_FOR_TWO_LEAVES = 12,
};

/* Items are crowded when the best split costs this share of not splitting. */
#define CROWDED 0.9f

/* A sample must span this share of the area of all. */
#define FAIR_SAMPLE 0.75f

/* What one more lane in a node costs, as a share of a visit. */
#define LANE_COST 0.1f

/* A cut is looked for only where the sides of a split share this much of the whole area, and this
 * many times the toll of a leaf. */
#define LEAST_OVERLAP 0.05f
#define LEAST_OVERLAP_IN_TOLLS 24

/* A cut may cost a little more than a split. Its sides do not overlap, so a ray that hits in the
 * first skips the second, which areas alone do not show. */
#define CUT_BIAS 1.05f
#define OVERLAP_BIAS 0.3f

static split_task *top_task(splitter *state)
{
    return &state->tasks[state->task_count - 1];
}

static void enter_phase(splitter *state, split_phase phase)
{
    state->phase = phase;
    state->done = 0;
    state->moved_left = 0;
}

/* The end of the items that this call may see. */
static uint32_t afford(splitter *state, size_t *budget, size_t work_per_item)
{
    uint32_t left = top_task(state)->count - state->done;
    size_t affordable = *budget / work_per_item;
    uint32_t taken = affordable < left ? (uint32_t)affordable + 1 : left;
    spend(budget, taken * work_per_item);
    return state->done + taken;
}

static void finish_leaf(quality_build *build, splitter *state)
{
    const split_task *task = top_task(state);
    still_bounds box = packed_bounds(lanes_load(&state->box));
    if (build->triangles) {
        float pad = 0;
        for (uint32_t i = 0; i < task->count; i++)
            pad = float_max(pad, float_from_bits(build->items[task->first + i].kind));
        box = bounds_grow(box, pad);
    }
    build->nodes[task->node] =
        (binary_node){.min = box.min, .max = box.max, .first = task->first, .count = task->count};
    state->task_count--;
    enter_phase(state, PHASE_MEASURE);
}

/* Replaces the top task by two, of which only `first` and `count` are set. */
static void finish_split(quality_build *build, splitter *state, split_task left, split_task right,
                         const float areas[2])
{
    split_task task = *top_task(state);
    left.node = atomic_fetch_add_explicit(&build->nodes_used, 2, memory_order_relaxed);
    right.node = left.node + 1;
    left.depth = right.depth = task.depth + 1;
    build->nodes[task.node] = (binary_node){.first = left.node};

    /* Large triangles gain the most from cuts, so the room between the two goes by the summed
     * widths of their items, which this estimates. */
    uint32_t left_end = left.first + left.count;
    uint32_t gap = right.first - left_end;
    if (gap > 0) {
        double left_need = sqrt(((double)areas[0] + FLT_MIN) * left.count);
        double right_need = sqrt(((double)areas[1] + FLT_MIN) * right.count);
        left_end += (uint32_t)(gap * (left_need / (left_need + right_need)));
    }
    left.room_begin = task.room_begin;
    left.room_end = right.room_begin =
        left.first < build->capacity ? left_end : left_end - build->capacity;
    right.room_end = task.room_end;

    *top_task(state) = right;
    state->tasks[state->task_count++] = left;
    enter_phase(state, PHASE_MEASURE);
}

/* For items that no key tells apart, and for a tree that may grow no deeper than it must. */
static void halve(quality_build *build, splitter *state)
{
    const split_task *task = top_task(state);
    uint32_t half = (task->count + TREE_WIDTH - 1) / TREE_WIDTH / 2 * TREE_WIDTH;
    finish_split(build, state, (split_task){.first = task->first, .count = half},
                 (split_task){.first = task->first + half, .count = task->count - half},
                 (float[]){1, 1});
}

static destination destination_of(const quality_build *build, const split_task *task)
{
    uint32_t half = task->first < build->capacity ? build->capacity : 0;
    return (destination){half + task->room_begin, half + task->room_end};
}

/* The left part fills the room from its start and the right part from its end. The item is written
 * to both, which saves a branch that no predictor could learn. */
STILL_INLINE void move_item(quality_item *items, destination *room, const quality_item *item,
                            uint32_t goes_left)
{
    lanes moved = lanes_load(item);
    lanes_store(&items[room->begin], moved);
    lanes_store(&items[room->end - 1], moved);
    room->begin += goes_left;
    room->end -= 1 - goes_left;
}

static void finish_move(quality_build *build, splitter *state, destination unfilled,
                        const float areas[2])
{
    destination room = destination_of(build, top_task(state));
    finish_split(build, state,
                 (split_task){.first = room.begin, .count = unfilled.begin - room.begin},
                 (split_task){.first = unfilled.end, .count = room.end - unfilled.end}, areas);
}

/* The cheapest split between bins, or one of infinite cost. */
static split_choice sweep(const splitter *state, float leaf_toll, bool crowded)
{
    /* Of the first i + 1 bins, and of the last i + 1. */
    float areas[BIN_COUNT][2][KEY_COUNT], costs[BIN_COUNT][2][KEY_COUNT];
    uint32_t last = state->bin_count - 1;
    lanes front[KEY_COUNT], back[KEY_COUNT], sizes = lanes_zero();
    for (int key = 0; key < KEY_COUNT; key++)
        front[key] = back[key] = packed_empty();
    for (uint32_t i = 0; i < last; i++) {
        for (int key = 0; key < KEY_COUNT; key++) {
            front[key] = lanes_max(front[key], lanes_load(&state->bins[i][key]));
            back[key] = lanes_max(back[key], lanes_load(&state->bins[last - i][key]));
        }
        sizes = lanes_int_add(sizes, lanes_join(quad_load(state->bin_sizes[i]),
                                                quad_load(state->bin_sizes[last - i])));
        lanes area = lanes_add(packed_areas(front, back), lanes_splat(leaf_toll));
        lanes_store(areas[i], area);
        lanes_store(costs[i], lanes_mul(area, crowded ? leaves_for(sizes) : subtree_weight(sizes)));
    }

    quad least = quad_splat(INFINITY), best_bin = quad_int_splat(1);
    for (uint32_t bin = 1; bin <= last; bin++) {
        quad cost = quad_add(quad_load(costs[bin - 1][0]), quad_load(costs[last - bin][1]));
        best_bin = quad_select(quad_less(cost, least), quad_int_splat(bin), best_bin);
        least = quad_min(cost, least);
    }
    uint32_t bins[KEY_COUNT];
    quad_store(bins, best_bin);
    quad cheapest = quad_least(least);
    uint32_t key = lowest_bit(quad_bits(quad_equal(least, cheapest))), bin = bins[key];
    return (split_choice){
        quad_first(cheapest), key, bin, {areas[bin - 1][0][key], areas[last - bin][1][key]}};
}

/* Maps keys onto the integers below a limit. */
typedef struct key_scale {
    quad low, factor;
} key_scale;

STILL_INLINE key_scale key_scale_of(const splitter *state, uint32_t limit)
{
    quad low = quad_load(state->key_low);
    /* The least range keeps the factor finite, and the margin keeps the highest key in range. */
    quad range = quad_max(quad_sub(quad_load(state->key_high), low), quad_splat(0x1p-100f));
    return (key_scale){low, quad_div(quad_splat((float)limit * (1 - 0x1p-16f)), range)};
}

STILL_INLINE quad scaled_keys(key_scale scale, lanes box)
{
    return quad_truncate(quad_mul(quad_sub(packed_keys(box), scale.low), scale.factor));
}

/* Each item's place in the order of each key, with no branch on the data. */
static void rank(const splitter *state, const quality_item *items, uint32_t count,
                 uint32_t ranks[RANKED_COUNT][KEY_COUNT])
{
    uint32_t keys[RANKED_COUNT + 1][KEY_COUNT];
    key_scale scale = key_scale_of(state, 1u << 20);
    for (uint32_t i = 0; i < count; i++) {
        quad scaled = scaled_keys(scale, packed_item(&items[i]));
        scaled = quad_shift_left(scaled, (int)lowest_bit(BIN_COUNT));
        quad_store(keys[i], quad_or(scaled, quad_int_splat(i)));
    }
    quad_store(keys[count], quad_splat(0));
    for (uint32_t i = 0; i < count; i += 2) {
        lanes pair = lanes_load(keys[i]);
        lanes below = lanes_zero();
        for (uint32_t j = 0; j < count; j++) {
            quad other = quad_load(keys[j]);
            below = lanes_int_sub(below, lanes_int_less(lanes_join(other, other), pair));
        }
        lanes_store(ranks[i], below);
    }
}

static lanes bins_union(const splitter *state, uint32_t key, uint32_t begin, uint32_t end)
{
    lanes all = packed_empty();
    for (uint32_t bin = begin; bin < end; bin++)
        all = lanes_max(all, lanes_load(&state->bins[bin][key]));
    return all;
}

/* The area that the two sides of the chosen split share, which is what a cut could save. */
static float overlap(const splitter *state)
{
    split_choice choice = state->choice;
    still_bounds shared =
        packed_bounds(lanes_min(bins_union(state, choice.key, 0, choice.bin),
                                bins_union(state, choice.key, choice.bin, state->bin_count)));
    return bounds_touch(shared, shared) ? bounds_area(shared) : 0;
}

static float task_area(const splitter *state)
{
    return bounds_area(packed_bounds(lanes_load(&state->box)));
}

static bool finish_by_cutting(quality_build *build, splitter *state, float leaf_cost)
{
    const split_task *task = top_task(state);
    if (task->room_end - task->room_begin == task->count)
        return false;
    float area = task_area(state);
    float shared = state->choice.cost < INFINITY ? overlap(state) : area;
    if (!(shared > area * LEAST_OVERLAP && shared > build->leaf_toll * LEAST_OVERLAP_IN_TOLLS))
        return false;
    float cost_to_beat =
        float_min(state->choice.cost * (CUT_BIAS + OVERLAP_BIAS * shared / area), leaf_cost);
    still_bounds box = packed_bounds(lanes_load(&state->box));
    cut best = STILL_ISA_PICK(still_quality_find_cut)(build, task, box, cost_to_beat);
    if (!(best.cost < cost_to_beat))
        return false;

    destination whole = destination_of(build, task), room = whole;
    STILL_ISA_PICK(still_quality_cut)(build, task, &best, &room);
    if (room.begin == whole.begin || room.end == whole.end)
        return false;
    finish_move(build, state, room,
                (float[]){bounds_area(best.boxes[0]), bounds_area(best.boxes[1])});
    return true;
}

/* Where items overlap so much that no split saves much, a ray skips few leaves, and subtree_weight
 * would favour peeling them off one by one. There each leaf counts in full. */
static split_choice best_split(splitter *state, float leaf_toll)
{
    split_choice choice = sweep(state, leaf_toll, false);
    uint32_t count = top_task(state)->count;
    if (count <= RANKED_COUNT)
        return choice;
    float unsplit =
        (task_area(state) + leaf_toll) * lanes_first(subtree_weight(lanes_int_splat(count)));
    if (choice.cost < unsplit * CROWDED)
        return choice;
    split_choice even = sweep(state, leaf_toll, true);
    even.cost = choice.cost; /* in the weights that a cut is priced in */
    return even;
}

/* Sweeps the bins. False if something other than that split was better, and has been done. */
static bool choose_split(quality_build *build, splitter *state)
{
    state->choice = best_split(state, build->leaf_toll);
    bool fits_leaf = top_task(state)->count <= TREE_WIDTH;
    float leaf_cost = fits_leaf ? task_area(state) * (1 - LANE_COST) + build->leaf_toll : INFINITY;
    if (finish_by_cutting(build, state, leaf_cost))
        return false;
    if (state->choice.cost < leaf_cost)
        return true;
    if (fits_leaf)
        finish_leaf(build, state);
    else
        halve(build, state);
    return false;
}

static void split_by_rank(quality_build *build, splitter *state)
{
    const split_task *task = top_task(state);
    const quality_item *items = &build->items[task->first];
    uint32_t count = task->count;
    uint32_t ranks[RANKED_COUNT][KEY_COUNT];
    rank(state, items, count, ranks);
    for (uint32_t i = 0; i < count; i++) {
        lanes box = packed_item(&items[i]);
        for (int key = 0; key < KEY_COUNT; key++)
            lanes_store(&state->bins[ranks[i][key]][key], box);
        quad_store(state->bin_sizes[i], quad_int_splat(1));
    }

    state->bin_count = count;
    if (!choose_split(build, state))
        return;
    destination room = destination_of(build, task);
    for (uint32_t i = 0; i < count; i++)
        move_item(build->items, &room, &items[i], ranks[i][state->choice.key] < state->choice.bin);
    finish_move(build, state, room, state->choice.areas);
}

/* Many small boxes are judged as well by a sample. The stride is odd, to be out of step with grids
 * whose sides are powers of two. */
static uint32_t sampling_stride(const quality_build *build, splitter *state)
{
    still_bounds box = packed_bounds(lanes_load(&state->box));
    bool all_small = 2 * state->key_high[SIZE_KEY] < vec3_max_abs(vec3_sub(box.max, box.min));
    uint32_t stride = top_task(state)->count / LEAST_SAMPLES;
    return build->triangles || !all_small ? 1 : (stride < MOST_STRIDE ? stride | 1 : MOST_STRIDE);
}

/* A sample that missed an outlier would leave it to swell many nodes. */
static bool sample_is_fair(const splitter *state)
{
    return bounds_area(packed_bounds(bins_union(state, 0, 0, state->bin_count))) >
           task_area(state) * FAIR_SAMPLE;
}

static void start_binning(splitter *state, uint32_t stride)
{
    state->stride = stride;
    uint32_t wanted = LEAST_BINS + top_task(state)->count / ITEMS_PER_BIN;
    state->bin_count = wanted < BIN_COUNT ? wanted : BIN_COUNT;
    for (uint32_t bin = 0; bin < state->bin_count; bin++) {
        for (int key = 0; key < KEY_COUNT; key++)
            lanes_store(&state->bins[bin][key], packed_empty());
        quad_store(state->bin_sizes[bin], quad_splat(0));
    }
    enter_phase(state, PHASE_BIN);
}

static void plan_measured(quality_build *build, splitter *state, size_t *budget)
{
    const split_task *task = top_task(state);
    /* Halving alone needs this many levels, less the three within a leaf. */
    bool may_deepen = task->depth + highest_bit(task->count) < BINARY_MAX_DEPTH;
    bool may_part_leaf = build->triangles && may_deepen && task->count > 1 &&
                         task->room_end - task->room_begin >= ROOM_FOR_TWO_LEAVES &&
                         task_area(state) > 2 * build->leaf_toll;
    if (task->count <= TREE_WIDTH && !may_part_leaf) {
        finish_leaf(build, state);
    } else if (!may_deepen) {
        halve(build, state);
    } else if (task->count <= RANKED_COUNT) {
        spend(budget, (size_t)task->count * WORK_PER_RANKED_ITEM);
        split_by_rank(build, state);
    } else {
        start_binning(state, sampling_stride(build, state));
    }
}

static void measure(quality_build *build, splitter *state, size_t *budget)
{
    const split_task *task = top_task(state);
    const quality_item *items = &build->items[task->first];
    bool resumed = state->done > 0;
    lanes all = resumed ? lanes_load(&state->box) : packed_empty();
    quad low = resumed ? quad_load(state->key_low) : quad_splat(INFINITY);
    quad high = resumed ? quad_load(state->key_high) : quad_splat(-INFINITY);
    uint32_t end = afford(state, budget, 1);
    for (uint32_t i = state->done; i < end; i++) {
        lanes box = packed_item(&items[i]);
        quad keys = packed_keys(box);
        all = lanes_max(all, box);
        low = quad_min(low, keys);
        high = quad_max(high, keys);
    }
    lanes_store(&state->box, all);
    quad_store(state->key_low, low);
    quad_store(state->key_high, high);
    state->done = end;
    if (end == task->count)
        plan_measured(build, state, budget);
}

static void bin(quality_build *build, splitter *state, size_t *budget)
{
    const split_task *task = top_task(state);
    const quality_item *items = &build->items[task->first];
    key_scale scale = key_scale_of(state, state->bin_count);
    uint32_t stride = state->stride;
    uint32_t end = afford(state, budget, stride > 1 ? 1 : WORK_PER_BINNED_ITEM);
    for (uint32_t i = (uint32_t)round_up(state->done, stride); i < end; i += stride) {
        lanes box = packed_item(&items[i]);
        uint32_t bins[KEY_COUNT];
        quad_store(bins, scaled_keys(scale, box));
        for (int key = 0; key < KEY_COUNT; key++) {
            packed_include(&state->bins[bins[key]][key], box);
            state->bin_sizes[bins[key]][key] += stride;
        }
    }
    state->done = end;
    if (end < task->count)
        return;

    spend(budget, (size_t)state->bin_count * WORK_PER_BIN);
    if (stride > 1 && !sample_is_fair(state))
        start_binning(state, 1);
    else if (choose_split(build, state))
        enter_phase(state, PHASE_MOVE);
}

static void move(quality_build *build, splitter *state, size_t *budget)
{
    const split_task *task = top_task(state);
    quality_item *all_items = build->items;
    const quality_item *items = &all_items[task->first];
    key_scale scale = key_scale_of(state, state->bin_count);
    quad boundary = quad_int_splat(state->choice.bin);
    uint32_t key = state->choice.key;
    destination whole = destination_of(build, task);
    destination room = {whole.begin + state->moved_left,
                        whole.end - (state->done - state->moved_left)};
    uint32_t end = afford(state, budget, 1);
    for (uint32_t i = state->done; i < end; i++) {
        quad on_left = quad_int_less(scaled_keys(scale, packed_item(&items[i])), boundary);
        move_item(all_items, &room, &items[i], quad_bits(on_left) >> key & 1);
    }
    state->done = end;
    state->moved_left = room.begin - whole.begin;
    if (end == task->count)
        finish_move(build, state, room, state->choice.areas);
}

void STILL_ISA_NAME(still_quality_split)(quality_build *build, splitter *state, size_t *budget)
{
    if (state->phase == PHASE_MEASURE)
        measure(build, state, budget);
    else if (state->phase == PHASE_BIN)
        bin(build, state, budget);
    else
        move(build, state, budget);
}
