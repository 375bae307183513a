#include "kv/range/service.h"

#include "kv/range/administer.h"
#include "kv/range/chores.h"
#include "kv/range/evaluate.h"
#include "kv/range/oracle.h"
#include "kv/range/proposal.h"
#include "kv/range/solo.h"
#include "kv/range/testimony.h"
#include "runtime/event.h"
#include "runtime/fault.h"

#define ELECTION_PATIENCE (500 * MILLISECONDS)

enum {
    REQUEST_NS = 5000,
    ROW_NS = 200,
    BYTE_NS = 1,
};

typedef enum Need {
    NEED_NOTHING,
    NEED_CONFIRMATION,
    NEED_PROPOSAL,
    NEED_SOLO_WRITE,
} Need;

/* One request of a batch. All are started before any is awaited, so they share rounds and syncs. */
typedef struct Serving {
    Ranges *ranges;
    Arena *arena;
    RangeRequest *request;
    RangeResponse *response;
    bool is_own;      /* it comes from this node */
    Replica *replica; /* pinned, once started */
    Need need;
    Proposal proposal;
    Confirmation confirmation;
    uint64_t read_number;
} Serving;

static bool is_read(const RangeRequest *request)
{
    return request->operation <= RANGE_OPERATION__RANGE_FIND_INTENTS;
}

static bool is_write(const RangeRequest *request)
{
    return (!is_read(request) && request->operation <= RANGE_OPERATION__RANGE_EXCHANGE) ||
           request->operation == RANGE_OPERATION__RANGE_REVERT;
}

/* REPLICA-8: an earlier round speaks for it. */
static bool is_covered(const Replica *replica, const RangeRequest *request)
{
    const View *view = request->view;
    return request->operation <= RANGE_OPERATION__RANGE_SCAN && view && view->read_sequence == 0 &&
           view->timestamp <= replica->covered;
}

/* Such a read need not wait for a leader to open its term, or to hand over. */
static bool can_serve(const Replica *replica, const RangeRequest *request)
{
    return replica_is_serving(replica) ||
           (raft_is_leader(replica->raft) && !replica->tombstone && is_covered(replica, request));
}

/* REPLICA-8: addresses, which are read with no view, are only hints. */
static bool needs_confirmation(const Replica *replica, const RangeRequest *request)
{
    switch (request->operation) {
    case RANGE_OPERATION__RANGE_GET:
    case RANGE_OPERATION__RANGE_SCAN:
        return request->view && !is_covered(replica, request);
    case RANGE_OPERATION__RANGE_VALIDATE:
    case RANGE_OPERATION__RANGE_FIND_INTENTS:
    case RANGE_OPERATION__RANGE_TIMESTAMP:
        return true;
    default:
        return false;
    }
}

static void start(Serving *serving)
{
    RangeRequest *request = serving->request;
    Replica *replica = replica_holding(serving->ranges, request_first_key(request));
    if (!replica || !can_serve(replica, request) ||
        !range_holds_request(replica_range(replica), request))
        return;
    if (request->view)
        liveness_note_timestamp(serving->ranges->liveness, request->view->timestamp);
    serving->read_number = testify_read_started(replica, request);
    if (is_write(request) && serving->is_own && solo_takes(replica, request)) {
        serving->need = NEED_SOLO_WRITE;
    } else if (is_write(request)) {
        RangeCommand command = RANGE_COMMAND__INIT;
        command.write = request;
        if (!proposal_start(&serving->proposal, replica, serving->arena, &command, NULL))
            return;
        serving->need = NEED_PROPOSAL;
    } else if (needs_confirmation(replica, request) && !solo_is_confirmed(replica)) {
        serving->confirmation = confirmation_start(replica);
        serving->need = NEED_CONFIRMATION;
    }
    serving->replica = replica_pin(replica);
    if (request->view || request->operation == RANGE_OPERATION__RANGE_TIMESTAMP)
        chores_tempt(replica);
}

static bool is_in_flux(const Replica *replica, const RangeRequest *request)
{
    RaftId leader = raft_leader(replica->raft);
    return !leader || replica_range(replica)->is_frozen ||
           (leader == replica->id && !can_serve(replica, request));
}

