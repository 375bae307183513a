/*
 * Statements as they were written, with no name looked up. The trees hold only what Orrery
 * builds, so every field has a meaning that the binder must honor.
 */
#pragma once

#include "sql/expr/window.h"
#include "sql/parse/join_kind.h"
#include "sql/parse/set_operator.h"
#include "sql/types/interval.h"

/* A byte of the SQL text, counted from 1. 0 is nowhere. */
typedef uint32_t Position;

typedef enum SyntaxKind {
    SYNTAX_NULL,
    SYNTAX_BOOLEAN,     /* these four literals are spelled in `text` */
    SYNTAX_INTEGER,     /* digits that fit 32 bits, perhaps after a minus sign */
    SYNTAX_NUMBER,      /* any other number */
    SYNTAX_STRING,      /* without its quotes */
    SYNTAX_PARAMETER,   /* `text`, as in "$1" */
    SYNTAX_COLUMN,      /* schema.qualifier.text */
    SYNTAX_STAR,        /* schema.qualifier.* */
    SYNTAX_OPERATOR,    /* `text` before one operand or between two; LIKE is ~~ */
    SYNTAX_CALL,        /* schema.text(operands); the operand of count(*) is a star */
    SYNTAX_CAST,        /* to `type`, which PostgreSQL's catalog calls `text` */
    SYNTAX_COLLATE,     /* operand COLLATE "C" */
    SYNTAX_ARRAY,       /* ARRAY[operands] */
    SYNTAX_FIELD,       /* the one that `text` names, of the operand */
    SYNTAX_SUBSCRIPT,   /* the first operand, with one subscript or the two bounds of a slice */
    SYNTAX_ANY_ELEMENT, /* operand text ANY (operand) */
    SYNTAX_ALL_ELEMENTS,
    SYNTAX_AND,
    SYNTAX_OR,
    SYNTAX_NOT,
    SYNTAX_IS_NULL, /* from here to SYNTAX_IN, `is_negated` adds the NOT */
    SYNTAX_IS_TRUE,
    SYNTAX_IS_FALSE,
    SYNTAX_IS_UNKNOWN,
    SYNTAX_IS_DISTINCT,
    SYNTAX_BETWEEN,
    SYNTAX_BETWEEN_SYMMETRIC,
    SYNTAX_IN,          /* the first operand among the others */
    SYNTAX_CASE,        /* WHEN, THEN, WHEN, THEN, ..., ELSE */
    SYNTAX_SIMPLE_CASE, /* the same, after the value to compare */
    SYNTAX_COALESCE,
    SYNTAX_NULLIF,
    SYNTAX_GREATEST,
    SYNTAX_LEAST,
    SYNTAX_SUBQUERY, /* these four have a `select` */
    SYNTAX_EXISTS,
    SYNTAX_ANY, /* operand text ANY (select); IN is = ANY */
    SYNTAX_ALL,
    SYNTAX_ROW,
    SYNTAX_ARRAY_SUBQUERY, /* ARRAY(select) */
    SYNTAX_GROUPING,       /* the function */
    SYNTAX_ROLLUP,         /* these three stand only in GROUP BY, where a row is a list of keys */
    SYNTAX_CUBE,
    SYNTAX_GROUPING_SETS,
    SYNTAX_DEFAULT, /* allowed only as the whole value for a column */
} SyntaxKind;

typedef struct Select Select;
typedef struct Syntax Syntax;
typedef LIST(const Syntax *) SyntaxList;

typedef struct Direction {
    bool descending;
    bool nulls_first;
} Direction;

typedef struct OrderItem {
    const Syntax *value;
    Direction direction;
} OrderItem;

typedef LIST(OrderItem) OrderItemList;

/* What follows OVER, or an item of the WINDOW clause. */
typedef struct WindowSyntax {
    Position position;
    const char *name; /* that it defines, or that is all there is after OVER; else NULL */
    const char *base; /* the window that it adds to, or NULL */
    SyntaxList partition;
    OrderItemList order_by;
    bool has_frame;
    Frame frame; /* but for its offsets */
    const Syntax *offsets[FRAME_SIDE_COUNT];
} WindowSyntax;

/* An expression. */
struct Syntax {
    SyntaxKind kind;
    Position position; /* of its own operator or keyword */
    Position start;    /* of its leftmost part */
    bool is_negated;
    bool is_distinct; /* count(DISTINCT x) */
    bool is_variadic; /* concat(VARIADIC a): the last operand is an array of arguments */
    const char *text;
    const char *qualifier; /* these two may be NULL */
    const char *schema;
    SyntaxList operands;
    LIST(Position) when_positions;
    Type type;
    const Select *select;

