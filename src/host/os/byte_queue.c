#include "host/os/byte_queue.h"

enum {
    LEAST_CAPACITY = 1024,
    MOST_IDLE_CAPACITY = 128 * 1024,
};

/* Leaves as much room as it copies, so that copying stays in proportion to what is appended. */
static void make_room(ByteQueue *queue, size_t added)
{
    size_t capacity = MAX(2 * queue->size + added, LEAST_CAPACITY);
    uint8_t *memory = heap_allocate(queue->heap, capacity);
    if (queue->size > 0)
        memcpy(memory, queue->memory + queue->start, queue->size);
    heap_free(queue->heap, queue->memory);
    *queue = (ByteQueue){queue->heap, memory, capacity, .size = queue->size};
}

void byte_queue_append(ByteQueue *queue, Bytes bytes)
{
    if (bytes.size == 0)
        return;
    if (bytes.size > queue->capacity - queue->start - queue->size)
        make_room(queue, bytes.size);
    memcpy(queue->memory + queue->start + queue->size, bytes.data, bytes.size);
    queue->size += bytes.size;
}

Bytes byte_queue_peek(const ByteQueue *queue)
{
    return queue->size > 0 ? (Bytes){queue->memory + queue->start, queue->size} : (Bytes){0};
}

void byte_queue_drop(ByteQueue *queue, size_t size)
{
    ASSERT(size <= queue->size);
    queue->size -= size;
    queue->start = queue->size > 0 ? queue->start + size : 0;
    if (queue->size == 0 && queue->capacity > MOST_IDLE_CAPACITY)
        byte_queue_clear(queue);
}

void byte_queue_clear(ByteQueue *queue)
{
    heap_free(queue->heap, queue->memory);
    *queue = (ByteQueue){.heap = queue->heap};
}
