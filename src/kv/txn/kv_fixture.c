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
    return 1 + kv_rig_below(rig, rig->node_count);
}

static Error *start_node(KvRig *rig, Runtime *runtime, bool is_founding)
{
    Arena *arena = arena_create(runtime_heap(runtime));
    Kv *kv = kv_start(runtime, arena,
                      &(NodeOrigin){.node_count = rig->node_count, .is_founding = is_founding});
    rig->kvs[runtime_node(runtime)] = kv;
    return NULL;
}

static Error *found(Runtime *runtime, void *rig)
{
    return start_node(rig, runtime, true);
}

static Error *boot(void *rig, Runtime *runtime, bool is_disk_fresh)
{
    (void)is_disk_fresh;
    return start_node(rig, runtime, false);
}

static void mourn(void *context, NodeId node, const Error *reason)
{
    (void)reason;
    KvRig *rig = context;
    rig->kvs[node] = NULL;
}

KvRig *kv_rig_start(Arena *arena, uint64_t seed, uint32_t node_count, FaultLevel faults,
                    size_t key_count)
{
    KvRig *rig = NEW(arena, KvRig);
    *rig = (KvRig){arena,
                   .node_count = node_count,
                   .random = {.seed = seed},
                   .event_counts = {.arena = arena},
                   .model = NEW_ARRAY(arena, Bytes, key_count),
                   .key_count = key_count};
    rig->simulator = simulator_create(&(SimulatorOptions){
        seed, node_count, faults, .observer = count_event, .observer_context = rig});
    simulator_supervise(rig->simulator, &(Supervisor){boot, mourn, .context = rig});
    simulator_set_plain(rig->simulator, faults == FAULTS_NONE);
    Job *jobs[KV_RIG_MOST_NODES];
    for (NodeId node = 1; node <= node_count; node++)
        jobs[node - 1] = simulator_start(rig->simulator, node, node, found, rig);
    for (NodeId node = 1; node <= node_count; node++)
        kv_rig_await(rig, jobs[node - 1]);
    kv_rig_settle(rig);
    return rig;
}

static bool is_at_rest(void *context)
{
    const KvRig *rig = context;
    for (NodeId node = 1; node <= rig->node_count; node++) {
        NodeState state = simulator_node_state(rig->simulator, node);
        if (state == NODE_BOOTING || (state == NODE_UP && !kv_is_at_rest(rig->kvs[node])))
            return false;
    }
    return true;
}

void kv_rig_settle(KvRig *rig)
{
    Nanoseconds deadline = simulator_now(rig->simulator) + 60 * SECONDS;
    assert_ok(simulator_run_until(rig->simulator, rig->arena, is_at_rest, rig, deadline));
    assert_true(is_at_rest(rig));
}

void kv_rig_wait(KvRig *rig, Nanoseconds duration)
{
    assert_ok(simulator_run_for(rig->simulator, rig->arena, duration));
}

Injection *kv_rig_inject(KvRig *rig, FaultKind kind, NodeSet nodes)
{
    return simulator_inject(rig->simulator, &(Fault){.kind = kind, .nodes = nodes});
}

typedef struct StepCall {
    KvRig *rig;
    KvStep *step;
} StepCall;

static Error *take_step(Runtime *runtime, void *argument)
{
    const StepCall *call = argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    while (!call->rig->kvs[runtime_node(runtime)])
        fiber_sleep(runtime, MILLISECONDS);
    call->step(&(KvSite){call->rig, runtime, call->rig->kvs[runtime_node(runtime)], arena});
    arena_destroy(arena);
    return NULL;
}

Job *kv_rig_spawn(KvRig *rig, NodeId node, KvStep *step)
{
    StepCall *call = arena_copy(rig->arena, &(StepCall){rig, step}, sizeof *call);
    return simulator_start(rig->simulator, node, random_next(&rig->random), take_step, call);
}

void kv_rig_await(KvRig *rig, Job *job)
{
    Error *error = simulator_await(rig->simulator, rig->arena, job);
    if (!error_is(error, SQLSTATE_CONNECTION_FAILURE))
        assert_ok(error);
}

void kv_rig_run(KvRig *rig, NodeId node, KvStep *step)
{
    assert_ok(simulator_await(rig->simulator, rig->arena, kv_rig_spawn(rig, node, step)));
}

typedef struct Census {
    KvRig *rig;
    ReplicaReportList reports;
} Census;

static Error *take_census(Runtime *runtime, void *argument)
{
    Census *census = argument;
    census->reports =
        kv_report_replicas(census->rig->kvs[runtime_node(runtime)], census->rig->arena, true);
    return NULL;
}

ReplicaReportList kv_rig_replicas(KvRig *rig, NodeId node)
{
    Census census = {.rig = rig};
    assert_ok(simulator_run(rig->simulator, rig->arena, node, 0, take_census, &census));
    return census.reports;
}

static void check_replicas(KvRig *rig)
{
    Map by_start = {.arena = rig->arena};
    size_t replica_count = 0;
    for (NodeId node = 1; node <= rig->node_count; node++) {
        ReplicaReportList reports = kv_rig_replicas(rig, node);
        EACH(report, reports) {
            MapEntry *entry = map_entry(&by_start, report->span.start);
            entry->value = entry->value ? entry->value : report;
            assert_int_equal(report->digest, ((ReplicaReport *)entry->value)->digest);
            replica_count++;
        }
    }
    size_t range_count = 0;
    for (Bytes key = bytes_of_text(FIRST_ADDRESS_PREFIX);
         !bytes_equal(key, bytes_of_text(KV_END_KEY)); range_count++) {
        const ReplicaReport *report = map_get(&by_start, key);
        assert_non_null(report);
        key = report->span.end;
    }
    assert_int_equal(replica_count, range_count * (rig->node_count >= 3 ? 3 : 1));
}

