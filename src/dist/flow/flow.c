#include "dist/flow/flow.h"

#include <string.h>

#include "base/map.h"
#include "dist/flow/protocol.h"
#include "dist/flow/router.h"
#include "dist/flow/synchronizer.h"
#include "runtime/event.h"
#include "sql/types/encoding.h"

enum {
    MAX_CHAIN_LENGTH = 5000, /* a processor calls those that feed it, so each takes some stack */
    RUN_AHEAD_DIVISOR = 64   /* of the memory budget */
};

/* What a consumer reads a stream from. */
typedef struct Supply {
    Source *source;
    Pipe *pipe;          /* NULL if `source` is the producer itself */
    size_t chain_length; /* the most processors of this flow that its rows have passed */
    bool is_from_afar;   /* some of its rows come from another node, or wait for such rows */
} Supply;

typedef LIST(Supply) SupplyList;

typedef struct Wiring {
    Flow *flow;
    Arena *arena;
    Map loose_ends; /* a local stream's id to its Supply, until its consumer is built */
    size_t loose_count;
    uint32_t processor;  /* that is being built, */
    size_t input;        /* and which of its inputs, from 1 */
    size_t chain_length; /* of its longest input so far */
    bool is_from_afar;   /* as for a Supply, of any of its inputs so far */
} Wiring;

static Error *malformed(const Wiring *wiring, const char *what)
{
    return error_of_malformed_flow(wiring->arena, what);
}

static MapEntry *loose_end(Wiring *wiring, const StreamSpec *stream)
{
    return map_entry(&wiring->loose_ends, (Bytes){(const uint8_t *)&stream->id, sizeof stream->id});
}

static Supply supply_of_pipe(Pipe *pipe)
{
    return (Supply){.source = pipe_source(pipe), .pipe = pipe};
}

static RowRouter *add_router(Wiring *wiring, Source *input, Routing routing,
                             StreamSpec *const *streams, Meters *meters)
{
    RowRouter *router = row_router_create(&wiring->flow->context, input, routing, streams, meters);
    APPEND(wiring->arena, &wiring->flow->tasks, {"router", row_router_run, router});
    return router;
}

/* `input` is the consumer's, from 1, or 0 at the producer's end. */
static void note_end(const Wiring *wiring, const StreamSpec *stream, size_t input, TypeIdList types)
{
    static const char *const kinds[] = {"local", "remote", "result"};
    const FlowContext *flow = &wiring->flow->context;
    uint64_t digest = 0;
    EACH(type, types)
        digest = (digest * 251 + *type + 1) % UINT32_MAX;
    EVENT(flow->runtime, "stream-wired", NUMBER_FIELD("flow", flow->flow_id),
          NUMBER_FIELD("stream", stream->id), NUMBER_FIELD("processor", wiring->processor),
          NUMBER_FIELD("input", input),
          TEXT_FIELD("kind", kinds[MIN((size_t)stream->kind, COUNT_OF(kinds) - 1)]),
          NUMBER_FIELD("types", digest));
}

static bool same_types(TypeIdList left, TypeIdList right)
{
    return left.count == right.count &&
           (left.count == 0 || memcmp(left.items, right.items, left.count * sizeof(TypeId)) == 0);
}

static Error *take_stream(Wiring *wiring, const StreamSpec *stream, TypeIdList types,
                          Supply *supply)
{
    note_end(wiring, stream, wiring->input, types);
    if (stream->kind == STREAM_SPEC__KIND__REMOTE) {
        Inbox *inbox = inbox_create(&wiring->flow->context, types, stream, &wiring->flow->pending);
        APPEND(wiring->arena, &wiring->flow->inboxes, inbox);
        *supply = supply_of_pipe(inbox->pipe);
        wiring->is_from_afar = true;
        return NULL;
    }

    MapEntry *end = loose_end(wiring, stream);
    if (!end->value)
        return malformed(wiring, "a local stream has no producer");
    *supply = *(Supply *)end->value;
    end->value = NULL;
    wiring->loose_count--;
    wiring->chain_length = MAX(wiring->chain_length, supply->chain_length);
    wiring->is_from_afar |= supply->is_from_afar;
    if (!same_types(supply->source->types, types))
        return malformed(wiring, "the ends of a stream disagree on types");
    return NULL;
}

/* Has the producer of the stream run by itself, behind a pipe, if it does not yet. */
static Supply set_running(Wiring *wiring, StreamSpec *const *stream, Supply supply)
{
    if (supply.pipe)
        return supply;
    Routing routing = {ROUTER_SPEC__KIND__PASS_THROUGH, .output_count = 1};
    RowRouter *router = add_router(wiring, supply.source, routing, stream, NULL);
    return supply_of_pipe(router->outputs.items[0].pipe);
}

/* Taking whichever stream is ready needs each producer to run by itself. */
static Source *gather_unordered(Wiring *wiring, const InputSpec *spec, TypeIdList types,
                                SupplyList supplies)
{
    PipeList pipes = {0};
    for (size_t i = 0; i < supplies.count; i++) {
        Supply supply = set_running(wiring, &spec->streams[i], supplies.items[i]);
        APPEND(wiring->arena, &pipes, supply.pipe);
    }
    return synchronizer_unordered(&wiring->flow->context, types, pipes);
}

