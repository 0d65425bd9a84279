/* Splits items in two where the surface area heuristic is least, a little at a time. */
#include "index/quality/packed.h"

enum {
    /* Up to this many items get a bin each, so that every split of their order is tried. */
    RANKED_COUNT = BIN_COUNT,
    /* In units of budget. */
    WORK_PER_BINNED_ITEM = 2,
    WORK_PER_BIN = 3,
    WORK_PER_RANKED_ITEM = 5,
};

/* What one more lane in a node costs, as a share of a visit. */
#define LANE_COST 0.15f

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
static void finish_split(quality_build *build, splitter *state, split_task left, split_task right)
{
    split_task task = *top_task(state);
    left.node = atomic_fetch_add_explicit(&build->nodes_used, 2, memory_order_relaxed);
    right.node = left.node + 1;
    left.depth = right.depth = task.depth + 1;
    build->nodes[task.node] = (binary_node){.first = left.node};

    /* The room between the two is shared by size. */
    uint32_t left_end = left.first + left.count;
    uint32_t gap = right.first - left_end;
    if (gap > 0)
        left_end += (uint32_t)((uint64_t)gap * left.count / (left.count + right.count));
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
                 (split_task){.first = task->first + half, .count = task->count - half});
}

/* The task's room in the half that its items are not in. */
typedef struct destination {
    uint32_t begin, end;
} destination;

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

static void finish_move(quality_build *build, splitter *state, destination unfilled)
{
    destination room = destination_of(build, top_task(state));
    finish_split(build, state,
                 (split_task){.first = room.begin, .count = unfilled.begin - room.begin},
                 (split_task){.first = unfilled.end, .count = room.end - unfilled.end});
}

/* Eight items cost the same as one. */
STILL_INLINE quad group_count(quad item_count)
{
    item_count = quad_int_add(item_count, quad_int_splat(TREE_WIDTH - 1));
    return quad_from_int(quad_shift_right(item_count, (int)lowest_bit(TREE_WIDTH)));
}

/* The cheapest split between bins, or one of infinite cost. */
static split_choice sweep(const splitter *state, uint32_t bin_count, uint32_t item_count)
{
    float areas[BIN_COUNT][2][KEY_COUNT]; /* of the first i + 1 bins, and of the last i + 1 */
    lanes front[KEY_COUNT], back[KEY_COUNT];
    for (int key = 0; key < KEY_COUNT; key++)
        front[key] = back[key] = packed_empty();
    for (uint32_t i = 0; i + 1 < bin_count; i++) {
        for (int key = 0; key < KEY_COUNT; key++) {
            front[key] = lanes_max(front[key], lanes_load(&state->bins[i][key]));
            back[key] = lanes_max(back[key], lanes_load(&state->bins[bin_count - 1 - i][key]));
        }
        lanes_store(areas[i], packed_areas(front, back));
    }

    quad least = quad_splat(INFINITY), best_bin = quad_splat(0), on_left = quad_splat(0);
    for (uint32_t bin = 1; bin < bin_count; bin++) {
        on_left = quad_int_add(on_left, quad_load(state->bin_sizes[bin - 1]));
        quad on_right = quad_int_sub(quad_int_splat(item_count), on_left);
        quad cost =
            quad_add(quad_mul(quad_load(areas[bin - 1][0]), group_count(on_left)),
                     quad_mul(quad_load(areas[bin_count - 1 - bin][1]), group_count(on_right)));
        best_bin = quad_select(quad_less(cost, least), quad_int_splat(bin), best_bin);
        least = quad_min(cost, least);
    }
    uint32_t bins[KEY_COUNT];
    quad_store(bins, best_bin);
    quad cheapest = quad_least(least);
    uint32_t key = lowest_bit(quad_bits(quad_equal(least, cheapest)));
    return (split_choice){quad_first(cheapest), key, bins[key]};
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
        scaled = quad_shift_left(scaled, (int)lowest_bit(RANKED_COUNT));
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

static bool is_worth_splitting(const splitter *state, uint32_t count, split_choice choice)
{
    float area = bounds_area(packed_bounds(lanes_load(&state->box)));
    return count > TREE_WIDTH || choice.cost < area * (1 - LANE_COST);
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

    split_choice choice = sweep(state, count, count);
    if (!is_worth_splitting(state, count, choice)) {
        finish_leaf(build, state);
    } else if (choice.cost > 0 && choice.cost < INFINITY) {
        destination room = destination_of(build, task);
        for (uint32_t i = 0; i < count; i++)
            move_item(build->items, &room, &items[i], ranks[i][choice.key] < choice.bin);
        finish_move(build, state, room);
    } else if (count > TREE_WIDTH) {
        halve(build, state);
    } else {
        finish_leaf(build, state);
    }
}

static void start_binning(splitter *state)
{
    for (int bin = 0; bin < BIN_COUNT; bin++)
        for (int key = 0; key < KEY_COUNT; key++)
            lanes_store(&state->bins[bin][key], packed_empty());
    memset(state->bin_sizes, 0, sizeof state->bin_sizes);
    enter_phase(state, PHASE_BIN);
}

static void plan_measured(quality_build *build, splitter *state, size_t *budget)
{
    const split_task *task = top_task(state);
    /* Halving alone needs this many levels, less the three within a leaf. */
    bool may_deepen = task->depth + highest_bit(task->count) < BINARY_MAX_DEPTH;
    uint32_t leaf_size = build->triangles && may_deepen ? 1 : TREE_WIDTH;
    if (task->count <= leaf_size) {
        finish_leaf(build, state);
    } else if (!may_deepen) {
        halve(build, state);
    } else if (task->count <= RANKED_COUNT) {
        spend(budget, (size_t)task->count * WORK_PER_RANKED_ITEM);
        split_by_rank(build, state);
    } else {
        start_binning(state);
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
    key_scale scale = key_scale_of(state, BIN_COUNT);
    uint32_t end = afford(state, budget, WORK_PER_BINNED_ITEM);
    for (uint32_t i = state->done; i < end; i++) {
        lanes box = packed_item(&items[i]);
        uint32_t bins[KEY_COUNT];
        quad_store(bins, scaled_keys(scale, box));
        for (int key = 0; key < KEY_COUNT; key++) {
            packed_include(&state->bins[bins[key]][key], box);
            state->bin_sizes[bins[key]][key]++;
        }
    }
    state->done = end;
    if (end < task->count)
        return;

    spend(budget, (size_t)BIN_COUNT * WORK_PER_BIN);
    state->choice = sweep(state, BIN_COUNT, task->count);
    if (state->choice.cost < INFINITY)
        enter_phase(state, PHASE_MOVE);
    else
        halve(build, state);
}

static void move(quality_build *build, splitter *state, size_t *budget)
{
    const split_task *task = top_task(state);
    quality_item *all_items = build->items;
    const quality_item *items = &all_items[task->first];
    key_scale scale = key_scale_of(state, BIN_COUNT);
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
        finish_move(build, state, room);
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
