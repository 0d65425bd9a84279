/* A contact is only as stiff as the lighter of its bodies is heavy, so a box under a thousand times
 * its mass would be crushed flat. While a body is squeezed by a far heavier one, the solver gives
 * it more inertia, though no more weight. Beside the forces that hold it, that changes little. */
#include "lib/step/stepper.h"

/* The solver sees no body bear more than this many times its mass. */
#define MAX_MASS_RATIO 25.0f
/* In m/s^2. On its way to that ratio, a body takes the mass whose weight under this gravity is the
 * force that squeezes it, and so is ready before the whole load has come on. */
#define READY_GRAVITY 10.0f
/* What a step leaves of a burden that has eased, so that it lasts through a bounce. */
#define BURDEN_KEPT 0.8f

static float heft(const rigid *body)
{
    return float_max(body->mass.mass, body->burden);
}

/* Never more than the heaviest body behind it, so bodies of like mass are left alone. */
static float burden_of(const stepper *s, uint32_t slot)
{
    still_vec3 net = VEC3_ZERO;
    float total = 0, heaviest = 0;
    for (uint32_t link = s->rigids.at[slot].first_pair; link != NONE; link = next_pair(s, link)) {
        const pair *p = linked_pair(s, link);
        uint32_t partner = pair_partner(s, link);
        for (uint32_t i = 0; i < p->manifold_count; i++) {
            const manifold *m = &s->manifolds.at[p->first_manifold + i];
            net = vec3_add_scaled(net, m->normal, link % 2 ? m->step_impulse : -m->step_impulse);
            total += m->step_impulse;
            if (slot_is_dynamic(s->world, partner))
                heaviest = float_max(heaviest, heft(&s->rigids.at[partner]));
        }
    }
    float squeeze = (total - vec3_length(net)) / (2 * s->seconds);
    float pressing = squeeze * (MAX_MASS_RATIO / READY_GRAVITY);
    return float_min(float_max(pressing, BURDEN_KEPT * s->rigids.at[slot].burden), heaviest);
}

void still_burdens_update(stepper *s)
{
    for (size_t i = 0; i < s->contacts.count; i++) {
        for (int side = 0; side < 2; side++) {
            mover *own = &s->movers.at[s->contacts.at[i].movers[side]];
            const mover *other = &s->movers.at[s->contacts.at[i].movers[!side]];
            if (own->is_dynamic && other->is_dynamic && own->burden == 0 &&
                heft(&s->rigids.at[other->slot]) >
                    MAX_MASS_RATIO * s->rigids.at[own->slot].mass.mass)
                own->burden = float_max(FLT_MIN, burden_of(s, own->slot));
        }
    }
}

float still_solver_mass(const rigid *body)
{
    return float_max(body->mass.mass, body->burden / MAX_MASS_RATIO);
}
