#include "harness/trace/recording.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>

#define FIELD_SPACE_BYTES (UINT64_C(4) << 30)

/* Address space, which costs memory only where it is touched. */
struct Recording {
    size_t count;
    size_t space_used;
    bool is_full;
    Event events[MOST_RECORDED_EVENTS];
    alignas(EventField) uint8_t space[FIELD_SPACE_BYTES];
};

Recording *recording_create(void)
{
    void *memory = mmap(NULL, sizeof(Recording), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT(memory != MAP_FAILED);
    return memory;
}

void recording_destroy(Recording *recording)
{
    (void)munmap(recording, sizeof *recording);
}

static size_t space_needed(const Event *event)
{
    size_t size = event->field_count * sizeof(EventField);
    for (size_t i = 0; i < event->field_count; i++)
        size += event->fields[i].bytes.size;
    return (size + alignof(EventField) - 1) / alignof(EventField) * alignof(EventField);
}

/* The names of kinds and fields are literals, which are at one address in both processes. */
void recording_add(Recording *recording, const Event *event)
{
    size_t size = space_needed(event);
    recording->is_full |= recording->count == MOST_RECORDED_EVENTS ||
                          size > FIELD_SPACE_BYTES - recording->space_used;
    if (recording->is_full)
        return;

    EventField *fields = (EventField *)(recording->space + recording->space_used);
    uint8_t *next = (uint8_t *)(fields + event->field_count);
    for (size_t i = 0; i < event->field_count; i++) {
        fields[i] = event->fields[i];
        if (fields[i].bytes.size > 0)
            fields[i].bytes.data = memcpy(next, fields[i].bytes.data, fields[i].bytes.size);
        next += fields[i].bytes.size;
    }
    recording->space_used += size;
    recording->events[recording->count] = *event;
    recording->events[recording->count].fields = fields;
    recording->count++;
}

EventList recording_events(const Recording *recording)
{
    return (EventList){.items = recording->events, .count = recording->count};
}

bool recording_is_full(const Recording *recording)
{
    return recording->is_full;
}
