/* A bounded queue of pointers between the fibers of one node. It owns nothing that it carries. */
#pragma once

#include "runtime/fiber.h"

typedef struct Channel Channel;

Channel *channel_create(Runtime *runtime, Arena *arena, size_t capacity);

/* Waits while the channel is full. */
void channel_send(Channel *channel, void *item, const char *what);

/* Waits while the channel is empty. */
void *channel_receive(Channel *channel, const char *what);
