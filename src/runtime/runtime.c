#include "runtime/runtime.h"

#include "runtime/state.h"

/* The engine's one mutable global. */
static Runtime *current_runtime;

Runtime *runtime_create(Host *host)
{
    Heap *heap = heap_create();
    Runtime *runtime = heap_allocate(heap, sizeof *runtime);
    *runtime = (Runtime){
        .host = host,
        .operations = host->operations,
        .heap = heap,
        .schedule_site = choice_site("schedule"),
        .lineage = &runtime->host_lineage,
    };
    TAILQ_INIT(&runtime->fibers);
    runtime->rpc = rpc_endpoint_create(runtime);
    return runtime;
}

void runtime_destroy(Runtime *runtime)
{
    fiber_drop_all(runtime);
    region_drop(runtime);
    heap_destroy(runtime->heap);
}

void runtime_enter(Runtime *runtime, Lineage *lineage)
{
    current_runtime = runtime;
    runtime->lineage = lineage;
}

void runtime_leave(Runtime *runtime)
{
    current_runtime = NULL;
    runtime->lineage = &runtime->host_lineage;
}

void runtime_stop(Runtime *runtime, const Error *reason)
{
    ASSERT(runtime->innermost);
    runtime->operations->stop(runtime->host, reason);
    coroutine_suspend(runtime->innermost);
    UNREACHABLE();
}

uint32_t runtime_run_number(const Runtime *runtime)
{
    return runtime->host->run_number;
}

Runtime *runtime_current(void)
{
    return current_runtime;
}

Host *runtime_host(const Runtime *runtime)
{
    return runtime->host;
}

NodeId runtime_node(const Runtime *runtime)
{
    return runtime->host->node;
}

Heap *runtime_heap(const Runtime *runtime)
{
    return runtime->heap;
}

Nanoseconds runtime_now(const Runtime *runtime)
{
    return runtime->operations->now(runtime->host);
}

int64_t runtime_calendar_us(const Runtime *runtime)
{
    return runtime->host->calendar_origin_us + runtime_now(runtime) / MICROSECONDS;
}

uint64_t runtime_next_key(Runtime *runtime, const char *site)
{
    return choice_next_key(&runtime->lineage->chooser, choice_site(site));
}

uint64_t runtime_choose(Runtime *runtime, const char *site, uint64_t bound)
{
    ASSERT(bound > 0);
    return runtime->operations->random_bits(runtime->host, runtime_next_key(runtime, site)) % bound;
}
