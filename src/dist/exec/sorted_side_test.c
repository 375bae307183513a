/* Recursions that join a kept input which is too large to chain. */
#include "base/random.h"
#include "dist/exec/exec_fixture.h"
#include "sql/parse/join_kind.h"

enum {
    KIB = 1024,
    NODE_COUNT = 300,
};

static SubplanNodeSpec *node_of(Bench *bench, CoreSpec__CoreCase core, void *message)
{
    const ProcessorSpec *spec = spec_of(bench, core, message);
    SubplanNodeSpec *node = NEW_MESSAGE(bench->arena, subplan_node_spec);
    node->core = spec->core;
    node->post = spec->post;
    return node;
}

/* Both the work table and the kept input have two integers, and are joined on the first. */
static SubplanNodeSpec *join_of(Bench *bench, JoinKind kind, JoinSide kept_side)
{
    Arena *arena = bench->arena;
    ReplaySpec *replay = NEW_MESSAGE(arena, replay_spec);
    replay->input = 1;
    JoinSpec *joiner = NEW_MESSAGE(arena, join_spec);
    joiner->kind = kind;
    MESSAGE_APPEND(arena, joiner, left_keys, 0);
    MESSAGE_APPEND(arena, joiner, right_keys, 0);
    SubplanNodeSpec *join = node_of(bench, CORE_SPEC__CORE_HASH_JOINER, joiner);
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        SubplanNodeSpec *input = side == kept_side ? node_of(bench, CORE_SPEC__CORE_REPLAY, replay)
                                                   : node_of(bench, CORE_SPEC__CORE_WORK_TABLE,
                                                             NEW_MESSAGE(arena, work_table_spec));
        MESSAGE_APPEND(arena, join, inputs, input);
    }
    return join;
}

static ProcessorSpec *recursion_of(Bench *bench, SubplanNodeSpec *root)
{
    SubplanSpec *step = NEW_MESSAGE(bench->arena, subplan_spec);
    step->root = root;
    RecursionSpec *recursion = NEW_MESSAGE(bench->arena, recursion_spec);
    recursion->is_all = true;
    recursion->call = NEW_MESSAGE(bench->arena, rows_call_spec);
    MESSAGE_APPEND(bench->arena, recursion->call, outer_values, expression(bench, "1"));
    MESSAGE_APPEND(bench->arena, recursion, subplans, step);
    return spec_of(bench, CORE_SPEC__CORE_RECURSION, recursion);
}

static const char *run_under(Bench *bench, MemorySettings memory, const ProcessorSpec *spec,
                             const char *first, const char *links)
{
    flow_open_memory(&bench->flow, memory);
    const char *rows = run(bench, spec, input_of(bench, "ii", first), input_of(bench, "ii", links));
    assert_int_equal(bench->flow.budget->held, 0);
    return rows;
}

static const char *list_of_links(Bench *bench, int length)
{
    Buffer links = {.arena = bench->arena};
    for (int node = 0; node < length; node++)
        buffer_format(&links, "%d,%d;", node, node + 1);
    return buffer_text(&links);
}

/* Follows a list of `length` links for `steps` of them. */
static const Budget *walk(Bench *bench, MemorySettings memory, JoinSide kept_side, int length,
                          int steps)
{
    SubplanNodeSpec *join = join_of(bench, JOIN_INNER, kept_side);
    add_render(bench, join->post, kept_side == LEFT_SIDE ? "@2" : "@4");
    add_render(bench, join->post, "@1");
    run_under(bench, memory, recursion_of(bench, join),
              arena_format(bench->arena, "%d,0;", length - steps), list_of_links(bench, length));
    assert_int_equal(bench->finished_rows, steps + 1);
    return bench->flow.budget;
}

/* MEMORY-25 */
static void a_round_reads_only_the_blocks_of_its_keys(Bench *bench)
{
    MemorySettings memory = {.budget = 16 * KIB};
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        uint64_t short_walk = walk(bench, memory, side, 500, 500)->bytes_read;
        assert_in_range(walk(bench, memory, side, 5000, 5000)->bytes_read, short_walk + 1,
                        12 * short_walk);
    }
}

/* MEMORY-25: a link takes 22 bytes, and its chain 24 more. The clock counts the rows handled. */
static void rows_that_fit_without_their_chains_are_sorted_too(Bench *bench)
{
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        Nanoseconds work[2];
        for (int i = 0, length = 500; i < 2; i++, length *= 10) {
            Nanoseconds before = runtime_now(bench->flow.runtime);
            walk(bench, (MemorySettings){.budget = 50 * (uint64_t)length}, side, length, length);
            work[i] = runtime_now(bench->flow.runtime) - before;
        }
        assert_in_range(work[1], work[0] + 1, 12 * work[0]);
    }
}

