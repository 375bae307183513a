/* Statements that define, change or drop the catalog's objects, as they were written. */
#pragma once

#include "sql/parse/ast.h"
#include "sql/parse/object_kind.h"
#include "sql/types/value.h"

typedef enum SequenceOption {
    SEQUENCE_INCREMENT, /* these six take a number */
    SEQUENCE_MINVALUE,
    SEQUENCE_MAXVALUE,
    SEQUENCE_START,
    SEQUENCE_RESTART,
    SEQUENCE_CACHE,
    SEQUENCE_CYCLE,     /* `cycles` */
    SEQUENCE_AS,        /* `type` */
    SEQUENCE_OWNED_BY,  /* `owner` */
    SEQUENCE_NAME,      /* `name`; these two only for an identity column */
    SEQUENCE_GENERATED, /* `generation` */
    SEQUENCE_OPTION_COUNT,
} SequenceOption;

typedef struct SequenceOptions {
    bool has[SEQUENCE_OPTION_COUNT];
    Value numbers[SEQUENCE_CACHE + 1]; /* null for NO MINVALUE, NO MAXVALUE and a bare RESTART */
    bool cycles;
    Type type;
    TableName owner;
    const char *owner_column; /* NULL for NONE */
    TableName name;
    Generation generation;
} SequenceOptions;

/* What LIKE copies beside names, types and NOT NULL. The bits are the grammar's. */
typedef enum LikeOption {
    LIKE_COMMENTS = 1 << 0,
    LIKE_CONSTRAINTS = 1 << 2,
    LIKE_DEFAULTS = 1 << 3,
    LIKE_GENERATED = 1 << 4,
    LIKE_IDENTITY = 1 << 5,
    LIKE_INDEXES = 1 << 6,
} LikeOption;

/* A column, or with no name, the columns of LIKE. */
typedef struct ColumnDefinition {
    const char *name;
    Type type;
    bool not_null;
    bool is_serial;
    Generation generation;
    const Syntax *default_value;     /* or the expression of a stored column, or NULL */
    const SequenceOptions *sequence; /* of an identity column */
    TableName like;
    uint32_t like_options;
} ColumnDefinition;

typedef LIST(ColumnDefinition) ColumnDefinitionList;

typedef struct KeyColumn {
    const char *name;
    Direction direction;
    bool is_collated; /* COLLATE "C" */
} KeyColumn;

/* An index, or a PRIMARY KEY or UNIQUE constraint in either of its forms. */
typedef struct IndexDefinition {
    const char *name; /* or NULL */
    bool is_primary;
    bool is_unique;
    bool nulls_not_distinct;
    LIST(KeyColumn) columns;
    Position position;
} IndexDefinition;

typedef LIST(IndexDefinition) IndexDefinitionList;

/* A CHECK or a foreign key, in either of its forms. */
typedef struct ConstraintDefinition {
    ConstraintKind kind;
    const char *name; /* or NULL */
    bool is_not_valid;
    const Syntax *condition;
    TextList columns;
    TableName referenced;
    TextList referenced_columns; /* none for its primary key */
    bool matches_full;
    Deferral deferral;
    KeyAction on_delete;
    KeyAction on_update;
    TextList cleared_columns; /* as in ON DELETE SET NULL (a) */
} ConstraintDefinition;

/* What CREATE TABLE, or one action of ALTER TABLE, adds beside columns. */
typedef struct Additions {
    IndexDefinitionList indexes;
    LIST(ConstraintDefinition) constraints;
} Additions;

typedef enum RoleNameKind {
    ROLE_NAME_ABSENT,
    ROLE_NAME_WRITTEN, /* `text` */
    ROLE_NAME_CURRENT_USER,
    ROLE_NAME_SESSION_USER,
    ROLE_NAME_PUBLIC,
} RoleNameKind;

typedef struct RoleName {
    RoleNameKind kind;
    const char *text;
} RoleName;

typedef LIST(RoleName) RoleNameList;

