#include "harness/script/joining.h"

#include <string.h>

#include "base/base_fixture.h"
#include "harness/script/retry.h"
#include "host/sim/event_stream.h"
#include "kv/txn/survey.h"

enum {
    SEEDS = 4,
    MOST_GROWN_NODES = 5,
    SPLITS = 37,
    RANGES = 3 + SPLITS,
};

typedef struct Growing {
    Arena *arena;
    Cluster *cluster;
    Simulator *simulator;
    uint64_t label;
    size_t moves;
    size_t additions;
    RangeSurveyList ranges; /* as of the last survey */
} Growing;

static void count_event(void *context, const Event *event)
{
    Growing *growing = context;
    growing->moves += strcmp(event->kind, "range-balanced") == 0;
    growing->additions +=
        strcmp(event->kind, "members-changing") == 0 && event_has(event, "step", "add");
}

static Growing *found(Arena *arena, uint64_t seed)
{
    Growing *growing = NEW(arena, Growing);
    growing->arena = arena;
    SimulatorOptions options = {.seed = seed,
                                .node_count = 1,
                                .spare_count = MOST_GROWN_NODES - 1,
                                .observer = count_event,
                                .observer_context = growing};
    assert_ok(cluster_start(arena, &options, SEEDED_NOTHING, &growing->cluster));
    growing->simulator = cluster_simulator(growing->cluster);
    simulator_set_plain(growing->simulator, true);
    return growing;
}

static Error *run(Growing *growing, NodeId node, ClientTask *task, const void *argument)
{
    Chore chore = {task, argument, ++growing->label, .gateway = node};
    return retry_chore(growing->cluster, growing->arena, chore).error;
}

static void let_pass(const Growing *growing, Nanoseconds duration)
{
    assert_ok(simulator_run_for(growing->simulator, growing->arena, duration));
}

static void grow(Growing *growing, uint32_t node_count, Nanoseconds duration)
{
    while (cluster_node_count(growing->cluster) < node_count)
        cluster_add_node(growing->cluster, (Application){0});
    let_pass(growing, duration);
}

static Bytes key_of(Arena *arena, int number)
{
    return bytes_of_text(arena_format(arena, "\xe0%03d", number));
}

static Error *split_all(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)argument;
    (void)outcome;
    for (int i = 0; i < SPLITS; i++)
        TRY(kv_split(node_kv(gateway.node), arena, key_of(arena, i)));
    return NULL;
}

static Error *take_survey(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)arena;
    (void)outcome;
    Growing *growing = *(Growing *const *)argument;
    return kv_survey_ranges(node_kv(gateway.node), growing->arena, &growing->ranges);
}

typedef struct Counts {
    size_t leases[MOST_GROWN_NODES + 1];
    size_t replicas[MOST_GROWN_NODES + 1];
    size_t fully_replicated;
} Counts;

static Counts survey(Growing *growing, NodeId node)
{
    assert_ok(run(growing, node, take_survey, &growing));
    Counts counts = {0};
    EACH(range, growing->ranges) {
        counts.leases[range->leaseholder]++;
        counts.fully_replicated += range->is_fully_replicated;
        EACH(voter, range->voters)
            counts.replicas[*voter]++;
    }
    return counts;
}

static void assert_even(Growing *growing, size_t node_count)
{
    Counts counts = survey(growing, 1);
    size_t share = RANGES / node_count;
    assert_int_equal(growing->ranges.count, RANGES);
    assert_int_equal(counts.fully_replicated, RANGES);
    for (NodeId node = 1; node <= node_count; node++) {
        assert_in_range(counts.leases[node], share, share + 1);
        assert_in_range(counts.replicas[node], 3 * share, 3 * share + 3);
    }
}

static Growing *found_and_grow(Arena *arena, uint64_t seed, uint32_t node_count)
{
    Growing *growing = found(arena, seed);
    assert_ok(run(growing, 1, split_all, NULL));
    grow(growing, node_count, 15 * SECONDS);
    return growing;
}

/* BALANCE-1, BALANCE-2, BALANCE-4, ROSTER-6 */
static void each_new_node_takes_its_share_and_no_more(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Growing *growing = found_and_grow(*state, seed, 2);
        assert_int_equal(survey(growing, 2).replicas[2], 0);
        grow(growing, 3, 1 * SECONDS);
        assert_int_equal(survey(growing, 3).fully_replicated, RANGES);

        for (uint32_t count = 3; count <= MOST_GROWN_NODES; count++) {
            grow(growing, count, 12 * SECONDS);
            assert_even(growing, count);
            assert_in_range(growing->moves, 1, count == 3 ? 2 * RANGES / 3 : RANGES / count + 1);
            growing->moves = 0;
        }
        growing->additions = 0;
        let_pass(growing, 60 * SECONDS);
        assert_int_equal(growing->moves + growing->additions, 0);
        cluster_stop(growing->cluster);
    }
}

static Error *place_some(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)argument;
    (void)outcome;
    Kv *kv = node_kv(gateway.node);
    TRY(kv_move_span(kv, arena, (Span){key_of(arena, 0), key_of(arena, 20)}, 1));
    return kv_split(kv, arena, bytes_successor(arena, key_of(arena, 0)));
}