/* MEMORY-25: the file has room for the kept input, of 4 or 5 bytes a row, but not for more. */
static void a_full_file_does_without_the_copy(Bench *bench)
{
    MemorySettings memory = {.budget = 16 * KIB, .limit = 8 * KIB};
    const Budget *budget = walk(bench, memory, LEFT_SIDE, 5000, 20);
    assert_in_range(budget->bytes_read, 20 * 4 * 5000, 30 * 5 * 5000);
}

/* Either end may be null. Node 1 is the origin of many links, and the target of some. */
static const char *random_links(Bench *bench, RandomStream *stream, size_t count, uint64_t hot)
{
    Buffer text = {.arena = bench->arena};
    for (size_t cell = 0; cell < 2 * count; cell++) {
        int node = (int)random_below(stream, NODE_COUNT);
        if (random_below(stream, 100) < (cell % 2 ? 3 : hot))
            node = 1;
        bool is_null = random_below(stream, 20) == 0;
        buffer_append_text(&text, is_null ? "null" : arena_format(bench->arena, "%d", node));
        buffer_append_byte(&text, cell % 2 ? ';' : ',');
    }
    return buffer_text(&text);
}

/* Each row leads to another node, so that rounds differ. Limits keep them short, and end them. */
static ProcessorSpec *wander(Bench *bench, JoinKind kind, JoinSide kept_side, bool has_condition)
{
    SubplanNodeSpec *join = join_of(bench, kind, kept_side);
    if (has_condition)
        join->core->hash_joiner->condition = expression(bench, "(< @2 (+ @4 150))");
    bool shows_both = join_traits[kind].shows[LEFT_SIDE] && join_traits[kind].shows[RIGHT_SIDE];
    add_render(bench, join->post, shows_both && kept_side == RIGHT_SIDE ? "@4" : "@2");
    add_render(bench, join->post, shows_both && kept_side == LEFT_SIDE ? "@4" : "@1");
    set_limit(join->post, 0, 40);
    ProcessorSpec *spec = recursion_of(bench, join);
    set_limit(spec->post, 0, 400);
    return spec;
}

/* MEMORY-8, MEMORY-25: under these budgets no fetch fits, some do, and all do. */
static void fetching_keeps_the_rows_and_their_order(Bench *bench)
{
    static const uint64_t budgets[] = {256, 8 * KIB, 24 * KIB};
    RandomStream stream = {.seed = bench->batch_rows};
    for (JoinKind kind = 0; kind < JOIN_KIND_COUNT; kind++) {
        for (int form = 0; form < 8 && kind != JOIN_SINGLE; form++) {
            const ProcessorSpec *spec = wander(bench, kind, form % 2, form / 2 % 2);
            const char *first = random_links(bench, &stream, 12, 0);
            const char *links = random_links(bench, &stream, 600, form < 4 ? 0 : 25);
            const char *expected = run_under(bench, (MemorySettings){0}, spec, first, links);
            assert_string_not_equal(expected, REFUSED);
            for (size_t i = 0; i < COUNT_OF(budgets); i++) {
                MemorySettings memory = {.budget = budgets[i]};
                assert_string_equal(run_under(bench, memory, spec, first, links), expected);
            }
        }
    }
}

/* MEMORY-25: random links would give a single join its second match before anything is sorted. */
static void a_single_join_fetches_its_second_match(Bench *bench)
{
    SubplanNodeSpec *join = join_of(bench, JOIN_SINGLE, RIGHT_SIDE);
    add_render(bench, join->post, "@4");
    add_render(bench, join->post, "@2");
    const char *links = arena_format(bench->arena, "8,0;%s", list_of_links(bench, 1000));
    assert_string_equal(run_under(bench, (MemorySettings){.budget = 16 * KIB},
                                  recursion_of(bench, join), "0,0;", links),
                        "0,0;1,0;2,0;3,0;4,0;5,0;6,0;7,0;8,0;21000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_round_reads_only_the_blocks_of_its_keys),
        BENCH_TEST(rows_that_fit_without_their_chains_are_sorted_too),
        BENCH_TEST(a_full_file_does_without_the_copy),
        BENCH_TEST(fetching_keeps_the_rows_and_their_order),
        BENCH_TEST(a_single_join_fetches_its_second_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