    /* Of a call. */
    OrderItemList order_by;
    bool is_within_group; /* that is where `order_by` stands */
    const Syntax *filter;
    const WindowSyntax *over;
};

/* A literal with no type name. */
static inline bool syntax_is_plain_literal(const Syntax *syntax)
{
    return syntax->kind <= SYNTAX_STRING;
}

typedef struct Name {
    const char *text;
    Position position;
} Name;

typedef LIST(Name) NameList;

typedef struct TableName {
    const char *database; /* these two may be NULL */
    const char *schema;
    const char *name;
    Position position;
} TableName;

typedef enum FromKind {
    FROM_TABLE,     /* `table` */
    FROM_SELECT,    /* `select` */
    FROM_FUNCTIONS, /* `functions`, side by side */
    FROM_JOIN,      /* with none of `condition`, `using_columns` and `is_natural`, a cross join */
} FromKind;

typedef struct FromItem {
    FromKind kind;
    const char *alias; /* or NULL */
    TextList column_aliases;
    TableName table;
    const Select *select;
    JoinKind join;
    const struct FromItem *left;
    const struct FromItem *right;
    const Syntax *condition;
    TextList using_columns;
    bool is_natural;
    const char *using_alias; /* or NULL */
    SyntaxList functions;
    bool has_ordinality;
    bool is_lateral;  /* functions always are */
    bool has_lateral; /* it is lateral, or is a join of something that is */
} FromItem;

typedef LIST(const FromItem *) FromList;

typedef struct SelectItem {
    const Syntax *value;
    const char *alias; /* or NULL */
} SelectItem;

typedef LIST(SelectItem) SelectItemList;

typedef struct WithItem {
    Name name;
    TextList column_names;
    const Select *select; /* one of these two is NULL */
    const struct Statement *write;
    size_t depth;         /* of its own nesting */
    bool is_materialized; /* these two are as written, so both may be false */
    bool is_not_materialized;
} WithItem;

typedef struct With {
    LIST(WithItem) items;
    bool is_recursive;
} With;

typedef struct Lock {
    const char *keywords; /* as in "FOR UPDATE" */
    NameList tables;      /* none for all */
} Lock;

/*
 * SELECT; or if it has `rows`, VALUES; or if it has `operands`, a chain of one set operation, taken
 * from the left. A clause that is absent is NULL or empty.
 */
struct Select {
    With with;
    LIST(SyntaxList) rows;
    LIST(const Select *) operands;
    SetOperator set_operator;
    bool is_all;
    bool is_distinct;
    SyntaxList distinct_on; /* instead of `is_distinct` */
    SelectItemList items;
    FromList from;
    const Syntax *where;
    SyntaxList group_by;
    bool has_distinct_sets; /* GROUP BY DISTINCT */
    const Syntax *having;
    LIST(const WindowSyntax *) windows;
    OrderItemList order_by;
    const Syntax *limit;
    const Syntax *offset;
    bool with_ties;
    LIST(Lock) locks;
};

typedef enum AssignmentForm {
    ASSIGN_VALUE,    /* a = value */
    ASSIGN_ROW,      /* (a, b) = (value, value) */
    ASSIGN_SUBQUERY, /* (a, b) = value, which is a subquery */
} AssignmentForm;

typedef struct Assignment {
    AssignmentForm form;
    NameList columns;
    LIST(SyntaxList) subscripts; /* for each column: none, one, or the two bounds of a slice */
    SyntaxList values;
    Position row_position;
} Assignment;

typedef LIST(Assignment) AssignmentList;

/* DO UPDATE if it has `assignments`, and else DO NOTHING. */
typedef struct OnConflict {
    const char *constraint; /* or NULL */
    SyntaxList keys;        /* of the index to infer, which are columns in any that can be found */
    const Syntax *key_condition;
    Position position; /* of either target */
    AssignmentList assignments;
    const Syntax *where;
} OnConflict;

typedef enum Overriding {
    OVERRIDING_NOTHING,
    OVERRIDING_SYSTEM_VALUE,
    OVERRIDING_USER_VALUE,
} Overriding;

typedef enum TransactionMode {
    MODE_READ_COMMITTED,
    MODE_READ_UNCOMMITTED,
    MODE_REPEATABLE_READ,
    MODE_SERIALIZABLE,
    MODE_READ_ONLY,
    MODE_READ_WRITE,
    MODE_DEFERRABLE,
    MODE_NOT_DEFERRABLE,
} TransactionMode;

