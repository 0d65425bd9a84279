/* The protocol of snapshot/channel, for spin: every interleaving of one publisher, which may roll
 * back at any publish, with two readers. Steps are sequentially consistent here; the memory orders
 * are left to the threaded tests under ThreadSanitizer.
 *
 * FAULT seeds a mistake that the search must find:
 *   1  a place is reused without waiting for its readers
 *   2  a reader trusts an entry that was replaced after it began
 *   3  entries are retired before the commit, so that readers wait for the publisher
 *   4  the counts are compared without regard to their wrap */
#define PUBLISHES 4
#define TICKS 3
#define HISTORY 1
#define DOORS (HISTORY + 1)
#define LATEST DOORS
#define PLACES (PUBLISHES + 1)
#define NOWHERE 0
#define NEVER 255
/* The least modulus above the number of readers. */
#define WRAP 3

typedef Place {
    byte snapshot, tick, serial = NEVER, position, oldest, left, entered;
    bool retired
};
Place places[PLACES];
byte door_index[DOORS + 1], door_count[DOORS + 1];

/* What only the model knows: the snapshot that the history has for each tick, and who is where. */
byte truth[TICKS], inside[PLACES], readers_done;

inline enter(through, index) {
    index = door_index[through];
    door_count[through] = (door_count[through] + 1) % WRAP;
    inside[index]++
}

inline leave(index) {
    places[index].left = (places[index].left + 1) % WRAP;
    inside[index]--;
    index = NOWHERE
}

inline change_door(d, index) {
    old = door_index[d];
    places[old].entered = (places[old].entered + door_count[d]) % (FAULT == 4 -> NEVER : WRAP);
    door_index[d] = index;
    door_count[d] = 0
}

inline retire(first, end) {
    for (i : first .. end - 1) {
        atomic { change_door(i % DOORS, NOWHERE); places[old].retired = true }
    }
}

inline retire_dropped() {
    retire(places[previous].oldest, places[next].oldest);
    retire(places[next].position, places[previous].position + 1)
}

/* One step, since no reader can enter a retired place and `left` only catches up. */
inline reclaim() {
    atomic {
        for (i : 1 .. PLACES - 1) {
            if
            :: places[i].retired && (FAULT == 1 || places[i].left == places[i].entered) ->
                assert(inside[i] == 0);
                places[i].retired = false;
                places[i].snapshot = 0
            :: else
            fi
        }
        i = 0
    }
}

inline prepare() {
    previous = door_index[LATEST];
    next = 1;
    do
    :: places[next].snapshot -> next++
    :: else -> break
    od;
    places[next].snapshot = count;
    places[next].serial = count;
    places[next].tick = tick;
    i = places[previous].position;
    if
    :: previous == NOWHERE
    :: previous != NOWHERE && places[previous].tick < tick -> i++
    :: else ->
        do
        :: i > places[previous].oldest && places[door_index[(i - 1) % DOORS]].tick >= tick -> i--
        :: else -> break
        od
    fi;
    places[next].position = i;
    places[next].oldest = places[previous].oldest + (i - places[previous].oldest > HISTORY)
}

/* Drops this tick and the later ones, and all but the last HISTORY of the earlier ones. */
inline record_truth() {
    old = 0;
    for (i : 1 .. TICKS) {
        old = old + (TICKS - i < tick && truth[TICKS - i] != 0);
        truth[TICKS - i] = (TICKS - i < tick && old <= HISTORY -> truth[TICKS - i] : 0)
    }
    truth[tick] = count
}

active proctype publisher()
{
    byte count, tick, previous, next, old, i;
    for (count : 1 .. PUBLISHES) {
        atomic { select (tick : 0 .. TICKS - 1); atomic { prepare() } }
        if
        :: previous != NOWHERE ->
            atomic { change_door(places[previous].position % DOORS, previous) }
            if
            :: FAULT == 3 -> retire_dropped()
            :: else
            fi
        :: else
        fi;
        atomic { change_door(LATEST, next); record_truth(); old = 0; i = 0 }
        if
        :: previous != NOWHERE && FAULT != 3 -> retire_dropped()
        :: else
        fi;
        reclaim()
    }

    /* Nothing stays pinned once the readers are gone. */
    readers_done == 2;
    reclaim();
    for (i : 1 .. PLACES - 1) {
        assert(!places[i].retired)
    }
}

/* still_channel_at, which for the latest tick takes the steps of still_channel_latest. The second
 * reader only asks for that one, which keeps the search small. */
active [2] proctype reader()
{
    byte tick, latest, entry, position, expected, found;
again:
    atomic {
        enter(LATEST, latest);
        assert(latest != NOWHERE || truth[0] + truth[1] + truth[2] == 0);
        if
        :: _pid == 1 -> select (tick : 0 .. TICKS - 1)
        :: else -> tick = places[latest].tick
        fi;
        expected = truth[tick];
        position = places[latest].oldest
    }
    do
    :: places[latest].tick > tick && position < places[latest].position ->
        atomic { enter(position % DOORS, entry) }
        if
        :: FAULT != 2 && places[entry].serial >= places[latest].serial ->
            atomic { assert(door_index[LATEST] != latest); leave(entry); leave(latest) }
            goto again
        :: else ->
            atomic {
                found = (places[entry].tick == tick -> places[entry].snapshot : found);
                leave(entry);
                position++
            }
        fi
    :: else -> break
    od;
    atomic {
        found = (places[latest].tick == tick -> places[latest].snapshot : found);
        assert(found == expected);
        leave(latest);
        tick = 0; position = 0; expected = 0; found = 0;
        readers_done++
    }
}
