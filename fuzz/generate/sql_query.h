/* Typed random queries over the draft's schema. */
#pragma once

#include "fuzz/generate/sql_expression.h"

typedef struct SqlRequest {
    const SqlScope *outer; /* whose columns it may refer to, or NULL */
    TypeIdList types;      /* of its columns; if there are none, it draws its own */
    bool takes_like_types; /* any that compare with those will do */
    bool wants_one_row;    /* at most, nearly always */
    bool is_outermost;     /* nothing reads its `types`, so it may select `*` */
} SqlRequest;

typedef struct SqlQuery {
    const char *text;
    TypeIdList types;
    int rows; /* about how many it gives, at most */
} SqlQuery;

/* As a part of the statement that has been started. */
SqlQuery sql_draw_query(SqlDraft *sql, SqlRequest request);

/* Starts a statement, and gives the whole of it on one line. */
const char *sql_draw_query_statement(SqlDraft *sql);

/*
 * Plain queries for a started statement, whatever features are on: few rows can go missing or
 * change unseen. The first reads a table. The second brings the rows of two together, so that they
 * cross the network.
 */
const char *sql_draw_scan(SqlDraft *sql, SqlTable *table);
const char *sql_draw_shuffle(SqlDraft *sql, SqlTable *table, SqlTable *other);
