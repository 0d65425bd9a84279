/* Which bodies are paired. Pairs keep their places in a pool, and the order of those places is the
 * order of the whole step, so new ones are sorted before they take theirs. */
#include "lib/step/stepper.h"

enum {
    MAX_PAIRS = 1 << 28 /* keeps links and the numbers of manifolds within 32 bits */
};

static bool layers_meet(const stepper *s, uint32_t a, uint32_t b)
{
    for (uint32_t rest = a; rest; rest &= rest - 1)
        if (b & ~s->totals.layers_barred[lowest_bit(rest)])
            return true;
    return a == 0 || b == 0;
}

/* Walks both lists in step, so that a body with many joints costs its partners nothing. */
static bool joint_parts(const stepper *s, uint32_t a, uint32_t b)
{
    uint32_t of_a = s->rigids.at[a].first_joint, of_b = s->rigids.at[b].first_joint;
    for (; of_a != NONE && of_b != NONE; of_a = next_joint(s, of_a), of_b = next_joint(s, of_b)) {
        if ((joint_partner(s, of_a) == b && !s->joints.at[of_a / 2].collide) ||
            (joint_partner(s, of_b) == a && !s->joints.at[of_b / 2].collide))
            return true;
    }
    return false;
}

bool still_filters_allow(const stepper *s, uint32_t a, uint32_t b)
{
    const body_dynamics *first = &s->world->dynamics[a], *second = &s->world->dynamics[b];
    uint32_t layers_a = world_record(s->world, a)->placed.tag;
    uint32_t layers_b = world_record(s->world, b)->placed.tag;
    return (first->group == 0 || first->group != second->group) &&
           !(first->ignore_layers & layers_b) && !(second->ignore_layers & layers_a) &&
           layers_meet(s, layers_a, layers_b) && !joint_parts(s, a, b);
}

/* The flags that a pair of these would start with, or NONE if there should be none. */
static uint32_t pair_kind(const stepper *s, uint32_t a, uint32_t b)
{
    const still_world *world = s->world;
    const body_record *first = world_record(world, a), *second = world_record(world, b);
    uint32_t kind = (first->flags & BODY_SENSOR ? PAIR_SENSOR_A : 0) |
                    (second->flags & BODY_SENSOR ? PAIR_SENSOR_B : 0);
    uint8_t liveliest =
        world->motions[a] > world->motions[b] ? world->motions[a] : world->motions[b];
    if (!(first->flags & second->flags & BODY_ENABLED) || kind == PAIR_SENSOR ||
        liveliest < (kind ? STILL_KINEMATIC : STILL_DYNAMIC) || !still_filters_allow(s, a, b))
        return NONE;
    bool convex_pair = placed_is_convex(&first->placed) && placed_is_convex(&second->placed);
    return kind || convex_pair ? kind : PAIR_COMPLEX;
}

static bool outlives_edits(const stepper *s, const pair *p)
{
    const rigid *a = &s->rigids.at[p->slots[0]], *b = &s->rigids.at[p->slots[1]];
    return !((a->flags | b->flags) & RIGID_EDITED) ||
           (a->generation == s->world->slots[p->slots[0]].generation &&
            b->generation == s->world->slots[p->slots[1]].generation &&
            pair_kind(s, p->slots[0], p->slots[1]) == (p->flags & (PAIR_SENSOR | PAIR_COMPLEX)));
}

static uint32_t manifold_room(uint32_t flags)
{
    return flags & PAIR_COMPLEX ? MAX_MANIFOLDS : !(flags & PAIR_SENSOR);
}

typedef struct pair_search {
    stepper *s;
    uint32_t slot;
    size_t manifold_count;
    bool failed;
} pair_search;

static void consider(void *context, uint32_t other)
{
    pair_search *seek = context;
    stepper *s = seek->s;
    const rigid *body = &s->rigids.at[other];
    if (body->paired_with == seek->slot + 1 ||
        (body->flags & RIGID_REFITTED && other <= seek->slot))
        return;
    uint32_t a = other < seek->slot ? other : seek->slot, b = a ^ other ^ seek->slot;
    uint32_t kind = pair_kind(s, a, b);
    if (kind == NONE || seek->failed)
        return;
    seek->failed = s->pairs.count + s->new_pairs.count >= MAX_PAIRS ||
                   !stepper_reserve(s, new_pairs, s->new_pairs.count + 1);
    if (!seek->failed)
        list_append(&s->new_pairs) = (uint64_t)a << 36 | (uint64_t)b << 8 | kind;
    seek->manifold_count += manifold_room(kind);
}

/* Shell's sort, with Knuth's gaps: each body has few new pairs, but a floor can have many. */
static void sort_keys(uint64_t *keys, size_t count)
{
    size_t gap = 1;
    while (gap < count / 9)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (size_t i = gap; i < count; i++) {
            uint64_t key = keys[i];
            size_t at = i;
            for (; at >= gap && keys[at - gap] > key; at -= gap)
                keys[at] = keys[at - gap];
            keys[at] = key;
        }
    }
}

