#include "dist/exec/exec_fixture.h"
#include "sql/expr/window.h"

/* A running sum of the second column, by partitions of the first. */
static ProcessorSpec *running_sum(Bench *bench, WindowCallSpec **call)
{
    WindowerSpec *windower = NEW_MESSAGE(bench->arena, windower_spec);
    MESSAGE_APPEND(bench->arena, windower, partition, 0);
    *call = NEW_MESSAGE(bench->arena, window_call_spec);
    (*call)->call = NEW_MESSAGE(bench->arena, aggregate_spec);
    (*call)->call->kind = AGGREGATE_SUM;
    MESSAGE_APPEND(bench->arena, (*call)->call, arguments, 1);
    (*call)->frame = NEW_MESSAGE(bench->arena, frame_spec);
    (*call)->frame->unit = FRAME_ROWS;
    (*call)->frame->end = EDGE_CURRENT_ROW;
    MESSAGE_APPEND(bench->arena, windower, calls, *call);
    return spec_of(bench, CORE_SPEC__CORE_WINDOWER, windower);
}

/* WINDOW-11 */
static void partitions_keep_their_input_order(Bench *bench)
{
    WindowCallSpec *call = NULL;
    ProcessorSpec *spec = running_sum(bench, &call);
    assert_string_equal(
        run(bench, spec, input_of(bench, "ti", "b,9;a,5;null,1;b,2;a,4;a,6;"), NULL),
        "a,5,5;a,4,9;a,6,15;b,9,9;b,2,11;null,1,1;");
    assert_string_equal(run(bench, spec, input_of(bench, "ti", ""), NULL), "");
}

static void bad_windowers_are_refused(Bench *bench)
{
    WindowCallSpec *calls[10];
    ProcessorSpec *specs[COUNT_OF(calls)];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        specs[i] = running_sum(bench, &calls[i]);
    calls[0]->kind = WINDOW_KIND_COUNT;
    calls[1]->kind = WINDOW_RANK; /* with an argument */
    calls[2]->frame = NULL;
    calls[3]->frame->exclusion = EXCLUSION_COUNT;
    calls[4]->frame->start = EDGE_PRECEDING; /* by a text */
    calls[5]->frame->start = EDGE_PRECEDING;
    calls[5]->frame->start_offset = 2;
    calls[6]->frame->unit = FRAME_RANGE; /* with no sort key */
    calls[6]->frame->end = EDGE_FOLLOWING;
    calls[6]->frame->end_offset = 1;
    calls[7]->call->distinct = true;
    calls[8]->call->has_filter = true; /* by a text */
    calls[9]->call->arguments[0] = 0;
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        assert_string_equal(run(bench, specs[i], input_of(bench, "ti", "a,1;"), NULL), REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(partitions_keep_their_input_order),
        BENCH_TEST(bad_windowers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
