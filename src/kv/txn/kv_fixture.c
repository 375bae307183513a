#include "kv/txn/kv_fixture.h"

#include <string.h>

#include "base/buffer.h"
#include "runtime/fiber.h"

static void count_event(void *context, const Event *event)
{
    KvRig *rig = context;
    bool is_fault = strcmp(event->kind, "fault-fired") == 0;
    MapEntry *entry = map_entry(&rig->event_counts,
                                is_fault ? event->fields[0].bytes : bytes_of_text(event->kind));
    if (!entry->value)
        entry->value = NEW(rig->arena, size_t);
    ++*(size_t *)entry->value;
}

size_t kv_rig_events(const KvRig *rig, const char *kind)
{
    const size_t *count = map_get(&rig->event_counts, bytes_of_text(kind));
    return count ? *count : 0;
}

size_t kv_rig_below(KvRig *rig, size_t bound)
{
    return random_below(&rig->random, bound);
}

NodeId kv_rig_any_node(KvRig *rig)
{
    return 1 + kv_rig_below(rig, KV_RIG_NODES);
}

static void run_task(KvRig *rig, NodeId node, SimulatorTask *task, void *argument)
{
    uint64_t label = random_next(&rig->random);
    assert_ok(simulator_run(rig->simulator, rig->arena, node, label, task, argument));
}

static Error *start_node(Runtime *runtime, void *argument)
{
    KvRig *rig = argument;
    rig->kvs[runtime_node(runtime)] =
        kv_start(runtime, arena_create(runtime_heap(runtime)), KV_RIG_NODES, true);
    return NULL;
}

KvRig *kv_rig_start(Arena *arena, uint64_t seed, FaultLevel faults, size_t key_count)
{
    KvRig *rig = NEW(arena, KvRig);
    *rig = (KvRig){arena, .random = {.seed = seed}, .event_counts = {.arena = arena},
                   .model = NEW_ARRAY(arena, Bytes, key_count), .key_count = key_count};
    rig->simulator = simulator_create(&(SimulatorOptions){
        seed, KV_RIG_NODES, faults, .observer = count_event, .observer_context = rig});
    for (NodeId node = 1; node <= KV_RIG_NODES; node++)
        run_task(rig, node, start_node, rig);
    return rig;
}

void kv_rig_settle(KvRig *rig)
{
    assert_ok(simulator_settle(rig->simulator, rig->arena));
}

void kv_rig_stop(KvRig *rig)
{
    kv_rig_settle(rig);
    simulator_destroy(rig->simulator);
}

void kv_rig_restart(KvRig *rig, NodeId node)
{
    simulator_restart(rig->simulator, node);
    run_task(rig, node, start_node, rig);
}

typedef struct StepCall {
    Gateway gateway;
    KvStep *step;
} StepCall;

static StepCall *step_call_new(KvRig *rig, NodeId node, KvStep *step)
{
    Runtime *runtime = simulator_runtime(rig->simulator, node);
    Arena *arena = arena_create(runtime_heap(runtime));
    StepCall *call = NEW(arena, StepCall);
    *call = (StepCall){{rig, runtime, rig->kvs[node], arena}, step};
    return call;
}

static void take_step(void *argument)
{
    StepCall *call = argument;
    call->step(&call->gateway);
    arena_destroy(call->gateway.arena);
}

static Error *take_step_now(Runtime *runtime, void *call)
{
    (void)runtime;
    take_step(call);
    return NULL;
}

static Error *take_step_later(Runtime *runtime, void *call)
{
    fiber_spawn(runtime, "step", take_step, call);
    return NULL;
}

void kv_rig_run(KvRig *rig, NodeId node, KvStep *step)
{
    run_task(rig, node, take_step_now, step_call_new(rig, node, step));
}

void kv_rig_spawn(KvRig *rig, NodeId node, KvStep *step)
{
    run_task(rig, node, take_step_later, step_call_new(rig, node, step));
}

Bytes numbered_key(Arena *arena, size_t number)
{
    Buffer key = {.arena = arena};
    buffer_append_text(&key, KV_FIRST_KEY);
    buffer_append_big_endian(&key, number, sizeof(uint32_t));
    return buffer_bytes(&key);
}

Span numbered_span(Arena *arena, size_t first, size_t end)
{
    return (Span){numbered_key(arena, first), numbered_key(arena, end)};
}

