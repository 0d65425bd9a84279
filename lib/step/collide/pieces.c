#include "lib/step/collide/pieces.h"

#include "lib/shape/compound.h"

enum {
    ROUND_SIZE = 64
};

typedef struct piece_key {
    uint64_t major, minor;
} piece_key;

/* The first pieces after `floor`. Steps allocate nothing here, so more take another walk. */
typedef struct piece_round {
    piece_key floor;
    uint32_t count;
    bool has_more;
    struct ranked {
        piece_key key;
        uint32_t place;
    } order[ROUND_SIZE];
    body_piece pieces[ROUND_SIZE];
} piece_round;

static bool key_precedes(piece_key a, piece_key b)
{
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
}

/* Never zero, so the first round starts below every key. */
static piece_key key_of(const body_piece *piece, uint32_t triangle)
{
    return (piece_key){piece->path, ((uint64_t)(piece->element.part + 1) << 33 | triangle) + 1};
}

static bool keep_if_early(void *context, const body_piece *found)
{
    piece_round *round = context;
    piece_key key = key_of(found, found->element.triangle);
    if (!key_precedes(round->floor, key))
        return true;
    uint32_t rank = round->count;
    while (rank > 0 && key_precedes(key, round->order[rank - 1].key))
        rank--;
    if (rank > 0 && !key_precedes(round->order[rank - 1].key, key))
        return true;

    uint32_t place = round->count;
    if (round->count == ROUND_SIZE) {
        round->has_more = true;
        if (rank == ROUND_SIZE)
            return true;
        place = round->order[--round->count].place;
    }
    memmove(&round->order[rank + 1], &round->order[rank],
            (round->count++ - rank) * sizeof round->order[0]);
    round->order[rank] = (struct ranked){key, place};
    round->pieces[place] = *found;
    return true;
}

void still_pieces_in_order(const body_record *body, const convex *shape, float limit,
                           piece_visitor *visit, void *context)
{
    piece_round round;
    round.floor = (piece_key){0, 0};
    for (;;) {
        round.count = 0;
        round.has_more = false;
        STILL_ISA_PICK(still_pieces_near)(body, shape, NULL, &limit, keep_if_early, &round);
        for (uint32_t i = 0; i < round.count; i++)
            visit(context, &round.pieces[round.order[i].place]);
        if (!round.has_more)
            return;
        const body_piece *last = &round.pieces[round.order[ROUND_SIZE - 1].place];
        if (last->element.is_surface)
            STILL_ISA_PICK(still_triangles_after)(body, shape, limit, last, visit, context);
        round.floor = key_of(last, STILL_NO_INDEX);
    }
}

bool still_few_parts(few_parts *few, const body_record *body)
{
    const placed_shape *placed = &body->placed;
    float scale = 1;
    few->body = body;
    few->parts = placed;
    few->frame = AFFINE_IDENTITY;
    few->count = 1;
    few->made = 0;
    if (placed->kind == STILL_SHAPE_COMPOUND) {
        few->parts = as_compound(placed->geometry)->parts;
        few->count = as_compound(placed->geometry)->part_count;
        few->frame = affine_from_pose(placed->position, placed->rotation);
        affine_stretch(&few->frame, placed->size);
        scale = vec3_max_abs(placed->size);
    }
    for (uint32_t i = 0; i < few->count; i++) {
        if (few->count > FEW_PARTS || !placed_is_convex(&few->parts[i]))
            return false;
        few->centres[i] = affine_point(&few->frame, vec3_widen(few->parts[i].position));
        few->radii[i] = scale * still_placed_radius(&few->parts[i]);
    }
    return true;
}

const body_piece *still_few_parts_piece(few_parts *few, uint32_t index)
{
    body_piece *piece = &few->pieces[index];
    if (few->made >> index & 1)
        return piece;
    const body_record *body = few->body;
    bool is_part = body->placed.kind == STILL_SHAPE_COMPOUND;
    few->made |= 1u << index;
    still_convex_from_placed(&piece->shape, &few->parts[index], is_part ? &few->frame : NULL);
    piece->element.material = is_part
                                  ? geometry_material(body->placed.geometry, index, &body->material)
                                  : &body->material;
    return piece;
}
