/* The words of DDL that mean the same in the syntax tree and in the catalog. All are stored. */
#pragma once

#include "base/common.h"

typedef enum ObjectKind {
    OBJECT_DATABASE,
    OBJECT_SCHEMA,
    OBJECT_TABLE,
    OBJECT_VIEW,
    OBJECT_ROLE,
    OBJECT_SEQUENCE,
    OBJECT_INDEX, /* named by statements, but stored as a part of its table */
} ObjectKind;

typedef enum Persistence {
    PERSISTENCE_PERMANENT,
    PERSISTENCE_UNLOGGED,
    PERSISTENCE_TEMPORARY,
} Persistence;

/* What each commit does to a temporary table. */
typedef enum CommitAction {
    ON_COMMIT_PRESERVE_ROWS,
    ON_COMMIT_DELETE_ROWS,
    ON_COMMIT_DROP,
} CommitAction;

/* When a foreign key is checked, until SET CONSTRAINTS says otherwise. */
typedef enum Deferral {
    NOT_DEFERRABLE,
    INITIALLY_IMMEDIATE,
    INITIALLY_DEFERRED,
} Deferral;

/* How a column comes by its values. */
typedef enum Generation {
    GENERATED_NEVER,
    GENERATED_ALWAYS, /* these two are identity columns */
    GENERATED_BY_DEFAULT,
    GENERATED_STORED, /* from the rest of its row */
} Generation;

static inline bool generation_is_identity(Generation generation)
{
    return generation == GENERATED_ALWAYS || generation == GENERATED_BY_DEFAULT;
}

/* The constraints that have no index of their own. */
typedef enum ConstraintKind {
    CONSTRAINT_CHECK,
    CONSTRAINT_FOREIGN_KEY,
} ConstraintKind;

/* What becomes of the rows that refer to a key when that is deleted or updated. */
typedef enum KeyAction {
    KEY_NO_ACTION,
    KEY_RESTRICT,
    KEY_CASCADE,
    KEY_SET_NULL,
    KEY_SET_DEFAULT,
    KEY_ACTION_COUNT,
} KeyAction;

/* As in "SET NULL". */
const char *key_action_keywords(KeyAction action);

/* A set of these is a mask. */
typedef enum RoleAttribute {
    ROLE_SUPERUSER = 1 << 0,
    ROLE_INHERIT = 1 << 1,
    ROLE_CREATEROLE = 1 << 2,
    ROLE_CREATEDB = 1 << 3,
    ROLE_LOGIN = 1 << 4,
    ROLE_REPLICATION = 1 << 5,
    ROLE_BYPASSRLS = 1 << 6,
    ROLE_EVERY_ATTRIBUTE = (1 << 7) - 1,
} RoleAttribute;

/* As in messages: "table". */
const char *object_kind_name(ObjectKind kind);

static inline bool object_kind_is_relation(ObjectKind kind)
{
    return kind == OBJECT_TABLE || kind == OBJECT_VIEW || kind == OBJECT_SEQUENCE ||
           kind == OBJECT_INDEX;
}
