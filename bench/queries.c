/* Queries: scenes by questions by ways of asking. A case is named GROUP/SCENE/QUESTION/WAY. */
#include "bench/groups.h"
#include "bench/questions.h"

#include <math.h>

enum {
    SOLIDS = 1 << STILL_SHAPE_SPHERE | 1 << STILL_SHAPE_BOX | 1 << STILL_SHAPE_CAPSULE,
    MESHES = 1 << STILL_SHAPE_MESH,
    SURFACES = MESHES | 1 << STILL_SHAPE_HEIGHTFIELD,
};

static const bench_goal mesh_batches = {"Batched rays on meshes: fastest peer / ours", AT_LEAST, 2},
                        camera_batches = {"Batched camera rays: fastest peer / ours", AT_LEAST,
                                          1.1},
                        mesh_singles = {"Single rays on meshes: fastest peer / ours", AT_LEAST,
                                        1.1},
                        body_batches = {"Batched rays on bodies: fastest peer / ours", AT_LEAST, 2},
                        body_singles = {"Single rays on bodies: fastest peer / ours", AT_LEAST,
                                        1.2},
                        overlaps = {"Overlaps: Jolt / ours", AT_LEAST, 2.5},
                        sweeps = {"Sweeps: Jolt / ours", AT_LEAST, 2.5},
                        nearest_points = {"Nearest points: Jolt / ours", AT_LEAST, 2},
                        every_pair = {"Every query on every shape: Jolt / ours", AT_LEAST, 1},
                        awkward = {"Awkward scenes: fastest peer / ours", AT_LEAST, 1},
                        batches = {"Single calls / a large batch", AT_LEAST, 1},
                        small_batches = {"Single calls / batches of 1, 8 and 64", AT_LEAST, 1},
                        indexed = {"Linear scan / index", AT_LEAST, 1},
                        filtered = {"No filter / layers, ignore lists, a callback", AT_LEAST, 0};

static const question core_questions[] = {
    {"sight", SIGHT, ANYWHERE, 0},
    {"scatter", RAY, ANYWHERE, 0},
    {"down", RAY, DOWN, 0},
    {"camera", RAY, CAMERA, 0},
    {"overlap-sphere", OVERLAP, ANYWHERE, STILL_SHAPE_SPHERE},
    {"overlap-box", OVERLAP, ANYWHERE, STILL_SHAPE_BOX},
    {"sweep-sphere", SWEEP, ANYWHERE, STILL_SHAPE_SPHERE},
    {"sweep-capsule", SWEEP, ANYWHERE, STILL_SHAPE_CAPSULE},
    {"nearest", NEAREST, ANYWHERE, 0},
};

/* Those with a shape are asked with each kind of solid, from that one on. */
static const question all_questions[] = {
    {"sight", SIGHT, ANYWHERE, 0},
    {"scatter", RAY, ANYWHERE, 0},
    {"all-hits", RAY_ALL, ANYWHERE, 0},
    {"overlap", OVERLAP, ANYWHERE, STILL_SHAPE_SPHERE},
    {"any", OVERLAP_ANY, ANYWHERE, STILL_SHAPE_SPHERE},
    {"point", OVERLAP_POINT, ANYWHERE, 0},
    {"contains", CONTAINS, ANYWHERE, 0},
    {"bounds", OVERLAP_BOUNDS, ANYWHERE, 0},
    {"depth", PENETRATION, ANYWHERE, STILL_SHAPE_SPHERE},
    {"sweep", SWEEP, ANYWHERE, STILL_SHAPE_SPHERE},
    {"sweep-all", SWEEP_ALL, ANYWHERE, STILL_SHAPE_SPHERE},
    {"nearest", NEAREST, ANYWHERE, 0},
    {"nearest-8", NEAREST_FEW, ANYWHERE, 0},
    {"signed-distance", SIGNED_DISTANCE, ANYWHERE, 0},
};

typedef struct query_case {
    recipe recipe;
    question question;
    const engine *engine;
    size_t batch;
    bool coherent;
    still_filter filter;
} query_case;

/* Shorter for slow questions, so that no pass takes more than some milliseconds. */
static size_t pass_length(const scene *s, const query_case *c)
{
    size_t length = c->question.verb <= RAY ? LONGEST_PASS : LONGEST_PASS / 8;
    if (s->crowded)
        length /= 16;
    while (c->filter.flags & STILL_LINEAR_SCAN && length > 1 && length * s->primitive_count > 4e5)
        length /= 2;
    return length;
}

/* Ours must match the single call exactly. A peer rounds, quantises and leaks, and its bounds are
 * its own. */
