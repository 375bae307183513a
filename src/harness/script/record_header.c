/* The first lines of sqllogictest's own records: `statement` and `query`. */
#include "harness/script/record_types.h"

#include <ctype.h>
#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/dialect.h"
#include "harness/script/words.h"

enum {
    MOST_ATTEMPTS = 10000,
    SECONDS_OF_BARE_RETRY = 45, /* as long as CockroachDB's runner tries */
};

static const char *const outcome_names[] = {
    [EXPECT_SUCCESS] = "ok",
    [EXPECT_COUNT] = "count",
    [EXPECT_ERROR] = "error",
    [EXPECT_MODEL] = "model",
};

/* The sort modes come first. */
enum {
    OPTION_COLUMN_NAMES = SORT_TIES + 1,
    OPTION_RETRY,
    OPTION_COUNT,
};

static const char *const option_names[OPTION_COUNT] = {
    [SORT_NONE] = "nosort",
    [SORT_ROWS] = "rowsort",
    [SORT_VALUES] = "valuesort",
    [SORT_TIES] = "partialsort",
    [OPTION_COLUMN_NAMES] = "colnames",
    [OPTION_RETRY] = "retry",
};

static Error *expect_end(Arena *arena, Bytes rest)
{
    if (rest.size > 0 && rest.data[0] != '#')
        return MALFORMED(arena, "unexpected \"%.*s\" at the end of the line",
                         BYTES_ARGUMENTS(rest));
    return NULL;
}

static Error *read_retry_clause(Arena *arena, Bytes clause, Repetition *repetition)
{
    const Bytes *words = split_words(arena, clause).items;
    uint64_t attempts = 0;
    if (!word_to_number(words[1], &attempts) || attempts < 1 || attempts > MOST_ATTEMPTS)
        return MALFORMED(arena, "retry takes a number of attempts from 1 to %d", MOST_ATTEMPTS);
    *repetition = (Repetition){attempts - 1, .clause = clause};
    if (bytes_are_text(words[3], "0s") || bytes_are_text(words[3], "0ms"))
        return NULL;
    return word_read_duration(&(Arguments){.arena = arena}, words[3], &repetition->pause);
}

/* TEST-100: takes `retry N backoff DURATION` off the end of the line. */
static Error *take_retry_clause(Arena *arena, Bytes *rest, Repetition *repetition)
{
    BytesList words = split_words(arena, *rest);
    for (size_t i = 0; i + 4 <= words.count; i++) {
        const Bytes *clause = &words.items[i];
        if (bytes_are_text(clause[0], "retry") && bytes_are_text(clause[2], "backoff") &&
            isdigit(clause[1].data[0]) && (i + 4 == words.count || clause[4].data[0] == '#')) {
            size_t start = (size_t)(clause->data - rest->data);
            TRY(read_retry_clause(arena, bytes_after(*rest, start), repetition));
            *rest = without_trailing_blanks((Bytes){rest->data, start});
            break;
        }
    }
    return NULL;
}

/* Takes `spec=CLAUSE` from among the words, unless it is malformed. */
static Error *take_citation(Arena *arena, const Script *script, Bytes *rest, Bytes *citation)
{
    for (Bytes after = *rest; after.size > 0 && after.data[0] != '#';) {
        Bytes word = take_word(&after);
        if (!bytes_start_with(word, bytes_of_text("spec=")))
            continue;
        TRY(arguments_read(arena, script, word, "", &(Arguments){0}));
        *citation = word;
        Bytes before = {rest->data, (size_t)(word.data - rest->data)};
        *rest = without_trailing_blanks(bytes_join(arena, before, after));
        break;
    }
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
    expectation->pattern = rest.size > 0 ? bytes_to_text(arena, rest) : NULL;
    return NULL;
}

Error *header_read_statement(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Expectation *expectation = &record->expectation;
    Error *miscitation = take_citation(arena, script, &rest, &expectation->citation);
    TRY(take_retry_clause(arena, &rest, &expectation->repetition));
    Bytes word = take_word(&rest);
    TRY(dialect_refuse_unread(arena, PLACE_OPTION, word));
    size_t outcome = word_position(word, NAMES_OF(outcome_names));
    if (outcome == COUNT_OF(outcome_names))
        return MALFORMED(arena, "\"statement\" must be followed by ok, error, count or model%s",
                         word_suggestion(arena, word, NAMES_OF(outcome_names)));

    expectation->kind = (Expected)outcome;
    script->oracles |= expectation->kind == EXPECT_MODEL ? ORACLE_MODEL : 0;
    if (expectation->kind == EXPECT_ERROR)
        return read_error(arena, rest, expectation); /* whose pattern may hold any word */
    TRY(miscitation);
    if (expectation->kind == EXPECT_COUNT && !word_to_number(take_word(&rest), &expectation->count))
        return MALFORMED(arena, "\"statement count\" must be followed by a number of rows");
    return expect_end(arena, rest);
}

