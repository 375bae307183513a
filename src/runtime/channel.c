#include "runtime/channel.h"

#include "runtime/state.h"

typedef struct Slot {
    void *item;
    uint64_t cause;
} Slot;

struct Channel {
    Runtime *runtime;
    Slot *ring;
    size_t capacity;
    size_t oldest;
    size_t count;
    bool is_closed;
    Condition has_room;
    Condition has_item;
};

Channel *channel_create(Runtime *runtime, Arena *arena, size_t capacity)
{
    ASSERT(capacity > 0);
    Channel *channel = NEW(arena, Channel);
    channel->runtime = runtime;
    channel->ring = NEW_ARRAY(arena, Slot, capacity);
    channel->capacity = capacity;
    return channel;
}

bool channel_send(Channel *channel, void *item, const char *what)
{
    ASSERT(item);
    Runtime *runtime = channel->runtime;
    while (channel_is_full(channel) && !channel->is_closed)
        condition_wait(runtime, &channel->has_room, what);
    if (channel->is_closed)
        return false;

    size_t position = (channel->oldest + channel->count) % channel->capacity;
    channel->ring[position] = (Slot){item, runtime->lineage->cause};
    channel->count++;
    condition_broadcast(runtime, &channel->has_item);
    return true;
}

void *channel_receive(Channel *channel, const char *what)
{
    Runtime *runtime = channel->runtime;
    while (channel->count == 0 && !channel->is_closed)
        condition_wait(runtime, &channel->has_item, what);
    if (channel->count == 0)
        return NULL;

    Slot slot = channel->ring[channel->oldest];
    channel->oldest = (channel->oldest + 1) % channel->capacity;
    channel->count--;
    runtime->lineage->cause = slot.cause;
    condition_broadcast(runtime, &channel->has_room);
    return slot.item;
}

void channel_close(Channel *channel)
{
    channel->is_closed = true;
    condition_broadcast(channel->runtime, &channel->has_room);
    condition_broadcast(channel->runtime, &channel->has_item);
}

bool channel_is_full(const Channel *channel)
{
    return channel->count == channel->capacity;
}
