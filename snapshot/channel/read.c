/* The readers' side of the channel. */
#include "snapshot/channel/channel.h"

#include <math.h>

/* A tick and a fraction of one, or a time. */
typedef struct moment {
    bool by_time;
    uint64_t tick;
    double part; /* the fraction, or the time */
} moment;

/* How long after `stamp` the moment comes. The sign is exact. */
static double time_since(const moment *m, still_stamp stamp)
{
    if (m->by_time)
        return m->part == stamp.time ? 0 : m->part - stamp.time;
    return m->part + (m->tick >= stamp.tick ? (double)(m->tick - stamp.tick)
                                            : -(double)(stamp.tick - m->tick));
}

/* The places that a search is inside. `before` and `after` are NULL until one is found. */
typedef struct visit {
    place *latest, *before, *after;
} visit;

static void replace(place **held, place *next)
{
    if (*held)
        place_leave(*held);
    *held = next;
}

/* Bisects the history that ended in v->latest, which is later than the moment. Fails if a publish
 * has since taken out an entry that it needs. Whatever stands there then is no older than
 * v->latest, which is how it can tell. */
static bool bisect(const still_channel *channel, const moment *m, visit *v)
{
    uint64_t low = v->latest->oldest, high = v->latest->position;
    /* Where the tick is if there are no gaps, which makes the usual search one step. */
    uint64_t ticks_back = v->latest->stamp.tick - m->tick;
    uint64_t probe = !m->by_time && ticks_back <= high - low ? high - ticks_back : low;

    for (; low < high; probe = low + (high - low) / 2) {
        place *entry = place_enter(channel, channel_past(channel, probe));
        if (entry->serial >= v->latest->serial) {
            place_leave(entry);
            return false;
        }
        double since = time_since(m, entry->stamp);
        replace(since >= 0 ? &v->before : &v->after, entry);
        if (since == 0)
            break;
        if (since > 0)
            low = probe + 1;
        else
            high = probe;
    }
    return true;
}

/* Retains `before`, and with `both` its neighbour too. Alone, it must be the very moment. */
static still_status take(const moment *m, const place *before, const place *after, bool both,
                         still_bracket *bracket)
{
    if (!before)
        return STILL_EXPIRED;
    double since = time_since(m, before->stamp);
    if (since != 0 && !both)
        return STILL_EXPIRED;

    bracket->before = still_snapshot_retain(before->snapshot);
    if (both)
        bracket->after = still_snapshot_retain(since == 0 ? before->snapshot : after->snapshot);
    /* fmin drops the NaN that a stamp with no finite time would give. */
    if (since != 0)
        bracket->blend = (float)fmin(since / (since - time_since(m, after->stamp)), 1);
    return STILL_OK;
}

/* Starts again only after the publisher has committed, so a stalled publisher holds nobody up. */
static still_status find(still_channel *channel, moment m, bool both, still_bracket *bracket)
{
    still_status status = STILL_OK;
    for (bool answered = false; !answered;) {
        visit v = {.latest = place_enter(channel, &channel->latest)};
        double since = time_since(&m, v.latest->stamp);
        answered = true;
        if (!v.latest->snapshot || since > 0)
            status = STILL_NOT_YET;
        else if (since == 0)
            status = take(&m, v.latest, v.latest, both, bracket);
        else if (bisect(channel, &m, &v))
            status = take(&m, v.before, v.after ? v.after : v.latest, both, bracket);
        else
            answered = false;
        replace(&v.before, NULL);
        replace(&v.after, NULL);
        place_leave(v.latest);
    }
    return status;
}

const still_snapshot *still_channel_latest(still_channel *channel)
{
    if (!channel)
        return NULL;
    place *latest = place_enter(channel, &channel->latest);
    const still_snapshot *snapshot = still_snapshot_retain(latest->snapshot);
    place_leave(latest);
    return snapshot;
}

still_status still_channel_at(still_channel *channel, uint64_t tick,
                              const still_snapshot **snapshot)
{
    if (!snapshot)
        return STILL_INVALID_ARGUMENT;
    still_bracket found = {0};
    still_status status =
        channel ? find(channel, (moment){.tick = tick}, false, &found) : STILL_INVALID_ARGUMENT;
    *snapshot = found.before;
    return status;
}

static still_status around(still_channel *channel, moment m, bool valid, still_bracket *bracket)
{
    if (!bracket)
        return STILL_INVALID_ARGUMENT;
    *bracket = (still_bracket){0};
    return channel && valid ? find(channel, m, true, bracket) : STILL_INVALID_ARGUMENT;
}

still_status still_channel_around_tick(still_channel *channel, uint64_t tick, float fraction,
                                       still_bracket *bracket)
{
    return around(channel, (moment){.tick = tick, .part = fraction}, fraction >= 0 && fraction < 1,
                  bracket);
}

still_status still_channel_around_time(still_channel *channel, double time, still_bracket *bracket)
{
    return around(channel, (moment){.by_time = true, .part = time}, !isnan(time), bracket);
}
