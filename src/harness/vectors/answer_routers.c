/* Routers and synchronizers, by dist/flow. */
#include "dist/flow/router.h"
#include "dist/flow/synchronizer.h"
#include "harness/script/words.h"
#include "harness/trace/json_stream.h"
#include "harness/vectors/families.h"
#include "runtime/fiber.h"
#include "runtime/message.h"
#include "sql/types/encoding.h"

enum {
    MOST_STREAMS = 1024
};

/* The key of some first values of the columns, or bytes as they are. */
static ProtobufCBinaryData read_key(Question *question, TypeIdList types, Ordering columns,
                                    const json_t *values)
{
    const char *hex = json_string_value(json_object_get(values, "hex"));
    Bytes bytes = {0};
    if (hex && json_hex_read(question->arena, hex, &bytes))
        return bytes_to_field(bytes);
    Buffer key = {.arena = question->arena};
    EACH_ITEM(text, question_array(question, values)) {
        const SortKey *column = text_at < columns.count ? &columns.items[text_at] : NULL;
        if (!column || column->column >= types.count) {
            question_expect(question, false, "a column for each value", values);
            continue;
        }
        Value value = question_value(question, types.items[column->column], text);
        key_encode(&key, types.items[column->column], &value, column->descending,
                   column->nulls_first);
    }
    return bytes_to_field(buffer_bytes(&key));
}

static RangeTable *read_range_table(Question *question, TypeIdList types, const json_t *router)
{
    Arena *arena = question->arena;
    RangeTable *table = NEW_MESSAGE(arena, range_table);
    Ordering columns = question_ordering(question, router, "ordering");
    table->columns = ordering_to_spec(arena, columns);
    table->n_columns = columns.count;
    if (json_object_get(router, "default"))
        table->default_slot = question_count(question, router, "default") + 1;

    /* Past every key: one of nothing but nulls that come last has a byte less. */
    Buffer last = {.arena = arena};
    memset(buffer_extend(&last, columns.count + 1), 0xff, columns.count + 1);
    EACH_ITEM(object, question_items(question, router, "routes")) {
        RangeRoute *route = NEW_MESSAGE(arena, range_route);
        const json_t *start = json_object_get(object, "start");
        const json_t *end = json_object_get(object, "end");
        if (start)
            route->start = read_key(question, types, columns, start);
        route->end =
            end ? read_key(question, types, columns, end) : bytes_to_field(buffer_bytes(&last));
        route->slot = question_count(question, object, "stream") + 1;
        MESSAGE_APPEND(arena, table, routes, route);
    }
    return table;
}

static RouterSpec *read_router(Question *question, TypeIdList types, const json_t *router)
{
    static const char *const kinds[] = {"pass-through", "hash",           "mirror",
                                        "range",        "hash-spreading", "hash-mirroring"};
    Arena *arena = question->arena;
    RouterSpec *spec = NEW_MESSAGE(arena, router_spec);
    spec->kind = question_choice(question, json_object_get(router, "kind"), NAMES_OF(kinds));
    uint32_t stream_count = question_count(question, router, "streams");
    question_expect(question, stream_count <= MOST_STREAMS, "at most 1,024 streams", router);
    for (uint32_t id = 1; id <= stream_count && !question->problem; id++) {
        StreamSpec *stream = NEW_MESSAGE(arena, stream_spec);
        stream->id = id;
        MESSAGE_APPEND(arena, spec, streams, stream);
    }
    IndexList columns = question_columns(question, router, "columns");
    Ordering ascending = {0};
    EACH(column, columns) {
        MESSAGE_APPEND(arena, spec, hash_columns, *column);
        APPEND(arena, &ascending, {.column = *column});
    }
    EACH_ITEM(key, question_items(question, router, "hot_keys"))
        MESSAGE_APPEND(arena, spec, hot_keys, read_key(question, types, ascending, key));
    if (spec->kind == ROUTER_SPEC__KIND__RANGE)
        spec->range_table = read_range_table(question, types, router);
    return spec;
}

/* One consumer of a router. */
typedef struct Consumer {
    Arena *arena;
    Source *stream;
    json_t *rows;
    bool is_closed;
    Error *error;
} Consumer;

static void consume(void *argument)
{
    Consumer *consumer = argument;
    consumer->error = source_drain(consumer->arena, consumer->stream, consumer->rows);
}

