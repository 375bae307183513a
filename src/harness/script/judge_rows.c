#include "harness/script/judge_rows.h"

#include <string.h>

#include "harness/script/diff.h"
#include "harness/script/result.h"
#include "harness/script/table.h"
#include "harness/script/words.h"

#define WILDCARD "<slt:ignore>"

typedef enum Form {
    FORM_VALUE_LINES,
    FORM_ROW_LINES,
} Form;

/* Both sides in one shape, so that comparing them is comparing cells. */
typedef struct Sides {
    TextTable expected;
    TextTable actual;
} Sides;

/* A result as a file would hold it. */
typedef struct Written {
    BytesList names; /* of its columns, if the record asks for them */
    BytesList literals;
} Written;

typedef struct LabelledResult {
    Bytes hash;
    size_t line;
} LabelledResult;

static BytesList aligned_rows(Arena *arena, BytesList literals, size_t column_count)
{
    return text_table_align(arena, text_table_of(arena, literals, column_count), (TextTable){0});
}

BytesList rows_for_reading(Arena *arena, const Expectation *expectation,
                           const StatementResult *result)
{
    const Batch *rows = result->rows;
    if (rows->column_count == 0)
        return (BytesList){0};

    Expectation shape = *expectation;
    if (!shape.types || strlen(shape.types) != rows->column_count) {
        shape.types =
            memset(arena_allocate(arena, rows->column_count + 1), 'T', rows->column_count);
        shape.tie_columns = (IndexList){0};
    }
    BytesList values = result_values(arena, result, &shape, SPELLING_SQLITE);
    return aligned_rows(arena, result_literals(arena, values), rows->column_count);
}

static TextTable words_by_line(Arena *arena, BytesList lines)
{
    TextTable table = {0};
    EACH(line, lines)
        APPEND(arena, &table, split_words(arena, *line));
    return table;
}

/* TEST-9: where a value has blanks, a line cannot say which word is under which letter. */
static void round_floats(Arena *arena, TextTable table, const char *types)
{
    EACH(row, table) {
        if (row->count != strlen(types))
            continue;
        *row = LIST_COPY(arena, *row);
        for (size_t i = 0; i < row->count; i++)
            row->items[i] = types[i] == 'F' ? result_rounded(arena, row->items[i]) : row->items[i];
    }
}

/* TEST-10: a line cannot say where a value with spaces ends, so rows on lines compare by word. */
static TextTable side_in_form(Arena *arena, const Expectation *expectation, BytesList lines,
                              Written actual, Form form)
{
    size_t width = strlen(expectation->types);
    TextTable table =
        form == FORM_ROW_LINES ? words_by_line(arena, lines) : text_table_of(arena, lines, width);
    TextTable side = {0};
    if (expectation->has_column_names && table.count > 0) {
        APPEND(arena, &side, table.items[0]);
        table = (TextTable){.items = table.items + 1, .count = table.count - 1};
    }
    if (expectation->sort == SORT_VALUES)
        table = text_table_of(arena, text_table_cells(arena, table), 1);
    if (strchr(expectation->types, 'F'))
        round_floats(arena, table, expectation->types);
    if (expectation->sort != SORT_NONE)
        text_table_sort_ties(arena, table, text_table_of(arena, actual.literals, width),
                             expectation->tie_columns);
    EACH(row, table)
        APPEND(arena, &side, *row);
    return side;
}

static BytesList lines_in_form(Arena *arena, const Expectation *expectation, Written actual,
                               Form form)
{
    if (form == FORM_VALUE_LINES)
        return actual.literals;
    BytesList cells = LIST_COPY(arena, actual.names);
    EACH(literal, actual.literals)
        APPEND(arena, &cells, *literal);
    return aligned_rows(arena, cells, strlen(expectation->types));
}

static Sides sides_in_form(Arena *arena, const Expectation *expectation, Written actual, Form form)
{
    Sides sides;
    sides.expected = side_in_form(arena, expectation, expectation->lines, actual, form);
    sides.actual = side_in_form(arena, expectation, lines_in_form(arena, expectation, actual, form),
                                actual, form);
    return sides;
}

/* With one blank between words. */
static char *text_of_lines(Arena *arena, BytesList lines)
{
    Buffer text = {.arena = arena};
    EACH(line, lines) {
        join_parts(&text, split_words(arena, *line), " ");
        buffer_append_byte(&text, '\n');
    }
    return arena_copy_text(arena, buffer_text(&text));
}

