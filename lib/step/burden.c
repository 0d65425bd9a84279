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

/* A body's own mass, or the greater one that it passes on. */
static burden heft(const stepper *s, uint32_t slot)
{
    const rigid *body = &s->rigids.at[slot];
    return body->burden.mass > body->mass.mass ? body->burden : (burden){body->mass.mass, slot};
}

/* Never more than the heaviest body behind it, so bodies of like mass are left alone. */
static burden burden_of(const stepper *s, uint32_t slot)
{
    still_vec3 net = VEC3_ZERO;
    float total = 0;
    burden heaviest = {0};
    for (uint32_t link = s->rigids.at[slot].first_pair; link != NONE; link = next_pair(s, link)) {
        const pair *p = linked_pair(s, link);
        uint32_t partner = pair_partner(s, link);
        for (uint32_t i = 0; i < p->manifold_count; i++) {
            const manifold *m = &s->manifolds.at[p->first_manifold + i];
            net = vec3_add_scaled(net, m->normal, link % 2 ? m->step_impulse : -m->step_impulse);
            total += m->step_impulse;
            if (slot_is_dynamic(s->world, partner) && heft(s, partner).mass > heaviest.mass)
                heaviest = heft(s, partner);
        }
    }
    float squeeze = (total - vec3_length(net)) / (2 * s->seconds);
    float pressing = float_max(squeeze * (MAX_MASS_RATIO / READY_GRAVITY),
                               BURDEN_KEPT * s->rigids.at[slot].burden.mass);
    return (burden){float_min(float_max(pressing, FLT_MIN), heaviest.mass), heaviest.source};
}

float still_solver_mass(const rigid *body)
{
    return float_max(body->mass.mass, body->burden.mass / MAX_MASS_RATIO);
}

/* The momentum that the added inertia took goes to the heavy body, so that none is lost. That body
 * may have gone, and a lighter one have its slot. */
static void return_momentum(stepper *s, const mover *m)
{
    const rigid *body = &s->rigids.at[m->slot];
    float added = still_solver_mass(body) - body->mass.mass;
    const rigid *source = &s->rigids.at[body->burden.source];
    if (added == 0 || source->mover == FIXED_MOVER || source->mass.mass < body->burden.mass)
        return;
    mover *heavy = &s->movers.at[source->mover];
    still_vec3 gained = vec3_sub(m->velocity, s->world->dynamics[m->slot].linear_velocity);
    heavy->velocity =
        vec3_add_scaled(heavy->velocity, vec3_mul(gained, heavy->inverse_mass), added);
}

void still_burdens_update(stepper *s)
{
    for (size_t i = 1; i < s->movers.count; i++)
        if (s->movers.at[i].is_dynamic)
            return_momentum(s, &s->movers.at[i]);
    for (size_t i = 0; i < s->contacts.count; i++) {
        for (int side = 0; side < 2; side++) {
            mover *own = &s->movers.at[s->contacts.at[i].movers[side]];
            const mover *other = &s->movers.at[s->contacts.at[i].movers[!side]];
            if (own->is_dynamic && other->is_dynamic && own->burden.mass == 0 &&
                heft(s, other->slot).mass > MAX_MASS_RATIO * s->rigids.at[own->slot].mass.mass)
                own->burden = burden_of(s, own->slot);
        }
    }
}
