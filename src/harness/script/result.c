#include "harness/script/result.h"

#include <math.h>
#include <md5.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/table.h"
#include "harness/script/words.h"

#define EMPTY_TEXT "(empty)"

static bool text_to_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == 0 && text[strspn(text, DIGITS "+-.eE")] == 0;
}

/* Digits are cut, not converted, so that a large numeric stays exact. */
static const char *truncate_numeric(Arena *arena, const char *text)
{
    const char *whole = arena_format(arena, "%.*s", (int)strcspn(text, "."), text);
    return strcmp(whole, "-0") == 0 ? "0" : whole;
}

/* A value that is no number stays as it is, so that no letter can hide a wrong one. */
static const char *apply_letter(Arena *arena, char letter, TypeId type, const char *text)
{
    if ((letter != 'I' && letter != 'R') ||
        (letter == 'I' && type_representation(type) == AS_INTEGER))
        return text;
    if (letter == 'I' && type == TYPE_NUMERIC)
        return truncate_numeric(arena, text);

    double number = 0;
    if (!text_to_number(text, &number))
        return text;
    /* Adding zero turns -0 into 0. */
    return letter == 'I' ? arena_format(arena, "%.0f", trunc(number) + 0.0)
                         : arena_format(arena, "%.3f", number);
}

Bytes result_rounded(Arena *arena, Bytes value)
{
    double number = 0;
    if (!text_to_number(bytes_to_text(arena, value), &number) || !isfinite(number))
        return value;
    return bytes_of_text(arena_format(arena, "%.15g", number));
}

/* TEST-9, TEST-96 */
static Bytes format_value(Buffer *scratch, const Conventions *conventions, Spelling spelling,
                          char letter, TypeId type, Value value)
{
    if (value.is_null)
        return bytes_of_text("NULL");

    bool is_number = spelling == SPELLING_SQLITE && (letter == 'I' || letter == 'R');
    scratch->size = 0;
    value_output(scratch, conventions, type == TYPE_BOOLEAN && is_number ? TYPE_INTEGER : type,
                 &value);
    if (scratch->size == 0)
        return bytes_of_text(spelling == SPELLING_COCKROACH ? "·" : EMPTY_TEXT);
    const char *text = buffer_text(scratch);
    if (type == TYPE_BOOLEAN && letter == 'B' && spelling != SPELLING_SERVER)
        return bytes_of_text(text[0] == 't' ? "true" : "false");
    text = is_number ? apply_letter(scratch->arena, letter, type, text) : text;
    return bytes_copy(scratch->arena, bytes_of_text(text));
}

static BytesList sort_values(Arena *arena, BytesList values, const Expectation *expectation)
{
    size_t width = expectation->sort == SORT_VALUES ? 1 : strlen(expectation->types);
    TextTable table = text_table_of(arena, values, width);
    text_table_sort_ties(arena, table, table, expectation->tie_columns);
    return text_table_cells(arena, table);
}

BytesList result_values(Arena *arena, const StatementResult *result, const Expectation *expectation,
                        Spelling spelling)
{
    const Batch *rows = result->rows;
    const char *types = expectation->types;
    ASSERT(strlen(types) == rows->column_count);
    Buffer scratch = {.arena = arena};
    BytesList values = {0};
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t column = 0; column < rows->column_count; column++) {
            const Vector *vector = &rows->columns[column];
            APPEND(arena, &values,
                   format_value(&scratch, &result->conventions, spelling, types[column],
                                vector->type, vector_get(vector, row)));
        }
    }
    return expectation->sort == SORT_NONE ? values : sort_values(arena, values, expectation);
}

/* TEST-12 */
Bytes result_hash(Arena *arena, BytesList values)
{
    Buffer lines = {.arena = arena};
    buffer_extend(&lines, 0);
    EACH(value, values) {
        buffer_append(&lines, *value);
        buffer_append_byte(&lines, '\n');
    }
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Data(lines.data, lines.size, digest);
    return bytes_of_text(arena_format(arena, "%zu values hashing to %s", values.count, digest));
}

bool line_is_result_hash(Bytes line)
{
    uint64_t count = 0;
    return word_to_number(take_word(&line), &count) &&
           bytes_start_with(line, bytes_of_text("values hashing to "));
}

static Bytes literal_of(Arena *arena, Bytes value)
{
    value = without_trailing_blanks(value);
    if (value.size == 0)
        return bytes_of_text(EMPTY_TEXT);
    if (!memchr(value.data, '\n', value.size) && !memchr(value.data, '\r', value.size))
        return value;

    Buffer escaped = {.arena = arena};
    for (size_t i = 0; i < value.size; i++) {
        if (value.data[i] == '\n' || value.data[i] == '\r')
            buffer_append_text(&escaped, value.data[i] == '\n' ? "\\n" : "\\r");
        else
            buffer_append_byte(&escaped, value.data[i]);
    }
    return buffer_bytes(&escaped);
}

/* TEST-11 */
BytesList result_literals(Arena *arena, BytesList values)
{
    BytesList literals = {0};
    EACH(value, values)
        APPEND(arena, &literals, literal_of(arena, *value));
    return literals;
}