void kv_rig_stop(KvRig *rig)
{
    simulator_heal(rig->simulator);
    kv_rig_wait(rig, 2 * SECONDS);
    kv_rig_settle(rig);
    check_replicas(rig);
    simulator_destroy(rig->simulator);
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

Transaction *site_begin(const KvSite *site)
{
    Transaction *transaction = NULL;
    assert_ok(transaction_begin(site->kv, site->arena, &transaction));
    return transaction;
}

RangeLocation site_locate(const KvSite *site, size_t number)
{
    RangeLocation location;
    assert_ok(kv_locate(site->kv, site->arena, numbered_key(site->arena, number), &location));
    return location;
}

void site_split(const KvSite *site, size_t number)
{
    assert_ok(kv_split(site->kv, site->arena, numbered_key(site->arena, number)));
}

void site_move(const KvSite *site, size_t number, NodeId node)
{
    assert_ok(kv_move(site->kv, site->arena, numbered_key(site->arena, number), node));
}

void write_every_key(const KvSite *site)
{
    KvRig *rig = site->rig;
    KeyValueList rows = {0};
    size_t mark = kv_rig_below(rig, 1000000);
    for (size_t i = 0; i < rig->key_count; i++) {
        rig->model[i] = bytes_of_text(arena_format(rig->arena, "row %zu of write %zu", i, mark));
        APPEND(site->arena, &rows, {numbered_key(site->arena, i), rig->model[i]});
    }
    Transaction *transaction = site_begin(site);
    assert_ok(transaction_put(transaction, site->arena, rows));
    assert_ok(transaction_commit(transaction, site->arena));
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
        if (values[i].data && model[numbers.items[i]].data)
            assert_true(bytes_equal(values[i], model[numbers.items[i]]));
    }
}

static KeyValueList scan_all(const KvSite *site, Transaction *transaction, SpanList spans)
{
    bool is_reverse = kv_rig_below(site->rig, 2); /* RANGE-19 */
    Scan *scan = is_reverse ? transaction_scan_in_reverse(transaction, site->arena, spans)
                            : transaction_scan(transaction, site->arena, spans);
    KeyValueList rows = {0};
    KeyValueList page;
    do {
        size_t max_rows = 1 + kv_rig_below(site->rig, site->rig->key_count / 8 + 1);
        assert_ok(scan_next_page(scan, site->arena, max_rows, &page));
        assert_true(page.count <= max_rows);
        EACH(row, page)
            APPEND(site->arena, &rows, *row);
    } while (page.count > 0);

    KeyValueList in_order = {0};
    for (size_t i = 0; i < rows.count; i++)
        APPEND(site->arena, &in_order, rows.items[is_reverse ? rows.count - 1 - i : i]);
    return in_order;
}

/* `numbers` are those of all the keys that the spans cover. */
static void check_scan(const KvSite *site, Transaction *transaction, const Bytes *model,
                       SpanList spans, IndexList numbers)
{
    KeyValueList rows = scan_all(site, transaction, spans);
    size_t count = 0;
    EACH(number, numbers) {
        if (!model[*number].data)
            continue;
        assert_true(count < rows.count);
        assert_true(bytes_equal(rows.items[count].key, numbered_key(site->arena, *number)));
        assert_non_null(rows.items[count].value.data);
        assert_true(bytes_equal(rows.items[count++].value, model[*number]));
    }
    assert_int_equal(rows.count, count);
}

void check_every_key(const KvSite *site)
{
    KvRig *rig = site->rig;
    IndexList numbers = {0};
    for (uint32_t i = 0; i < rig->key_count; i++)
        APPEND(site->arena, &numbers, i);
    Span span = numbered_span(site->arena, 0, rig->key_count);
    Transaction *transaction = site_begin(site);
    check_scan(site, transaction, rig->model, (SpanList){&span, .count = 1}, numbers);
    check_gets(site->arena, transaction, rig->model, numbers);
    assert_ok(transaction_commit(transaction, site->arena));
}

void check_random_reads(const KvSite *site, Transaction *transaction, const Bytes *model)
{
    KvRig *rig = site->rig;
    Arena *arena = site->arena;
    size_t longest = kv_rig_below(rig, 2) ? 3 : rig->key_count;
    SpanList spans = {0};
    IndexList covered = {0};
    for (uint32_t next = 0; next < rig->key_count; next += kv_rig_below(rig, 4)) {
        size_t end = next + kv_rig_below(rig, MIN(longest, rig->key_count - next) + 1);
        APPEND(arena, &spans, numbered_span(arena, next, end));
        for (; next < end; next++)
            APPEND(arena, &covered, next);
    }
    check_scan(site, transaction, model, spans, covered);

    IndexList sought = {0};
    for (size_t count = kv_rig_below(rig, 20); count > 0; count--)
        APPEND(arena, &sought, kv_rig_below(rig, rig->key_count));
    check_gets(arena, transaction, model, sought);
}
