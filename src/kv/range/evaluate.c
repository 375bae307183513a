#include "kv/range/evaluate.h"

#include "base/buffer.h"
#include "kv/store/mvcc_write.h"
#include "runtime/event.h"
#include "runtime/fault.h"

enum {
    INTENTS_PER_PAGE = 4096
};

typedef struct Evaluation {
    const RangeRequest *request;
    const View *view;
    Writer writer;
    Findings *findings;
    PageRoom room;
    KvRowList intents; /* the keys that a resolution or a revert acts on */
} Evaluation;

bool range_holds_request(const RangeDescriptor *range, const RangeRequest *request)
{
    Span span = range_span(range);
    size_t rows = request->n_rows;
    if (request->is_reverse && bytes_compare(request_end_key(request), span.end) > 0)
        return false;
    return !range->is_frozen && span_contains(span, request_first_key(request)) &&
           (rows == 0 || span_contains(span, bytes_of_field(request->rows[rows - 1]->key)));
}

static bool is_fenced(const RangeState *state, ProtobufCBinaryData transaction)
{
    for (size_t i = 0; i < state->n_fenced; i++) {
        if (bytes_equal(bytes_of_field(state->fenced[i]), bytes_of_field(transaction)))
            return true;
    }
    return false;
}

void state_add_fence(RangeState *state, Arena *arena, ProtobufCBinaryData transaction)
{
    if (is_fenced(state, transaction))
        return;
    ProtobufCBinaryData *fenced = NEW_ARRAY(arena, ProtobufCBinaryData, state->n_fenced + 1);
    for (size_t i = 0; i < state->n_fenced; i++)
        fenced[i] = state->fenced[i];
    fenced[state->n_fenced++] = transaction;
    state->fenced = fenced;
}

/* TXN-12, TXN-14: such a transaction would miss old versions, or its own writes. */
static bool is_outdated(const RangeState *state, const View *view)
{
    return view && (view->timestamp < state->collected || is_fenced(state, view->transaction));
}

static Evaluation evaluation_of(const Replica *replica, Arena *arena, const RangeRequest *request)
{
    static const View of_single_values = VIEW__INIT;
    return (Evaluation){request,
                        request->view ? request->view : &of_single_values,
                        {replica->area, replica->state->usage, arena},
                        NEW_MESSAGE(arena, findings),
                        .room = {request->amount, MESSAGE_BYTES}};
}

typedef void SpanWork(Evaluation *evaluation, Span span);

/* RANGE-7: as far as the range reaches, or until the work says where to go on. */
static void over_spans(Evaluation *evaluation, const RangeDescriptor *range, SpanWork *work)
{
    Findings *findings = evaluation->findings;
    Span bounds = range_span(range);
    for (size_t i = 0; i < evaluation->request->n_spans && findings->resume_key.len == 0; i++) {
        Span span = kv_span_of(evaluation->request->spans[i]);
        Span held = span_intersection(span, bounds);
        if (!span_is_empty(held))
            work(evaluation, held);
        if (findings->resume_key.len == 0 && bytes_compare(span.end, bounds.end) > 0)
            findings->resume_key = bytes_to_field(bytes_copy(evaluation->writer.arena, bounds.end));
    }
}

static void scan_span(Evaluation *evaluation, Span span)
{
    mvcc_scan(evaluation->writer.area, evaluation->writer.arena, evaluation->view, span,
              &evaluation->room, evaluation->findings);
}

/* RANGE-19: down to the start of the range, or until the page is full. */
static void scan_in_reverse(Evaluation *evaluation, const RangeDescriptor *range)
{
    Findings *findings = evaluation->findings;
    Arena *arena = evaluation->writer.arena;
    Span bounds = range_span(range);
    for (size_t i = evaluation->request->n_spans; i-- > 0 && findings->resume_key.len == 0;) {
        Span span = kv_span_of(evaluation->request->spans[i]);
        Span held = span_intersection(span, bounds);
        if (!span_is_empty(held))
            mvcc_scan_in_reverse(evaluation->writer.area, arena, evaluation->view, held,
                                 &evaluation->room, findings);
        if (findings->resume_key.len == 0 && bytes_compare(span.start, bounds.start) < 0)
            findings->resume_key = bytes_to_field(bytes_copy(arena, bounds.start));
    }
}

static void validate_span(Evaluation *evaluation, Span span)
{
    mvcc_validate(evaluation->writer.area, evaluation->writer.arena, evaluation->view, span,
                  evaluation->request->timestamp, evaluation->findings);
}

static void find_intents_in_span(Evaluation *evaluation, Span span)
{
    if (evaluation->writer.usage->intents > 0)
        mvcc_find_intents(evaluation->writer.area, evaluation->writer.arena, span,
                          evaluation->request->timestamp, evaluation->findings);
}

