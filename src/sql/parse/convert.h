/*
 * From libpg_query's tree to ours; private to this folder. Each converter either keeps or refuses
 * every field that the grammar can set (PARSE-4). Nothing is borrowed from the library's tree.
 */
#pragma once

#include <pg_query/pg_query.pb-c.h>

#include "sql/parse/diagnostic.h"

typedef PgQuery__Node ParseNode;

#define NODE_KIND(kind) PG_QUERY__NODE__NODE_##kind

typedef struct Converter {
    Arena *arena;
    Bytes source;
    size_t depth;
    size_t deepest;
} Converter;

/* The library counts from 0, and has -1 for nowhere. */
static inline Position position_of(int32_t location)
{
    return (Position)(location + 1);
}

/* 0A000 naming the feature, if it is present. */
Error *refuse_if(const Converter *converter, bool is_present, const char *feature);

/* 0A000 naming a node of a kind that has no converter. */
Error *refuse_node(const Converter *converter, const ParseNode *node);

/* 42601 where libpg_query's grammar takes a parameter, and PostgreSQL's does not. Accepts NULL. */
Error *refuse_parameter(const Converter *converter, const ParseNode *node);

Error *error_too_deep(const Converter *converter);

/* Counts a level of nesting. On success the caller lowers `depth` again when it is done. */
Error *converter_descend(Converter *converter);

/* NULL for the empty text, which is how the library leaves a name out. */
const char *convert_optional_name(const Converter *converter, const char *name);

const char *convert_name(const Converter *converter, const ParseNode *string);
TextList convert_names(const Converter *converter, ParseNode *const *strings, size_t count);

/* A function's, an operator's or a type's name, which only pg_catalog may qualify. */
Error *convert_builtin_name(const Converter *converter, ParseNode *const *parts, size_t count,
                            const char **name);

Error *convert_table_name(const Converter *converter, const PgQuery__RangeVar *range,
                          TableName *table);
Direction convert_direction(PgQuery__SortByDir order, PgQuery__SortByNulls nulls);

Error *convert_type(const Converter *converter, const PgQuery__TypeName *name, Type *type);

/* 0A000 for any collation but "C". No parts means none. */
Error *convert_collation(const Converter *converter, ParseNode *const *parts, size_t count);

/* The same for a column's COLLATE, which may be NULL. */
Error *convert_column_collation(const Converter *converter, const PgQuery__CollateClause *clause,
                                Type type);

/* Appends the one subscript, or the two bounds of a slice, of [...] after a name or a value. */
Error *convert_subscripts(Converter *converter, ParseNode *const *nodes, size_t count,
                          SyntaxList *list);

/* Gives NULL for NULL. */
Error *convert_expression(Converter *converter, const ParseNode *node, const Syntax **syntax);

/* Appends to `list`. */
Error *convert_expressions(Converter *converter, ParseNode *const *nodes, size_t count,
                           SyntaxList *list);

/* CURRENT_DATE and its kin become calls. */
Error *convert_keyword_value(Converter *converter, const PgQuery__SQLValueFunction *value,
                             Syntax *syntax);
Error *convert_extreme(Converter *converter, const PgQuery__MinMaxExpr *source, Syntax *syntax);

/* Only make_interval takes its arguments by name. They become all seven, in order. */
Error *convert_arguments(Converter *converter, const PgQuery__FuncCall *call, Syntax *syntax);

Error *convert_select(Converter *converter, const ParseNode *node, const Select **select);
Error *convert_with(Converter *converter, const PgQuery__WithClause *clause, With *with);
Error *convert_items(Converter *converter, ParseNode *const *nodes, size_t count,
                     SelectItemList *items);
Error *convert_from(Converter *converter, ParseNode *const *nodes, size_t count, FromList *from);
Error *convert_order(Converter *converter, ParseNode *const *nodes, size_t count,
                     OrderItemList *items);

/* ORDER BY, WITHIN GROUP, FILTER and OVER. */
Error *convert_call_clauses(Converter *converter, const PgQuery__FuncCall *call, Syntax *syntax);
Error *convert_window_clause(Converter *converter, const PgQuery__SelectStmt *source,
                             Select *select);

/* convert_option.c. An option with no value is on, but has no text. */
Error *convert_option_text(const Converter *converter, const PgQuery__DefElem *option,
                           const char **text);
Error *convert_option_boolean(const Converter *converter, const PgQuery__DefElem *option,
                              bool *is_on);
Error *check_storage_parameters(const Converter *converter, ParseNode *const *options,
                                size_t count);

/* These fill in a statement that is zeroed but for its source. */
Error *convert_statement(Converter *converter, const ParseNode *node, Statement *statement);
Error *convert_insert(Converter *converter, const PgQuery__InsertStmt *insert,
                      Statement *statement);
Error *convert_update(Converter *converter, const PgQuery__UpdateStmt *update,
                      Statement *statement);
Error *convert_delete(Converter *converter, const PgQuery__DeleteStmt *delete,
                      Statement *statement);
Error *convert_copy(Converter *converter, const PgQuery__CopyStmt *source, Statement *statement);
Error *convert_transaction_control(const Converter *converter,
                                   const PgQuery__TransactionStmt *control, Statement *statement);
Error *convert_set_transaction(const Converter *converter, const PgQuery__VariableSetStmt *set,
                               Statement *statement);
Error *convert_set(Converter *converter, const PgQuery__VariableSetStmt *set, Statement *statement);
Error *convert_cursor_statement(Converter *converter, const ParseNode *node, Statement *statement);
Error *convert_session_statement(Converter *converter, const ParseNode *node, Statement *statement);

/* Whether the query is a SELECT INTO, which is DDL. */
bool selects_into(const ParseNode *query);

/* Refuses a statement that is no DDL either. */
Error *convert_explain(Converter *converter, const PgQuery__ExplainStmt *node,
                       Statement *statement);
Error *convert_ddl(Converter *converter, const ParseNode *node, Statement *statement);