static inline bool mode_is_isolation_level(TransactionMode mode)
{
    return mode <= MODE_SERIALIZABLE;
}

/* Weakest first, and numbered as the grammar does. */
typedef enum LockMode {
    LOCK_ACCESS_SHARE = 1,
    LOCK_ROW_SHARE,
    LOCK_ROW_EXCLUSIVE,
    LOCK_SHARE_UPDATE_EXCLUSIVE,
    LOCK_SHARE,
    LOCK_SHARE_ROW_EXCLUSIVE,
    LOCK_EXCLUSIVE,
    LOCK_ACCESS_EXCLUSIVE,
} LockMode;

typedef enum StatementKind {
    STATEMENT_SELECT, /* `select` */
    STATEMENT_INSERT, /* into `table` and `insert_columns`, of `select` or else of defaults */
    STATEMENT_UPDATE, /* `table`, by `assignments`, with `from` and `where` */
    STATEMENT_DELETE, /* from `table`, with `from` for its USING, and `where` */

    STATEMENT_BEGIN, /* these four have `modes` */
    STATEMENT_START_TRANSACTION,
    STATEMENT_SET_TRANSACTION,
    STATEMENT_SET_CHARACTERISTICS, /* of the session's later transactions */
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,
    STATEMENT_SAVEPOINT, /* these three have a `name` */
    STATEMENT_RELEASE,
    STATEMENT_ROLLBACK_TO,
    STATEMENT_LOCK, /* `tables`, in `lock_mode` */

    STATEMENT_DDL,     /* `ddl` */
    STATEMENT_ANALYZE, /* `tables` */
    STATEMENT_VACUUM,  /* `tables`, and `analyzes` */
    STATEMENT_COPY,    /* `copy` */
    STATEMENT_EXPLAIN, /* `explain` */
    STATEMENT_SET,     /* `setting` to `values`, or to its default if there are none */

    STATEMENT_RESET_ALL,
    STATEMENT_SHOW,            /* `setting`, which may be "all" */
    STATEMENT_PREPARE,         /* `inner` as `name`, with `parameter_types` */
    STATEMENT_EXECUTE,         /* `name`, with `arguments` */
    STATEMENT_DEALLOCATE,      /* `name`, or all if that is NULL */
    STATEMENT_DISCARD,         /* `discard` */
    STATEMENT_SET_CONSTRAINTS, /* those named in `tables`, or all; `defers` */

    STATEMENT_DECLARE, /* the query `inner` as the cursor `name` */
    STATEMENT_FETCH,   /* these two: `row_count` rows, or all for UINT64_MAX, of `name` */
    STATEMENT_MOVE,
    STATEMENT_CLOSE, /* `name`, or all if that is NULL */
} StatementKind;

typedef enum DiscardKind {
    DISCARD_ALL,
    DISCARD_PLANS,
    DISCARD_SEQUENCES,
    DISCARD_TEMP,
} DiscardKind;

/* Defined in ddl.h. */
typedef struct Ddl Ddl;

typedef struct Explain {
    const struct Statement *statement; /* a query or a write */
    bool is_verbose;
    bool has_costs;
    bool shows_flows; /* DISTSQL, which the next two imply */
    bool is_graph;
    bool runs; /* ANALYZE */
    bool has_times;
} Explain;

typedef struct Statement {
    StatementKind kind;
    Bytes source;    /* the whole text that positions count in */
    Bytes text;      /* its own part of that; inside PREPARE, that of the PREPARE */
    size_t depth;    /* of its deepest nesting */
    bool is_chained; /* AND CHAIN */
    bool is_local;   /* SET LOCAL */
    LIST(TransactionMode) modes;
    With with; /* of a write */
    const Select *select;
    TableName table;
    const char *alias; /* of the table that is written, or NULL */
    NameList insert_columns;
    Overriding overriding;
    const OnConflict *on_conflict; /* or NULL */
    AssignmentList assignments;
    FromList from;
    const Syntax *where;
    SelectItemList returning;
    const Ddl *ddl;
    const Explain *explain;
    LIST(TableName) tables;
    const char *setting;
    TextList values;
    bool is_reset;        /* a SET that is spelled RESET */
    bool is_from_current; /* SET ... FROM CURRENT */
    const char *name;
    const struct Statement *inner;
    TypeList parameter_types; /* with no modifiers; TYPE_UNKNOWN for one to be inferred */
    SyntaxList arguments;
    uint64_t row_count;
    DiscardKind discard;
    bool defers;
    LockMode lock_mode;
    bool analyzes;
    const struct Copy *copy; /* defined in copy.h */
} Statement;