static void check_answers(bench_run *run, const query_case *c, void *world, pass p)
{
    float answers[LONGEST_PASS], expected[LONGEST_PASS];
    c->engine->answer(world, &p, answers);
    still_filter filter = c->filter;
    filter.flags &= ~(uint32_t)STILL_LINEAR_SCAN;
    p.filter = &filter;
    p.batch = 0;
    still_engine.answer(stage_world(&c->recipe, &still_engine), &p, expected);

    bool ours = c->engine == &still_engine;
    float slack = p.verb == OVERLAP_BOUNDS ? 4 : 0.02f * stage_scene(&c->recipe)->unit;
    float share = p.verb == OVERLAP_BOUNDS ? 1 : 0.005f;
    size_t differing = 0;
    for (size_t i = 0; i < p.count; i++)
        differing += !(fabsf(answers[i] - expected[i]) <= (ours ? 0 : slack + share * expected[i]));
    if (!ours)
        bench_figure(run, "disagree", (double)differing / (double)p.count);
    bench_check(run, differing <= (ours ? 0 : 1 + p.count / 32),
                "the answers differ from those of Stillframe's single calls");
}

static pass pass_of(const query_case *c, size_t first, size_t count)
{
    pass p = questions_pass(&c->recipe, &c->question, first, count);
    p.batch = c->batch;
    p.coherent = c->coherent;
    p.filter = c->filter.layers || c->filter.flags || c->filter.ignore || c->filter.accept
                   ? &c->filter
                   : NULL;
    return p;
}

static void time_queries(bench_run *run, const void *argument)
{
    const query_case *c = argument;
    void *world = stage_world(&c->recipe, c->engine);
    size_t length = pass_length(stage_scene(&c->recipe), c);
    check_answers(run, c, world, pass_of(c, 0, length));

    float answers[LONGEST_PASS];
    for (size_t first = length; bench_next(run); first += length) {
        pass p = pass_of(c, first, length);
        c->engine->answer(world, &p, answers);
    }
    bench_items(run, length);
}

static const char *way(const query_case *c, const char *name)
{
    return bench_name("%s/%s/%s", c->recipe.name, c->question.name, name);
}

static const char *add_way(query_case c, const char *name)
{
    const char *whole = way(&c, name);
    bench_add(whole, time_queries, &c, sizeof c);
    return whole;
}

/* Single calls, and a batch if there is one. Returns whether there is. */
static bool add_ours(query_case c)
{
    const char *single = add_way(c, "single");
    if (!(still_engine.batch_verbs >> c.question.verb & 1))
        return false;
    c.batch = LONGEST_PASS;
    bench_compare(&batches, single, add_way(c, "batch"));
    return true;
}

static void add_peer(query_case c, const engine *peer, uint32_t shapes)
{
    if (shapes & ~peer->shapes || !(peer->verbs >> c.question.verb & 1))
        return;
    c.engine = peer;
    add_way(c, bench_name("peer/%s", peer->name));
    if (shapes & ~SURFACES || !(peer->batch_verbs >> c.question.verb & 1))
        return;
    c.batch = LONGEST_PASS;
    add_way(c, bench_name("peer-packets/%s", peer->name));
    c.coherent = true;
    add_way(c, bench_name("peer-packets/%s-coherent", peer->name));
}

static const bench_goal *goal_for(const question *q, uint32_t shapes, bool batch)
{
    if (q->verb > RAY)
        return q->verb == OVERLAP ? &overlaps : q->verb == SWEEP ? &sweeps : &nearest_points;
    if (!batch)
        return shapes & MESHES ? &mesh_singles : &body_singles;
    return q->aim == CAMERA ? &camera_batches : shapes & MESHES ? &mesh_batches : &body_batches;
}

/* `shapes` has a bit for each kind in the scene. With no `goal`, each question has its own. */
static void add_scene(recipe r, uint32_t shapes, const bench_goal *goal)
{
    for (const question *q = core_questions; q < core_questions + COUNT_OF(core_questions); q++) {
        query_case c = {.recipe = r, .question = *q, .engine = &still_engine};
        add_ours(c);
        for (const engine *const *peer = peers; *peer; peer++)
            add_peer(c, *peer, shapes);
        bench_compare(goal ? goal : goal_for(q, shapes, false), way(&c, "peer/*"),
                      way(&c, "single"));
        if (q->verb <= RAY)
            bench_compare(goal ? goal : goal_for(q, shapes, true), way(&c, "peer*"),
                          way(&c, "batch"));
        c.filter.flags = STILL_LINEAR_SCAN;
        if (q->aim != CAMERA)
            bench_compare(&indexed, add_way(c, "linear"), way(&c, "single"));
    }
}

static void add_pair(query_case c, still_shape_kind target)
{
    /* Jolt takes a mesh for a solid here. */
    bool comparable = !(c.question.verb == OVERLAP_POINT && SURFACES >> target & 1);
    add_ours(c);
    for (const engine *const *peer = peers; *peer; peer++)
        if (comparable && (*peer)->verbs >> OVERLAP & 1)
            add_peer(c, *peer, 1u << target);
    bench_compare(&every_pair, way(&c, "peer/*"), way(&c, "single"));
}

