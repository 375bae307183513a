#include "dist/flow/router.h"

#include "base/random.h"
#include "dist/flow/key_sample.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/knob.h"

RowRouter *row_router_create(const FlowContext *flow, Source *input, Routing routing,
                             StreamSpec *const *streams, Meters *meters)
{
    EACH(column, routing.hash_columns) {
        TypeId type = input->types.items[*column];
        if ((type == TYPE_SMALLINT || type == TYPE_INTEGER) && bug_is_on(flow->runtime, "K09"))
            routing.salt = random_mix(routing.salt, type);
    }
    RowRouter *router = NEW(flow->arena, RowRouter);
    *router = (RowRouter){.flow = flow, .input = input, .routing = routing, .meters = meters};
    for (size_t i = 0; i < routing.output_count; i++) {
        Pipe *pipe = pipe_create(flow, input->types, &router->has_room);
        APPEND(flow->arena, &router->outputs,
               {streams[i]->id, pipe, meters ? meters_add_stream(meters, streams[i]->id) : NULL});
    }
    return router;
}

/* Events name a router by its first stream. */
static uint32_t router_name(const RowRouter *router)
{
    return router->outputs.items[0].stream;
}

static void note_blocked(const RowRouter *router)
{
    size_t fewest = SIZE_MAX;
    EACH(output, router->outputs) {
        if (pipe_takes_rows(output->pipe))
            fewest = MIN(fewest, pipe_batch_count(output->pipe));
    }
    Runtime *runtime = router->flow->runtime;
    EVENT(runtime, "router-blocked", NUMBER_FIELD("flow", router->flow->flow_id),
          NUMBER_FIELD("router", router_name(router)), NUMBER_FIELD("fewest", fewest),
          NUMBER_FIELD("depth", knob_value(runtime, KNOB_CHANNEL_DEPTH)));
}

/* FLOW-11: waits until some output can take rows. False if none will ever want them. */
static bool await_demand(RowRouter *router)
{
    for (;;) {
        bool any_is_open = false;
        EACH(output, router->outputs) {
            if (!pipe_takes_rows(output->pipe))
                continue;
            if (!pipe_is_full(output->pipe))
                return true;
            any_is_open = true;
        }
        if (!any_is_open)
            return false;
        if (router->outputs.count > 1)
            note_blocked(router);
        condition_wait(router->flow->runtime, &router->has_room, "room in a router's output");
    }
}

static void push_copy(const RowRouter *router, const RouterOutput *output, const Batch *batch)
{
    if (!pipe_takes_rows(output->pipe))
        return;
    if (output->measurement)
        meters_count_stream_batch(router->meters, output->measurement, batch);
    Arena *arena = arena_create_child(router->flow->arena);
    pipe_push(output->pipe, arena, batch_copy(arena, batch));
}

static Error *push_shares(RowRouter *router, Arena *scratch, const Batch *batch)
{
    const FlowContext *flow = router->flow;
    IndexList *shares = NULL;
    TRY(routing_share_out(&router->routing, scratch, batch, &shares));
    for (size_t i = 0; i < router->outputs.count; i++) {
        if (shares[i].count == 0)
            continue;
        const RouterOutput *output = &router->outputs.items[i];
        const Batch *share =
            batch_gather(scratch, batch, (Selection){shares[i].items, shares[i].count});
        const Batch *hashed = routing_hashed_rows(&router->routing, scratch, share);
        if (hashed)
            EVENT(flow->runtime, "rows-hashed", NUMBER_FIELD("flow", flow->flow_id),
                  NUMBER_FIELD("router", router_name(router)),
                  NUMBER_FIELD("stream", output->stream),
                  BYTES_FIELD("keys",
                              sample_key_digests(scratch, hashed, router->routing.key_columns)));
        while (pipe_takes_rows(output->pipe) && pipe_is_full(output->pipe) &&
               router->routing.kind == ROUTER_SPEC__KIND__HASH && bug_is_on(flow->runtime, "K01"))
            condition_wait(flow->runtime, &router->has_room, "room in a router's output");
        push_copy(router, output, share);
    }
    return NULL;
}

/* FLOW-27 */
static Error *route(RowRouter *router, Arena *scratch, const Batch *batch)
{
    RouterSpec__Kind kind = router->routing.kind;
    if (kind != ROUTER_SPEC__KIND__PASS_THROUGH && kind != ROUTER_SPEC__KIND__MIRROR)
        return push_shares(router, scratch, batch);
    EACH(output, router->outputs)
        push_copy(router, output, batch);
    return NULL;
}

static Error *route_all(RowRouter *router, Arena *scratch)
{
    while (await_demand(router)) {
        const Batch *batch = NULL;
        TRY(router->flow->cancellation);
        TRY(router->input->next(router->input, &batch));
        if (!batch)
            break;
        TRY(route(router, scratch, batch));
        arena_reset(scratch);
    }
    return NULL;
}

void row_router_run(void *argument)
{
    RowRouter *router = argument;
    const Error *error = route_all(router, arena_create_child(router->flow->arena));
    router->input->close(router->input);
    EACH(output, router->outputs)
        pipe_end(output->pipe, error); /* FLOW-9 */
}
