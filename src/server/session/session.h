/*
 * Runs one client's statements, each as a transaction of its own. Call from a fiber of the
 * session's node. Results and errors go to the arena given.
 */
#pragma once

#include "dist/plan/recommend.h"
#include "runtime/runtime.h"
#include "sql/types/batch.h"

typedef struct Session Session;

void session_close(Session *session);

typedef struct StatementResult {
    const Batch *rows; /* NULL unless the statement is a query */
    TextList column_names;
    uint32_t written_table_id; /* of an INSERT or CREATE INDEX, else 0 */
    uint64_t rows_written;
    bool was_distributed; /* flows ran on two or more nodes; set on failure too */
} StatementResult;

/* Runs the one statement in `sql`. */
Error *session_execute(Session *session, Arena *arena, const char *sql, StatementResult *result);

/* The mode while `SET distsql` has not chosen one. It starts as auto. */
void session_set_default_distribution(Session *session, DistributionMode mode);

typedef enum Stage {
    STAGE_PARSE,
    STAGE_BIND,
    STAGE_OPTIMIZE,
    STAGE_RECOMMEND,
    STAGE_PLAN,
} Stage;

/* Takes the statement as far as `stage`, and prints what that made of it. Runs nothing. */
Error *session_show(Session *session, Arena *arena, Stage stage, const char *sql, Buffer *out);

/*
 * Gives the next row as text, a field for each column, with NULL data for a null; or no fields
 * at the end. They are valid until the next call. `*line` is where the row starts in its file.
 */
typedef Error *LoadReader(void *context, Arena *arena, BytesList *fields, size_t *line);

typedef struct Load {
    const char *table;
    BytesList columns; /* by name; those left out are null */
    LoadReader *read;
    void *context;
} Load;

/* Inserts every row or none. An error about a row starts with "line N". */
Error *session_load(Session *session, Arena *arena, const Load *load, StatementResult *result);
