/*
 * What the generators of SQL share: the features that are on, and what is believed of the schema.
 * A belief can be wrong, as when a statement has failed. That costs valid SQL and nothing else,
 * since the oracles judge whatever is written. See spec/workloads.md.
 *
 * All text lives in the draft's arena.
 */
#pragma once

#include "fuzz/generate/template.h"
#include "sql/expr/function.h"
#include "sql/types/batch.h"

typedef enum SqlFeature {
    FEATURE_BASIC, /* always on */

    /* Of tables and their rows. */
    FEATURE_INDEXES,
    FEATURE_CONSTRAINTS, /* with defaults and generated columns */
    FEATURE_FOREIGN_KEYS,
    FEATURE_SEQUENCES,
    FEATURE_VIEWS,
    FEATURE_NULLS,
    FEATURE_EXTREMES,
    FEATURE_LARGE_TABLES,

    /* Of statements. */
    FEATURE_ARITHMETIC,
    FEATURE_FUNCTIONS,
    FEATURE_CASTS,
    FEATURE_CONDITIONALS,
    FEATURE_CONNECTIVES,
    FEATURE_PATTERNS,
    FEATURE_ARRAYS,
    FEATURE_SCALAR_SUBQUERIES,
    FEATURE_EXISTS,
    FEATURE_QUANTIFIERS, /* IN, ANY and ALL of a subquery */
    FEATURE_CORRELATION,
    FEATURE_JOINS,
    FEATURE_OUTER_JOINS,
    FEATURE_DERIVED_TABLES,
    FEATURE_LATERAL,
    FEATURE_VALUES,
    FEATURE_SET_FUNCTIONS,
    FEATURE_GROUPING,
    FEATURE_GROUPING_SETS,
    FEATURE_DISTINCT_AGGREGATES,
    FEATURE_FILTERED_AGGREGATES,
    FEATURE_RARE_AGGREGATES,
    FEATURE_WINDOWS,
    FEATURE_DISTINCT,
    FEATURE_DISTINCT_ON,
    FEATURE_SET_OPERATIONS,
    FEATURE_COMMON_TABLES,
    FEATURE_RECURSION,
    FEATURE_ORDERING,
    FEATURE_LIMITS,
    FEATURE_OPEN_CHOICES, /* queries that SQL lets have several answers */
    FEATURE_UPSERTS,
    FEATURE_JOINED_WRITES,
    FEATURE_RETURNING,
    FEATURE_WRITES_IN_WITH,

    FEATURE_COUNT,
    FIRST_STATEMENT_FEATURE = FEATURE_ARITHMETIC,
} SqlFeature;

/* How the values of a column lie. A value is known by its rank: see sql_value.h. */
typedef enum Spread {
    SPREAD_UNIFORM,
    SPREAD_SKEWED,
    SPREAD_RUNS,   /* rows with neighbouring keys have the same value */
    SPREAD_UNIQUE, /* the row's number, and never null */
} Spread;

typedef struct SqlColumn {
    const char *name;
    TypeId type;
    Spread spread;
    int ranks; /* its ordinary values have ranks below this */
    int null_percent;
    bool is_plain; /* a constraint or a modifier might refuse other values than the ordinary ones */
    bool is_generated;
    bool has_default;
} SqlColumn;

typedef struct SqlIndex {
    const char *name; /* the table's, for the primary one */
    TextList columns;
    bool is_unique;
} SqlIndex;

/* Also a view, or a table of WITH. */
typedef struct SqlTable {
    const char *name;
    LIST(SqlColumn) columns;
    LIST(SqlIndex) indexes;
    bool has_primary_key; /* which is then the first index */
    int rows;             /* about how many it has, at most */
    int next_row;         /* a number that no row has had */
} SqlTable;

typedef LIST(SqlTable *) SqlTableList;

typedef struct SqlSchema {
    SqlTableList tables;
    SqlTableList views;
} SqlSchema;

/* An expression that has been written. */
typedef struct SqlTerm {
    const char *text;
    TypeId type;
    int ranks;        /* as of a column, or 0 if that is not known */
    const char *name; /* if it is a column, which alone a subquery may refer to */
} SqlTerm;

typedef LIST(SqlTerm) SqlTermList;

/* What holds while one statement is written. */
typedef struct SqlStatement {
    int fuel;        /* how many more joins and nested queries it may have */
    bool is_exact;   /* it must have only one permitted outcome */
    int alias_count; /* so that no alias hides another */
    SqlTableList common_tables;
    SqlTableList tables_used; /* but for views and those of WITH */
    bool takes_parameters;
    SqlTermList parameters; /* what $1, $2 and so on are compared with */
} SqlStatement;

/* What another engine does not have. Zeroes bar nothing. */
typedef struct SqlLimits {
    bool is_foreign; /* it is not Orrery */
    bool is_barred[FEATURE_COUNT];
    bool lacks_type[TYPE_ID_COUNT]; /* never `integer` or `text` */
    FunctionList lacking_functions;
    bool lacks_rows; /* comparisons of them */
} SqlLimits;

typedef struct SqlDraft {
    Draft *draft;
    Arena *arena;

    SqlLimits limits;
    int type_weights[TYPE_ID_COUNT]; /* that of `integer` must stay positive */

    int emphasis[FEATURE_COUNT]; /* a factor of each feature's chances, so 0 is off */
    int ranks;                   /* that most columns share, so that joins match */
    int name_count;
    SqlSchema schema;
    SqlTable *favourite; /* if there is one, most queries read it */
    SqlStatement statement;
} SqlDraft;

#define SQL_FORMAT(sql, ...) arena_format((sql)->arena, __VA_ARGS__)

/* Draws the features and the types. It has no tables yet: see sql_schema.h. */
SqlDraft *sql_draft_create(Draft *draft);

/* Before anything is drawn. Some clauses are of no feature: see portable.h for those. */
void sql_keep_within(SqlDraft *sql, const SqlLimits *limits);

/* Draws anew which features of statements are off, and which are stressed. */
void sql_shift_emphasis(SqlDraft *sql);

bool sql_allows(const SqlDraft *sql, SqlFeature feature);

/* The weight, or the chance in a hundred, scaled by the feature's emphasis. */
int sql_weigh(const SqlDraft *sql, SqlFeature feature, int weight);
bool sql_wants(SqlDraft *sql, SqlFeature feature, int percent);

/* The same, for what takes one of the statement's fuel. */
bool sql_affords(SqlDraft *sql, SqlFeature feature, int percent);

/* Forgets the last statement, and draws the size of the next. */
void sql_start_statement(SqlDraft *sql, bool must_be_exact);

/* The prefix and a number: unique in the scenario, and in the statement. */
const char *sql_new_name(SqlDraft *sql, const char *prefix);
const char *sql_new_alias(SqlDraft *sql, const char *prefix);

/* "a", "b" and so on, and a list of the first so many. */
const char *sql_column_name(const SqlDraft *sql, size_t position);
const char *sql_column_names(const SqlDraft *sql, size_t count);

/* Or NULL. */
SqlColumn *sql_find_column(const SqlTable *table, const char *name);

/* A table with those names for columns, which stands for a query's result. */
SqlTable *sql_table_of_result(SqlDraft *sql, const char *name, TypeIdList types, int rows);

/* These put commas between the items. */
const char *sql_list(const SqlDraft *sql, TextList items);
const char *sql_term_list(const SqlDraft *sql, SqlTermList terms);
