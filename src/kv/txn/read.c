/* A transaction's gets and scans. */
#include "kv/txn/conflict.h"
#include "kv/txn/keyed_rows.h"
#include "kv/txn/span_cursor.h"
#include "runtime/bug.h"
#include "runtime/fault.h"
#include "runtime/knob.h"
#include "runtime/progress.h"
#include "runtime/reach.h"

enum {
    SPARE_SPANS = 16, /* in a request, beyond one for each row wanted: spans may turn out empty */
};

/* TXN-7. Sets `*is_complete` if there was nothing in the way. */
static Error *get_past(Transaction *transaction, Arena *arena, const Findings *findings,
                       bool *is_complete)
{
    bool is_leaf = !transaction->coordinator;
    PROBE_IF(findings->is_outdated, "transaction/snapshot-collected");
    transaction->is_outdated |= findings->is_outdated;
    PROBE_IF(is_leaf && findings->n_conflicts > 0, "transaction/remote-conflict");
    if (is_leaf && findings->n_conflicts > 0 &&
        fault_fires(transaction->kv->runtime, "transaction/uncertain-read"))
        transaction->is_outdated = true;
    if (transaction->is_outdated)
        return transaction_outdated(arena);
    *is_complete = findings->n_conflicts == 0;
    if (*is_complete)
        return NULL;
    transaction->has_met_intent = true;
    Contender contender = {
        .kv = transaction->kv,
        .stance = STANCE_READER,
        .timestamp = transaction_snapshot_of(id_bytes(&transaction->id)),
        .ignored = &transaction->ignored,
        .ignored_arena = transaction->arena,
        .purpose = transaction->purpose,
    };
    return settle_conflicts(&contender, arena, findings);
}

/* TXN-4 */
Error *transaction_get(Transaction *transaction, Arena *arena, const Bytes *keys, size_t count,
                       Bytes *values)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_GET;
    for (size_t i = 0; i < count; i++) {
        ASSERT(span_contains(kv_key_space(), keys[i]));
        keyed_rows_add(&request, arena, keys[i], bytes_of_text(""));
        if (transaction->tracks_reads)
            transaction_note_read(transaction, (Span){keys[i], bytes_successor(arena, keys[i])});
    }
    keyed_rows_sort(&request, arena);

    Findings *findings = NULL;
    for (bool is_complete = false; !is_complete;) {
        request.view = transaction_view(transaction, arena, transaction->ignored);
        TRY(router_send(transaction->kv->router, arena, &request, &findings));
        TRY(get_past(transaction, arena, findings, &is_complete));
    }
    for (size_t i = 0; i < request.n_rows; i++)
        values[keyed_row_position(request.rows[i])] = kv_row_value(findings->rows[i]);
    return NULL;
}

struct Scan {
    Transaction *transaction;
    SpanCursor cursor;
    Buffer range_end;             /* of the range that it is in; kept only by the planted bugs */
    MisplannedRanges *misplanned; /* or NULL */
    Arena *misplanned_arena;
};

Scan *transaction_scan(Transaction *transaction, Arena *arena, SpanList spans)
{
    Span rest = kv_key_space();
    EACH(span, spans) {
        if (span_is_empty(*span))
            continue;
        ASSERT(span_contains(rest, span->start) && bytes_compare(span->end, rest.end) <= 0);
        rest.start = span->end;
    }
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){transaction, .cursor = span_cursor(arena, spans), .range_end = {.arena = arena}};
    return scan;
}

Scan *transaction_scan_in_reverse(Transaction *transaction, Arena *arena, SpanList spans)
{
    Scan *scan = transaction_scan(transaction, arena, spans);
    scan->cursor = span_cursor_in_reverse(arena, spans);
    return scan;
}

void scan_list_misplanned(Scan *scan, Arena *arena, MisplannedRanges *ranges)
{
    scan->misplanned = ranges;
    scan->misplanned_arena = arena;
}

/* The request has just been served, so the cache is as right as it can be. */
static void note_if_misplanned(const Scan *scan, const RangeRequest *request)
{
    const Kv *kv = scan->transaction->kv;
    MisplannedRanges *list = scan->misplanned;
    Route route;
    if (!list || !router_cached_route(kv->router, request_first_key(request), &route) ||
        route.node == runtime_node(kv->runtime))
        return;
    if (list->n_ranges > 0 && list->ranges[list->n_ranges - 1]->range->id == route.range->id)
        return;
    PROBE_IF(list->n_ranges > 0, "transaction/many-misplanned");
    MisplannedRange *found = NEW_MESSAGE(scan->misplanned_arena, misplanned_range);
    found->range = range_copy(scan->misplanned_arena, route.range);
    found->leaseholder = route.node;
    MESSAGE_APPEND(scan->misplanned_arena, list, ranges, found);
}

