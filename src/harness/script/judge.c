#include "harness/script/judge.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "harness/script/cases.h"
#include "harness/script/diff.h"
#include "harness/script/judge_rows.h"
#include "harness/script/message_pattern.h"
#include "harness/script/reader.h"
#include "harness/script/sql_lexer.h"
#include "harness/script/words.h"
#include "sql/types/scan.h"
#include "sql/types/text.h"

static const Judgement passed = {.grade = GRADE_PASSED};

static const char *error_text(Arena *arena, const Error *error)
{
    return arena_format(arena, "error %s: %s", error->sqlstate, error->message);
}

/* TEST-16: an error is output like any other. */
static BytesList output_lines(Arena *arena, const Outcome *outcome)
{
    BytesList lines = split_lines(arena, outcome->output);
    if (outcome->error) {
        BytesList message = split_lines(arena, bytes_of_text(error_text(arena, outcome->error)));
        EACH(line, message)
            APPEND(arena, &lines, *line);
    }
    EACH(line, lines)
        *line = without_trailing_blanks(*line);
    return lines;
}

Bytes outcome_text(Arena *arena, const Record *record, const Outcome *outcome)
{
    BytesList lines = output_lines(arena, outcome);
    if (!outcome->error && outcome->result.rows && !record_is_directive(record))
        lines = rows_for_reading(arena, &record->expectation, &outcome->result);

    Buffer text = {.arena = arena};
    EACH(line, lines)
        buffer_format(&text, "%.*s\n", BYTES_ARGUMENTS(*line));
    return buffer_bytes(&text);
}

static Judgement mismatch(Arena *arena, const char *summary, BytesList expected, BytesList actual)
{
    Buffer details = {.arena = arena};
    diff_format(&details, expected, actual);
    return (Judgement){.grade = GRADE_FAILED,
                       .summary = bytes_of_text(summary),
                       .details = buffer_bytes(&details)};
}

static Judgement text_mismatch(Arena *arena, const char *summary, const char *expected,
                               const char *actual)
{
    return mismatch(arena, summary, split_lines(arena, bytes_of_text(expected)),
                    split_lines(arena, bytes_of_text(actual)));
}

Judgement judge_beyond_remedy(Arena *arena, const char *summary, Bytes explanation)
{
    Buffer details = {.arena = arena};
    BytesList lines = split_lines(arena, explanation);
    EACH(line, lines)
        buffer_format(&details, "  %.*s\n", BYTES_ARGUMENTS(*line));
    return (Judgement){.grade = GRADE_FAILED,
                       .summary = bytes_of_text(summary),
                       .details = buffer_bytes(&details)};
}

static Judgement with_symptom(Judgement judgement, Symptom symptom)
{
    judgement.symptom = symptom;
    return judgement;
}

Judgement judge_internal_error(Arena *arena, const Error *error)
{
    return with_symptom(
        judge_beyond_remedy(arena, "internal error", bytes_of_text(error_text(arena, error))),
        symptom_of_error(error));
}

Judgement judge_anomaly(Arena *arena, const Anomaly *anomaly)
{
    Judgement judgement =
        judge_beyond_remedy(arena, anomaly->name, bytes_of_text(anomaly->explanation));
    judgement.sql = anomaly->sql;
    return with_symptom(judgement, symptom_of_anomaly(anomaly));
}

static bool lines_equal(BytesList left, BytesList right)
{
    for (size_t i = 0; i < MIN(left.count, right.count); i++) {
        if (!bytes_equal(left.items[i], right.items[i]))
            return false;
    }
    return left.count == right.count;
}

/* TEST-17 */
static Bytes output_block(Arena *arena, BytesList lines)
{
    bool needs_doubling = false;
    EACH(line, lines)
        needs_doubling |= line->size == 0 || bytes_are_text(*line, "----");

    Buffer block = {.arena = arena};
    buffer_append_text(&block, needs_doubling ? "----\n" : "");
    join_parts(&block, lines, "\n");
    buffer_append_text(&block, needs_doubling ? "\n----\n----" : "");
    return buffer_bytes(&block);
}