static bool has_wildcard(BytesList lines)
{
    EACH(line, lines) {
        if (line->size > 0 && memmem(line->data, line->size, WILDCARD, strlen(WILDCARD)))
            return true;
    }
    return false;
}

/* TEST-101: the first piece starts the text, the last ends it, and the others come in order. */
static bool fits_around_wildcards(char *pattern, const char *text)
{
    const char *first = pattern;
    for (char *end; (end = strstr(pattern, WILDCARD)); pattern = end + strlen(WILDCARD)) {
        *end = '\0';
        const char *found = strstr(text, pattern);
        if (!found || (pattern == first && found != text))
            return false;
        text = found + strlen(pattern);
    }
    size_t size = strlen(text);
    return size >= strlen(pattern) && strcmp(text + size - strlen(pattern), pattern) == 0;
}

static bool matches_in_form(Arena *arena, const Expectation *expectation, Written actual, Form form)
{
    if (has_wildcard(expectation->lines))
        return fits_around_wildcards(
            text_of_lines(arena, expectation->lines),
            text_of_lines(arena, lines_in_form(arena, expectation, actual, form)));
    size_t values_per_line = form == FORM_ROW_LINES ? strlen(expectation->types) : 1;
    if (expectation->lines.count * values_per_line != actual.names.count + actual.literals.count)
        return false;
    Sides sides = sides_in_form(arena, expectation, actual, form);
    return text_tables_equal(sides.expected, sides.actual);
}

static bool matches(Arena *arena, const Expectation *expectation, Written actual)
{
    if (expectation->has_column_names)
        return matches_in_form(arena, expectation, actual, FORM_ROW_LINES);
    return matches_in_form(arena, expectation, actual, FORM_VALUE_LINES) ||
           (strlen(expectation->types) > 1 &&
            matches_in_form(arena, expectation, actual, FORM_ROW_LINES));
}

/* Only for showing and rewriting a result that matches in no spelling. */
static Spelling likely_spelling(Arena *arena, const Expectation *expectation,
                                const Written spellings[SPELLING_COUNT])
{
    Map words = {.arena = arena};
    BytesList cells = text_table_cells(arena, words_by_line(arena, expectation->lines));
    EACH(cell, cells)
        map_put(&words, *cell, cell);

    size_t shared[SPELLING_COUNT] = {0};
    Spelling best = SPELLING_SQLITE;
    for (Spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
        EACH(literal, spellings[spelling].literals)
            shared[spelling] += map_get(&words, *literal) != NULL;
        best = shared[spelling] > shared[best] ? spelling : best;
    }
    return best;
}

/* Only for showing and rewriting a result that matches in neither form. */
static Form likely_form(Arena *arena, const Expectation *expectation, BytesList literals)
{
    size_t column_count = strlen(expectation->types);
    BytesList lines = expectation->lines;
    size_t full_lines = 0;
    for (size_t i = 0; i < lines.count; i++) {
        bool is_one_value = i < literals.count && bytes_equal(lines.items[i], literals.items[i]);
        full_lines += !is_one_value && split_words(arena, lines.items[i]).count >= column_count;
    }
    bool holds_rows = column_count > 1 && 2 * full_lines > lines.count;
    return holds_rows || expectation->has_column_names ? FORM_ROW_LINES : FORM_VALUE_LINES;
}

static Judgement wrong_result(const Buffer *details, Bytes replacement)
{
    return (Judgement){.grade = GRADE_FAILED,
                       .summary = bytes_of_text("wrong result"),
                       .details = buffer_bytes(details),
                       .remedy = REMEDY_BLOCK,
                       .replacement = replacement};
}

static Judgement literal_mismatch(Arena *arena, const Expectation *expectation, Written actual)
{
    Form form = likely_form(arena, expectation, actual.literals);
    Sides sides = sides_in_form(arena, expectation, actual, form);
    Buffer details = {.arena = arena};
    diff_format(&details, text_table_align(arena, sides.expected, sides.actual),
                text_table_align(arena, sides.actual, sides.expected));

    Buffer block = {.arena = arena}; /* TEST-33: in the form that the record already has */
    join_parts(&block, lines_in_form(arena, expectation, actual, form), "\n");
    return wrong_result(&details, buffer_bytes(&block));
}

