/* One path for every pair of pieces: find the normal, then clip the two faces that it picks. */
#include "lib/step/collide/patch.h"

#include "lib/step/rotation.h"

enum {
    CLIP_CORNERS = 2 * FACE_CORNERS + 1 /* each cut adds at most one; the last is for a witness */
};

/* How far apart pieces are lifted, for a distance to give their normal. */
#define LIFT 0.002
/* A guess stands if the normal that it leads to is within 8 degrees of it. */
#define GUESS_COSINE 0.99
/* An edge within 3 degrees of a plane lies in it. */
#define FLAT_SINE 0.05f

static double gap_along(const convex *a, const convex *b, dvec3 normal)
{
    dvec3 front = STILL_ISA_PICK(still_convex_support)(a, normal);
    dvec3 back = STILL_ISA_PICK(still_convex_support)(b, dvec3_negate(normal));
    return dvec3_dot(dvec3_sub(back, front), normal);
}

/* Resting pieces overlap a little, and a depth costs several times what a distance does. So lift
 * the first piece clear along the guess, and measure the distance from there. */
static bool contact_near_guess(const convex *a, const convex *b, dvec3 guess, double gap,
                               convex_contact *contact)
{
    if (gap > LIFT || gap < -CONTACT_MARGIN || a->radius + b->radius > CONTACT_MARGIN)
        return false;
    convex lifted = *a;
    lifted.frame.origin = dvec3_add_scaled(a->frame.origin, guess, gap - LIFT);
    if (!STILL_ISA_PICK(still_convex_distance)(&lifted, b, CONTACT_MARGIN, contact))
        return false;
    double cosine = -dvec3_dot(contact->normal, guess);
    contact->distance -= (LIFT - gap) * cosine;
    return cosine > GUESS_COSINE;
}

/* Keeps what lies on the side of the plane that `inward` points to. */
static uint32_t clip(const still_vec3 *from, uint32_t count, still_vec3 on, still_vec3 inward,
                     still_vec3 *to)
{
    uint32_t kept = 0;
    still_vec3 last = from[count - 1];
    float last_height = vec3_dot(vec3_sub(last, on), inward);
    for (uint32_t i = 0; i < count && kept + 2 < CLIP_CORNERS; i++) {
        float height = vec3_dot(vec3_sub(from[i], on), inward);
        bool crosses = (height < 0) != (last_height < 0);
        if (crosses && (count > 2 || i == 1)) /* a segment has one edge, not two */
            to[kept++] = vec3_add_scaled(last, vec3_sub(from[i], last),
                                         last_height / (last_height - height));
        if (height >= 0)
            to[kept++] = from[i];
        last = from[i];
        last_height = height;
    }
    return kept;
}

/* A polygon's normal, by its winding; for a segment, the part of `normal` across it. */
static still_vec3 plane_of(const face *f, still_vec3 normal)
{
    still_vec3 edge = vec3_sub(f->corners[f->count > 2 ? f->count / 3 : 1], f->corners[0]);
    if (f->count == 2)
        return vec3_unit_or(vec3_cross(vec3_cross(edge, normal), edge), VEC3_ZERO);
    still_vec3 other = vec3_sub(f->corners[2 * f->count / 3], f->corners[0]);
    return vec3_unit_or(vec3_cross(edge, other), VEC3_ZERO);
}

/* The corners of `incident` once cut to the outline of `base`, as seen along `up`. */
static uint32_t clip_to_outline(const face *base, const face *incident, still_vec3 up,
                                still_vec3 buffers[2][CLIP_CORNERS])
{
    uint32_t count = incident->count;
    const still_vec3 *from = incident->corners;
    for (uint32_t i = 0; i < base->count && count > 0; i++) {
        still_vec3 corner = base->corners[i];
        still_vec3 edge = vec3_sub(base->corners[i + 1 < base->count ? i + 1 : 0], corner);
        still_vec3 *to = buffers[(base->count - 1 - i) % 2]; /* the last cut fills the first */
        count = clip(from, count, corner, base->count > 2 ? vec3_cross(up, edge) : edge, to);
        from = to;
    }
    return count;
}

