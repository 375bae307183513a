/* Gives a parsed statement its meaning against a catalog. */
#pragma once

#include "sql/bind/bound.h"
#include "sql/catalog/lookup.h"
#include "sql/expr/context.h"
#include "sql/parse/ast.h"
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
    MAX_TABLE_CONSTRAINTS = 4096,
    MAX_INDEX_COLUMNS = 32,
    MAX_PARAMETERS = 65535,
    /* Expression nodes, with shared subtrees counted each time: a base, and more for more text. */
    MAX_EXPANSION_BASE = 1000000,
    MAX_EXPANSION_PER_SQL_BYTE = 4,
};

/*
 * With no values the statement is only described: binding fills in the types that are unknown or
 * missing, checks no privilege, and gives a result that is good only for its output columns.
 */
typedef struct Parameters {
    TypeIdList types;
    const Value *values;
    bool is_generic; /* each is bound to a placeholder, and not to its value */
} Parameters;

/* How current_setting and set_config reach the session. A NULL value stands for the default. */
typedef struct SettingAccess {
    Error *(*read)(const void *context, const char *name, const char **value);
    Error *(*write)(const void *context, const char *name, const char *value, bool is_local);
    const void *context;
} SettingAccess;

/* What a session adds. Any part may be left out, and a statement that needs it then fails. */
typedef struct BindInputs {
    Parameters *parameters;
    SettingAccess settings;
} BindInputs;

/*
 * Checks privileges too. The result is in the lookup's arena, and borrows from the statement and
 * the parameters' values. After DDL the lookup shows the changes, and is of no more use. Literals
 * are read under the context's conventions.
 */
Error *bind_statement(const EvaluationContext *evaluation, Lookup *lookup, BindInputs inputs,
                      const Statement *statement, BoundStatement *bound);

/* Gives the parameters, whose types are known, the values of an EXECUTE's arguments. */
Error *bind_execute(const EvaluationContext *evaluation, Lookup *lookup, SettingAccess settings,
                    const Statement *execute, Parameters *parameters);

/* The changes that drop the objects, and all that depends on them. No privilege is checked. */
Error *bind_forced_drop(Lookup *lookup, ObjectList objects, CatalogChangeList *changes);

/* For SET CONSTRAINTS: appends the birth of each deferrable foreign key that the name means. */
Error *bind_constraint_name(Lookup *lookup, TableName name, bool defers, IndexList *births);