/* `values` are in SQLite's spelling. */
static Judgement judge_literals(Arena *arena, const Expectation *expectation,
                                const StatementResult *result, BytesList values)
{
    BytesList names = {0};
    for (size_t i = 0; expectation->has_column_names && i < result->column_names.count; i++)
        APPEND(arena, &names, bytes_of_text(result->column_names.items[i]));

    Written spellings[SPELLING_COUNT];
    for (Spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
        BytesList spelled = spelling == SPELLING_SQLITE
                                ? values
                                : result_values(arena, result, expectation, spelling);
        spellings[spelling].names = result_literals(arena, names);
        spellings[spelling].literals = result_literals(arena, spelled);
        if (matches(arena, expectation, spellings[spelling]))
            return (Judgement){.grade = GRADE_PASSED};
    }
    Judgement judgement = literal_mismatch(
        arena, expectation, spellings[likely_spelling(arena, expectation, spellings)]);
    if (has_wildcard(expectation->lines))
        judgement.remedy = REMEDY_NONE; /* TEST-34 */
    uint64_t threshold = expectation->hash_threshold;
    if (expectation->lines.count == 0 && names.count == 0 && threshold > 0 &&
        values.count > threshold)
        judgement.replacement = result_hash(arena, values);
    return judgement;
}

static void show_actual_rows(Buffer *details, const Expectation *expectation, BytesList values)
{
    Arena *arena = details->arena;
    if (values.count > 0)
        buffer_append_text(details, "  actual rows:\n");
    excerpt_format(details, "    ",
                   aligned_rows(arena, result_literals(arena, values), strlen(expectation->types)));
}

static Judgement judge_hash(Arena *arena, const Expectation *expectation, BytesList values,
                            Bytes hash)
{
    if (bytes_equal(hash, expectation->lines.items[0]))
        return (Judgement){.grade = GRADE_PASSED};

    Buffer details = {.arena = arena};
    diff_format(&details, expectation->lines, (BytesList){.items = &hash, .count = 1});
    show_actual_rows(&details, expectation, values);
    return wrong_result(&details, hash);
}

/* TEST-13: the first query with a label speaks for all of them, by its last attempt. */
static Judgement judge_label(Arena *arena, Map *labels, const Record *record, BytesList values,
                             Bytes hash)
{
    MapEntry *entry = map_entry(labels, bytes_of_text(record->expectation.label));
    if (!entry->value || ((const LabelledResult *)entry->value)->line == record->line) {
        LabelledResult first = {bytes_copy(labels->arena, hash), record->line};
        entry->value = arena_copy(labels->arena, &first, sizeof first);
    }
    LabelledResult *first = entry->value;
    if (bytes_equal(first->hash, hash))
        return (Judgement){.grade = GRADE_PASSED};

    Buffer details = {.arena = arena};
    diff_format(&details, (BytesList){.items = &first->hash, .count = 1},
                (BytesList){.items = &hash, .count = 1});
    show_actual_rows(&details, &record->expectation, values);
    const char *summary =
        arena_format(arena, "the result differs from that of line %zu, also labelled %s",
                     first->line, record->expectation.label);
    return (Judgement){.grade = GRADE_FAILED,
                       .summary = bytes_of_text(summary),
                       .details = buffer_bytes(&details)};
}

Judgement judge_rows(Arena *arena, Map *labels, const Record *record, const StatementResult *result)
{
    const Expectation *expectation = &record->expectation;
    BytesList values = result_values(arena, result, expectation, SPELLING_SQLITE);
    if (expectation->is_only_compared)
        return judge_label(arena, labels, record, values, result_hash(arena, values));

    bool is_hashed = !expectation->has_column_names && expectation->lines.count == 1 &&
                     line_is_result_hash(expectation->lines.items[0]);
    Bytes hash = is_hashed || expectation->label ? result_hash(arena, values) : (Bytes){0};
    Judgement own = is_hashed ? judge_hash(arena, expectation, values, hash)
                              : judge_literals(arena, expectation, result, values);
    if (!expectation->label)
        return own;

    Judgement shared = judge_label(arena, labels, record, values, hash);
    if (own.grade == GRADE_PASSED)
        return shared;
    if (shared.grade == GRADE_FAILED)
        own.remedy = REMEDY_NONE;
    return own;
}
