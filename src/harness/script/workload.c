#include "harness/script/workload.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/words.h"

const Workload model_workload = {.name = "model"};

static bool take_integer(const char **text, int64_t *integer)
{
    if (!isdigit((unsigned char)(*text)[**text == '-']))
        return false;
    char *end = NULL;
    errno = 0;
    *integer = strtoll(*text, &end, 10);
    *text = end;
    return errno == 0;
}

bool take_pattern(const char **text, const char *pattern, int64_t *numbers)
{
    const char *rest = *text;
    for (; *pattern; pattern++) {
        if (*pattern == '#' ? !take_integer(&rest, numbers++)
                            : tolower((unsigned char)*rest++) != tolower((unsigned char)*pattern))
            return false;
    }
    *text = rest;
    return true;
}

bool sql_is_transaction_control(const char *sql)
{
    return sql_starts_with_any(sql, "BEGIN START COMMIT END ROLLBACK ABORT SAVEPOINT RELEASE");
}

const char *cell_text(Arena *arena, const Batch *rows, size_t row, size_t column)
{
    Value value = vector_get(&rows->columns[column], row);
    if (value.is_null)
        return NULL;
    Buffer text = {.arena = arena};
    value_format(&text, rows->columns[column].type, &value);
    return buffer_text(&text);
}

const Anomaly *cell_integer(Arena *arena, size_t line, const Batch *rows, size_t row, size_t column,
                            int64_t *integer)
{
    const char *text = cell_text(arena, rows, row, column);
    const char *rest = text;
    if (text && take_integer(&rest, integer) && !*rest)
        return NULL;
    return anomaly_new(arena, "unreadable value", "Line %zu read %s where an integer belongs.",
                       line, text ? text : "NULL");
}

size_t result_find_column(const StatementResult *result, Bytes name)
{
    return word_position(name, result->column_names);
}
