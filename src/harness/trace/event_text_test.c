#include "base/base_fixture.h"

#include "harness/trace/event_text.h"

/* SIM-20 */
static void event_is_one_line(void **state)
{
    const EventField fields[] = {NUMBER_FIELD("flow", -7), TEXT_FIELD("role", "gateway")};
    Event event = {12, 9, 3 * SECONDS + 1250, 2, "flow-started", fields, COUNT_OF(fields)};
    Buffer line = {.arena = *state};
    event_format(&line, &event);
    assert_string_equal(buffer_text(&line),
                        "#12 3.000001250s n2 flow-started flow=-7 role=gateway cause=#9");

    line.size = 0;
    event_format_untimed(&line, &event);
    assert_string_equal(buffer_text(&line), "n2 flow-started flow=-7 role=gateway");

    line.size = 0;
    event_format(&line, &(Event){.id = 1, .node = 1, .kind = "first"});
    assert_string_equal(buffer_text(&line), "#1 0.000000000s n1 first");
}

static const char *text_of(Arena *arena, EventField field)
{
    Buffer line = {.arena = arena};
    event_format_untimed(&line,
                         &(Event){.node = 1, .kind = "e", .fields = &field, .field_count = 1});
    return buffer_text(&line);
}

/* SIM-20 */
static void awkward_values_are_quoted(void **state)
{
    Bytes key = {(const uint8_t *)"\0k\xff", 3};
    assert_string_equal(text_of(*state, TEXT_FIELD("v", "")), "n1 e v=\"\"");
    assert_string_equal(text_of(*state, TEXT_FIELD("v", "a=b")), "n1 e v=\"a=b\"");
    assert_string_equal(text_of(*state, TEXT_FIELD("v", "a \"b\"\n\\")),
                        "n1 e v=\"a \\\"b\\\"\\n\\\\\"");
    assert_string_equal(text_of(*state, BYTES_FIELD("v", bytes_of_text("k"))), "n1 e v=\"k\"");
    assert_string_equal(text_of(*state, BYTES_FIELD("v", key)), "n1 e v=\"\\x00k\\xff\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(event_is_one_line),
        ARENA_TEST(awkward_values_are_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