/* Empty if only a comment is left. */
static Bytes take_option(Bytes *rest)
{
    return bytes_start_with(*rest, bytes_of_text("#")) ? (Bytes){0} : take_word(rest);
}

Error *header_read_sort_mode(Arena *arena, Bytes word, SortMode *sort)
{
    size_t mode = word_position(word, NAMES_OF(option_names));
    if (mode >= SORT_TIES)
        return MALFORMED(arena, "the sort mode is nosort, rowsort or valuesort, not \"%.*s\"",
                         BYTES_ARGUMENTS(word));
    *sort = (SortMode)mode;
    return NULL;
}

const char *header_sort_mode_name(SortMode sort)
{
    return option_names[sort];
}

/* `(1,2)` */
static Error *take_tie_columns(Arena *arena, Bytes *options, Expectation *expectation)
{
    bool is_bracketed = take_until(options, '(').size == 0 && bytes_hold(*options, ')');
    Bytes numbers = take_until(options, ')');
    do {
        uint64_t column = 0;
        if (!is_bracketed || !word_to_number(take_until(&numbers, ','), &column) || column < 1 ||
            column > strlen(expectation->types))
            return MALFORMED(arena, "partialsort takes the query's columns, as partialsort(1,2)");
        APPEND(arena, &expectation->tie_columns, (uint32_t)column - 1);
    } while (numbers.size > 0);
    return NULL;
}

static Bytes option_name(Bytes options)
{
    Bytes name = take_until(&options, ',');
    name = take_until(&name, '(');
    return take_until(&name, '=');
}

/* TEST-93: with commas between them */
static Error *read_options(Arena *arena, Bytes options, Expectation *expectation)
{
    while (options.size > 0) {
        Bytes name = option_name(options);
        size_t option = word_position(name, NAMES_OF(option_names));
        options = bytes_after(options, name.size);
        if (option == OPTION_COUNT) {
            TRY(dialect_refuse_unread(arena, PLACE_OPTION, name));
            const char *hint = word_suggestion(arena, name, NAMES_OF(option_names));
            if (!*hint)
                hint = arena_format(arena, "; a query takes %s",
                                    names_as_choice(arena, NAMES_OF(option_names)));
            return MALFORMED(arena, "unknown option \"%.*s\"%s", BYTES_ARGUMENTS(name), hint);
        }
        if (option <= SORT_TIES) {
            expectation->sort = (SortMode)option;
            expectation->tie_columns = (IndexList){0};
        }
        if (option == SORT_TIES)
            TRY(take_tie_columns(arena, &options, expectation));
        if (option == OPTION_RETRY && expectation->repetition.clause.size == 0)
            expectation->repetition = (Repetition){SECONDS_OF_BARE_RETRY, .pause = SECONDS};
        expectation->has_column_names |= option == OPTION_COLUMN_NAMES;
        TRY(expect_end(arena, take_until(&options, ',')));
    }
    return NULL;
}

/* A label may stand alone, unless it could be a mistyped option. */
static bool is_lone_label(Arena *arena, Bytes word, Bytes rest)
{
    return take_option(&rest).size == 0 && option_name(word).size == word.size &&
           !*word_suggestion(arena, word, NAMES_OF(option_names)) &&
           !dialect_refuse_unread(arena, PLACE_OPTION, word);
}

/* `TYPES [OPTIONS] [LABEL]` */
Error *header_read_query(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Expectation *expectation = &record->expectation;
    Bytes whole = rest;
    Error *miscitation = take_citation(arena, script, &rest, &expectation->citation);
    TRY(take_retry_clause(arena, &rest, &expectation->repetition));
    Bytes types = take_word(&rest);
    if (bytes_are_text(types, "model") || bytes_are_text(types, "error"))
        return header_read_statement(arena, script, whole, record);
    TRY(miscitation);

    expectation->kind = EXPECT_ROWS;
    expectation->types = bytes_to_text(arena, types);
    if (types.size == 0 || strspn(expectation->types, COLUMN_LETTERS) != types.size)
        return MALFORMED(arena, "\"query\" must be followed by error, or by a letter such as I, "
                                "R or T for each column");

    Bytes word = take_option(&rest);
    if (!is_lone_label(arena, word, rest)) {
        TRY(read_options(arena, word, expectation));
        word = take_option(&rest);
    }
    expectation->label = word.size > 0 ? bytes_to_text(arena, word) : NULL;
    return expect_end(arena, rest);
}