static Judgement judge_output(Arena *arena, const Expectation *expectation, const Outcome *outcome)
{
    BytesList actual = output_lines(arena, outcome);
    if (lines_equal(expectation->lines, actual))
        return passed;

    Judgement judgement = mismatch(arena, "wrong output", expectation->lines, actual);
    judgement.remedy = REMEDY_BLOCK;
    judgement.replacement = output_block(arena, actual);
    return judgement;
}

/* As a record's first line gives it, if that gives one. */
static const char *position_text(Arena *arena, const Record *record, uint32_t position)
{
    return record->expectation.position && position ? arena_format(arena, " at=%u", position) : "";
}

/* Its first line, which is all that a record's header can hold. */
static const char *mended_pattern(Arena *arena, const char *pattern, const Error *error)
{
    if (message_matches(error->message, pattern))
        return pattern;
    Bytes message = bytes_of_text(error->message);
    Bytes first_line = take_line(&message);
    return arena_format(arena, "%.*s%.*s", (int)pattern_prefix_size(pattern), pattern,
                        BYTES_ARGUMENTS(first_line));
}

/* The word that follows `statement error` or `statement count`, where there is one. */
static Bytes first_argument(Arena *arena, const Record *record)
{
    BytesList words = split_words(arena, record->source.header);
    bool is_cited_first = bytes_equal(words.items[1], record->expectation.citation) ||
                          bytes_equal(words.items[2], record->expectation.citation);
    return words.items[2 + is_cited_first];
}

static void append_part(Buffer *header, Bytes part)
{
    if (part.size > 0)
        buffer_format(header, " %.*s", BYTES_ARGUMENTS(part));
}

/* TEST-33: a code keeps its spelling, and a message its place unless the code changes too. */
static void mend_error(Arena *arena, const Record *record, const Error *error, Judgement *judgement)
{
    const Expectation *expectation = &record->expectation;
    const char *pattern =
        expectation->pattern ? mended_pattern(arena, expectation->pattern, error) : "";
    if (expectation->lines.count > 0 && !expectation->position &&
        (!expectation->sqlstate || error_is(error, expectation->sqlstate))) {
        judgement->remedy = REMEDY_BLOCK;
        judgement->replacement = bytes_of_text(pattern);
        return;
    }
    Buffer header = {.arena = arena};
    buffer_format(&header, "%s error", record->type->name);
    Bytes spelling = expectation->sqlstate ? first_argument(arena, record) : (Bytes){0};
    if (bytes_start_with(spelling, bytes_of_text("(")))
        buffer_format(&header, " (%s)", error->sqlstate);
    else if (bytes_are_text(spelling, "pgcode"))
        buffer_format(&header, " pgcode %s", error->sqlstate);
    else if (expectation->sqlstate || !islower((unsigned char)pattern[0])) /* else taken for one */
        buffer_format(&header, " %s", error->sqlstate);
    buffer_append_text(&header, position_text(arena, record, error->position));
    append_part(&header, expectation->citation);
    Bytes lines = bytes_of_text(pattern);
    append_part(&header, without_trailing_blanks(take_line(&lines)));
    append_part(&header, expectation->repetition.clause);
    judgement->remedy = REMEDY_HEADER;
    judgement->replacement = buffer_bytes(&header);
}

