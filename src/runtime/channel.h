/* A bounded queue of pointers between the fibers of one node. It owns nothing that it carries. */
#pragma once

#include "runtime/fiber.h"

typedef struct Channel Channel;

Channel *channel_create(Runtime *runtime, Arena *arena, size_t capacity);

/* Waits while the channel is full. False, with nothing sent, once it is closed. */
bool channel_send(Channel *channel, void *item, const char *what);

/* Waits while the channel is empty. NULL once it is closed and empty. */
void *channel_receive(Channel *channel, const char *what);

/* Either side may close, more than once. What was sent can still be received. */
void channel_close(Channel *channel);

bool channel_is_full(const Channel *channel);
