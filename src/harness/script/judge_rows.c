#include "harness/script/judge_rows.h"

#include <string.h>

#include "harness/script/diff.h"
#include "harness/script/result.h"
#include "harness/script/table.h"
#include "harness/script/words.h"

typedef enum Form {
    FORM_VALUE_LINES,
    FORM_ROW_LINES,
} Form;

/* Both sides in one shape, so that comparing them is comparing cells. */
typedef struct Sides {
    TextTable expected;
    TextTable actual;
} Sides;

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

    const char *types = expectation->types;
    if (!types || strlen(types) != rows->column_count)
        types = memset(arena_allocate(arena, rows->column_count + 1), 'T', rows->column_count);
    BytesList values = result_values(arena, result, types, expectation->sort);
    return aligned_rows(arena, result_literals(arena, values), rows->column_count);
}

static TextTable words_by_line(Arena *arena, BytesList lines)
{
    TextTable table = {0};
    EACH(line, lines)
        APPEND(arena, &table, split_words(arena, *line));
    return table;
}

/* TEST-10: a line cannot say where a value with spaces ends, so rows on lines compare by word. */
static Sides sides_in_form(Arena *arena, const Expectation *expectation, BytesList literals,
                           Form form)
{
    size_t width = strlen(expectation->types);
    Sides sides;
    if (form == FORM_ROW_LINES) {
        sides.expected = words_by_line(arena, expectation->lines);
        sides.actual = words_by_line(arena, aligned_rows(arena, literals, width));
    } else {
        width = expectation->sort == SORT_VALUES ? 1 : width;
        sides.expected = text_table_of(arena, expectation->lines, width);
        sides.actual = text_table_of(arena, literals, width);
    }
    if (expectation->sort != SORT_NONE) {
        text_table_sort(arena, sides.expected);
        text_table_sort(arena, sides.actual);
    }
    return sides;
}

static bool matches_in_form(Arena *arena, const Expectation *expectation, BytesList literals,
                            Form form)
{
    size_t values_per_line = form == FORM_ROW_LINES ? strlen(expectation->types) : 1;
    if (expectation->lines.count * values_per_line != literals.count)
        return false;
    Sides sides = sides_in_form(arena, expectation, literals, form);
    return text_tables_equal(sides.expected, sides.actual);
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
    return holds_rows ? FORM_ROW_LINES : FORM_VALUE_LINES;
}

static Judgement wrong_result(const Buffer *details, Bytes replacement)
{
    return (Judgement){.grade = GRADE_FAILED,
                       .summary = bytes_of_text("wrong result"),
                       .details = buffer_bytes(details),
                       .remedy = REMEDY_BLOCK,
                       .replacement = replacement};
}

/* TEST-33: in the form that the record already has. */
static Bytes literal_block(Arena *arena, const Expectation *expectation, BytesList literals,
                           Form form)
{
    Buffer block = {.arena = arena};
    if (form == FORM_ROW_LINES)
        literals = aligned_rows(arena, literals, strlen(expectation->types));
    join_parts(&block, literals, "\n");
    return buffer_bytes(&block);
}

static Judgement judge_literals(Arena *arena, const Expectation *expectation, BytesList values)
{
    BytesList literals = result_literals(arena, values);
    if (matches_in_form(arena, expectation, literals, FORM_VALUE_LINES) ||
        (strlen(expectation->types) > 1 &&
         matches_in_form(arena, expectation, literals, FORM_ROW_LINES)))
        return (Judgement){.grade = GRADE_PASSED};

    Form form = likely_form(arena, expectation, literals);
    Sides sides = sides_in_form(arena, expectation, literals, form);
    Buffer details = {.arena = arena};
    diff_format(&details, text_table_align(arena, sides.expected, sides.actual),
                text_table_align(arena, sides.actual, sides.expected));

    uint64_t threshold = expectation->hash_threshold;
    if (expectation->lines.count == 0 && threshold > 0 && values.count > threshold)
        return wrong_result(&details, result_hash(arena, values));
    return wrong_result(&details, literal_block(arena, expectation, literals, form));
}

static void show_actual_rows(Buffer *details, const Expectation *expectation, BytesList values)
{
    Arena *arena = details->arena;
    if (values.count > 0)
        buffer_append_text(details, "  actual rows:\n");
    excerpt_format(details, "    ",
                   aligned_rows(arena, result_literals(arena, values), strlen(expectation->types)));
}

static Judgement judge_hash(Arena *arena, const Expectation *expectation, BytesList values)
{
    Bytes hash = result_hash(arena, values);
    if (bytes_equal(hash, expectation->lines.items[0]))
        return (Judgement){.grade = GRADE_PASSED};

    Buffer details = {.arena = arena};
    diff_format(&details, expectation->lines, (BytesList){.items = &hash, .count = 1});
    show_actual_rows(&details, expectation, values);
    return wrong_result(&details, hash);
}

/* TEST-13: the first query with a label speaks for all of them. */
static Judgement judge_label(Arena *arena, Map *labels, const Record *record, BytesList values)
{
    Bytes hash = result_hash(arena, values);
    MapEntry *entry = map_entry(labels, bytes_of_text(record->expectation.label));
    if (!entry->value) {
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
    BytesList values = result_values(arena, result, expectation->types, expectation->sort);
    bool is_hashed =
        expectation->lines.count == 1 && line_is_result_hash(expectation->lines.items[0]);
    Judgement own = is_hashed ? judge_hash(arena, expectation, values)
                              : judge_literals(arena, expectation, values);
    if (!expectation->label)
        return own;

    Judgement shared = judge_label(arena, labels, record, values);
    if (own.grade == GRADE_PASSED)
        return shared;
    if (shared.grade == GRADE_FAILED)
        own.remedy = REMEDY_NONE;
    return own;
}
