/* The publisher's side of the channel. */
#include "snapshot/channel/channel.h"

#include "index/base/error.h"

static size_t block_size(const still_channel *channel, uint32_t block)
{
    /* The first also holds the history, the latest, its successor and NOWHERE. */
    return ((size_t)SPARE_PLACES << block) + (block ? 0 : channel->history + 3);
}

static void list_place(still_channel *channel, uint32_t *list, uint32_t index)
{
    channel_place(channel, index)->next = *list;
    *list = index;
}

static bool add_block(still_channel *channel)
{
    uint32_t block = channel->block_count;
    if (block == PLACE_BLOCKS)
        return false;
    size_t size = block_size(channel, block);
    place *places = still_allocate(&channel->allocator, size, sizeof *places);
    if (!places)
        return false;

    channel->blocks[channel->block_count++] = places;
    /* NOWHERE is listed first of all, and so ends the list. */
    for (uint32_t offset = 0; offset < size; offset++) {
        places[offset] = (place){.serial = UINT64_MAX};
        list_place(channel, &channel->free, block << PLACE_OFFSET_BITS | offset);
    }
    return true;
}

static bool add_doors(still_channel *channel)
{
    channel->past = still_allocate(&channel->allocator, channel->history + 1, sizeof(door));
    if (!channel->past)
        return false;
    for (uint32_t i = 0; i <= channel->history; i++)
        atomic_init(&channel->past[i], NOWHERE);
    return true;
}

still_channel *still_channel_create(const still_channel_desc *desc, still_error *error)
{
    still_channel_desc wanted = desc ? *desc : (still_channel_desc){0};
    still_allocator allocator;
    if (still_allocator_adopt(wanted.allocator, &allocator, error))
        return NULL;
    if (wanted.history > STILL_MAX_HISTORY) {
        still_error_write(error, STILL_OVER_LIMIT, "a history of %lu snapshots is more than %u",
                          (unsigned long)wanted.history, STILL_MAX_HISTORY);
        return NULL;
    }

    still_channel *channel = still_allocate(&allocator, 1, sizeof *channel);
    if (channel)
        *channel = (still_channel){.history = wanted.history, .allocator = allocator};
    if (!channel || !add_doors(channel) || !add_block(channel)) {
        still_channel_destroy(channel);
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    succeed(error);
    return channel;
}

void still_channel_destroy(still_channel *channel)
{
    if (!channel)
        return;
    still_allocator allocator = channel->allocator;
    for (uint32_t block = 0; block < channel->block_count; block++) {
        size_t size = block_size(channel, block);
        for (size_t offset = 0; offset < size; offset++)
            still_snapshot_release(channel->blocks[block][offset].snapshot);
        still_deallocate(&allocator, channel->blocks[block], size, sizeof(place));
    }
    still_deallocate(&allocator, channel->past, channel->history + 1, sizeof(door));
    still_deallocate(&allocator, channel, 1, sizeof *channel);
}

/* Only the publisher changes where a door leads, so it need not enter. */
static uint32_t door_index(door *d)
{
    return (uint32_t)atomic_load_explicit(d, memory_order_relaxed);
}

/* Returns where the door led. Releases the new place's contents to place_enter, and the commit of
 * this publish to a reader that finds an entry gone and starts again. */
static uint32_t change_door(still_channel *channel, door *d, uint32_t index)
{
    uint64_t word = atomic_exchange_explicit(d, index, memory_order_release);
    channel_place(channel, (uint32_t)word)->entered += (uint32_t)(word >> DOOR_COUNT_SHIFT);
    return (uint32_t)word;
}

/* Takes the positions from `first` up to `end` out of the history. */
static void retire(still_channel *channel, uint64_t first, uint64_t end)
{
    for (uint64_t position = first; position < end; position++) {
        uint32_t index = change_door(channel, channel_past(channel, position), NOWHERE);
        list_place(channel, &channel->retired, index);
    }
}

/* Frees the retired places that every reader has left. */
static void reclaim(still_channel *channel)
{
    for (uint32_t *link = &channel->retired; *link != NOWHERE;) {
        uint32_t index = *link;
        place *retired = channel_place(channel, index);
        if (atomic_load_explicit(&retired->left, memory_order_acquire) != retired->entered) {
            link = &retired->next;
            continue;
        }
        *link = retired->next;
        still_snapshot_release(retired->snapshot);
        retired->snapshot = NULL;
        list_place(channel, &channel->free, index);
    }
}

/* The position after the last entry whose tick is below `tick`. */
static uint64_t position_for(const still_channel *channel, const place *latest, uint64_t tick)
{
    if (latest->stamp.tick < tick)
        return latest->position + 1;
    uint64_t position = latest->position;
    while (position > latest->oldest &&
           channel_place(channel, door_index(channel_past(channel, position - 1)))->stamp.tick >=
               tick)
        position--;
    return position;
}

/* Puts the place at `index` after the latest, or in place of the entries that it rolls back.
 * Readers see all of that happen at once, when the latest door changes. */
static void supersede(still_channel *channel, uint32_t index)
{
    uint32_t previous_index = door_index(&channel->latest);
    const place *previous = channel_place(channel, previous_index);
    place *next = channel_place(channel, index);
    next->position = position_for(channel, previous, next->stamp.tick);
    next->oldest = previous->oldest + (next->position - previous->oldest > channel->history);

    change_door(channel, channel_past(channel, previous->position), previous_index);
    change_door(channel, &channel->latest, index);
    retire(channel, previous->oldest, next->oldest);
    retire(channel, next->position, previous->position + 1);
}

still_status still_channel_publish(still_channel *channel, const still_snapshot *snapshot)
{
    if (!channel || !still_snapshot_retain(snapshot))
        return STILL_INVALID_ARGUMENT;
    reclaim(channel);
    if (channel->free == NOWHERE && !add_block(channel)) {
        still_snapshot_release(snapshot);
        return STILL_OUT_OF_MEMORY;
    }

    uint32_t index = channel->free;
    place *next = channel_place(channel, index);
    channel->free = next->next;
    next->snapshot = snapshot;
    next->stamp = still_snapshot_stamp(snapshot);
    next->serial = channel->publish_count++;
    if (next->serial == 0)
        change_door(channel, &channel->latest, index);
    else
        supersede(channel, index);
    reclaim(channel);
    return STILL_OK;
}
