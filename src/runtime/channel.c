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

void channel_send(Channel *channel, void *item, const char *what)
{
    ASSERT(item);
    Runtime *runtime = channel->runtime;
    while (channel->count == channel->capacity)
        condition_wait(runtime, &channel->has_room, what);

    size_t position = (channel->oldest + channel->count) % channel->capacity;
    channel->ring[position] = (Slot){item, runtime->lineage->cause};
    channel->count++;
    condition_broadcast(runtime, &channel->has_item);
}

void *channel_receive(Channel *channel, const char *what)
{
    Runtime *runtime = channel->runtime;
    while (channel->count == 0)
        condition_wait(runtime, &channel->has_item, what);

    Slot slot = channel->ring[channel->oldest];
    channel->oldest = (channel->oldest + 1) % channel->capacity;
    channel->count--;
    runtime->lineage->cause = slot.cause;
    condition_broadcast(runtime, &channel->has_room);
    return slot.item;
}
