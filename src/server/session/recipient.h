/*
 * A client that takes results as they come, and not as one StatementResult at the end. Each
 * function borrows its arguments, and is called by one fiber at a time. Those that return an Error
 * may yield, which is how a slow client holds its query back, and their error fails the statement.
 */
#pragma once

#include "server/session/session.h"
#include "sql/bind/bound.h"

typedef struct Recipient Recipient;

typedef struct RecipientOperations {
    /* A statement that gives rows starts them once, even if there are none. */
    Error *(*start_rows)(Recipient *recipient, Arena *arena, ColumnInfoList columns,
                         const Conventions *conventions);
    Error *(*take_rows)(Recipient *recipient, Arena *arena, const Batch *rows);

    /* `tag` is whole, as in "INSERT 0 3". NULL stands for a text with no statement. */
    Error *(*complete)(Recipient *recipient, Arena *arena, const char *tag);

    /* `severity` is "NOTICE" or "WARNING". */
    void (*notify)(Recipient *recipient, const char *severity, const Error *notice);

    /*
     * For retries. A recipient holds some output back, and `retract` drops all that has come since
     * the mark. It is false, and drops nothing, if the client may already have seen any of that.
     */
    uint64_t (*mark)(Recipient *recipient);
    bool (*retract)(Recipient *recipient, uint64_t mark);

    /* COPY FROM STDIN. Pieces may be cut anywhere, last until the next, and end with an empty one.
     */
    Error *(*start_copy_in)(Recipient *recipient, Arena *arena, size_t column_count,
                            bool is_binary);
    Error *(*read_copy)(Recipient *recipient, Arena *arena, Bytes *piece);

    /* COPY TO STDOUT, a row at a time. `complete` ends it. */
    Error *(*start_copy_out)(Recipient *recipient, Arena *arena, size_t column_count,
                             bool is_binary);
    Error *(*write_copy)(Recipient *recipient, Arena *arena, Bytes row);
} RecipientOperations;

/* Its owner embeds it in a struct of its own. */
struct Recipient {
    const RecipientOperations *operations;
};