static void add_pairs(still_shape_kind target)
{
    recipe r = {bench_name("shapes/%s", shape_names[target]), make_alike, 2000, target, NULL};
    for (const question *q = all_questions; q < all_questions + COUNT_OF(all_questions); q++) {
        query_case c = {.recipe = r, .question = *q, .engine = &still_engine};
        if (!q->shape)
            add_pair(c, target);
        for (still_shape_kind kind = q->shape; q->shape && kind <= STILL_SHAPE_COMPOUND; kind++) {
            c.question.name = bench_name("%s-%s", q->name, shape_names[kind]);
            c.question.shape = kind;
            /* The variants of an overlap or a sweep share its kernels, so two shapes will do. */
            bool is_variant = q->verb == OVERLAP_ANY || q->verb == SWEEP_ALL;
            if (kind <= (is_variant ? STILL_SHAPE_BOX : STILL_SHAPE_HULL) ||
                (kind == STILL_SHAPE_COMPOUND && q->verb == OVERLAP))
                add_pair(c, target);
        }
    }
}

static bool accept_most(void *context, const still_candidate *candidate)
{
    (void)context;
    return candidate->user % 4 != 3;
}

static void add_calls(recipe r)
{
    static still_body ignored[256];
    for (uint32_t i = 0; i < COUNT_OF(ignored); i++)
        ignored[i] = (still_body){1 + i * 7, 1};
    static const struct {
        const char *name;
        still_filter filter;
    } filters[] = {
        {"layers", {.layers = 7}},
        {"ignore-8", {.ignore = ignored, .ignore_count = 8}},
        {"ignore-256", {.ignore = ignored, .ignore_count = 256}},
        {"callback", {.accept = accept_most}},
    };

    static const size_t asked[] = {0, 1, 4, 6, 8};
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        query_case c = {.recipe = r, .question = core_questions[asked[i]], .engine = &still_engine};
        add_ours(c);
        for (c.batch = 1; c.batch <= 64; c.batch *= 8)
            bench_compare(&small_batches, way(&c, "single"),
                          add_way(c, bench_name("batch-%zu", c.batch)));
        for (size_t f = 0; f < COUNT_OF(filters); f++) {
            c.filter = filters[f].filter;
            c.batch = 0;
            bench_compare(&filtered, way(&c, "single"), add_way(c, filters[f].name));
            c.batch = LONGEST_PASS;
            bench_compare(&filtered, way(&c, "batch"),
                          add_way(c, bench_name("%s-batch", filters[f].name)));
        }
    }
}

static void add_static_scene(recipe r, uint32_t shapes)
{
    add_scene(r, shapes, NULL);
    add_build_cases(r, shapes);
}

static void add_game(recipe r)
{
    add_scene(r, MESHES | SOLIDS, NULL);
    add_frame_cases(r);
}

void add_model_cases(recipe bare)
{
    add_static_scene(bare, MESHES);
    add_game((recipe){bench_name("%s-game", bare.name), bare.make, 2000, 0, bare.path});
}

void add_huge_cases(void)
{
    add_static_scene((recipe){"huge/bodies", make_bodies, 2000000, 0, NULL}, SOLIDS);
    add_static_scene((recipe){"huge/mesh", make_level, 10000000, LEVEL_PLAIN, NULL}, MESHES);
}

void add_query_cases(void)
{
    for (size_t n = 10; n <= 1000000; n *= 10)
        add_static_scene((recipe){bench_name("bodies/%zu", n), make_bodies, n, 0, NULL}, SOLIDS);
    for (size_t n = 3000; n <= 300000; n *= 10)
        add_static_scene((recipe){bench_name("mesh/%zu", n), make_level, n, LEVEL_PLAIN, NULL},
                         MESHES);
    add_game((recipe){"game/level", make_level, 100000, LEVEL_PEOPLED, NULL});
    for (still_shape_kind kind = STILL_SHAPE_SPHERE; kind <= STILL_SHAPE_COMPOUND; kind++)
        add_pairs(kind);

    static const struct {
        recipe recipe;
        uint32_t shapes;
    } wide[] = {
        {{"wide/instances", make_alike, 10000, STILL_SHAPE_MESH, NULL}, MESHES},
        {{"wide/rotated", make_level, 100000, LEVEL_ROTATED, NULL}, MESHES},
        {{"wide/scaled", make_level, 100000, LEVEL_SCALED, NULL}, MESHES},
        {{"wide/heightfield", make_terrain, 512, 0, NULL}, 1 << STILL_SHAPE_HEIGHTFIELD},
        {{"wide/compounds", make_alike, 10000, STILL_SHAPE_COMPOUND, NULL},
         1 << STILL_SHAPE_COMPOUND},
        {{"wide/slivers", make_slivers, 10000, 0, NULL}, MESHES},
        {{"wide/giant", make_giant, 10000, 0, NULL}, SOLIDS},
        {{"wide/coincident", make_coincident, 1000, 0, NULL}, SOLIDS},
        {{"wide/one-body", make_bodies, 1, 0, NULL}, SOLIDS},
        {{"wide/four-bodies", make_bodies, 4, 0, NULL}, SOLIDS},
    };
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        add_scene(wide[i].recipe, wide[i].shapes, &awkward);

    add_calls((recipe){"calls/bodies", make_bodies, 10000, 0, NULL});
    add_calls((recipe){"calls/level", make_level, 100000, LEVEL_PEOPLED, NULL});
}
