/* Picking within a tolerance. */
#include "snapshot/picking/frustum.h"

enum {
    /* Distances from the cursor are measured in so many parts of the tolerance. */
    STEPS = 64,
    /* Added to the steps of a body that is not thin, so that every thin one ranks before it. */
    BROAD = STEPS + 1,
    NO_RANK = 2 * BROAD,
};

/* A piece's bid for the click. The lowest rank wins, and then the least depth. */
typedef struct bid {
    uint32_t rank;
    dvec3 point, shown; /* in the world, and as from still_camera_locate */
    element element;
    uint64_t path;
} bid;

typedef struct picker {
    const search *search;
    double x, y, tolerance;
    frustum view, body_view;
    still_body direct; /* under the cursor itself */
    bid best;          /* with no record, that body's */
} picker;

static rectangle square_of(const picker *self, uint32_t steps)
{
    double half = self->tolerance * steps / STEPS;
    return (rectangle){self->x - half, self->y - half, self->x + half, self->y + half};
}

static bool shows(const picker *self, double x, double y, still_body body)
{
    still_ray ray = pixel_ray(self->view.camera, x, y);
    still_hit hit;
    (void)STILL_ISA_PICK(still_cast_one)(self->search, &ray, 0, &hit);
    return hit.found && hit.owner.source_slot == body.slot;
}

/* Whether the body is absent on both sides of a pixel, across or down. */
static bool is_thin(const picker *self, double x, double y, still_body body)
{
    double step = self->tolerance;
    return (!shows(self, x - step, y, body) && !shows(self, x + step, y, body)) ||
           (!shows(self, x, y - step, body) && !shows(self, x, y + step, body));
}

static bool is_clear(const picker *self, const bid *offer)
{
    still_ray ray = pixel_ray(self->view.camera, offer->shown.x, offer->shown.y);
    still_line line = {.from = vec3_add_scaled(ray.origin, ray.direction, ray.min_distance),
                       .to = dvec3_narrow(offer->point),
                       .target = record_body(offer->element.record)};
    bool visible;
    (void)STILL_ISA_PICK(still_see_one)(self->search, &line, 0, &visible);
    return visible;
}

static bool outbids(const bid *a, const bid *b)
{
    if (a->rank != b->rank || !b->element.record)
        return a->rank < b->rank;
    if (a->shown.z != b->shown.z)
        return a->shown.z < b->shown.z;
    return element_precedes(&a->element, &b->element) ||
           (!element_precedes(&b->element, &a->element) && a->path < b->path);
}

/* Bisects for the smallest square that a piece touches. False if it touches none. */
static bool approach(const picker *self, const convex *piece, bid *offer)
{
    const frustum *view = &self->body_view;
    if (still_frustum_place_piece(view, piece) == PLACED_OUTSIDE ||
        !still_frustum_meets(view, view->area, piece, &offer->point))
        return false;
    uint32_t missing = 0, touching = STEPS;
    while (touching - missing > 1) {
        uint32_t middle = (missing + touching) / 2;
        if (still_frustum_meets(view, square_of(self, middle), piece, &offer->point))
            touching = middle;
        else
            missing = middle;
    }
    offer->rank = touching;
    offer->shown = still_camera_locate(view->camera, offer->point);
    return true;
}

/* What the flags hide from a ray is hidden from a pick. */
static bool is_skipped(const picker *self, const body_piece *piece, const bid *offer)
{
    still_ray ray = pixel_ray(self->view.camera, offer->shown.x, offer->shown.y);
    if (piece->element.is_surface) {
        const dvec3 *sides = piece->shape.frame.axis;
        double facing = dvec3_dot(dvec3_cross(sides[1], sides[2]), vec3_widen(ray.direction));
        return search_has_flag(self->search, STILL_SKIP_BACK_FACES) &&
               (facing > 0) != piece->mirrored;
    }
    convex start = convex_point(vec3_add_scaled(ray.origin, ray.direction, ray.min_distance));
    return search_has_flag(self->search, STILL_SKIP_START_INSIDE) &&
           STILL_ISA_PICK(still_convex_touch)(&start, &piece->shape);
}

