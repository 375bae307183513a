/*
 * The events of one run, kept for whoever wants to look back. The memory is shared with processes
 * forked after its creation, so a parent reads what its worker recorded, up to a crash.
 */
#pragma once

#include "base/list.h"
#include "runtime/event.h"

enum {
    MOST_RECORDED_EVENTS = 8 * 1000 * 1000,
};

typedef struct Recording Recording;
typedef LIST(const Event) EventList;

Recording *recording_create(void);
void recording_destroy(Recording *recording);

/* Copies the event, unless the recording is full. */
void recording_add(Recording *recording, const Event *event);

/* In order, so event n is at n - 1. They last as long as the recording. */
EventList recording_events(const Recording *recording);

/* Whether later events were left out. */
bool recording_is_full(const Recording *recording);
