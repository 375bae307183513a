/* What explains an event: its cause, its fiber, and the thing that it is about. */
#pragma once

#include "runtime/event.h"

/*
 * SIM-19: work that waits in a queue keeps the cause of whoever queued it, and the fiber that does
 * the work adopts that. Call the second from a fiber.
 */
uint64_t lineage_cause(const Runtime *runtime);
void lineage_adopt_cause(Runtime *runtime, uint64_t cause);

/*
 * Lets observers look at the subject of the very next event, such as a message or a plan. The
 * event's kind says what type it has. It is not hashed, so showing it changes no run.
 */
void lineage_exhibit(Runtime *runtime, const void *exhibit);

/* The exhibit of `message-sent`. */
typedef struct FrameExhibit {
    const void *message; /* a ProtobufCMessage: the frame's, or its error, or NULL */
    uint64_t stream;     /* among those that its caller has opened */
    bool is_from_caller;
} FrameExhibit;

typedef struct EventOrigin {
    uint64_t fiber;         /* unique on its node; 0 for a delivery, or for the host's own doing */
    const char *fiber_name; /* a literal; NULL if there is no fiber */
    uint64_t fiber_cause;   /* the event that led to the spawning of the fiber, or 0 */
    bool is_daemon;
    const void *exhibit; /* may be NULL */
} EventOrigin;

/* Only for an observer, while it is being told of the event. */
EventOrigin event_origin(const Event *event);