static bool offer_piece(void *context, const body_piece *piece)
{
    picker *self = context;
    bid offer = {.element = piece->element, .path = piece->path};
    if (!approach(self, &piece->shape, &offer) || !outbids(&offer, &self->best) ||
        is_skipped(self, piece, &offer) || !search_accepts(self->search, &piece->element, 0) ||
        !is_clear(self, &offer))
        return true;
    if (!is_thin(self, offer.shown.x, offer.shown.y, record_body(piece->element.record)))
        offer.rank += BROAD;
    if (outbids(&offer, &self->best))
        self->best = offer;
    return true;
}

static bool box_is_near(void *context, still_bounds box)
{
    const picker *self = context;
    return still_frustum_place_box(&self->view, box) != PLACED_OUTSIDE;
}

static bool offer_body(void *context, const body_record *record)
{
    picker *self = context;
    if (record_is(record, self->direct))
        return true;
    self->body_view = self->view;
    still_frustum_cut(&self->body_view, still_placed_tree_bounds(&record->placed));
    return still_frustum_pieces(&self->body_view, record, offer_piece, self);
}

static bool is_winner(void *context, const still_candidate *candidate)
{
    const element *winner = context;
    return candidate->owner.source_slot == winner->record->slot &&
           candidate->part == winner->part && candidate->triangle == winner->triangle;
}

/* A ray could slip past the winning point, so the hit is the nearest point of the winner to a place
 * just before it. */
static void describe_winner(picker *self, still_hit *hit)
{
    bid *best = &self->best;
    still_ray ray = pixel_ray(self->view.camera, best->shown.x, best->shown.y);
    still_vec3 point = dvec3_narrow(best->point);
    float distance = vec3_length(vec3_sub(point, ray.origin));
    float gap = tree_pad(vec3_max_abs(point) + distance);

    still_filter only = {
        .flags = STILL_INCLUDE_SENSORS, .accept = is_winner, .context = &best->element};
    volume_request request = {.search = &(search){self->search->scene, &only, 0}};
    float reach = 2 * (gap + still_placed_pad(&best->element.record->placed));
    still_vec3 before = vec3_add_scaled(point, ray.direction, -gap);
    STILL_ISA_PICK(still_search_nearest)(&request, &before, reach, hit);
    hit->distance = hit->found ? distance : 0;
    hit->started_inside = false;
}

still_status still_pick_explain(const still_camera *camera, float x, float y, float tolerance,
                                const still_filter *filter, still_error *error)
{
    still_status status = still_camera_explain(camera, filter, error);
    if (status == STILL_OK)
        status = still_pixel_check(x, y, error);
    if (status != STILL_OK)
        return status;
    if (!(tolerance >= 0 && tolerance <= STILL_MAX_PICK_TOLERANCE))
        return still_fail(error, tolerance > 0 ? STILL_OVER_LIMIT : STILL_INVALID_ARGUMENT,
                          "the tolerance is %g pixels, but must be from 0 to %d", tolerance,
                          STILL_MAX_PICK_TOLERANCE);
    still_ray ray = pixel_ray(camera, x, y);
    return still_ray_explain(&ray, NULL, error);
}

still_status still_pick(const still_snapshot *snapshot, const still_camera *camera, float x,
                        float y, float tolerance, const still_filter *filter, still_hit *hit)
{
    search s;
    still_status status = hit_search_begin(&s, snapshot, filter, hit);
    if (status != STILL_OK)
        return status;
    status = still_pick_explain(camera, x, y, tolerance, NULL, NULL);
    if (status != STILL_OK) {
        hit_clear(hit);
        return status;
    }
    still_ray ray = pixel_ray(camera, x, y);
    status = STILL_ISA_PICK(still_cast_one)(&s, &ray, 0, hit);
    if (tolerance == 0 || hit->started_inside)
        return status;

    picker self = {.search = &s, .x = x, .y = y, .tolerance = tolerance, .best.rank = NO_RANK};
    still_frustum_of(&self.view, camera, square_of(&self, STEPS));
    if (hit->found) {
        self.direct = (still_body){hit->owner.source_slot, hit->owner.source_generation};
        if (is_thin(&self, x, y, self.direct))
            return status;
        self.best.rank = BROAD;
    }
    still_bodies_where(&s, box_is_near, offer_body, &self);
    if (self.best.element.record)
        describe_winner(&self, hit);
    return status;
}
