/* Selection by rectangle. */
#include "snapshot/capture/snapshot.h"
#include "snapshot/picking/frustum.h"

typedef struct selector {
    const search *search;
    frustum view;
    bool needs_inside;
    result_list list;
} selector;

/* One body against the rectangle. */
typedef struct trial {
    const selector *selector;
    frustum view; /* cut to the body */
    bool has_piece;
} trial;

static bool piece_misses(void *context, const body_piece *piece)
{
    const trial *t = context;
    placement placed = still_frustum_place_piece(&t->view, &piece->shape);
    dvec3 shared;
    bool touches = placed == PLACED_ACROSS
                       ? still_frustum_meets(&t->view, t->view.area, &piece->shape, &shared)
                       : placed == PLACED_INSIDE;
    return !touches || !search_accepts(t->selector->search, &piece->element, 0);
}

static bool piece_stays_inside(void *context, const body_piece *piece)
{
    trial *t = context;
    if (!search_accepts(t->selector->search, &piece->element, 0))
        return true;
    t->has_piece = true;
    return still_frustum_place_piece(&t->selector->view, &piece->shape) == PLACED_INSIDE;
}

static bool piece_is_refused(void *context, const body_piece *piece)
{
    const trial *t = context;
    return !search_accepts(t->selector->search, &piece->element, 0);
}

static bool is_selected(const selector *self, const body_record *record)
{
    still_bounds box = still_placed_tree_bounds(&record->placed);
    trial t = {self, self->view, false};
    if (still_frustum_place_box(&self->view, box) == PLACED_INSIDE)
        return (!record->placed.geometry && !self->search->filter->accept) ||
               !STILL_ISA_PICK(still_pieces_within)(record, box, piece_is_refused, &t);
    if (self->needs_inside)
        return STILL_ISA_PICK(still_pieces_within)(record, box, piece_stays_inside, &t) &&
               t.has_piece;
    still_frustum_cut(&t.view, box);
    return !still_frustum_pieces(&t.view, record, piece_misses, &t);
}

static bool box_is_near(void *context, still_bounds box)
{
    const selector *self = context;
    return still_frustum_place_box(&self->view, box) != PLACED_OUTSIDE;
}

static bool offer_body(void *context, const body_record *record)
{
    selector *self = context;
    if (is_selected(self, record))
        still_list_body(&self->list, self->search->scene, record);
    return true;
}

enum {
    MOST_PENDING = 256,
    RECENT_SLOTS = 256,
};

/* Pixels show a body again and again, so these stay sorted, for looking up. New ones gather here
 * and join the caller's array together, since each merge may move all of that. */
typedef struct shown_bodies {
    size_t pending_count;
    const body_record *pending[MOST_PENDING];
    uint32_t recent[RECENT_SLOTS]; /* slots that need no second look, each at its own remainder */
} shown_bodies;

