#include "harness/wire/notation.h"

#include "base/base_fixture.h"
#include "base/random.h"

static const char *const lines[] = {
    "Startup (user ann options \"-c a=b\" application_name \"\")",
    "Startup version=3.2 ()",
    "SSLRequest",
    "CancelRequest 1048577 -5",
    "Query \"SELECT '\\\"é\\\\'\\n\"",
    "Parse name=s \"SELECT $1\" types=(int4 _text 0 600)",
    "Bind portal=p statement=s formats=(binary) results=(2)",
    "Bind values=(0x0001 NULL \"NULL\" \"\" \"0x\")",
    "Describe S name=s",
    "Execute rows=10",
    "CopyData \"1\\t2\\n\"",
    "Sync",
    "Bytes 0x510000000561",
};

enum {
    START_UP_LINE_COUNT = 4
};

static Bytes read_line(Arena *arena, const char *line)
{
    Buffer bytes = {.arena = arena};
    assert_ok(notation_read_request(arena, bytes_of_text(line), &bytes));
    return buffer_bytes(&bytes);
}

static const char *write_line(Arena *arena, Bytes bytes, bool is_start_up)
{
    Buffer line = {.arena = arena};
    notation_write_request(&line, bytes, is_start_up);
    return buffer_text(&line);
}

/* WIRE-29 */
static void a_line_is_written_as_it_was_read(void **state)
{
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(
            write_line(*state, read_line(*state, lines[i]), i < START_UP_LINE_COUNT), lines[i]);
}

/* WIRE-29 */
static void any_bytes_have_a_line(void **state)
{
    RandomStream random = {.seed = 1};
    for (size_t round = 0; round < 5000; round++) {
        size_t i = round % COUNT_OF(lines);
        Bytes bytes = read_line(*state, lines[i]);
        ((uint8_t *)bytes.data)[random_below(&random, bytes.size)] = (uint8_t)(round / 7);
        bytes.size -= round % 5 == 0 ? random_below(&random, bytes.size + 1) : 0;
        const char *line = write_line(*state, bytes, i < START_UP_LINE_COUNT);
        assert_null(strpbrk(line, "\r\n"));
        assert_true(bytes_equal(read_line(*state, line), bytes));
    }
}

static void a_mistake_is_refused(void **state)
{
    static const char *const mistakes[] = {
        "query x",        "Query",
        "Query a b",      "Query \"a",
        "Query \"\\q\"",  "Query (a)",
        "Query NULL",     "Query 0x1",
        "Sync rows=1",    "Execute rows=many",
        "Bind values=(1", "Bind values=(=)",
        "Bytes NULL",     "Execute rows=4294967296",
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        Buffer bytes = {.arena = *state};
        assert_sqlstate(notation_read_request(*state, bytes_of_text(mistakes[i]), &bytes), "42601");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_line_is_written_as_it_was_read),
        ARENA_TEST(any_bytes_have_a_line),
        ARENA_TEST(a_mistake_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
