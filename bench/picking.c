/* Picking and vision. Images and sight matrices stand beside what a user would write instead. */
#include "bench/groups.h"
#include "bench/mirror.h"
#include "bench/questions.h"
#include "index/base/vector.h"

enum {
    WIDTH = 320,
    HEIGHT = 180,
    PIXELS = WIDTH * HEIGHT,
    CROWD = 32, /* eyes, and targets */
    VIEWS = 64,
};

static const bench_goal built_in = {"The user's own batches / an image or a sight matrix", AT_LEAST,
                                    1};

/* Somebody who looks at one of the bodies. */
typedef struct view {
    const still_snapshot *snapshot;
    still_camera camera;
    still_eye eye;
    still_body subject;
    still_eye eyes[CROWD];
    still_target targets[CROWD];
} view;

static still_match matches[1 << 17];
static still_hit hits[LONGEST_PASS];
static float depths[PIXELS];

/* `setting` is a tolerance, some flags or a count of samples. */
typedef still_status view_call(const view *v, uint32_t setting);

static still_status pick(const view *v, uint32_t tolerance)
{
    return still_pick(v->snapshot, &v->camera, 100, 100, (float)tolerance, NULL, hits);
}

static still_status select_middle(const view *v, uint32_t flags)
{
    size_t written;
    return still_select(v->snapshot, &v->camera, &(still_selection){120, 60, 200, 120, flags}, NULL,
                        matches, COUNT_OF(matches), &written);
}

static still_status render(const view *v, uint32_t unused)
{
    (void)unused;
    return still_render(v->snapshot, &v->camera, NULL, &(still_images){.depth = depths});
}

static still_status render_by_rows(const view *v, uint32_t unused)
{
    (void)unused;
    still_status status = STILL_OK;
    for (int y = 0; y < HEIGHT && !status; y++) {
        still_ray rays[WIDTH];
        for (int x = 0; x < WIDTH; x++)
            still_camera_ray(&v->camera, (float)x + 0.5f, (float)y + 0.5f, &rays[x]);
        status = still_raycast_batch(v->snapshot, rays, WIDTH, NULL, hits);
    }
    return status;
}

static still_status list_visible(const view *v, uint32_t samples)
{
    size_t written;
    return still_visible_bodies(v->snapshot, &v->eye, samples, NULL, NULL, matches,
                                COUNT_OF(matches), &written);
}

static still_status expose(const view *v, uint32_t samples)
{
    float share;
    return still_exposure(v->snapshot, &v->eye, v->subject, samples, NULL, &share);
}

static still_status fill_matrix(const view *v, uint32_t unused)
{
    (void)unused;
    uint64_t bits[CROWD * STILL_SIGHT_ROW_WORDS(CROWD)];
    return still_sight_matrix(v->snapshot, v->eyes, CROWD, v->targets, CROWD, NULL, bits);
}

static still_status fill_matrix_by_lines(const view *v, uint32_t unused)
{
    (void)unused;
    still_line lines[CROWD * CROWD];
    bool visible[CROWD * CROWD];
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        lines[i] =
            (still_line){.from = v->eyes[i / CROWD].position, .to = v->targets[i % CROWD].point};
    return still_sight_batch(v->snapshot, lines, COUNT_OF(lines), NULL, visible);
}

static void make_view(view *v, const mirror *m, size_t number)
{
    const scene *s = m->scene;
    size_t subject = s->body_count - 1 - number;
    still_camera_desc desc = still_camera_desc_default();
    desc.target = s->bodies[subject].pose.position;
    desc.position =
        vec3_add(desc.target, (still_vec3){number % 2 ? 12 : -12, 4, (float)(number % 9) - 4});
    desc.far_depth = 200;
    desc.width = WIDTH;
    desc.height = HEIGHT;
    *v = (view){.snapshot = m->snapshot,
                .eye = {.position = desc.position,
                        .direction = vec3_sub(desc.target, desc.position),
                        .field_of_view = 2,
                        .range = 30},
                .subject = m->bodies[subject]};
    mirror_require(m, still_camera_look_at(&desc, &v->camera, NULL));
    for (size_t i = 0; i < CROWD; i++) {
        size_t seed = 2 * (number * CROWD + i);
        v->eyes[i] = (still_eye){
            .position = scene_place(s, seed), .field_of_view = STILL_ALL_ROUND, .range = INFINITY};
        v->targets[i].point = scene_place(s, seed + 1);
    }
}

typedef struct view_case {
    const char *name;
    view_call *call;
    uint32_t setting;
    size_t views; /* in a pass */
    size_t items; /* in a call */
} view_case;

typedef struct staged_view_case {
    recipe recipe;
    view_case c;
} staged_view_case;

static void time_views(bench_run *run, const void *argument)
{
    static view views[VIEWS];
    const staged_view_case *staged = argument;
    const view_case *c = &staged->c;
    const mirror *m = stage_world(&staged->recipe, &still_engine);
    for (size_t i = 0; i < c->views; i++)
        make_view(&views[i], m, i);
    while (bench_next(run))
        for (size_t i = 0; i < c->views; i++)
            mirror_require(m, c->call(&views[i], c->setting));
    bench_items(run, c->views * c->items);
}

void add_picking_cases(void)
{
    static const recipe scenes[] = {
        {"picking/bodies-1000", make_bodies, 1000, 0, NULL},
        {"picking/bodies-100000", make_bodies, 100000, 0, NULL},
        {"picking/level", make_level, 100000, LEVEL_PEOPLED, NULL},
    };
    static const view_case cases[] = {
        {"pick", pick, 0, VIEWS, 1},
        {"pick-within-4", pick, 4, VIEWS, 1},
        {"pick-within-32", pick, 32, 16, 1},
        {"select-touching", select_middle, 0, 16, 1},
        {"select-inside", select_middle, STILL_SELECT_INSIDE, 16, 1},
        {"select-visible", select_middle, STILL_SELECT_VISIBLE, 16, 1},
        {"image", render, 0, 4, PIXELS},
        {"image-by-rows", render_by_rows, 0, 4, PIXELS},
        {"visible-bodies", list_visible, 0, 16, 1},
        {"exposure", expose, 0, VIEWS, 1},
        {"matrix", fill_matrix, 0, 16, CROWD * CROWD},
        {"matrix-by-lines", fill_matrix_by_lines, 0, 16, CROWD * CROWD},
    };
    for (const recipe *r = scenes; r < scenes + COUNT_OF(scenes); r++) {
        for (const view_case *c = cases; c < cases + COUNT_OF(cases); c++)
            bench_add(bench_name("%s/%s", r->name, c->name), time_views,
                      &(staged_view_case){*r, *c}, sizeof(staged_view_case));
        bench_compare(&built_in, bench_name("%s/image-by-rows", r->name),
                      bench_name("%s/image", r->name));
        bench_compare(&built_in, bench_name("%s/matrix-by-lines", r->name),
                      bench_name("%s/matrix", r->name));
    }
}