static Judgement judge_error(Arena *arena, const Record *record, const Error *error)
{
    const char *sqlstate = record->expectation.sqlstate;
    const char *pattern = record->expectation.pattern;
    uint32_t position = record->expectation.position;

    /* TEST-7: the refusal says nothing of the error that the record is about. */
    if (!sqlstate && !pattern && error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED)) {
        const char *summary = arena_format(
            arena, "skipped, since %s (0A000); name that code to expect it", error->message);
        return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(summary)};
    }
    if (error && (!sqlstate || error_is(error, sqlstate)) &&
        (!position || position == error->position) &&
        (!pattern || message_matches(error->message, pattern)))
        return passed;

    const char *expected = arena_format(
        arena, "error%s%s%s%s%s", sqlstate ? " " : "", sqlstate ? sqlstate : "",
        position_text(arena, record, position), pattern ? ": " : "", pattern ? pattern : "");
    if (!error)
        return text_mismatch(arena, "unexpected success", expected, "ok");

    const char *found_position = position_text(arena, record, error->position);
    const char *actual =
        arena_format(arena, "error %s%s: %s", error->sqlstate, found_position, error->message);
    Judgement judgement = text_mismatch(arena, "wrong error", expected, actual);
    mend_error(arena, record, error, &judgement);
    return judgement;
}

static Judgement judge_count(Arena *arena, const Record *record, uint64_t actual)
{
    if (actual == record->expectation.count)
        return passed;

    /* Only the number changes, so that a comment after it stays. */
    const char *header = bytes_to_text(arena, record->source.header);
    Bytes number = first_argument(arena, record);
    size_t start = (size_t)(number.data - record->source.header.data);
    const char *rest = header + start + number.size;
    const char *mended = arena_format(arena, "%.*s%" PRIu64 "%s", (int)start, header, actual, rest);

    Judgement judgement = text_mismatch(arena, "wrong row count", header, mended);
    judgement.remedy = REMEDY_HEADER;
    judgement.replacement = bytes_of_text(mended);
    return judgement;
}

static Judgement judge_unexpected_error(Arena *arena, const Expectation *expectation,
                                        const Error *error)
{
    const char *text = error_text(arena, error);
    if (error->position > 0)
        text = arena_format(arena, "%s (at character %u)", text, error->position);
    if (expectation->kind == EXPECT_ROWS && expectation->lines.count > 0)
        return mismatch(arena, "unexpected error", expectation->lines,
                        split_lines(arena, bytes_of_text(text)));

    const char *expected = "ok";
    if (expectation->kind == EXPECT_ROWS)
        expected = expectation->label ? "(rows)" : "(no rows)";
    else if (expectation->kind == EXPECT_COUNT)
        expected = arena_format(arena, "count %" PRIu64, expectation->count);
    return text_mismatch(arena, "unexpected error", expected, text);
}

static Judgement judge_query(Arena *arena, Map *labels, const Record *record,
                             const StatementResult *result)
{
    const Batch *rows = result->rows;
    size_t column_count = strlen(record->expectation.types);
    if (rows && rows->column_count == column_count)
        return judge_rows(arena, labels, record, result);

    const char *expected = arena_format(arena, "columns: %zu", column_count);
    if (!rows)
        return text_mismatch(arena, "not a query", expected, "no result; use \"statement ok\"");
    return text_mismatch(arena, "wrong number of columns", expected,
                         arena_format(arena, "columns: %zu", rows->column_count));
}

static Judgement judge_result(Arena *arena, Map *labels, const Record *record,
                              const Outcome *outcome)
{
    const Expectation *expectation = &record->expectation;
    if (expectation->kind == EXPECT_ERROR)
        return judge_error(arena, record, outcome->error);
    if (expectation->kind == EXPECT_MODEL) /* judge_with_ruling has the last word */
        return (Judgement){.grade = GRADE_SKIPPED,
                           .summary = bytes_of_text("skipped: only the model can judge it")};
    if (outcome->error)
        return judge_unexpected_error(arena, expectation, outcome->error);
    if (expectation->kind == EXPECT_COUNT)
        return judge_count(arena, record, result_row_count(&outcome->result));
    if (expectation->kind == EXPECT_ROWS)
        return judge_query(arena, labels, record, &outcome->result);
    return passed;
}

