/* The targets with no libFuzzer, so that every build holds their seeds to their properties. */
#include "fuzz/targets/target.h"

#include "base/base_fixture.h"
#include "fuzz/targets/fields.h"
#include "fuzz/targets/mutation.h"
#include "fuzz/targets/testbed.h"
#include "proto/flow.pb-c.h"
#include "runtime/message.h"

static Seeds seeds_of(Arena *arena, const FuzzTarget *target)
{
    Seeds seeds = seeds_create(arena, target->most_bytes);
    target->sow(&seeds);
    return seeds;
}

/*
 * TARGET-1, TARGET-2, TARGET-3, TARGET-4, TARGET-5, TARGET-6, TARGET-7, TARGET-8, TARGET-9,
 * TARGET-10, TARGET-11, TARGET-12, TARGET-14. A target that refused its own seeds would test only
 * refusals.
 */
static void every_target_accepts_many_of_its_seeds(void **state)
{
    Arena *scratch = arena_create_child(*state);
    for (const FuzzTarget *const *target = fuzz_targets; *target; target++) {
        Seeds seeds = seeds_of(*state, *target);
        size_t accepted = 0;
        EACH(seed, seeds.inputs.entries) {
            accepted += (*target)->run(scratch, seed->key);
            arena_reset(scratch);
        }
        size_t least_percent = (*target)->form == FORM_TEXT ? 25 : 75; /* testdata/ has errors */
        if (100 * accepted < least_percent * seeds.inputs.entries.count || accepted == 0)
            fail_msg("%s accepts %zu of %zu", (*target)->name, accepted,
                     seeds.inputs.entries.count);
    }
    testbed_discard();
}

typedef struct Kinds {
    uint64_t cores;
    uint64_t routers;
} Kinds;

static void note_kinds(const FlowSpec *flow, Kinds *kinds)
{
    for (size_t i = 0; i < flow->n_processors; i++) {
        kinds->cores |= UINT64_C(1) << flow->processors[i]->core->core_case;
        kinds->routers |= UINT64_C(1) << flow->processors[i]->output->kind;
    }
}

/* TARGET-12: a new kind needs a paragraph in queries.sql. */
static void the_seeds_of_flows_have_every_core_and_router(void **state)
{
    Kinds kinds = {.cores = 1 << CORE_SPEC__CORE_REPLAY | 1 << CORE_SPEC__CORE_WORK_TABLE};
    Seeds seeds = seeds_of(*state, &flow_target);
    testbed_discard();
    EACH(seed, seeds.inputs.entries) {
        WireFieldList fields;
        assert_true(wire_split(*state, seed->key, &fields));
        EACH(field, fields) {
            if (field->number <= TESTBED_NODE_COUNT)
                note_kinds(message_unpack(*state, &flow_spec__descriptor, field->bytes), &kinds);
        }
    }
    for (size_t i = 0; i < core_spec__descriptor.n_fields; i++) {
        if (!(kinds.cores >> core_spec__descriptor.fields[i].id & 1))
            fail_msg("no seed has a %s", core_spec__descriptor.fields[i].name);
    }
    assert_int_equal(kinds.routers, (1U << router_spec__kind__descriptor.n_values) - 1);
}

/* A row of no columns, passed along. */
static Bytes chain_of(Arena *arena, uint32_t length)
{
    FlowSpec *flow = NEW_MESSAGE(arena, flow_spec);
    StreamSpec *stream = NULL;
    for (uint32_t id = 1; id <= length; id++) {
        ProcessorSpec *processor = NEW_MESSAGE(arena, processor_spec);
        CoreSpec *core = processor->core = NEW_MESSAGE(arena, core_spec);
        if (stream) {
            core->core_case = CORE_SPEC__CORE_NOOP;
            core->noop = NEW_MESSAGE(arena, noop_spec);
            MESSAGE_APPEND(arena, processor, inputs, NEW_MESSAGE(arena, input_spec));
            MESSAGE_APPEND(arena, processor->inputs[0], streams, stream);
        } else {
            core->core_case = CORE_SPEC__CORE_VALUES;
            core->values = NEW_MESSAGE(arena, values_spec);
            core->values->row_count = 1;
        }
        stream = NEW_MESSAGE(arena, stream_spec);
        stream->id = processor->id = id;
        stream->kind = id == length ? STREAM_SPEC__KIND__RESULT : STREAM_SPEC__KIND__LOCAL;
        processor->output = NEW_MESSAGE(arena, router_spec);
        MESSAGE_APPEND(arena, processor->output, streams, stream);
        MESSAGE_APPEND(arena, flow, processors, processor);
    }
    Buffer input = {.arena = arena};
    wire_append_bytes(&input, TESTBED_GATEWAY, message_pack(arena, &flow->base));
    return buffer_bytes(&input);
}

/* FLOW-2 */
static void a_chain_that_could_overflow_the_stack_is_refused(void **state)
{
    assert_true(flow_target.run(*state, chain_of(*state, 5000)));
    assert_false(flow_target.run(*state, chain_of(*state, 5001)));
    testbed_discard();
}

static size_t flip_a_bit(uint8_t *data, size_t size, size_t capacity)
{
    (void)capacity;
    if (size > 0)
        data[size / 2] ^= 1;
    return size;
}

/* TARGET-13 */
static void a_mutated_message_nearly_always_unpacks(void **state)
{
    Seeds seeds = seeds_of(*state, &flow_target);
    testbed_discard();
    WireFieldList flows;
    assert_true(wire_split(*state, seeds.inputs.entries.items[0].key, &flows));
    Mutator mutator = {*state, {.seed = 1}, flip_a_bit};
    size_t changed_and_whole = 0;
    for (size_t i = 0; i < 1000; i++) {
        Bytes flow = flows.items[0].bytes;
        Bytes mutant = i % 4 ? mutate_message(&mutator, flow)
                             : cross_messages(&mutator, flow, flows.items[1].bytes);
        changed_and_whole +=
            !bytes_equal(mutant, flow) && message_unpack(*state, &flow_spec__descriptor, mutant);
    }
    assert_in_range(changed_and_whole, 700, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_target_accepts_many_of_its_seeds),
        ARENA_TEST(the_seeds_of_flows_have_every_core_and_router),
        ARENA_TEST(a_chain_that_could_overflow_the_stack_is_refused),
        ARENA_TEST(a_mutated_message_nearly_always_unpacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