/* An election or a merge is soon over, and waiting for it here beats asking again and again. */
static void await_leader(Serving *serving, Nanoseconds deadline)
{
    Replica *replica = replica_holding(serving->ranges, request_first_key(serving->request));
    if (!replica || !is_in_flux(replica, serving->request))
        return;
    replica_pin(replica);
    if (!raft_leader(replica->raft)) {
        raft_wake(replica_raft(replica));
        replica_schedule(replica);
    }
    while (is_in_flux(replica, serving->request) &&
           replica_await_turn(replica, "a range to have a leader", deadline))
        continue;
    replica_unpin(replica);
    start(serving);
}

static Findings *finish_write(Serving *serving)
{
    if (serving->need == NEED_PROPOSAL) {
        proposal_await(&serving->proposal);
        return serving->proposal.findings;
    }
    Findings *findings = solo_write(serving->replica, serving->arena, serving->request);
    return findings ? findings : propose_write(serving->replica, serving->arena, serving->request);
}

/* Bounds are checked again after a wait, since the range may have split meanwhile. */
static bool finish(Serving *serving)
{
    Replica *replica = serving->replica;
    const RangeRequest *request = serving->request;
    RangeResponse *response = serving->response;
    if (is_write(request)) {
        response->findings = finish_write(serving);
        return response->findings != NULL;
    }
    if (serving->need == NEED_CONFIRMATION && !confirmation_await(&serving->confirmation))
        return false;
    if (replica->tombstone || !range_holds_request(replica_range(replica), request))
        return false;
    testify_read_served(replica, request, serving->read_number);
    if (request->operation == RANGE_OPERATION__RANGE_TIMESTAMP)
        return oracle_answer(replica, serving->arena, request, response);
    if (!is_read(request))
        return administer(replica, serving->arena, request);
    response->findings = evaluate_read(replica, serving->arena, request);
    if (request->operation == RANGE_OPERATION__RANGE_FIND_INTENTS)
        solo_secure_writes(serving->ranges); /* SOLO-4 */
    return true;
}

static void describe(Serving *serving)
{
    const RangeRequest *request = serving->request;
    const Replica *replica = replica_holding(serving->ranges, request_first_key(request));
    RangeResponse *response = serving->response;
    if (!replica) {
        response->is_refused |= request->operation >= RANGE_OPERATION__RANGE_SPLIT;
        return;
    }
    const RangeDescriptor *range = replica_range(replica);
    bool is_as_believed = !response->is_refused && range->generation == request->generation &&
                          range->home == member_node(replica->id);
    if (is_as_believed && request->operation < RANGE_OPERATION__RANGE_SPLIT)
        return;
    response->range = range_copy(serving->arena, range);
    response->leader = member_node(raft_leader(replica->raft));
}

static Nanoseconds cost_of(KvRow *const *rows, size_t count)
{
    Nanoseconds cost = 0;
    for (size_t i = 0; i < count; i++)
        cost += ROW_NS + BYTE_NS * (Nanoseconds)kv_row_bytes(rows[i]);
    return cost;
}

/* The node that leads the request's range, if this one can reach it and the sender cannot; or 0. */
static NodeId hidden_leader(const Serving *serving, const RangeBatch *batch)
{
    const Replica *replica = replica_holding(serving->ranges, request_first_key(serving->request));
    NodeId leader = replica ? member_node(raft_leader(replica->raft)) : 0;
    for (size_t i = 0; i < batch->n_unreachable; i++) {
        if (batch->unreachable[i] == leader && liveness_is_live(serving->ranges->liveness, leader))
            return leader;
    }
    return 0;
}

/* RANGE-18: the relayed batch names no node as unreachable, so it goes no further. */
static bool relay(Serving *serving, const RangeBatch *batch)
{
    NodeId leader = hidden_leader(serving, batch);
    RangeBatch relayed = RANGE_BATCH__INIT;
    relayed.requests = &serving->request;
    relayed.n_requests = 1;
    RangeBatchResponse *reply = NULL;
    if (!leader || rpc_call(serving->ranges->runtime, serving->arena, leader, &range_batch_method,
                            &relayed, (void **)&reply))
        return false;
    ASSERT(reply->n_responses == 1);
    *serving->response = *reply->responses[0];
    return true;
}