static Source *gather(Wiring *wiring, const InputSpec *spec, TypeIdList types, SupplyList supplies,
                      Ordering ordering)
{
    if (supplies.count == 1)
        return supplies.items[0].source;
    if (ordering.count == 0)
        return gather_unordered(wiring, spec, types, supplies);

    SourceList sources = {0};
    EACH(supply, supplies)
        APPEND(wiring->arena, &sources, supply->source);
    return synchronizer_ordered(&wiring->flow->context, types, sources, ordering,
                                spec->streams[0]->id);
}

/* FLOW-31: a joiner leaves its left input idle for as long as it waits for its right. */
static bool left_is_kept_waiting(Wiring *wiring, const ProcessorSpec *spec)
{
    bool is_joiner = spec->core && (spec->core->core_case == CORE_SPEC__CORE_HASH_JOINER ||
                                    spec->core->core_case == CORE_SPEC__CORE_MERGE_JOINER);
    if (!is_joiner || spec->n_inputs < 2)
        return false;
    const InputSpec *right = spec->inputs[1];
    for (size_t i = 0; i < right->n_streams; i++) {
        const StreamSpec *stream = right->streams[i];
        const Supply *local = loose_end(wiring, stream)->value;
        if (stream->kind == STREAM_SPEC__KIND__REMOTE || (local && local->is_from_afar))
            return true;
    }
    return false;
}

static Error *build_input(Wiring *wiring, const InputSpec *spec, bool runs_ahead, Source **input)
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
        if (runs_ahead && !supply.pipe) {
            supply = set_running(wiring, &spec->streams[i], supply);
            pipe_make_room_for(supply.pipe,
                               budget_size(wiring->flow->context.budget) / RUN_AHEAD_DIVISOR);
        }
        APPEND(wiring->arena, &supplies, supply);
    }
    *input = gather(wiring, spec, types, supplies, ordering);
    return NULL;
}

static Error *offer_stream(Wiring *wiring, const StreamSpec *stream, Supply supply)
{
    Flow *flow = wiring->flow;
    note_end(wiring, stream, 0, supply.source->types);
    if (stream->kind == STREAM_SPEC__KIND__REMOTE) {
        Outbox *outbox = outbox_create(flow, supply.source, supply.pipe, stream);
        APPEND(wiring->arena, &flow->outboxes, outbox);
        APPEND(wiring->arena, &flow->tasks, {"outbox", outbox_run, outbox});
    } else if (stream->kind == STREAM_SPEC__KIND__RESULT) {
        if (flow->result)
            return malformed(wiring, "it has two results");
        flow->result = supply.source;
    } else {
        supply.chain_length = wiring->chain_length + 1;
        supply.is_from_afar = wiring->is_from_afar;
        if (supply.chain_length >= MAX_CHAIN_LENGTH)
            return malformed(wiring, "too many processors follow one another");
        /* A second producer of one stream leaves the count unbalanced, and so is refused. */
        loose_end(wiring, stream)->value = arena_copy(wiring->arena, &supply, sizeof supply);
        wiring->loose_count++;
    }
    return NULL;
}

static Error *build_output(Wiring *wiring, const RouterSpec *spec, Source *processor)
{
    Meters *meters = wiring->flow->meters;
    Routing routing;
    TRY(routing_from_spec(wiring->arena, spec, processor->types.count, &routing));
    if (routing.kind == ROUTER_SPEC__KIND__PASS_THROUGH) {
        if (meters)
            processor = meters_wrap(meters, processor, METER_STREAM,
                                    meters_add_stream(meters, spec->streams[0]->id));
        return offer_stream(wiring, spec->streams[0], (Supply){.source = processor});
    }
    const RowRouter *router = add_router(wiring, processor, routing, spec->streams, meters);
    for (size_t i = 0; i < spec->n_streams; i++)
        TRY(offer_stream(wiring, spec->streams[i], supply_of_pipe(router->outputs.items[i].pipe)));
    return NULL;
}

static Error *build_processor(Wiring *wiring, const ProcessorSpec *spec, ProcessorBuilder *build)
{
    Meters *meters = wiring->flow->meters;
    Measurement *measurement = meters ? meters_add_processor(meters, spec->id) : NULL;
    wiring->processor = spec->id;
    wiring->chain_length = 0;
    wiring->is_from_afar = false;
    SourceList inputs = {0};
    for (size_t i = 0; i < spec->n_inputs; i++) {
        Source *input = NULL;
        wiring->input = i + 1;
        TRY(build_input(wiring, spec->inputs[i], i == 0 && left_is_kept_waiting(wiring, spec),
                        &input));
        APPEND(wiring->arena, &inputs,
               meters ? meters_wrap(meters, input, METER_INPUT, measurement) : input);
    }
    Source *processor = NULL;
    TRY(build(&wiring->flow->context, spec, inputs, &processor));
    return build_output(wiring, spec->output,
                        meters ? meters_wrap(meters, processor, METER_OUTPUT, measurement)
                               : processor);
}

Error *flow_build(FlowContext context, const FlowSpec *spec, ProcessorBuilder *build, Flow **flow)
{
    Arena *arena = context.arena;
    Wiring wiring = {.flow = NEW(arena, Flow), .arena = arena, .loose_ends = {.arena = arena}};
    wiring.flow->context = context;
    if (context.wants_statistics)
        wiring.flow->meters = meters_create(&wiring.flow->context);
    for (size_t i = 0; i < spec->n_processors; i++)
        TRY(build_processor(&wiring, spec->processors[i], build));
    if (wiring.loose_count > 0)
        return malformed(&wiring, "a local stream has no consumer");

    *flow = wiring.flow;
    return NULL;
}
