#include "kv/range/oracle.h"

#include "kv/range/proposal.h"
#include "runtime/event.h"

#define RESERVED_KEY COUNTER_PREFIX "timestamps"

enum {
    WINDOW_TIMESTAMPS = 1 << 16
};

/*
 * TXN-2, TXN-3: a new leader abandons the old one's window, so timestamps never repeat. Not knowing
 * whether the old one saw the catalog change, it assumes so.
 */
static bool reserve_window(Replica *replica, Arena *arena)
{
    TimestampWindow *window = &replica->window;
    uint64_t term = raft_term(replica->raft);
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_INCREMENT, bytes_of_text(RESERVED_KEY));
    request->amount = WINDOW_TIMESTAMPS;
    window->is_reserving = true;
    const Findings *findings = propose_write(replica, arena, request);
    window->is_reserving = false;
    condition_broadcast(replica->ranges->runtime, &replica->changed);
    if (!findings)
        return false;

    window->end = number_of(kv_row_value(findings->rows[0]));
    window->last = window->end - WINDOW_TIMESTAMPS + 1;
    if (window->term != term)
        window->catalog_version = window->last;
    window->term = term;
    EVENT(replica->ranges->runtime, "timestamps-reserved", NUMBER_FIELD("first", window->last));
    return true;
}

static bool has_timestamps(const Replica *replica)
{
    const TimestampWindow *window = &replica->window;
    return window->term == raft_term(replica->raft) && window->last < window->end;
}

/* TXN-1: snapshots with no commit between them are equal, so one confirmation serves them all. */
bool oracle_answer(Replica *replica, Arena *arena, const RangeRequest *request,
                   RangeResponse *response)
{
    TimestampWindow *window = &replica->window;
    while (!has_timestamps(replica)) {
        if (!(window->is_reserving ? replica_await_turn(replica, "timestamps", NO_DEADLINE)
                                   : reserve_window(replica, arena)))
            return false;
    }
    window->last += request->amount > 0;
    response->timestamp = window->last;
    EVENT(replica->ranges->runtime, "timestamp-given", NUMBER_FIELD("timestamp", window->last),
          NUMBER_FIELD("term", raft_term(replica->raft)),
          TEXT_FIELD("for", request->amount > 0 ? "commit" : "snapshot"));
    response->catalog_version = window->catalog_version;
    if (request->changes_catalog)
        window->catalog_version = window->last;
    liveness_note_timestamp(replica->ranges->liveness, window->last);
    return true;
}