Findings *evaluate_read(const Replica *replica, Arena *arena, const RangeRequest *request)
{
    Evaluation evaluation = evaluation_of(replica, arena, request);
    const RangeDescriptor *range = replica_range(replica);
    if (is_outdated(replica->state, request->view)) {
        evaluation.findings->is_outdated = true;
    } else if (request->operation == RANGE_OPERATION__RANGE_GET) {
        for (size_t i = 0; i < request->n_rows; i++)
            mvcc_get(replica->area, arena, evaluation.view, bytes_of_field(request->rows[i]->key),
                     evaluation.findings);
    } else if (request->operation == RANGE_OPERATION__RANGE_SCAN) {
        if (fault_fires(replica->ranges->runtime, "range/short-page"))
            evaluation.room.rows = 1;
        if (request->is_reverse)
            scan_in_reverse(&evaluation, range);
        else
            over_spans(&evaluation, range, scan_span);
    } else {
        bool validates = request->operation == RANGE_OPERATION__RANGE_VALIDATE;
        over_spans(&evaluation, range, validates ? validate_span : find_intents_in_span);
    }
    return evaluation.findings;
}

/* TXN-22: a write that its gateway had given up on, and has since reverted. */
static bool is_stray(const RangeState *state, const RangeRequest *request)
{
    Bytes id = bytes_of_field(request->view->transaction);
    for (size_t i = 0; i < state->n_fenced; i++) {
        Bytes fence = bytes_of_field(state->fenced[i]);
        if (fence.size == id.size + sizeof request->sequence &&
            bytes_equal((Bytes){fence.data, id.size}, id) &&
            request->sequence < big_endian_read(fence.data + id.size, sizeof request->sequence))
            return true;
    }
    return false;
}

static void write_intents(Replica *replica, Evaluation *evaluation)
{
    const RangeRequest *request = evaluation->request;
    Findings *findings = evaluation->findings;
    findings->is_outdated = is_outdated(replica->state, request->view);
    if (is_stray(replica->state, request))
        return;
    Vacancy vacancy = {request->operation == RANGE_OPERATION__RANGE_INSERT, request->timestamp,
                       replica->state->collected};
    mvcc_write(evaluation->writer, request->view, request->sequence, request->rows, request->n_rows,
               vacancy, findings);
}

static void raise_fence(Replica *replica, Arena *arena, ProtobufCBinaryData fence)
{
    RangeState state = *replica->state;
    state_add_fence(&state, arena, fence);
    replica_set_state(replica, &state);
}

static void list_intents_in_span(Evaluation *evaluation, Span span)
{
    evaluation->findings->resume_key = bytes_to_field(
        mvcc_list_intents(evaluation->writer, span, bytes_of_field(evaluation->view->transaction),
                          INTENTS_PER_PAGE, &evaluation->intents));
}

/* TXN-30: the request's rows, or else a page of the transaction's intents in its span. */
static KvRowList intents_meant(const Replica *replica, Evaluation *evaluation)
{
    const RangeRequest *request = evaluation->request;
    if (request->n_rows > 0)
        return (KvRowList){request->rows, .count = request->n_rows};
    over_spans(evaluation, replica_range(replica), list_intents_in_span);
    return evaluation->intents;
}

/* TXN-20, TXN-22 */
static void revert(Replica *replica, Evaluation *evaluation)
{
    const RangeRequest *request = evaluation->request;
    Bytes transaction = bytes_of_field(request->view->transaction);
    evaluation->findings->is_outdated = is_outdated(replica->state, request->view);
    KvRowList rows = intents_meant(replica, evaluation);
    EACH(row, rows)
        mvcc_revert(evaluation->writer, bytes_of_field((*row)->key), transaction, request->amount,
                    request->sequence);
    if (!request->fences)
        return;
    Buffer fence = {.arena = evaluation->writer.arena};
    buffer_append(&fence, transaction);
    buffer_append_big_endian(&fence, request->sequence, sizeof request->sequence);
    raise_fence(replica, fence.arena, bytes_to_field(buffer_bytes(&fence)));
}

static void resolve(Replica *replica, Evaluation *evaluation)
{
    const RangeRequest *request = evaluation->request;
    ProtobufCBinaryData transaction = request->view->transaction;
    KvRowList rows = intents_meant(replica, evaluation);
    bool has_resolved =
        rows.count > 0 && mvcc_resolve(evaluation->writer, rows.items, rows.count,
                                       bytes_of_field(transaction), request->timestamp);
    if (has_resolved && request->fences)
        raise_fence(replica, evaluation->writer.arena, transaction);
}

static Bytes stored_value(const Evaluation *evaluation, Bytes key)
{
    return store_get(evaluation->writer.area, evaluation->writer.arena, key, UNVERSIONED);
}

static void answer_with(Evaluation *evaluation, Bytes value)
{
    Arena *arena = evaluation->writer.arena;
    MESSAGE_APPEND(arena, evaluation->findings, rows, kv_row_new(arena, (Version){.value = value}));
}

