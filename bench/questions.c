#include "bench/questions.h"

#include "bench/heap.h"
#include "tests/support/random.h"

static still_line lines[QUESTION_COUNT];
static still_ray rays[QUESTION_COUNT];
static still_volume volumes[QUESTION_COUNT];
static still_vicinity vicinities[QUESTION_COUNT];
static still_sweep sweeps[QUESTION_COUNT];

/* From 5 to 50 units towards another place, or as far as that place. */
static still_line sight_line(const scene *s, rng *r)
{
    still_vec3 from = scene_place(s, random_bits(r));
    still_vec3 span = vec3_sub(scene_place(s, random_bits(r)), from);
    float share = float_min(s->unit * random_between(r, 5, 50) / vec3_length(span), 1);
    return (still_line){.from = from, .to = vec3_add_scaled(from, span, share)};
}

/* Each run of 1,024 is a tile of 32 by 32 pixels, in blocks of 4 by 4, from a picture that is 1,024
 * pixels and 53 degrees wide. */
static still_ray camera_ray(const scene *s, size_t i)
{
    rng tile = {i / 1024};
    still_line view = sight_line(s, &tile);
    still_vec3 ahead = vec3_unit_or(vec3_sub(view.to, view.from), (still_vec3){1, 0, 0});
    still_vec3 right = vec3_unit_or(vec3_cross(ahead, (still_vec3){0, 1, 0}), ahead);
    size_t x = random_below(&tile, 32) * 32 + i / 16 % 8 * 4 + i % 4;
    size_t y = random_below(&tile, 32) * 32 + i / 128 % 8 * 4 + i / 4 % 4;
    still_vec3 direction = vec3_add_scaled(ahead, right, (float)x / 1024 - 0.5f);
    direction = vec3_add_scaled(direction, vec3_cross(right, ahead), (float)y / 1024 - 0.5f);
    return (still_ray){.origin = view.from, .direction = vec3_unit_or(direction, ahead)};
}

static void draw_ray(const scene *s, const question *q, size_t i, rng *r)
{
    if (q->verb == SIGHT) {
        lines[i] = sight_line(s, r);
        still_vec3 span = vec3_sub(lines[i].to, lines[i].from);
        rays[i] = (still_ray){.origin = lines[i].from,
                              .direction = vec3_unit_or(span, (still_vec3){1, 0, 0}),
                              .reach = 0.9999f * vec3_length(span)};
        return;
    }
    rays[i] =
        q->aim == CAMERA ? camera_ray(s, i) : (still_ray){.origin = scene_place(s, random_bits(r))};
    if (q->aim != CAMERA)
        rays[i].direction = q->aim == DOWN ? (still_vec3){0, -1, 0} : random_direction(r);
    rays[i].reach = s->unit * (q->verb == RAY_ALL ? 50 : 200);
}

static void draw(const scene *s, const question *q)
{
    /* Owns the geometry of query shapes, which peers remember by its address. */
    static scene owner;
    bool swept = q->verb == SWEEP || q->verb == SWEEP_ALL;
    still_shape shape = scene_shape(&owner, q->shape, s->unit * (swept ? 1 : 4), q->shape);
    rng r = {q->verb};
    for (size_t i = 0; i < QUESTION_COUNT; i++) {
        if (q->verb <= RAY_ALL) {
            draw_ray(s, q, i, &r);
            continue;
        }
        sweeps[i] = (still_sweep){.shape = shape, .reach = s->unit * (swept ? 10 : 4)};
        sweeps[i].pose.position = scene_place(s, random_bits(&r));
        sweeps[i].pose.rotation = random_rotation(&r);
        sweeps[i].direction = random_direction(&r);
        volumes[i] = (still_volume){.shape = shape, .pose = sweeps[i].pose};
        vicinities[i] =
            (still_vicinity){.point = sweeps[i].pose.position, .reach = sweeps[i].reach};
    }
}

pass questions_pass(const recipe *r, const question *q, size_t first, size_t count)
{
    static const char *drawn_scene, *drawn_question;
    if (r->name != drawn_scene || q->name != drawn_question) {
        draw(stage_scene(r), q);
        drawn_scene = r->name;
        drawn_question = q->name;
    }
    first %= QUESTION_COUNT;
    return (pass){.verb = q->verb,
                  .count = count,
                  .lines = lines + first,
                  .rays = rays + first,
                  .volumes = volumes + first,
                  .vicinities = vicinities + first,
                  .sweeps = sweeps + first};
}
