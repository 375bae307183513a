/* The words of DDL that mean the same in the syntax tree and in the catalog. All are stored. */
#pragma once

#include "base/common.h"

typedef enum ObjectKind {
    OBJECT_DATABASE,
    OBJECT_SCHEMA,
    OBJECT_TABLE,
    OBJECT_VIEW,
    OBJECT_ROLE,
    OBJECT_INDEX, /* named by statements, but stored as a part of its table */
} ObjectKind;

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
    return kind == OBJECT_TABLE || kind == OBJECT_VIEW || kind == OBJECT_INDEX;
}