/* Fails only if every open stream does, so that an error that is lost shows in the answer. */
static Error *run_router(const FlowContext *flow, RowRouter *router, IndexList closed,
                         json_t *streams)
{
    FiberGroup fibers = {0};
    Consumer *consumers = NEW_ARRAY(flow->arena, Consumer, router->outputs.count);
    for (uint32_t i = 0; i < router->outputs.count; i++) {
        if (i == json_array_size(streams))
            json_array_append_new(streams, json_array());
        Consumer *consumer = &consumers[i];
        *consumer = (Consumer){flow->arena, pipe_source(router->outputs.items[i].pipe),
                               json_array_get(streams, i), .is_closed = list_has_index(closed, i)};
        if (consumer->is_closed)
            consumer->stream->close(consumer->stream);
        else
            fiber_group_spawn(flow->runtime, &fibers, "consumer", consume, consumer);
    }
    fiber_group_spawn(flow->runtime, &fibers, "router", row_router_run, router);
    fiber_group_wait(flow->runtime, &fibers, "a router and its consumers");

    Error *error = NULL;
    for (size_t i = 0; i < router->outputs.count; i++) {
        if (!consumers[i].is_closed && !consumers[i].error)
            return NULL;
        error = error ? error : consumers[i].error;
    }
    return error;
}

static Error *route(Question *question, const FlowContext *flow, PipeList inputs, json_t *answer)
{
    const json_t *object = json_object_get(question->request, "router");
    IndexList closed = question_columns(question, object, "closed");
    json_t *streams = json_array();
    json_object_set_new(answer, "streams", streams);
    EACH(input, inputs) {
        Source *source = pipe_source(*input);
        RouterSpec *spec = read_router(question, source->types, object);
        Routing routing;
        TRY(question->problem);
        TRY(routing_from_spec(flow->arena, spec, source->types.count, &routing));
        TRY(run_router(flow, row_router_create(flow, source, routing, spec->streams, NULL), closed,
                       streams));
    }
    return NULL;
}

/* An unordered synchronizer must see its pipes fill, so each is fed by a router. */
static Error *gather(const FlowContext *flow, TypeIdList types, PipeList inputs, json_t *rows)
{
    FiberGroup fibers = {0};
    PipeList pipes = {0};
    StreamSpec *stream = NEW_MESSAGE(flow->arena, stream_spec);
    EACH(input, inputs) {
        Routing routing = {ROUTER_SPEC__KIND__PASS_THROUGH, .output_count = 1};
        RowRouter *router = row_router_create(flow, pipe_source(*input), routing, &stream, NULL);
        APPEND(flow->arena, &pipes, router->outputs.items[0].pipe);
        fiber_group_spawn(flow->runtime, &fibers, "router", row_router_run, router);
    }
    Error *error = source_drain(flow->arena, synchronizer_unordered(flow, types, pipes), rows);
    fiber_group_wait(flow->runtime, &fibers, "the producers of a synchronizer");
    return error;
}

static Error *synchronize(Question *question, const FlowContext *flow, PipeList inputs,
                          json_t *answer)
{
    const json_t *object = json_object_get(question->request, "synchronizer");
    question_expect(question, json_is_object(object), "a router or a synchronizer", object);
    Ordering ordering = question_ordering(question, object, "ordering");
    TypeIdList types = pipe_source(inputs.items[0])->types;
    SourceList sources = {0};
    EACH(input, inputs) {
        APPEND(flow->arena, &sources, pipe_source(*input));
        TypeIdList own = LAST(sources)->types;
        bool is_alike = own.count == types.count;
        for (size_t i = 0; is_alike && i < types.count; i++)
            is_alike = own.items[i] == types.items[i];
        question_expect(question, is_alike, "inputs of the same types", question->request);
    }
    EACH(key, ordering)
        question_expect(question, key->column < types.count, "columns of the inputs", object);
    TRY(question->problem);

    json_t *rows = json_array();
    json_object_set_new(answer, "rows", rows);
    if (ordering.count == 0)
        return gather(flow, types, inputs, rows);
    return source_drain(flow->arena, synchronizer_ordered(flow, types, sources, ordering, 1), rows);
}

Error *answer_routers(Question *question, const FlowContext *flow, json_t *answer)
{
    PipeList inputs = {0};
    const json_t *tables = json_object_get(question->request, "inputs");
    EACH_ITEM(table, tables)
        APPEND(flow->arena, &inputs, pipe_of_table(question, flow, table));
    question_expect(question, inputs.count > 0, "an input or more", tables);
    if (question->problem || inputs.count == 0)
        return question->problem;
    return json_object_get(question->request, "router")
               ? route(question, flow, inputs, answer)
               : synchronize(question, flow, inputs, answer);
}
