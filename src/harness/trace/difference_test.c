#include "base/base_fixture.h"

#include "harness/trace/difference.h"

static NamedTrace trace_of(const char *name, const Event *events, size_t count)
{
    return (NamedTrace){name, {.items = events, .count = count}};
}

/* TRACE-1 */
static void first_difference_is_shown_with_context(void **state)
{
    const EventField one[] = {NUMBER_FIELD("rows", 1)};
    const EventField two[] = {NUMBER_FIELD("rows", 2)};
    const Event left[] = {{1, 0, 5, 1, "begun", one, 1}, {2, 1, 6, 2, "sent", one, 1}};
    const Event right[] = {{1, 0, 5, 1, "begun", one, 1}, {2, 1, 6, 2, "sent", two, 1}};

    assert_null(trace_difference(*state, trace_of("a", left, 2), trace_of("b", left, 2)));
    assert_string_equal(trace_difference(*state, trace_of("a", left, 2), trace_of("b", right, 2)),
                        "the traces part at event 2\n--- a\n+++ b\n"
                        "  #1 0.000000005s n1 begun rows=1\n"
                        "- #2 0.000000006s n2 sent rows=1 cause=#1\n- (no more events)\n"
                        "+ #2 0.000000006s n2 sent rows=2 cause=#1\n+ (no more events)\n");
    assert_string_equal(trace_difference(*state, trace_of("a", left, 0), trace_of("b", left, 1)),
                        "the traces part at event 1\n--- a\n+++ b\n- (no more events)\n"
                        "+ #1 0.000000005s n1 begun rows=1\n+ (no more events)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(first_difference_is_shown_with_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