static bool segments_align(const face *a, const face *b)
{
    still_vec3 u = vec3_unit_or(vec3_sub(a->corners[1], a->corners[0]), VEC3_ZERO);
    still_vec3 v = vec3_unit_or(vec3_sub(b->corners[1], b->corners[0]), VEC3_ZERO);
    return fabsf(vec3_dot(u, v)) > 0.998f;
}

static uint32_t overlap_faces(const face faces[2], still_vec3 normal, patch_point *points)
{
    if (faces[0].count < 2 || faces[1].count < 2 ||
        (faces[0].count + faces[1].count == 4 && !segments_align(&faces[0], &faces[1])))
        return 0;
    const still_vec3 planes[2] = {plane_of(&faces[0], normal), plane_of(&faces[1], normal)};
    const float facing[2] = {vec3_dot(planes[0], normal), vec3_dot(planes[1], normal)};
    int base = fabsf(facing[1]) > fabsf(facing[0]);
    if (faces[base].count == 2 && faces[!base].count > 2)
        base = !base;
    if (fabsf(facing[base]) < 0.5f)
        return 0;

    still_vec3 buffers[2][CLIP_CORNERS];
    still_vec3 up = facing[base] < 0 ? vec3_negate(normal) : normal;
    uint32_t count = clip_to_outline(&faces[base], &faces[!base], up, buffers), kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        still_vec3 corner = buffers[0][i];
        float height =
            vec3_dot(vec3_sub(corner, faces[base].corners[0]), planes[base]) / facing[base];
        points[kept] = base == 0 ? (patch_point){corner, height}
                                 : (patch_point){vec3_add_scaled(corner, normal, -height), -height};
        kept += points[kept].separation <= CONTACT_MARGIN;
    }
    return kept;
}

/* Points that touch must not lose their places to ones that are farther out but still apart. */
static float worth(const patch_point *point, const patch_point *deepest)
{
    float apart = point->separation - float_max(deepest->separation, 0);
    return 1 / (1 + float_clamp(apart, 0, CONTACT_MARGIN) * (20 / CONTACT_MARGIN));
}

void still_patch_keep(patch *kept, const patch_point *points, uint32_t count, float spacing)
{
    uint32_t deepest = 0, farthest = 0, left = 0, right = 0;
    for (uint32_t i = 1; i < count; i++)
        if (points[i].separation < points[deepest].separation)
            deepest = i;
    kept->points[0] = points[deepest];
    kept->count = 1;

    still_vec3 across = VEC3_ZERO;
    float span = 0;
    for (uint32_t i = 0; i < count; i++) {
        still_vec3 side = vec3_cross(kept->normal, vec3_sub(points[i].at, points[deepest].at));
        float length = vec3_length(side), score = length * worth(&points[i], kept->points);
        if (length > spacing && score > span) {
            span = score;
            across = vec3_scale(side, 1 / length);
            farthest = i;
            kept->count = 2;
        }
    }
    if (kept->count == 1)
        return;
    kept->points[1] = points[farthest];

    float most = 0, least = 0;
    for (uint32_t i = 0; i < count; i++) {
        float height = vec3_dot(across, vec3_sub(points[i].at, points[deepest].at));
        float score = fabsf(height) > spacing ? height * worth(&points[i], kept->points) : 0;
        left = score > most ? i : left;
        right = score < least ? i : right;
        most = float_max(most, score);
        least = float_min(least, score);
    }
    if (most > 0)
        kept->points[kept->count++] = points[left];
    if (least < 0)
        kept->points[kept->count++] = points[right];
}

static void fill_patch(const convex *a, const convex *b, const convex_contact *contact,
                       dvec3 origin, float spacing, patch *found)
{
    patch_point points[CLIP_CORNERS];
    uint32_t count = 0;
    if (a->core != CORE_POINT && b->core != CORE_POINT) {
        face faces[2];
        STILL_ISA_PICK(still_face_towards)(a, dvec3_negate(contact->normal), origin, &faces[0]);
        STILL_ISA_PICK(still_face_towards)(b, contact->normal, origin, &faces[1]);
        count = overlap_faces(faces, found->normal, points);
    }
    /* Faces miss the nearest point of a curve, and may not overlap at all. */
    bool covered = false;
    for (uint32_t i = 0; i < count; i++)
        covered |= points[i].separation < (float)contact->distance + 0.01f * spacing + 1e-5f;
    if (!covered)
        points[count++] = (patch_point){dvec3_narrow(dvec3_sub(contact->point, origin)),
                                        (float)contact->distance};
    still_patch_keep(found, points, count, spacing);
}

