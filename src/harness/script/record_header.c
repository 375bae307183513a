/* The first lines of sqllogictest's own records: `statement` and `query`. */
#include "harness/script/record_types.h"

#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/words.h"

static const char *const outcome_names[] = {
    [EXPECT_SUCCESS] = "ok",
    [EXPECT_COUNT] = "count",
    [EXPECT_ERROR] = "error",
    [EXPECT_MODEL] = "model",
};

static const char *const sort_names[] = {
    [SORT_NONE] = "nosort",
    [SORT_ROWS] = "rowsort",
    [SORT_VALUES] = "valuesort",
};

static Error *expect_end(Arena *arena, Bytes rest)
{
    if (rest.size > 0 && rest.data[0] != '#')
        return MALFORMED(arena, "unexpected \"%.*s\" at the end of the line",
                         BYTES_ARGUMENTS(rest));
    return NULL;
}

/* `42P01` or `(42P01)`, else NULL. The digit tells a code from a message's first word. */
static const char *as_sqlstate(Arena *arena, Bytes word)
{
    if (word.size == 7 && word.data[0] == '(' && word.data[6] == ')')
        word = (Bytes){word.data + 1, 5};
    const char *code = bytes_to_text(arena, word);
    bool is_code = word.size == 5 && strspn(code, DIGITS CAPITALS) == 5 && strpbrk(code, DIGITS);
    return is_code ? code : NULL;
}

static Error *read_position(Arena *arena, Bytes *rest, Expectation *expectation)
{
    Bytes key = bytes_of_text("at=");
    uint64_t position = 0;
    if (!bytes_start_with(*rest, key))
        return NULL;
    if (!word_to_number(bytes_after(take_word(rest), key.size), &position) || position < 1 ||
        position > UINT32_MAX)
        return MALFORMED(arena, "at= needs a position in the SQL, in characters from 1");
    expectation->position = (uint32_t)position;
    return NULL;
}

/* TEST-6: `[[pgcode] SQLSTATE] [at=POSITION] [PATTERN]` */
static Error *read_error(Arena *arena, Bytes rest, Expectation *expectation)
{
    Bytes after_code = rest;
    Bytes word = take_word(&after_code);
    bool promises_code = bytes_are_text(word, "pgcode");
    if (promises_code)
        word = take_word(&after_code);

    expectation->kind = EXPECT_ERROR;
    expectation->sqlstate = as_sqlstate(arena, word);
    if (expectation->sqlstate)
        rest = after_code;
    else if (promises_code)
        return MALFORMED(arena, "pgcode needs a SQLSTATE, such as 42P01");

    TRY(read_position(arena, &rest, expectation));
    Bytes driver_prefix = bytes_of_text("pq: ");
    if (bytes_start_with(rest, driver_prefix))
        rest = bytes_after(rest, driver_prefix.size);
    expectation->pattern = rest.size > 0 ? bytes_to_text(arena, rest) : NULL;
    return NULL;
}

Error *header_read_statement(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Expectation *expectation = &record->expectation;
    Bytes word = take_word(&rest);
    size_t outcome = word_position(word, NAMES_OF(outcome_names));
    if (outcome == COUNT_OF(outcome_names))
        return MALFORMED(arena, "\"statement\" must be followed by ok, error, count or model%s",
                         word_suggestion(arena, word, NAMES_OF(outcome_names)));

    expectation->kind = (Expected)outcome;
    script->oracles |= expectation->kind == EXPECT_MODEL ? ORACLE_MODEL : 0;
    if (expectation->kind == EXPECT_ERROR)
        return read_error(arena, rest, expectation);
    if (expectation->kind == EXPECT_COUNT && !word_to_number(take_word(&rest), &expectation->count))
        return MALFORMED(arena, "\"statement count\" must be followed by a number of rows");
    return expect_end(arena, rest);
}

/* Empty if only a comment is left. */
static Bytes take_option(Bytes *rest)
{
    return bytes_start_with(*rest, bytes_of_text("#")) ? (Bytes){0} : take_word(rest);
}

/* `TYPES [SORT [LABEL]]` */
Error *header_read_query(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Expectation *expectation = &record->expectation;
    Bytes whole = rest;
    Bytes types = take_word(&rest);
    if (bytes_are_text(types, "model"))
        return header_read_statement(arena, script, whole, record);
    if (bytes_are_text(types, "error"))
        return read_error(arena, rest, expectation);

    expectation->kind = EXPECT_ROWS;
    expectation->types = bytes_to_text(arena, types);
    if (types.size == 0 || strspn(expectation->types, "IRT") != types.size)
        return MALFORMED(arena, "\"query\" must be followed by error, or by one of the letters I, "
                                "R and T for each column");

    Bytes sort = take_option(&rest);
    size_t mode = sort.size > 0 ? word_position(sort, NAMES_OF(sort_names)) : SORT_NONE;
    if (mode == COUNT_OF(sort_names))
        return MALFORMED(arena, "the sort mode is nosort, rowsort or valuesort, not \"%.*s\"%s",
                         BYTES_ARGUMENTS(sort), word_suggestion(arena, sort, NAMES_OF(sort_names)));
    expectation->sort = (SortMode)mode;

    Bytes label = take_option(&rest);
    expectation->label = label.size > 0 ? bytes_to_text(arena, label) : NULL;
    return expect_end(arena, rest);
}
