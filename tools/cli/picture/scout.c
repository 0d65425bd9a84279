#include "tools/cli/picture/scout.h"

#include "tools/cli/base/median.h"
#include "tools/cli/base/random.h"
#include "tools/cli/scene/crowd.h"

enum {
    CANDIDATES = 3000
};

#define SMALLEST_LEVEL 15.0f /* metres across; anything less is a thing, best seen whole */

typedef struct verdict {
    float score;
    float depth; /* the median distance to a floor in sight */
} verdict;

/* A good view is filled with the fronts of faces, has detail and floor for the bodies, and has
 * nothing right before the lens. */
static verdict judge(const still_snapshot *snapshot, view taken, float size)
{
    still_hit hits[GLANCE_RAYS];
    glance(snapshot, NULL, camera_of(taken), hits);

    float depths[GLANCE_RAYS], edges = 0, nearness = 0, fronts = 0;
    size_t floors = 0;
    for (int i = 0; i < GLANCE_RAYS; i++) {
        if (!hits[i].found)
            continue;
        edges += i > 0 && dot(hits[i].normal, hits[i - 1].normal) < 0.98f;
        fronts += !hits[i].back_face;
        nearness += size / (hits[i].distance + 1e-6f * size);
        if (hits[i].normal.y > 0.98f)
            depths[floors++] = hits[i].distance;
    }
    if (floors < GLANCE_RAYS / 20)
        return (verdict){0};
    float filled = 0.1f + fminf(fronts / GLANCE_RAYS, 0.85f);
    float floor_share = fminf((float)floors / GLANCE_RAYS, 0.2f);
    float score = edges * filled * filled * filled * floor_share / (nearness / GLANCE_RAYS);
    return (verdict){score, median(depths, floors)};
}

static bool draw_view(const still_snapshot *snapshot, still_bounds box, uint64_t *seed, view *taken)
{
    still_hit floor;
    if (!find_floor(snapshot, box, seed, &floor))
        return false;
    float size = length_of(size_of(box)), angle = draw_between(seed, 0, 2 * PI);
    taken->position =
        along(floor.point, vec(0, 1, 0), fminf(size, 400) * draw_between(seed, 0.01f, 0.08f));
    taken->target = along(taken->position, vec(cosf(angle), -0.3f, sinf(angle)), size);
    taken->field_of_view = 58 * DEGREE;
    return true;
}

view scout_view(const still_snapshot *snapshot, still_bounds box, view lens, still_bounds *ground)
{
    float size = length_of(size_of(box));
    view best = view_all_of(lens, box);
    float best_score = 0;
    still_vec3 margin = vec(size / 4, 0, size / 4);
    *ground = (still_bounds){subtract(box.min, margin), add(box.max, margin)};
    uint64_t seed = 1;
    for (int i = 0; i < CANDIDATES && size > SMALLEST_LEVEL; i++) {
        if (!draw_view(snapshot, box, &seed, &lens))
            continue;
        verdict found = judge(snapshot, lens, size);
        if (found.score <= best_score)
            continue;
        best = lens;
        best_score = found.score;
        still_vec3 ahead =
            along(lens.position, unit(subtract(lens.target, lens.position)), 1.7f * found.depth);
        still_vec3 reach = times(vec(1, 0, 1), 1.5f * found.depth);
        *ground = widen(widen(EMPTY_BOUNDS, add(ahead, reach)), subtract(ahead, reach));
        ground->min.y = box.min.y;
        ground->max.y = lens.position.y;
    }
    return best;
}