static void accept_page(Scan *scan, Arena *arena, const RangeRequest *request,
                        const Findings *findings, KeyValueList *page)
{
    span_cursor_advance(&scan->cursor, request, findings);
    Span reached = span_cursor_passed(&scan->cursor);
    for (size_t i = 0; scan->transaction->tracks_reads && i < request->n_spans; i++)
        transaction_note_read(scan->transaction,
                              span_intersection(kv_span_of(request->spans[i]), reached));

    *page = (KeyValueList){arena_allocate_uninitialized(arena, findings->n_rows * sizeof(KeyValue)),
                           .count = findings->n_rows};
    for (size_t i = 0; i < page->count; i++)
        page->items[i] =
            (KeyValue){bytes_of_field(findings->rows[i]->key), kv_row_value(findings->rows[i])};
}

/* The planted bugs below break RANGE-7 by going on from a descriptor's bounds, which are these. */
static Span cached_bounds(const Scan *scan, Arena *arena, const RangeRequest *request)
{
    Route route;
    bool is_known = !request->is_reverse && router_cached_route(scan->transaction->kv->router,
                                                                request_first_key(request), &route);
    return is_known ? range_span(range_copy(arena, route.range)) : (Span){0};
}

static void note_range_end(Scan *scan, Bytes end)
{
    scan->range_end.size = 0;
    buffer_append(&scan->range_end, end);
}

/* Of a request that has just been served. */
static bool goes_back_to_range_start(Scan *scan, Arena *arena, const RangeRequest *request)
{
    Span range = cached_bounds(scan, arena, request);
    Bytes key = request_first_key(request);
    bool goes_back = range.end.size > 0 && bytes_equal(key, buffer_bytes(&scan->range_end)) &&
                     bytes_compare(range.start, key) < 0;
    if (goes_back)
        span_cursor_move_to(&scan->cursor, range.start);
    note_range_end(scan, range.end);
    return goes_back;
}

/* Of a request that was built for the range of `built_for`, and has just been served. */
static void skip_right_half(Scan *scan, Arena *arena, const RangeRequest *request, Span built_for,
                            Findings *findings)
{
    if (bytes_compare(request_first_key(request), buffer_bytes(&scan->range_end)) >= 0)
        note_range_end(scan, built_for.end);
    Bytes end = cached_bounds(scan, arena, request).end;
    Bytes old_end = buffer_bytes(&scan->range_end);
    if (end.size > 0 && bytes_compare(end, old_end) < 0 &&
        bytes_equal(bytes_of_field(findings->resume_key), end))
        findings->resume_key = bytes_to_field(bytes_copy(arena, old_end));
}

/* TXN-31 */
static void cut_before_conflicts(const Scan *scan, Arena *arena, Findings *findings)
{
    Bytes key = bytes_of_field(findings->conflicts[0]->key);
    bool is_reverse = scan->cursor.is_reverse;
    size_t count = 0;
    while (count < findings->n_rows &&
           (bytes_compare(bytes_of_field(findings->rows[count]->key), key) > 0) == is_reverse)
        count++;
    findings->n_rows = count;
    findings->resume_key = bytes_to_field(is_reverse ? bytes_successor(arena, key) : key);
}

/* Leaves the page empty if it has met no row, or none before an intent. */
static Error *try_page(Scan *scan, Arena *arena, size_t rows, KeyValueList *page)
{
    Transaction *transaction = scan->transaction;
    Runtime *runtime = transaction->kv->runtime;
    RangeRequest *request =
        span_cursor_request(&scan->cursor, arena, RANGE_OPERATION__RANGE_SCAN, rows + SPARE_SPANS);
    request->view = transaction_view(transaction, arena, transaction->ignored);
    request->amount = rows;
    RangeResponse *response = NULL;
    bool is_complete = false;
    bool is_of_table_reader = scan->misplanned_arena != NULL;
    bool has_k12 = is_of_table_reader && bug_is_on(runtime, "K12");
    Span built_for = has_k12 ? cached_bounds(scan, arena, request) : (Span){0};
    TRY(router_ask(transaction->kv->router, arena, request, &response));
    if (has_k12)
        skip_right_half(scan, arena, request, built_for, response->findings);
    note_if_misplanned(scan, request);
    TRY(get_past(transaction, arena, response->findings, &is_complete));
    if (!is_complete)
        cut_before_conflicts(scan, arena, response->findings);
    else if (bug_is_on(runtime, "K11") && goes_back_to_range_start(scan, arena, request))
        return NULL;
    if (is_complete || response->findings->n_rows > 0) /* SIM-40: it may meet one intent for ever */
        runtime_note_progress(runtime);
    accept_page(scan, arena, request, response->findings, page);
    return NULL;
}

/* TXN-4. A large deletion that is not yet resolved takes many tries, which must not add up. */
Error *scan_next_page(Scan *scan, Arena *arena, size_t max_rows, KeyValueList *page)
{
    ASSERT(max_rows > 0);
    size_t rows = MIN(max_rows, knob_value(scan->transaction->kv->runtime, KNOB_SCAN_PAGE_ROWS));
    *page = (KeyValueList){0};
    for (Arena *own = NULL; page->count == 0 && !span_cursor_is_done(&scan->cursor);) {
        if (own)
            arena_reset(own);
        TRY(try_page(scan, own ? own : arena, rows, page));
        if (!own && page->count == 0 && !span_cursor_is_done(&scan->cursor))
            own = arena_create_child(arena);
    }
    return NULL;
}