/* RANGE-16 */
static void conclude(Serving *serving, Nanoseconds deadline)
{
    Runtime *runtime = serving->ranges->runtime;
    const RangeRequest *request = serving->request;
    RangeResponse *response = serving->response;
    if (!serving->replica)
        await_leader(serving, deadline);
    response->is_refused = !serving->replica || !finish(serving);
    if (serving->replica)
        replica_unpin(serving->replica);
    if (request->view && fault_fires(runtime, "range/repeat"))
        response->is_refused = true;
    if (response->is_refused) {
        response->findings = NULL;
        EVENT(runtime, "range-refused", BYTES_FIELD("key", request_first_key(request)));
    }
    describe(serving);
    const Findings *findings = response->findings;
    fiber_work(runtime, REQUEST_NS + cost_of(request->rows, request->n_rows) +
                            (findings ? cost_of(findings->rows, findings->n_rows) : 0));
}

static bool has_rows_in_order(const RangeRequest *request)
{
    for (size_t i = 1; i < request->n_rows; i++) {
        if (bytes_compare(bytes_of_field(request->rows[i - 1]->key),
                          bytes_of_field(request->rows[i]->key)) > 0)
            return false;
    }
    return request->n_rows > 0;
}

static bool names_transaction(const RangeRequest *request)
{
    return request->view && request->view->transaction.len >= sizeof(Timestamp);
}

/* RANGE-17 */
static bool is_well_formed(const Ranges *ranges, const RangeRequest *request, bool is_alone)
{
    if (request->is_reverse && request->operation != RANGE_OPERATION__RANGE_SCAN)
        return false;
    switch (request->operation) {
    case RANGE_OPERATION__RANGE_SCAN:
    case RANGE_OPERATION__RANGE_FIND_INTENTS:
    case RANGE_OPERATION__RANGE_SEAL:
    case RANGE_OPERATION__RANGE_FORGET:
        return request->n_spans > 0 && request->n_rows == 0;
    case RANGE_OPERATION__RANGE_VALIDATE:
        return request->n_spans > 0 && request->n_rows == 0 && request->view;
    case RANGE_OPERATION__RANGE_PUT:
    case RANGE_OPERATION__RANGE_INSERT:
        return has_rows_in_order(request) && names_transaction(request);
    case RANGE_OPERATION__RANGE_RESOLVE:
    case RANGE_OPERATION__RANGE_REVERT:
        return (request->n_rows > 0 ? has_rows_in_order(request) : request->n_spans == 1) &&
               names_transaction(request);
    case RANGE_OPERATION__RANGE_DESCRIBE:
        return request->n_rows == 1 && is_alone;
    case RANGE_OPERATION__RANGE_ABSORB:
        return request->n_rows == 1 && request->image && request->image->state;
    case RANGE_OPERATION__RANGE_MOVE:
        return request->n_rows == 1 && request->amount >= 1 &&
               request->amount <= roster_node_count(ranges->roster);
    default:
        return request->n_rows > 0 && (unsigned)request->operation < RANGE_OPERATION__RANGE_MOVE;
    }
}

static Error *serve(Ranges *ranges, Arena *arena, const RangeBatch *batch, bool is_own,
                    RangeBatchResponse *reply)
{
    Serving *servings = NEW_ARRAY(arena, Serving, batch->n_requests);
    for (size_t i = 0; i < batch->n_requests; i++) {
        if (!is_well_formed(ranges, batch->requests[i], batch->n_requests == 1))
            return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed request for a range");
        servings[i] = (Serving){ranges, arena, batch->requests[i],
                                .response = NEW_MESSAGE(arena, range_response), .is_own = is_own};
        MESSAGE_APPEND(arena, reply, responses, servings[i].response);
    }
    if (batch->n_requests == 1 &&
        batch->requests[0]->operation == RANGE_OPERATION__RANGE_DESCRIBE) {
        describe(&servings[0]);
        return NULL;
    }
    fault_delay(ranges->runtime, "range/delay");
    Nanoseconds deadline = runtime_now(ranges->runtime) + ELECTION_PATIENCE;
    for (size_t i = 0; i < batch->n_requests; i++)
        start(&servings[i]);
    for (size_t i = 0; i < batch->n_requests; i++) {
        if (servings[i].replica || !relay(&servings[i], batch))
            conclude(&servings[i], deadline);
    }
    return NULL;
}

Error *service_handle_batch(void *service, Arena *arena, const void *request, void *response)
{
    return serve(service, arena, request, false, response);
}

Error *service_handle_own_batch(void *service, Arena *arena, const void *request, void *response)
{
    return serve(service, arena, request, true, response);
}