static Judgement judge_against_expectation(Arena *arena, Map *labels, const Record *record,
                                           const Outcome *outcome)
{
    const Expectation *expectation = &record->expectation;
    if (outcome->anomaly) /* CLIENT-8 */
        return judge_anomaly(arena, outcome->anomaly);
    if (error_is_internal(outcome->error)) /* TEST-7 */
        return judge_internal_error(arena, outcome->error);
    if (record_is_removal(record))
        return passed;
    if (expectation->kind == EXPECT_OUTPUT)
        return judge_output(arena, expectation, outcome);
    if (!outcome->error && expectation->sqlstate &&
        strcmp(expectation->sqlstate, SQLSTATE_SERIALIZATION_FAILURE) == 0)
        return with_symptom(judge_error(arena, record, NULL), symptom_named(NOT_SERIALIZABLE));
    return with_symptom(judge_result(arena, labels, record, outcome),
                        symptom_of_outcome(outcome->error, expectation->kind == EXPECT_ERROR));
}

/* CLI-31: to SQL such a line is a comment, so the file cannot be refused for it. */
static const char *hint_at_divider(Arena *arena, const Record *record)
{
    for (Bytes rest = bytes_of_text(record->sql); rest.size > 0 && !record->source.divider.size;) {
        const char *line = bytes_to_text(arena, take_line(&rest));
        const char *dashes = line + strspn(line, " \t");
        if (strlen(dashes) > strlen("--") && !dashes[strspn(dashes, "-")])
            return arena_format(arena,
                                "  hint: \"%s\" was read as SQL; the line above a result is "
                                "exactly \"----\"\n",
                                line);
    }
    return "";
}

/* TEST-92: the file is not refused for it, since a record may be about such bytes. */
static const char *hint_at_encoding(Arena *arena, const Record *record)
{
    const RecordSource *source = &record->source;
    if (!source->header.data || !source->block.data)
        return "";
    Bytes text = {source->header.data,
                  (size_t)(source->block.data - source->header.data) + source->block.size};
    return text_validate(arena, text)
               ? "  hint: this record is not in UTF-8; save the file in that encoding\n"
               : "";
}

/* CLI-33: the file is not refused for it, since a value may be any text. */
static bool expects_next_record(const Record *record)
{
    EACH(line, record->expectation.lines) {
        if (line_starts_record(*line) || bytes_are_text(*line, "----"))
            return true;
    }
    return false;
}

static bool may_have_effects(const char *sql)
{
    Bytes rest = bytes_of_text(sql);
    bool has_ended = false;
    for (Lexeme lexeme; (lexeme = take_lexeme(&rest)).kind != LEXEME_END;) {
        if (has_ended || word_is_among(lexeme.text, "into nextval setval"))
            return true;
        has_ended = bytes_are_text(lexeme.text, ";");
    }
    return !sql_starts_with_any(sql, "SELECT VALUES TABLE SHOW");
}

Judgement judge_outcome(Arena *arena, Map *labels, const Record *record, const Outcome *outcome)
{
    Judgement judgement = judge_against_expectation(arena, labels, record, outcome);
    if (judgement.grade != GRADE_FAILED)
        return judgement;
    const char *hints = arena_format(arena, "%s%s", hint_at_divider(arena, record),
                                     hint_at_encoding(arena, record));
    judgement.details = bytes_join(arena, judgement.details, bytes_of_text(hints));
    /* TEST-34: later records have met the effects of every attempt, and would be fitted to them. */
    if (record->expectation.repetition.repeats > 0 && may_have_effects(record->sql))
        judgement.remedy = REMEDY_NONE;
    if (expects_next_record(record)) {
        judgement.remedy = REMEDY_NONE; /* a rewrite would delete that record */
        judgement.details = bytes_join(
            arena, judgement.details,
            bytes_of_text("  hint: the next record was read as part of this result; a blank line "
                          "must come before it\n"));
    }
    return judgement;
}

bool record_should_repeat(const Record *record, uint64_t repeats, const Outcome *outcome,
                          const Judgement *judgement)
{
    return repeats < record->expectation.repetition.repeats && judgement->grade == GRADE_FAILED &&
           !outcome->anomaly && !error_is_internal(outcome->error);
}
