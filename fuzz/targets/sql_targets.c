/* SQL text: to a syntax tree and back, and on to a physical plan. */
#include <string.h>

#include "fuzz/targets/target.h"
#include "fuzz/targets/testbed.h"
#include "sql/parse/parse.h"

/* Adds one in `odds` of the texts, and the same ones whatever is added to them. */
static void add_texts(Seeds *seeds, TextList texts, uint64_t odds)
{
    EACH(text, texts) {
        if (bytes_hash(bytes_of_text(*text), 0) % odds == 0)
            seeds_add(seeds, bytes_of_text(*text));
    }
}

static bool accepts_sql(const Error *error, const char *sql)
{
    if (error && error->position > text_length(bytes_of_text(sql)) + 1)
        require_success(error);
    return accepts_or_explains(error);
}

static Error *print_sql(Arena *arena, const char *sql, const char **printed)
{
    StatementList statements;
    TRY(parse_sql(NULL, arena, sql, &statements));
    Buffer out = {.arena = arena};
    EACH(statement, statements) {
        statement_format(&out, *statement);
        buffer_append_byte(&out, ';');
    }
    *printed = buffer_text(&out);
    return NULL;
}

/* TARGET-5: NULL if the text is refused, or if its brackets take the printed form past a limit. */
static const char *reprinted(Arena *arena, const char *sql)
{
    const char *once = "";
    if (!accepts_sql(print_sql(arena, sql, &once), sql) || strlen(once) > SHORT_SQL_BYTES)
        return NULL;
    const char *twice = "";
    Error *error = print_sql(arena, once, &twice);
    if (error_is(error, SQLSTATE_STATEMENT_TOO_COMPLEX))
        return NULL;
    require_same_text(bytes_of_text(once), bytes_of_text(error ? error->message : twice));
    return once;
}

static void sow_syntax(Seeds *seeds)
{
    add_texts(seeds, testdata_sql(seeds->arena), 1);
}

static bool run_syntax(Arena *arena, Bytes input)
{
    return reprinted(arena, bytes_to_text(arena, input)) != NULL;
}

const FuzzTarget syntax_target = {"syntax", FORM_TEXT, 1024, 10000, sow_syntax, run_syntax};

static void sow_plans(Seeds *seeds)
{
    add_texts(seeds, testbed_queries(seeds->arena), 1);
    add_texts(seeds, testdata_sql(seeds->arena), 4);
}

/* The bound form, or the error's code. */
static Bytes meaning_of(const Visit *visit, const char *sql)
{
    Buffer out = {.arena = visit->arena};
    Error *error = session_show(visit->session, visit->arena, STAGE_BIND, sql, &out);
    accepts_sql(error, sql);
    if (error)
        return bytes_of_text(error->sqlstate);

    /* Each binding reads the clock anew, and gives a temporary schema a new number. */
    bool varies = input_reads_clock(TYPE_TIMESTAMP, bytes_of_text(sql)) ||
                  strstr(buffer_text(&out), "pg_temp_");
    return varies ? bytes_of_text("") : buffer_bytes(&out);
}

/* TARGET-6 */
static Error *bind_and_plan(const Visit *visit)
{
    const char *const *spellings = visit->argument;
    require_same_text(meaning_of(visit, spellings[0]), meaning_of(visit, spellings[1]));
    Buffer out = {.arena = visit->arena};
    return session_show(visit->session, visit->arena, STAGE_PLAN, spellings[0], &out);
}

static bool run_plan(Arena *arena, Bytes input)
{
    const char *sql = bytes_to_text(arena, input);
    const char *spellings[] = {sql, reprinted(arena, sql)};
    return spellings[1] &&
           accepts_sql(testbed_visit(testbed_get(arena), arena, bind_and_plan, spellings), sql);
}

const FuzzTarget plan_target = {"plan", FORM_TEXT, 512, 3000, sow_plans, run_plan};