/* BALANCE-3 */
static void a_range_that_was_moved_stays(void **state)
{
    Growing *growing = found_and_grow(*state, 1, 1);
    assert_ok(run(growing, 1, place_some, NULL));
    grow(growing, 4, 30 * SECONDS);
    Counts counts = survey(growing, 4);
    size_t placed = 0;
    EACH(range, growing->ranges) {
        placed += range->is_placed;
        assert_true(!range->is_placed || range->leaseholder == 1);
    }
    assert_int_equal(placed, 21);
    assert_int_equal(counts.leases[4], (RANGES - 20) / 4);
    cluster_stop(growing->cluster);
}

static Injection *strike(const Growing *growing, FaultKind kind, NodeId node)
{
    return simulator_inject(growing->simulator, &(Fault){kind, .nodes = ONLY_NODE(node)});
}

/* BALANCE-5 */
static void only_a_long_outage_moves_ranges(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Growing *growing = found_and_grow(*state, seed, 4);
        growing->moves = growing->additions = 0;
        Injection *crash = strike(growing, FAULT_CRASH, 2);
        let_pass(growing, 10 * SECONDS);
        assert_true(survey(growing, 1).fully_replicated < RANGES);
        injection_end(crash);
        let_pass(growing, 10 * SECONDS);
        assert_int_equal(growing->moves + growing->additions, 0);
        assert_even(growing, 4);

        crash = strike(growing, FAULT_CRASH, 4);
        let_pass(growing, 60 * SECONDS);
        assert_even(growing, 3);
        injection_end(crash);
        let_pass(growing, 20 * SECONDS);
        assert_even(growing, 4);
        cluster_stop(growing->cluster);
    }
}

/* BALANCE-6 */
static void a_draining_node_gives_its_leases_away(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Growing *growing = found_and_grow(*state, seed, 3);
        growing->moves = 0;
        const Node *node = cluster_node(growing->cluster, 1);
        assert_false(node_is_drained(node));
        Injection *drain = strike(growing, FAULT_DRAIN, 1);
        let_pass(growing, 200 * MILLISECONDS);
        assert_true(node_is_drained(node));
        let_pass(growing, 10 * SECONDS);
        assert_int_equal(survey(growing, 2).leases[1], 0);

        injection_end(drain);
        let_pass(growing, 6 * SECONDS);
        assert_even(growing, 3);
        assert_int_equal(growing->moves, 0);
        cluster_stop(growing->cluster);
    }
}

static Error *fill(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)argument;
    (void)outcome;
    Kv *kv = node_kv(gateway.node);
    Bytes value = {arena_allocate(arena, 9 << 20), 9 << 20};
    for (int i = 0; i < 3; i++) {
        Transaction *transaction = NULL;
        TRY(kv_split(kv, arena, key_of(arena, i)));
        TRY(transaction_begin(kv, arena, &transaction));
        KeyValue row = {key_of(arena, i), value};
        TRY(transaction_put(transaction, arena, (KeyValueList){.items = &row, .count = 1}));
        TRY(transaction_commit(transaction, arena));
    }
    return NULL;
}

/* BALANCE-7: six copies of 9 MiB, two in a round. */
static void large_ranges_are_copied_a_few_at_a_time(void **state)
{
    Growing *growing = found(*state, 1);
    assert_ok(run(growing, 1, fill, NULL));
    grow(growing, 3, 1 * SECONDS);
    assert_true(survey(growing, 1).fully_replicated < growing->ranges.count);
    let_pass(growing, 5 * SECONDS);
    assert_int_equal(survey(growing, 1).fully_replicated, growing->ranges.count);
    cluster_stop(growing->cluster);
}

typedef struct Request {
    size_t token_size;
    size_t address_size;
} Request;

static Error *ask(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const Request *request = argument;
    Bytes token = {arena_allocate(arena, request->token_size + 1), request->token_size};
    const char *address = arena_format(arena, "%*s", (int)request->address_size, "");
    return node_admit(gateway.node, arena, token, address, &(Admission){0});
}

/* ROSTER-1 */
static void a_bad_token_or_address_admits_nobody(void **state)
{
    static const Request requests[] = {
        {0, 1}, {MOST_TOKEN_BYTES + 1, 1}, {1, 0}, {1, MOST_ADDRESS_BYTES + 1}};
    Growing *growing = found(*state, 1);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        assert_true(error_is(run(growing, 1, ask, &requests[i]), SQLSTATE_INVALID_PARAMETER_VALUE));
    assert_int_equal(kv_node_count(node_kv(cluster_node(growing->cluster, 1))), 1);
    cluster_stop(growing->cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_new_node_takes_its_share_and_no_more),
        ARENA_TEST(a_range_that_was_moved_stays),
        ARENA_TEST(only_a_long_outage_moves_ranges),
        ARENA_TEST(a_draining_node_gives_its_leases_away),
        ARENA_TEST(large_ranges_are_copied_a_few_at_a_time),
        ARENA_TEST(a_bad_token_or_address_admits_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