/* TXN-9: answers with the record if there was one already. */
static void decide(Replica *replica, Evaluation *evaluation)
{
    const KvRow *row = evaluation->request->rows[0];
    Bytes key = bytes_of_field(row->key);
    Bytes record = stored_value(evaluation, key);
    if (record.data)
        answer_with(evaluation, record);
    else if (evaluation->request->timestamp < replica->state->sealed)
        evaluation->findings->is_outdated = true;
    else
        mvcc_overwrite(evaluation->writer, key, kv_row_value(row));
}

static void increment(Replica *replica, Evaluation *evaluation)
{
    (void)replica;
    Bytes key = request_first_key(evaluation->request);
    uint64_t count = number_of(stored_value(evaluation, key));
    if (evaluation->request->amount > INT64_MAX - count)
        return;
    Bytes sum = number_key(evaluation->writer.arena, "", count + evaluation->request->amount);
    mvcc_overwrite(evaluation->writer, key, sum);
    answer_with(evaluation, sum);
}

/* TXN-18 */
static void exchange(Replica *replica, Evaluation *evaluation)
{
    (void)replica;
    const KvRow *row = evaluation->request->rows[0];
    Bytes key = bytes_of_field(row->key);
    Bytes value = stored_value(evaluation, key);
    if (row->value.len > 0 && bytes_equal(value, bytes_of_field(evaluation->request->expected))) {
        value = kv_row_value(row);
        mvcc_overwrite(evaluation->writer, key, value);
    }
    answer_with(evaluation, value.data ? value : bytes_of_text(""));
}

/* RANGE-4 */
static void publish(Replica *replica, Evaluation *evaluation)
{
    const RangeRequest *request = evaluation->request;
    for (size_t i = 0; i < request->n_rows; i++) {
        replica->chores.has_shrunk |= request->rows[i]->is_absent;
        Bytes key = bytes_of_field(request->rows[i]->key);
        Bytes old = stored_value(evaluation, key);
        if (!old.data || range_decode(evaluation->writer.arena, old)->generation < request->amount)
            mvcc_overwrite(evaluation->writer, key, kv_row_value(request->rows[i]));
    }
}

static void pass_span(Evaluation *evaluation, Span span)
{
    (void)evaluation;
    (void)span;
}

static void seal(Replica *replica, Evaluation *evaluation)
{
    replica->state->sealed = MAX(replica->state->sealed, evaluation->request->timestamp);
    over_spans(evaluation, replica_range(replica), pass_span);
}

static void forget_span(Evaluation *evaluation, Span span)
{
    Writer writer = evaluation->writer;
    Usage forgotten = mvcc_measure(writer.area, writer.arena, span);
    usage_add(writer.usage, &forgotten, -1);
    store_erase(writer.area, span);
}

static void forget(Replica *replica, Evaluation *evaluation)
{
    over_spans(evaluation, replica_range(replica), forget_span);
    replica->chores.has_shrunk = true;
}

/* TXN-14 */
static void collect(Replica *replica, Evaluation *evaluation)
{
    RangeState *state = replica->state;
    state->collected = MAX(state->collected, evaluation->request->timestamp);
    if (state->usage->garbage > 0)
        mvcc_collect(evaluation->writer, range_span(state->range), state->collected);
    state->swept = state->collected;
    size_t kept = 0;
    for (size_t i = 0; i < state->n_fenced; i++) {
        if (transaction_snapshot_of(bytes_of_field(state->fenced[i])) >= state->collected)
            state->fenced[kept++] = state->fenced[i];
    }
    state->n_fenced = kept;
    replica->chores.has_shrunk = true;
    EVENT(replica->ranges->runtime, "range-collected", NUMBER_FIELD("range", replica->range_id),
          NUMBER_FIELD("timestamp", state->collected));
}

typedef void Write(Replica *replica, Evaluation *evaluation);

static Write *const writes[] = {
    [RANGE_OPERATION__RANGE_PUT] = write_intents,   [RANGE_OPERATION__RANGE_INSERT] = write_intents,
    [RANGE_OPERATION__RANGE_RESOLVE] = resolve,     [RANGE_OPERATION__RANGE_DECIDE] = decide,
    [RANGE_OPERATION__RANGE_INCREMENT] = increment, [RANGE_OPERATION__RANGE_PUBLISH] = publish,
    [RANGE_OPERATION__RANGE_SEAL] = seal,           [RANGE_OPERATION__RANGE_FORGET] = forget,
    [RANGE_OPERATION__RANGE_COLLECT] = collect,     [RANGE_OPERATION__RANGE_EXCHANGE] = exchange,
    [RANGE_OPERATION__RANGE_REVERT] = revert,
};

Findings *evaluate_write(Replica *replica, Arena *arena, const RangeRequest *request)
{
    ASSERT(request->operation < COUNT_OF(writes) && writes[request->operation]);
    Evaluation evaluation = evaluation_of(replica, arena, request);
    writes[request->operation](replica, &evaluation);
    return evaluation.findings;
}
