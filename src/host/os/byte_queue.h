/* Bytes that wait their turn. Start one with `ByteQueue queue = {.heap = heap}`. */
#pragma once

#include "base/bytes.h"

typedef struct ByteQueue {
    Heap *heap;
    uint8_t *memory;
    size_t capacity;
    size_t start;
    size_t size;
} ByteQueue;

void byte_queue_append(ByteQueue *queue, Bytes bytes);

/* Borrows the contents, until the queue next changes. */
Bytes byte_queue_peek(const ByteQueue *queue);

/* Drops the oldest `size` bytes. */
void byte_queue_drop(ByteQueue *queue, size_t size);

/* Drops everything, and frees the memory. The queue can be used again. */
void byte_queue_clear(ByteQueue *queue);