Transaction *gateway_begin(const Gateway *gateway)
{
    Transaction *transaction = NULL;
    assert_ok(transaction_begin(gateway->kv, gateway->arena, &transaction));
    return transaction;
}

void write_every_key(const Gateway *gateway)
{
    KvRig *rig = gateway->rig;
    KeyValueList rows = {0};
    size_t mark = kv_rig_below(rig, 1000000);
    for (size_t i = 0; i < rig->key_count; i++) {
        rig->model[i] = bytes_of_text(arena_format(rig->arena, "row %zu of write %zu", i, mark));
        APPEND(gateway->arena, &rows, {numbered_key(gateway->arena, i), rig->model[i]});
    }
    Transaction *transaction = gateway_begin(gateway);
    assert_ok(transaction_put(transaction, gateway->arena, rows));
    assert_ok(transaction_commit(transaction, gateway->arena));
}

static void check_gets(Arena *arena, Transaction *transaction, const Bytes *model,
                       IndexList numbers)
{
    BytesList keys = {0};
    EACH(number, numbers)
        APPEND(arena, &keys, numbered_key(arena, *number));
    Bytes *values = NEW_ARRAY(arena, Bytes, keys.count);
    assert_ok(transaction_get(transaction, arena, keys.items, keys.count, values));
    for (size_t i = 0; i < numbers.count; i++) {
        assert_int_equal(values[i].data != NULL, model[numbers.items[i]].data != NULL);
        assert_true(bytes_equal(values[i], model[numbers.items[i]]));
    }
}

static KeyValueList scan_all(const Gateway *gateway, Transaction *transaction, SpanList spans)
{
    Scan *scan = transaction_scan(transaction, gateway->arena, spans);
    KeyValueList rows = {0};
    KeyValueList page;
    do {
        size_t max_rows = 1 + kv_rig_below(gateway->rig, gateway->rig->key_count / 8 + 1);
        assert_ok(scan_next_page(scan, gateway->arena, max_rows, &page));
        assert_true(page.count <= max_rows);
        EACH(row, page)
            APPEND(gateway->arena, &rows, *row);
    } while (page.count > 0);
    return rows;
}

/* `numbers` are those of all the keys that the spans cover. */
static void check_scan(const Gateway *gateway, Transaction *transaction, const Bytes *model,
                       SpanList spans, IndexList numbers)
{
    KeyValueList rows = scan_all(gateway, transaction, spans);
    size_t count = 0;
    EACH(number, numbers) {
        if (!model[*number].data)
            continue;
        assert_true(count < rows.count);
        assert_true(bytes_equal(rows.items[count].key, numbered_key(gateway->arena, *number)));
        assert_non_null(rows.items[count].value.data);
        assert_true(bytes_equal(rows.items[count++].value, model[*number]));
    }
    assert_int_equal(rows.count, count);
}

void check_every_key(const Gateway *gateway)
{
    KvRig *rig = gateway->rig;
    IndexList numbers = {0};
    for (uint32_t i = 0; i < rig->key_count; i++)
        APPEND(gateway->arena, &numbers, i);
    Span span = numbered_span(gateway->arena, 0, rig->key_count);
    Transaction *transaction = gateway_begin(gateway);
    check_scan(gateway, transaction, rig->model, (SpanList){&span, .count = 1}, numbers);
    check_gets(gateway->arena, transaction, rig->model, numbers);
    assert_ok(transaction_commit(transaction, gateway->arena));
}

void check_random_reads(const Gateway *gateway, Transaction *transaction, const Bytes *model)
{
    KvRig *rig = gateway->rig;
    Arena *arena = gateway->arena;
    size_t longest = kv_rig_below(rig, 2) ? 3 : rig->key_count;
    SpanList spans = {0};
    IndexList covered = {0};
    for (uint32_t next = 0; next < rig->key_count; next += kv_rig_below(rig, 4)) {
        size_t end = next + kv_rig_below(rig, MIN(longest, rig->key_count - next) + 1);
        APPEND(arena, &spans, numbered_span(arena, next, end));
        for (; next < end; next++)
            APPEND(arena, &covered, next);
    }
    check_scan(gateway, transaction, model, spans, covered);

    IndexList sought = {0};
    for (size_t count = kv_rig_below(rig, 20); count > 0; count--)
        APPEND(arena, &sought, kv_rig_below(rig, rig->key_count));
    check_gets(arena, transaction, model, sought);
}
