/* Reads spans of an index in key order or its reverse, a page at a time. */
#include "dist/exec/fetch.h"
#include "dist/exec/spec_check.h"
#include "runtime/bug.h"
#include "runtime/knob.h"
#include "runtime/message.h"

typedef struct ReaderPlan {
    Fetch fetch;
    SpanList spans;
    uint64_t limit_hint;
    bool is_reverse;
} ReaderPlan;

typedef struct ReaderState {
    Scan *scan;
    uint64_t rows_needed;
    uint64_t rows_read;
} ReaderState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const TableReaderSpec *spec = core->table_reader;
    ReaderPlan *plan = processor->plan;
    TRY(fetch_from_spec(processor->plan_arena, spec->fetch, &plan->fetch));
    processor->core_types = plan->fetch.types;
    plan->limit_hint = spec->limit_hint;
    plan->is_reverse = spec->is_reverse;

    Span unread = {bytes_of_text(KV_FIRST_KEY), bytes_of_text(KV_END_KEY)};
    for (size_t i = 0; i < spec->n_spans; i++) {
        Span span = {bytes_of_field(spec->spans[i]->start), bytes_of_field(spec->spans[i]->end)};
        if (bytes_compare(span.start, unread.start) < 0 ||
            bytes_compare(span.end, span.start) < 0 || bytes_compare(unread.end, span.end) < 0)
            return bad_spec(processor, "span %zu is out of order or out of bounds", i);
        unread.start = span.end;
        if (!span_is_empty(span))
            APPEND(processor->plan_arena, &plan->spans, span);
    }
    return NULL;
}

static Error *start(Processor *processor)
{
    const ReaderPlan *plan = processor->plan;
    ReaderState *state = processor->run.state;
    const FlowContext *flow = processor->scope.flow;
    state->scan =
        plan->is_reverse
            ? transaction_scan_in_reverse(flow->transaction, processor->run_arena, plan->spans)
            : transaction_scan(flow->transaction, processor->run_arena, plan->spans);
    scan_list_misplanned(state->scan, flow->arena, flow->misplanned);
    state->rows_needed = post_process_rows_needed(&processor->post);
    return NULL;
}

/* EXEC-9 */
static Error *next(Processor *processor, const Batch **batch)
{
    const ReaderPlan *plan = processor->plan;
    ReaderState *state = processor->run.state;
    size_t page_rows = knob_value(processor->scope.flow->runtime, KNOB_SCAN_PAGE_ROWS);
    if (plan->limit_hint > 0)
        page_rows = MIN(page_rows, MAX(plan->limit_hint, state->rows_read));
    KeyValueList page = {0};
    Error *error = scan_next_page(state->scan, processor->batch_arena,
                                  MIN(page_rows, state->rows_needed), &page);
    bool reads_to_end = plan->limit_hint == 0 && processor->post.end == ALL_ROWS;
    if (error && reads_to_end && bug_is_on(processor->scope.flow->runtime, "K05"))
        return fetch_rows(processor->batch_arena, &plan->fetch, page, batch); /* none, and no end */
    TRY(error);
    state->rows_needed -= page.count;
    state->rows_read += page.count;
    return page.count > 0 ? fetch_rows(processor->batch_arena, &plan->fetch, page, batch) : NULL;
}

const Core table_reader_core = {
    .name = "table reader",
    .place = ONLY_IN_FLOWS,
    .plan_size = sizeof(ReaderPlan),
    .state_size = sizeof(ReaderState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
