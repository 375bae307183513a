#include "dist/flow/router.h"

RowRouter *row_router_create(const FlowContext *flow, Source *input, IndexList hash_columns,
                             size_t output_count)
{
    RowRouter *router = NEW(flow->arena, RowRouter);
    *router = (RowRouter){.flow = flow, .input = input, .hash_columns = hash_columns};
    for (size_t i = 0; i < output_count; i++)
        APPEND(flow->arena, &router->outputs, pipe_create(flow, input->types, &router->has_room));
    return router;
}

/* FLOW-11: waits until some output can take rows. False if none will ever want them. */
static bool await_demand(RowRouter *router)
{
    for (;;) {
        bool any_is_open = false;
        EACH(output, router->outputs) {
            if (pipe_is_closed(*output))
                continue;
            if (!pipe_is_full(*output))
                return true;
            any_is_open = true;
        }
        if (!any_is_open)
            return false;
        condition_wait(router->flow->runtime, &router->has_room, "room in a router's output");
    }
}

static void push_copy(const RowRouter *router, Pipe *output, const Batch *batch)
{
    Arena *arena = arena_create_child(router->flow->arena);
    pipe_push(output, arena, batch_copy(arena, batch));
}

/* FLOW-10 */
static void push_by_hash(const RowRouter *router, Arena *scratch, const Batch *batch)
{
    size_t output_count = router->outputs.count;
    const uint64_t *hashes = batch_hash_rows(scratch, batch, router->hash_columns);
    IndexList *shares = NEW_ARRAY(scratch, IndexList, output_count);
    for (uint32_t row = 0; row < batch->row_count; row++)
        APPEND(scratch, &shares[hashes[row] % output_count], row);

    for (size_t i = 0; i < output_count; i++) {
        Selection share = {shares[i].items, shares[i].count};
        if (share.count > 0)
            push_copy(router, router->outputs.items[i], batch_gather(scratch, batch, share));
    }
}

static Error *route_all(RowRouter *router, Arena *scratch)
{
    while (await_demand(router)) {
        const Batch *batch = NULL;
        TRY(router->flow->cancellation);
        TRY(router->input->next(router->input, &batch));
        if (!batch)
            break;
        if (router->outputs.count == 1)
            push_copy(router, router->outputs.items[0], batch);
        else
            push_by_hash(router, scratch, batch);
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
        pipe_end(*output, error); /* FLOW-9 */
}