static void find_new_pairs(pair_search *seek, uint32_t slot)
{
    stepper *s = seek->s;
    rigid *rigids = s->rigids.at;
    for (uint32_t link = rigids[slot].first_pair; link != NONE; link = next_pair(s, link))
        if (outlives_edits(s, linked_pair(s, link)))
            rigids[pair_partner(s, link)].paired_with = slot + 1;
    size_t first = s->new_pairs.count;
    seek->slot = slot;
    STILL_ISA_PICK(still_broad_query)(s, rigids[slot].reach, consider, seek);
    if (s->new_pairs.count > first)
        sort_keys(&s->new_pairs.at[first], s->new_pairs.count - first);
    for (uint32_t link = rigids[slot].first_pair; link != NONE; link = next_pair(s, link))
        rigids[pair_partner(s, link)].paired_with = 0;
}

bool still_pairs_plan(stepper *s)
{
    pair_search seek = {.s = s, .manifold_count = s->manifolds.count};
    s->new_pairs.count = 0;
    for (size_t i = 0; i < s->broad.refits.count && !seek.failed; i++)
        if (!bounds_is_empty(s->rigids.at[s->broad.refits.at[i].slot].reach))
            find_new_pairs(&seek, s->broad.refits.at[i].slot);
    size_t pairs = s->pairs.count + s->new_pairs.count;
    return !seek.failed && stepper_reserve(s, pairs, pairs) &&
           stepper_reserve(s, active, pairs / 32 + 1) && stepper_scratch(s, visited, pairs) &&
           stepper_reserve(s, manifolds, seek.manifold_count) &&
           still_solver_plan(s, seek.manifold_count);
}

static uint32_t take_manifolds(stepper *s, uint32_t kind)
{
    uint32_t *free_block = &s->totals.free_manifolds[kind == PAIR_COMPLEX];
    uint32_t first = *free_block;
    if (first == NONE) {
        first = (uint32_t)s->manifolds.count;
        s->manifolds.count += manifold_room(kind);
    } else {
        *free_block = s->manifolds.at[first].count;
    }
    return first;
}

static void create_pair(stepper *s, uint32_t a, uint32_t b, uint32_t kind)
{
    uint32_t index = s->totals.free_pair;
    if (index == NONE)
        index = (uint32_t)s->pairs.count++;
    else
        s->totals.free_pair = s->pairs.at[index].next[0];
    if (index / 32 == s->active.count)
        list_append(&s->active) = 0;
    bit_put(&s->active, index, true);
    s->totals.pair_count++;

    pair *p = &s->pairs.at[index];
    *p = (pair){.slots = {a, b}, .previous = {NONE, NONE}, .flags = (uint16_t)kind, .slack = -1};
    if (!(kind & PAIR_SENSOR))
        p->first_manifold = take_manifolds(s, kind);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t *head = &s->rigids.at[p->slots[side]].first_pair;
        if (*head != NONE)
            linked_pair(s, *head)->previous[*head % 2] = 2 * index + side;
        p->next[side] = *head;
        *head = 2 * index + side;
    }
}

void still_pair_destroy(stepper *s, uint32_t index)
{
    pair *p = &s->pairs.at[index];
    if (p->flags & PAIR_TOUCHING)
        still_report_end(s, p);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t before = p->previous[side], after = p->next[side];
        if (before == NONE)
            s->rigids.at[p->slots[side]].first_pair = after;
        else
            linked_pair(s, before)->next[before % 2] = after;
        if (after != NONE)
            linked_pair(s, after)->previous[after % 2] = before;
    }
    if (!(p->flags & PAIR_SENSOR)) {
        uint32_t *free_block = &s->totals.free_manifolds[(p->flags & PAIR_COMPLEX) != 0];
        s->manifolds.at[p->first_manifold].count = *free_block;
        *free_block = p->first_manifold;
    }
    p->manifold_count = 0;
    p->next[0] = s->totals.free_pair;
    s->totals.free_pair = index;
    s->totals.pair_count--;
    bit_put(&s->active, index, false);
}

static void review_pairs(stepper *s, uint32_t slot)
{
    for (uint32_t link = s->rigids.at[slot].first_pair, next; link != NONE; link = next) {
        next = next_pair(s, link);
        pair *p = linked_pair(s, link);
        p->slack = -1;
        if (outlives_edits(s, p))
            continue;
        uint32_t partner = pair_partner(s, link);
        bool supported = p->manifold_count > 0;
        still_pair_destroy(s, link / 2);
        if (supported &&
            (s->rigids.at[partner].flags & (RIGID_ASLEEP | RIGID_EDITED)) == RIGID_ASLEEP)
            still_wake(s, partner);
    }
}

void still_pairs_commit(stepper *s)
{
    const refit *refits = s->broad.refits.at; /* every edited body is among them */
    for (size_t i = 0; i < s->broad.refits.count; i++)
        if (s->rigids.at[refits[i].slot].flags & RIGID_EDITED)
            review_pairs(s, refits[i].slot);
    for (size_t i = 0; i < s->broad.refits.count; i++) {
        rigid *body = &s->rigids.at[refits[i].slot];
        body->generation = s->world->slots[refits[i].slot].generation;
        body->user = world_record(s->world, refits[i].slot)->user;
    }
    for (size_t i = 0; i < s->new_pairs.count; i++) {
        uint64_t key = s->new_pairs.at[i];
        create_pair(s, (uint32_t)(key >> 36), (uint32_t)(key >> 8) & 0xfffffff, key & 0xff);
    }
}
