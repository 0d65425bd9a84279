/* The index alone, over the boxes of a scene's bodies. */
#include "bench/groups.h"
#include "bench/heap.h"
#include "bench/questions.h"
#include "index/bounds.h"

typedef enum index_call {
    BUILD,
    WALK_RAY,
    WALK_NEAR,
    WALK_BOX
} index_call;

typedef struct index_case {
    recipe recipe;
    index_call call;
} index_case;

static float keep_nearest(void *visits, uint32_t box, float distance, float reach)
{
    (void)box, (void)reach;
    ++*(size_t *)visits;
    return distance;
}

static bool keep_all(void *visits, uint32_t box)
{
    (void)box;
    ++*(size_t *)visits;
    return true;
}

static void time_index(bench_run *run, const void *argument)
{
    static const question scatter = {"scatter", RAY, ANYWHERE, 0};
    const index_case *c = argument;
    const scene *s = stage_scene(&c->recipe);
    const still_ray *rays = questions_pass(&c->recipe, &scatter, 0, QUESTION_COUNT).rays;
    still_bounds *boxes = NEW_ARRAY(still_bounds, s->body_count);
    for (size_t i = 0; i < s->body_count; i++)
        boxes[i] = bounds_around(s->bodies[i].pose.position, (still_vec3){0.7f, 0.7f, 0.7f});
    still_index_desc desc = {boxes, s->body_count, NULL};
    still_index *index = needed(still_index_create(&desc, NULL));

    size_t visits = 0;
    for (size_t i = 0; bench_next(run); i = (i + 1) % QUESTION_COUNT) {
        const still_ray *r = &rays[i];
        if (c->call == BUILD)
            still_index_destroy(needed(still_index_create(&desc, NULL)));
        else if (c->call == WALK_RAY)
            still_index_walk_ray(index, r->origin, r->direction, r->reach, keep_nearest, &visits,
                                 NULL);
        else if (c->call == WALK_NEAR)
            still_index_walk_near(index, r->origin, r->reach, keep_nearest, &visits, NULL);
        else
            still_index_walk_box(index, bounds_around(r->origin, (still_vec3){2, 2, 2}), keep_all,
                                 &visits, NULL);
    }
    bench_items(run, c->call == BUILD ? s->body_count : 1);
    still_index_destroy(index);
    free(boxes);
}

void add_index_cases(void)
{
    static const char *const calls[] = {"build", "ray", "near", "box"};
    for (size_t count = 1000; count <= 100000; count *= 100) {
        index_case c = {{bench_name("index/%zu", count), make_bodies, count, 0, NULL}, BUILD};
        for (; c.call <= WALK_BOX; c.call++)
            bench_add(bench_name("%s/%s", c.recipe.name, calls[c.call]), time_index, &c, sizeof c);
    }
}
