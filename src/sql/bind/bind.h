/* Gives a parsed statement its meaning against a catalog. */
#pragma once

#include "sql/bind/bound.h"
#include "sql/catalog/lookup.h"
#include "sql/expr/context.h"
#include "sql/parse/parse.h"

/* For a whole statement, unless the name says otherwise. */
enum {
    MAX_FROM_ITEMS = 1000,
    MAX_SUBQUERIES = 10000,
    MAX_STATEMENT_COLUMNS = 100000,
    MAX_SELECT_LIST_ITEMS = 1664,
    MAX_QUERY_WINDOWS = 256,
    MAX_TABLE_COLUMNS = 1600,
    MAX_TABLE_INDEXES = 256,
    MAX_INDEX_COLUMNS = 32,
    /* Expression nodes, with shared subtrees counted each time: a base, and more for more text. */
    MAX_EXPANSION_BASE = 1000000,
    MAX_EXPANSION_PER_SQL_BYTE = 4,
};

/*
 * Checks privileges too. The result is in the lookup's arena, and borrows from the statement. After
 * DDL the lookup shows the changes, and is of no more use. Literals are read under the context's
 * conventions.
 */
Error *bind_statement(const EvaluationContext *evaluation, Lookup *lookup,
                      const Statement *statement, BoundStatement *bound);