typedef enum AlterationKind {
    ALTER_ADD_COLUMN,  /* `column`, with its `additions` */
    ALTER_DROP_COLUMN, /* from here on, the column's name says which */
    ALTER_SET_TYPE,    /* to the column's type, of `conversion` if there is one */
    ALTER_SET_DEFAULT, /* to the column's */
    ALTER_DROP_DEFAULT,
    ALTER_SET_NOT_NULL,
    ALTER_DROP_NOT_NULL,
    ALTER_ADD_IDENTITY, /* these two by the column's `sequence` */
    ALTER_SET_IDENTITY,
    ALTER_DROP_IDENTITY,
    ALTER_DROP_EXPRESSION,
    ALTER_ADD_CONSTRAINT,      /* the one of `additions` */
    ALTER_VALIDATE_CONSTRAINT, /* `constraint` */
    ALTER_DROP_CONSTRAINT,     /* `constraint` */
    ALTER_SET_OWNER,           /* to `owner` */
} AlterationKind;

/* One action of ALTER TABLE. */
typedef struct Alteration {
    AlterationKind kind;
    bool is_conditional;
    bool cascades;
    ColumnDefinition column;
    const Syntax *conversion;
    Additions additions;
    const char *constraint;
    RoleName owner;
} Alteration;

typedef struct RoleOptions {
    uint32_t mentioned; /* masks of RoleAttribute */
    uint32_t granted;
    RoleNameList groups; /* IN ROLE */
    RoleNameList members;
    RoleNameList admins;
    const char *password; /* NULL unless mentioned; empty for none */
} RoleOptions;

/* A statement acts on the first of its `names`, unless it says all. */
typedef enum DdlKind {
    DDL_CREATE_DATABASE, /* for the owner `role`, if any */
    DDL_CREATE_SCHEMA,   /* likewise; with no name, it takes the owner's */
    DDL_CREATE_TABLE,    /* with `columns` and `additions` */
    DDL_CREATE_TABLE_AS, /* of `select`, with `column_names` */
    DDL_CREATE_SEQUENCE, /* these two with `sequence` */
    DDL_ALTER_SEQUENCE,
    DDL_CREATE_INDEX,      /* the one of `additions`, on the named table */
    DDL_CREATE_VIEW,       /* of `select`, with `column_names` */
    DDL_CREATE_ROLE,       /* with `options` */
    DDL_ALTER_ROLE,        /* `role`, with `options`; `is_revoke` drops the members */
    DDL_ALTER_RELATION,    /* by `alterations` */
    DDL_RENAME,            /* to `new_name` */
    DDL_RENAME_COLUMN,     /* `part`, to `new_name` */
    DDL_RENAME_CONSTRAINT, /* likewise */
    DDL_SET_SCHEMA,        /* to `new_name` */
    DDL_SET_OWNER,         /* of a database or a schema, to `role` */
    DDL_DROP,              /* all */
    DDL_DROP_ROLE,         /* `roles` */
    DDL_TRUNCATE,          /* all */
    DDL_REINDEX,           /* a table or an index */
    DDL_GRANT,             /* `granted` privileges (none means ALL) on all, to `roles`, by `role` */
    DDL_GRANT_ROLE,        /* `granted` roles to `roles` */
    DDL_COMMENT,           /* these three set `comment` */
    DDL_COMMENT_COLUMN,    /* on `part` */
    DDL_COMMENT_CONSTRAINT, /* likewise */
} DdlKind;

struct Ddl {
    DdlKind kind;
    ObjectKind object;
    const char *tag;     /* PostgreSQL's name for the command, as "DROP VIEW" */
    bool is_conditional; /* IF EXISTS or IF NOT EXISTS */
    bool cascades;
    bool replaces;
    bool restarts_identity;
    bool is_revoke;
    bool with_option;   /* GRANT OPTION or ADMIN OPTION */
    bool names_schemas; /* ALL TABLES IN SCHEMA */
    bool has_no_data;
    bool is_concurrent;
    Persistence persistence;
    CommitAction on_commit;
    LIST(TableName) names;
    ColumnDefinitionList columns;
    Additions additions;
    SequenceOptions sequence;
    LIST(Alteration) alterations;
    const Select *select;
    TextList column_names;
    const char *part;
    const char *new_name;
    const char *comment; /* NULL removes it */
    RoleName role;
    RoleNameList roles;
    RoleOptions options;
    TextList granted;
};

/* Of an alteration, as PostgreSQL's messages name it: "ALTER COLUMN ... SET NOT NULL". */
const char *alteration_name(AlterationKind kind);

/* The query as SQL on one line, which is how a view keeps it. */
const char *view_query_text(Arena *arena, const Ddl *create_view);