static bool is_listed(const result_list *list, uint32_t slot)
{
    const still_match *matches = list->items;
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (matches[middle].owner.source_slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && matches[low].owner.source_slot == slot;
}

static void merge_pending(selector *self, shown_bodies *shown)
{
    result_list *list = &self->list;
    still_match *matches = list->items;
    size_t old = list->count, total = old + shown->pending_count;
    for (size_t place = total; shown->pending_count > 0;) {
        const body_record *record = shown->pending[shown->pending_count - 1];
        still_match match = {scene_owner(self->search->scene, record), record->user};
        if (old > 0 && matches[old - 1].owner.source_slot > record->slot)
            match = matches[--old];
        else
            shown->pending_count--;
        if (--place < list->capacity)
            matches[place] = match;
    }
    list->truncated |= total > list->capacity;
    list->count = list->truncated ? list->capacity : total;
}

static void note_shown(selector *self, shown_bodies *shown, const body_record *record)
{
    size_t place = shown->pending_count;
    while (place > 0 && shown->pending[place - 1]->slot > record->slot)
        place--;
    if ((place > 0 && shown->pending[place - 1]->slot == record->slot) ||
        (self->needs_inside && !is_selected(self, record)))
        return;
    for (size_t i = shown->pending_count++; i > place; i--)
        shown->pending[i] = shown->pending[i - 1];
    shown->pending[place] = record;
    if (shown->pending_count == MOST_PENDING)
        merge_pending(self, shown);
}

static void note_tile(selector *self, shown_bodies *shown, const still_snapshot *snapshot,
                      const tile *cast)
{
    for (size_t i = 0; i < cast->count; i++) {
        uint32_t slot = cast->hits[i].owner.source_slot;
        if (!cast->hits[i].found || shown->recent[slot % RECENT_SLOTS] == slot)
            continue;
        shown->recent[slot % RECENT_SLOTS] = slot;
        if (!is_listed(&self->list, slot))
            note_shown(self, shown, still_snapshot_record(snapshot, slot));
    }
}

/* The pixels from `*first` to before `*end` that a stretch of the image touches: at least one. */
static void whole_pixels(double *first, double *end, uint32_t size)
{
    *first = double_min(floor(*first), size - 1);
    *end = double_max(ceil(*end), *first + 1);
}

static void select_shown(selector *self, const still_snapshot *snapshot)
{
    const still_camera *camera = self->view.camera;
    rectangle pixels = self->view.area;
    whole_pixels(&pixels.left, &pixels.right, camera->width);
    whole_pixels(&pixels.top, &pixels.bottom, camera->height);

    shown_bodies shown;
    shown.pending_count = 0;
    memset(shown.recent, 0xff, sizeof shown.recent);
    relay unnumbered;
    still_relay_begin(&unnumbered, self->search, NULL);
    tile cast;
    for (uint32_t top = (uint32_t)pixels.top; top < pixels.bottom; top += TILE_HEIGHT) {
        for (uint32_t left = (uint32_t)pixels.left; left < pixels.right; left += TILE_WIDTH) {
            still_cast_tile(&unnumbered.search, camera, left, top, &pixels, &self->view.area,
                            &cast);
            note_tile(self, &shown, snapshot, &cast);
        }
    }
    merge_pending(self, &shown);
}

still_status still_select_explain(const still_camera *camera, const still_selection *selection,
                                  const still_filter *filter, still_error *error)
{
    still_status status = still_camera_explain(camera, filter, error);
    if (status != STILL_OK)
        return status;
    if (!selection)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the selection is NULL");
    if (selection->flags & ~(uint32_t)(STILL_SELECT_INSIDE | STILL_SELECT_VISIBLE))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the selection's flags 0x%x have an unknown bit", selection->flags);
    if (!isfinite(selection->from_x) || !isfinite(selection->from_y) ||
        !isfinite(selection->to_x) || !isfinite(selection->to_y))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the rectangle from (%g, %g) to (%g, %g) is not finite",
                          selection->from_x, selection->from_y, selection->to_x, selection->to_y);
    return STILL_OK;
}

still_status still_select(const still_snapshot *snapshot, const still_camera *camera,
                          const still_selection *selection, const still_filter *filter,
                          still_match *matches, size_t capacity, size_t *written)
{
    search s;
    selector self = {.search = &s, .list = {.items = matches, .capacity = capacity}};
    still_status status = list_begin(&s, snapshot, filter, &self.list, written);
    if (status == STILL_OK)
        status = still_select_explain(camera, selection, NULL, NULL);
    if (status != STILL_OK)
        return status;

    rectangle area = {double_max(float_min(selection->from_x, selection->to_x), 0),
                      double_max(float_min(selection->from_y, selection->to_y), 0),
                      double_min(float_max(selection->from_x, selection->to_x), camera->width),
                      double_min(float_max(selection->from_y, selection->to_y), camera->height)};
    if (area.left > area.right || area.top > area.bottom)
        return STILL_OK;
    still_frustum_of(&self.view, camera, area);
    self.needs_inside = selection->flags & STILL_SELECT_INSIDE;
    if (selection->flags & STILL_SELECT_VISIBLE) {
        select_shown(&self, snapshot);
    } else {
        still_bodies_where(&s, box_is_near, offer_body, &self);
        still_list_sort(&self.list);
    }
    return list_end(&self.list, written);
}
