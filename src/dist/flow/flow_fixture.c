#include "dist/flow/flow_fixture.h"

#include <string.h>

#include "host/sim/faults.h"
#include "kv/txn/kv.h"
#include "runtime/fiber.h"
#include "runtime/message.h"
#include "sql/types/encoding.h"

static TypeId row_types[] = {TYPE_BIGINT, TYPE_BIGINT};
static const TypeIdList row_type_list = {.items = row_types, .count = COUNT_OF(row_types)};

/* A ProcessorBuilder takes no context. */
static Rig *current_rig;

typedef struct ToySource {
    Source source;
    const FlowContext *flow;
    Toy *toy;
    Source *input;
    Arena *arena;
} ToySource;

static Error *make_number(const ToySource *self, const Batch **batch)
{
    const Toy *toy = self->toy;
    if (toy->batches == toy->count && toy->fails_at_end)
        return error_new(self->flow->arena, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    if (toy->batches == toy->count)
        return NULL;
    Batch *row = batch_create(self->arena, row_type_list, 1);
    row->columns[0].integers[0] = toy->batches / (toy->repeat + 1);
    row->columns[1].integers[0] = toy->spec->id;
    *batch = row;
    return NULL;
}

static Error *pass_on(const ToySource *self, const Batch **batch)
{
    Toy *toy = self->toy;
    if (toy->count > 0 && toy->batches == toy->count)
        return NULL;
    Error *error = self->input->next(self->input, batch);
    toy->saw_error = error != NULL;
    if (error || !*batch || toy->kind != TOY_TAG)
        return error;
    Batch *tagged = batch_copy(self->arena, *batch);
    for (size_t row = 0; row < tagged->row_count; row++)
        tagged->columns[1].integers[row] = toy->spec->id;
    *batch = tagged;
    return NULL;
}

static Error *toy_next(Source *source, const Batch **batch)
{
    ToySource *self = (ToySource *)source;
    arena_reset(self->arena);
    if (self->toy->pause > 0)
        fiber_sleep(self->flow->runtime, self->toy->pause);
    *batch = NULL;
    TRY(self->toy->kind == TOY_NUMBERS ? make_number(self, batch) : pass_on(self, batch));
    self->toy->batches += *batch ? 1 : 0;
    return NULL;
}

static void toy_close(Source *source)
{
    Source *input = ((ToySource *)source)->input;
    if (input)
        input->close(input);
}

static Error *build_toy(const FlowContext *flow, const ProcessorSpec *spec, SourceList inputs,
                        Source **processor)
{
    ToySource *self = NEW(flow->arena, ToySource);
    *self = (ToySource){
        .source = {.types = row_type_list, .next = toy_next, .close = toy_close},
        .flow = flow,
        .toy = current_rig->toys.items[spec->id - 1],
        .input = inputs.count > 0 ? inputs.items[0] : NULL,
        .arena = arena_create_child(flow->arena),
    };
    *processor = &self->source;
    return NULL;
}

static void record_event(void *context, const Event *event)
{
    Rig *rig = context;
    RigEvent recorded = {.kind = event->kind, .node = event->node, .time = event->time};
    for (size_t i = 0; i < event->field_count; i++) {
        if (strcmp(event->fields[i].name, "stream") == 0)
            recorded.stream = event->fields[i].number;
        if (strcmp(event->fields[i].name, "flow") == 0)
            recorded.flow = event->fields[i].number;
    }
    APPEND(rig->arena, &rig->events, recorded);
}

static Error *start_node(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    NodeId node = runtime_node(runtime);
    Arena *arena = arena_create(runtime_heap(runtime));
    bool is_founding = !rig->runtimes[node];
    rig->runtimes[node] = runtime;
    rig->kvs[node] = kv_start(runtime, arena,
                              &(NodeOrigin){.node_count = RIG_NODES, .is_founding = is_founding});
    rig->services[node] = flow_service_start(runtime, arena, rig->kvs[node], build_toy);
    return NULL;
}

Rig *rig_start(Arena *arena, uint64_t seed, FaultLevel faults)
{
    Rig *rig = current_rig = NEW(arena, Rig);
    rig->arena = arena;
    rig->result = batch_builder_create(arena, row_type_list);
    rig->simulator = simulator_create(&(SimulatorOptions){
        .seed = seed,
        .node_count = RIG_NODES,
        .faults = faults,
        .observer = record_event,
        .observer_context = rig,
    });
    simulator_set_knob(rig->simulator, KNOB_CHANNEL_DEPTH, 2);
    simulator_set_knob(rig->simulator, KNOB_BATCH_ROWS, 1);     /* as a toy's batches have */
    simulator_spare_point(rig->simulator, "flow/refuse", true); /* no session would plan again */
    simulator_spare_point(rig->simulator, "spill/disk-full", true); /* nor retry */
    simulator_spare_point(rig->simulator, "spill/damaged-block", true);
    for (NodeId node = 1; node <= RIG_NODES; node++)
        assert_runs(rig->simulator, node, start_node, rig);
    return rig;
}

void rig_restart(Rig *rig, NodeId node)
{
    simulator_restart(rig->simulator, node);
    assert_runs(rig->simulator, node, start_node, rig);
}

void rig_stop(Rig *rig)
{
    assert_ok(simulator_settle(rig->simulator, rig->arena));
    for (NodeId node = 1; node <= RIG_NODES; node++)
        assert_int_equal(flow_service_open_count(rig->services[node]), 0);
    simulator_destroy(rig->simulator);
}

static FlowSpec *flow_on(Rig *rig, NodeId node)
{
    EACH(flow, rig->flows) {
        if ((*flow)->node == node)
            return *flow;
    }
    APPEND(rig->arena, &rig->flows, NEW_MESSAGE(rig->arena, flow_spec));
    LAST(rig->flows)->node = node;
    return LAST(rig->flows);
}

Toy *rig_add(Rig *rig, NodeId node, Toy toy)
{
    toy.node = node;
    toy.spec = NEW_MESSAGE(rig->arena, processor_spec);
    toy.spec->id = (uint32_t)rig->toys.count + 1;
    toy.spec->output = NEW_MESSAGE(rig->arena, router_spec);
    if (toy.kind != TOY_NUMBERS) {
        MESSAGE_APPEND(rig->arena, toy.spec, inputs, NEW_MESSAGE(rig->arena, input_spec));
        EACH(type, row_type_list)
            MESSAGE_APPEND(rig->arena, toy.spec->inputs[0], types, *type);
    }
    FlowSpec *flow = flow_on(rig, node);
    MESSAGE_APPEND(rig->arena, flow, processors, toy.spec);
    APPEND(rig->arena, &rig->toys, arena_copy(rig->arena, &toy, sizeof toy));
    return LAST(rig->toys);
}

static StreamSpec *stream_end(const Rig *rig, const Toy *near, const Toy *far)
{
    StreamSpec *stream = NEW_MESSAGE(rig->arena, stream_spec);
    stream->kind = near->node == far->node ? STREAM_SPEC__KIND__LOCAL : STREAM_SPEC__KIND__REMOTE;
    stream->id = rig->stream_count;
    stream->node = far->node;
    return stream;
}

void rig_connect(Rig *rig, Toy *from, Toy *to)
{
    RouterSpec *router = from->spec->output;
    rig->stream_count++;
    MESSAGE_APPEND(rig->arena, router, streams, stream_end(rig, from, to));
    MESSAGE_APPEND(rig->arena, to->spec->inputs[0], streams, stream_end(rig, to, from));
    if (router->n_streams == 2) {
        router->kind = ROUTER_SPEC__KIND__HASH;
        MESSAGE_APPEND(rig->arena, router, hash_columns, 0);
    }
}

void rig_merge_by_number(Rig *rig, Toy *toy)
{
    MESSAGE_APPEND(rig->arena, toy->spec->inputs[0], ordering,
                   NEW_MESSAGE(rig->arena, sort_key_spec));
}

Toy *rig_add_fan_in(Rig *rig, Toy producer, Toy consumer)
{
    for (NodeId node = 1; node <= RIG_NODES; node++)
        rig_add(rig, node, producer);
    Toy *last = rig_add(rig, RIG_GATEWAY, consumer);
    for (size_t i = 0; i < RIG_NODES; i++)
        rig_connect(rig, rig->toys.items[i], last);
    return last;
}

Toy *rig_add_shuffle(Rig *rig, Toy producer, bool is_ordered)
{
    for (NodeId node = 1; node <= RIG_NODES; node++)
        rig_add(rig, node, producer);
    for (NodeId node = 1; node <= RIG_NODES; node++) {
        Toy *tagger = rig_add(rig, node, (Toy){.kind = TOY_TAG});
        for (size_t i = 0; i < RIG_NODES; i++)
            rig_connect(rig, rig->toys.items[i], tagger);
    }
    Toy *last = rig_add(rig, RIG_GATEWAY, (Toy){.kind = TOY_PASS});
    for (size_t i = RIG_NODES; i < rig->toys.count; i++) {
        if (rig->toys.items[i] != last)
            rig_connect(rig, rig->toys.items[i], last);
        if (is_ordered)
            rig_merge_by_number(rig, rig->toys.items[i]);
    }
    return last;
}

static Error *collect(void *context, const Batch *batch)
{
    Rig *rig = context;
    if (rig->on_batch)
        rig->on_batch(rig);
    batch_builder_append(&rig->result, batch);
    return NULL;
}

static Error *run_on_gateway(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    FlowRun run = {
        .flows = rig->flows, .evaluation = &default_context, .sink = collect, .sink_context = rig};
    TRY(transaction_begin(rig->kvs[RIG_GATEWAY], arena, &run.transaction));
    if (rig->only_reads)
        transaction_will_only_read(run.transaction);
    Error *error =
        error_copy(rig->arena, flow_service_run(rig->services[RIG_GATEWAY], arena, &run));
    transaction_roll_back(run.transaction);
    arena_destroy(arena);
    return error;
}

Error *rig_run(Rig *rig, Toy *last)
{
    RouterSpec *router = last->spec->output;
    if (router->n_streams == 0) {
        MESSAGE_APPEND(rig->arena, router, streams, NEW_MESSAGE(rig->arena, stream_spec));
        router->streams[0]->kind = STREAM_SPEC__KIND__RESULT;
    }
    return simulator_run(rig->simulator, rig->arena, RIG_GATEWAY, 1, run_on_gateway, rig);
}

const RigEvent *rig_find(const Rig *rig, const char *kind, NodeId node)
{
    EACH(event, rig->events) {
        if (strcmp(event->kind, kind) == 0 && event->node == node)
            return event;
    }
    return NULL;
}
