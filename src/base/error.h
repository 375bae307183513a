/*
 * A function that can fail returns an Error, or NULL for success. The error lives in the arena
 * that the function was given. A broken invariant is an assertion, not an Error.
 */
#pragma once

#include "base/arena.h"
#include "base/sqlstate.h"

/* The constraint that a row has broken. What does not apply is NULL. */
typedef struct Violation {
    uint32_t table_id;
    const char *schema;
    const char *table;
    const char *column;
    const char *constraint;

    /* A sentence with values of the table `source_id`, which not everybody may be told. */
    const char *values;
    uint32_t source_id;
    bool may_show_values;
} Violation;

typedef struct Error {
    char sqlstate[6];
    const char *message;
    uint32_t position;    /* in characters of the SQL text, from 1; 0 if there is none */
    const char *context;  /* where in its input a COPY was, or NULL */
    Violation *violation; /* or NULL; it stays on the gateway, where all rows are written */
} Error;

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        Error *tried_error = (call);                                                               \
        if (tried_error)                                                                           \
            return tried_error;                                                                    \
    } while (0)

Error *error_new(Arena *arena, const char *sqlstate, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((returns_nonnull, warn_unused_result));

/* 0A000, with the message "WHAT is not supported". */
Error *error_unsupported(Arena *arena, const char *what_format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull, warn_unused_result));

/* Gives the error, with a copy of the violation. */
Error *error_with_violation(Arena *arena, Violation violation, Error *error);

/* For an error that must outlive its arena. Both accept NULL. */
Error *error_copy(Arena *arena, const Error *error);
bool error_is(const Error *error, const char *sqlstate);

/* For an error of execution: whether values are to blame, so that not needing them avoids it. */
bool error_is_about_data(const Error *error);
