/* The consumer's end of a stream from another node. */
#pragma once

#include "dist/flow/pipe.h"
#include "runtime/rpc.h"

typedef enum InboxState {
    INBOX_WAITING,
    INBOX_ATTACHED,
    INBOX_ENDED,
} InboxState;

typedef struct Inbox {
    const FlowContext *flow;
    const StreamSpec *spec;
    Pipe *pipe;
    InboxState state;
    Condition has_room;
    Condition has_ended;
    uint64_t rows_received;
    bool is_draining;
} Inbox;

typedef LIST(Inbox *) InboxList;

Inbox *inbox_create(const FlowContext *flow, TypeIdList types, const StreamSpec *stream);

/* Feeds a waiting inbox from a stream whose header is read. The flow may be gone on return. */
void inbox_receive(Inbox *inbox, RpcStream *stream);

/* Waits for the inbox to end, and fails it if it is still waiting at the deadline. */
void inbox_await_end(Inbox *inbox, Nanoseconds attach_deadline);