float still_collide(const convex *a, const convex *b, dvec3 origin, float spacing, patch *found)
{
    found->count = 0;
    convex_contact contact;
    bool known = false;
    if (!vec3_within(found->normal, 0)) {
        dvec3 guess = vec3_widen(found->normal);
        double gap = gap_along(a, b, guess);
        if (gap > CONTACT_MARGIN)
            return (float)gap;
        known = contact_near_guess(a, b, guess, gap, &contact);
    }
    if (!known)
        STILL_ISA_PICK(still_convex_separation)(a, b, INFINITY, &contact);
    found->normal = dvec3_narrow(dvec3_negate(contact.normal));
    if (contact.distance <= CONTACT_MARGIN)
        fill_patch(a, b, &contact, origin, spacing, found);
    return (float)contact.distance;
}

bool still_tip_pierces(const convex *solid, const convex *triangle, still_vec3 normal, double depth,
                       dvec3 origin, patch *found)
{
    dvec3 down = vec3_widen(normal), middle = solid->frame.origin;
    dvec3 tip = STILL_ISA_PICK(still_convex_support)(solid, down);
    double past = dvec3_dot(dvec3_sub(tip, triangle->frame.origin), down);
    if (past <= depth)
        return false;
    dvec3 line = dvec3_sub(tip, middle), first = dvec3_sub(triangle->frame.origin, middle);
    double least = INFINITY, greatest = -INFINITY;
    for (int i = 0; i < 3; i++) {
        dvec3 from = dvec3_add(first, triangle->frame.axis[i]);
        dvec3 to = dvec3_add(first, triangle->frame.axis[(i + 1) % 3]);
        double side = dvec3_dot(line, dvec3_cross(from, to));
        least = double_min(least, side);
        greatest = double_max(greatest, side);
    }
    still_vec3 at = dvec3_narrow(dvec3_add_scaled(dvec3_sub(tip, origin), down, -past));
    *found = (patch){.normal = normal, .count = 1, .points = {{at, (float)-past}}};
    return least >= 0 || greatest <= 0;
}

static bool is_curved(const convex *piece)
{
    return piece->radius > 0 || piece->core == CORE_OVAL || piece->core == CORE_CYLINDER ||
           piece->core == CORE_CONE;
}

/* A curved surface goes on past the point that is touched, so three points around that one stand
 * for it. */
static void surround_point(const convex *b, const patch *found, dvec3 origin, patch *feature)
{
    static const float leans[PATCH_POINTS - 1][2] = {{1, 0}, {-0.5f, 0.87f}, {-0.5f, -0.87f}};
    still_vec3 across[2];
    perpendiculars(found->normal, &across[0], &across[1]);
    *feature =
        (patch){.normal = found->normal, .count = PATCH_POINTS, .points = {found->points[0]}};
    for (int i = 0; i < PATCH_POINTS - 1; i++) {
        still_vec3 lean =
            vec3_add_scaled(vec3_scale(across[0], leans[i][0]), across[1], leans[i][1]);
        dvec3 at =
            STILL_ISA_PICK(still_convex_support)(b, vec3_widen(vec3_sub(lean, found->normal)));
        feature->points[i + 1] = (patch_point){dvec3_narrow(dvec3_sub(at, origin)), INFINITY};
    }
}

void still_feature_under(const convex *b, const patch *found, dvec3 origin, float spacing,
                         patch *feature)
{
    if (is_curved(b)) {
        surround_point(b, found, origin, feature);
        return;
    }
    face flat;
    STILL_ISA_PICK(still_face_towards)(b, vec3_widen(vec3_negate(found->normal)), origin, &flat);
    patch_point points[FACE_CORNERS + 1] = {found->points[0]};
    uint32_t count = 1;
    for (uint32_t i = 0; i < flat.count; i++) {
        still_vec3 offset = vec3_sub(flat.corners[i], points[0].at);
        if (vec3_dot(offset, found->normal) <= FLAT_SINE * vec3_length(offset))
            points[count++] = (patch_point){flat.corners[i], INFINITY};
    }
    feature->normal = found->normal;
    still_patch_keep(feature, points, count, spacing);
}
