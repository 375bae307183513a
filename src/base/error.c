#include "base/error.h"

#include <string.h>

static Error *error_with_message(Arena *arena, const char *sqlstate, const char *message)
{
    Error *error = NEW(arena, Error);
    ASSERT(strlen(sqlstate) + 1 == sizeof error->sqlstate);
    memcpy(error->sqlstate, sqlstate, sizeof error->sqlstate);
    error->message = message;
    return error;
}

Error *error_new(Arena *arena, const char *sqlstate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return error_with_message(arena, sqlstate, message);
}

Error *error_unsupported(Arena *arena, const char *what_format, ...)
{
    va_list arguments;
    va_start(arguments, what_format);
    const char *what = arena_format_list(arena, what_format, arguments);
    va_end(arguments);
    return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported", what);
}

static const char *copy_if_any(Arena *arena, const char *text)
{
    return text ? arena_copy_text(arena, text) : NULL;
}

Error *error_with_violation(Arena *arena, Violation violation, Error *error)
{
    violation.schema = copy_if_any(arena, violation.schema);
    violation.table = copy_if_any(arena, violation.table);
    violation.column = copy_if_any(arena, violation.column);
    violation.constraint = copy_if_any(arena, violation.constraint);
    violation.values = copy_if_any(arena, violation.values);
    error->violation = arena_copy(arena, &violation, sizeof violation);
    return error;
}

Error *error_copy(Arena *arena, const Error *error)
{
    if (!error)
        return NULL;
    Error *copy = arena_copy(arena, error, sizeof *error);
    copy->message = arena_copy_text(arena, error->message);
    copy->context = copy_if_any(arena, error->context);
    return error->violation ? error_with_violation(arena, *error->violation, copy) : copy;
}

bool error_is(const Error *error, const char *sqlstate)
{
    return error && strcmp(error->sqlstate, sqlstate) == 0;
}

bool error_is_about_data(const Error *error)
{
    return strncmp(error->sqlstate, "21", 2) == 0 || strncmp(error->sqlstate, "22", 2) == 0 ||
           error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED) ||  /* NaN cast to an integer */
           error_is(error, SQLSTATE_PROGRAM_LIMIT_EXCEEDED) || /* chr(0) */
           error_is(error, SQLSTATE_SYNTAX_ERROR);             /* a format of to_char */
}
