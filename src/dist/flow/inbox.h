/* The consumer's end of a stream from another node. */
#pragma once

#include "dist/flow/pipe.h"
#include "runtime/rpc.h"

typedef enum InboxState {
    INBOX_WAITING,
    INBOX_ATTACHED,
    INBOX_ENDED,
} InboxState;

/* The inbound streams of a flow that have yet to end. */
typedef struct PendingStreams {
    size_t count;
    Condition have_ended;
} PendingStreams;

typedef struct Inbox {
    const FlowContext *flow;
    const StreamSpec *spec;
    PendingStreams *pending; /* which counts this one until it ends */
    Pipe *pipe;
    InboxState state;
    RpcStream *stream; /* while it is attached */
    Condition has_room;
    Condition has_ended;
    uint64_t rows_received;
    bool is_draining;
} Inbox;

typedef LIST(Inbox *) InboxList;

Inbox *inbox_create(const FlowContext *flow, TypeIdList types, const StreamSpec *stream,
                    PendingStreams *pending);

/*
 * Feeds a waiting inbox from a stream whose header is read. If the stream breaks, the inbox ends
 * with the error that is returned. The flow may be gone at the next yield.
 */
Error *inbox_receive(Inbox *inbox, RpcStream *stream);

/* Fails if the stream has not arrived by the deadline, and may wait until then. */
Error *inbox_check_arrival(Inbox *inbox, Nanoseconds deadline);

/* For a flow that has been cancelled. Returns whether the inbox had yet to end. */
bool inbox_cancel(Inbox *inbox);
