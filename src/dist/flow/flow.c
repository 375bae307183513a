#include "dist/flow/flow.h"

#include <string.h>

#include "base/map.h"
#include "dist/flow/router.h"
#include "dist/flow/synchronizer.h"
#include "runtime/event.h"
#include "sql/types/encoding.h"

/* What a consumer reads a stream from. */
typedef struct Supply {
    Source *source;
    Pipe *pipe; /* NULL if `source` is the producer itself */
} Supply;

typedef LIST(Supply) SupplyList;

typedef struct Wiring {
    Flow *flow;
    Arena *arena;
    Map loose_ends; /* a local stream's id to its Supply, until its consumer is built */
    size_t loose_count;
} Wiring;

static Error *malformed(const Wiring *wiring, const char *what)
{
    return error_new(wiring->arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed flow: %s", what);
}

static MapEntry *loose_end(Wiring *wiring, const StreamSpec *stream)
{
    return map_entry(&wiring->loose_ends, (Bytes){(const uint8_t *)&stream->id, sizeof stream->id});
}

static Supply supply_of_pipe(Pipe *pipe)
{
    return (Supply){.source = pipe_source(pipe), .pipe = pipe};
}

static PipeList add_router(Wiring *wiring, Source *input, IndexList hash_columns, size_t count)
{
    RowRouter *router = row_router_create(&wiring->flow->context, input, hash_columns, count);
    APPEND(wiring->arena, &wiring->flow->tasks, {"router", row_router_run, router});
    return router->outputs;
}

static bool same_types(TypeIdList left, TypeIdList right)
{
    return left.count == right.count &&
           (left.count == 0 || memcmp(left.items, right.items, left.count * sizeof(TypeId)) == 0);
}

static Error *take_stream(Wiring *wiring, const StreamSpec *stream, TypeIdList types,
                          Supply *supply)
{
    if (stream->kind == STREAM_SPEC__KIND__REMOTE) {
        Inbox *inbox = inbox_create(&wiring->flow->context, types, stream);
        APPEND(wiring->arena, &wiring->flow->inboxes, inbox);
        *supply = supply_of_pipe(inbox->pipe);
        return NULL;
    }

    MapEntry *end = loose_end(wiring, stream);
    if (!end->value)
        return malformed(wiring, "a local stream has no producer");
    *supply = *(Supply *)end->value;
    end->value = NULL;
    wiring->loose_count--;
    if (!same_types(supply->source->types, types))
        return malformed(wiring, "the ends of a stream disagree on types");
    return NULL;
}

/* Taking whichever stream is ready needs each producer to run by itself, behind a pipe. */
static Source *gather_unordered(Wiring *wiring, TypeIdList types, SupplyList supplies)
{
    PipeList pipes = {0};
    EACH(supply, supplies) {
        Pipe *pipe = supply->pipe;
        if (!pipe)
            pipe = add_router(wiring, supply->source, (IndexList){0}, 1).items[0];
        APPEND(wiring->arena, &pipes, pipe);
    }
    return synchronizer_unordered(&wiring->flow->context, types, pipes);
}

static Source *gather(Wiring *wiring, TypeIdList types, SupplyList supplies, Ordering ordering)
{
    if (supplies.count == 1)
        return supplies.items[0].source;
    if (ordering.count == 0)
        return gather_unordered(wiring, types, supplies);

    SourceList sources = {0};
    EACH(supply, supplies)
        APPEND(wiring->arena, &sources, supply->source);
    return synchronizer_ordered(&wiring->flow->context, types, sources, ordering);
}

static Error *build_input(Wiring *wiring, const InputSpec *spec, Source **input)
{
    TypeIdList types = {0};
    TRY(type_ids_from_spec(wiring->arena, spec->types, spec->n_types, &types));
    Ordering ordering = ordering_from_spec(wiring->arena, spec->ordering, spec->n_ordering);
    EACH(key, ordering) {
        if (key->column >= types.count)
            return malformed(wiring, "an input is ordered by a column that it lacks");
    }
    if (spec->n_streams == 0)
        return malformed(wiring, "an input has no stream");

    SupplyList supplies = {0};
    for (size_t i = 0; i < spec->n_streams; i++) {
        Supply supply = {0};
        TRY(take_stream(wiring, spec->streams[i], types, &supply));
        APPEND(wiring->arena, &supplies, supply);
    }
    *input = gather(wiring, types, supplies, ordering);
    return NULL;
}

static Error *offer_stream(Wiring *wiring, const StreamSpec *stream, Supply supply)
{
    Flow *flow = wiring->flow;
    if (stream->kind == STREAM_SPEC__KIND__REMOTE) {
        Outbox *outbox = outbox_create(flow, supply.source, stream);
        APPEND(wiring->arena, &flow->outboxes, outbox);
        APPEND(wiring->arena, &flow->tasks, {"outbox", outbox_run, outbox});
    } else if (stream->kind == STREAM_SPEC__KIND__RESULT) {
        if (flow->result)
            return malformed(wiring, "it has two results");
        flow->result = supply.source;
    } else {
        /* A second producer of one stream leaves the count unbalanced, and so is refused. */
        loose_end(wiring, stream)->value = arena_copy(wiring->arena, &supply, sizeof supply);
        wiring->loose_count++;
    }
    return NULL;
}

static Error *build_hash_output(Wiring *wiring, const RouterSpec *spec, Source *processor)
{
    IndexList columns = {.items = spec->hash_columns, .count = spec->n_hash_columns};
    EACH(column, columns) {
        if (*column >= processor->types.count)
            return malformed(wiring, "a router hashes a column that it lacks");
    }
    PipeList pipes = add_router(wiring, processor, columns, spec->n_streams);
    for (size_t i = 0; i < spec->n_streams; i++)
        TRY(offer_stream(wiring, spec->streams[i], supply_of_pipe(pipes.items[i])));
    return NULL;
}

static Error *build_output(Wiring *wiring, const RouterSpec *spec, Source *processor)
{
    if (spec && spec->kind == ROUTER_SPEC__KIND__HASH && spec->n_streams > 1)
        return build_hash_output(wiring, spec, processor);
    if (spec && spec->kind == ROUTER_SPEC__KIND__PASS_THROUGH && spec->n_streams == 1)
        return offer_stream(wiring, spec->streams[0], (Supply){.source = processor});
    return malformed(wiring, "a router has the wrong number of streams");
}

static Error *build_processor(Wiring *wiring, const ProcessorSpec *spec, ProcessorBuilder *build)
{
    SourceList inputs = {0};
    for (size_t i = 0; i < spec->n_inputs; i++) {
        Source *input = NULL;
        TRY(build_input(wiring, spec->inputs[i], &input));
        APPEND(wiring->arena, &inputs, input);
    }
    Source *processor = NULL;
    TRY(build(&wiring->flow->context, spec, inputs, &processor));
    return build_output(wiring, spec->output, processor);
}

Error *flow_build(FlowContext context, const FlowSpec *spec, ProcessorBuilder *build, Flow **flow)
{
    Arena *arena = context.arena;
    Wiring wiring = {.flow = NEW(arena, Flow), .arena = arena, .loose_ends = {.arena = arena}};
    wiring.flow->context = context;
    for (size_t i = 0; i < spec->n_processors; i++)
        TRY(build_processor(&wiring, spec->processors[i], build));
    if (wiring.loose_count > 0)
        return malformed(&wiring, "a local stream has no consumer");

    EVENT(context.runtime, "flow-set-up", NUMBER_FIELD("flow", context.flow_id),
          NUMBER_FIELD("processors", spec->n_processors));
    *flow = wiring.flow;
    return NULL;
}
