/* The relations that describe the catalog, and what their files share. */
#pragma once

#include "server/system/relation.h"

extern const SystemFamily absent_features;         /* pg_absent.c */
extern const SystemFamily cluster_catalogs;        /* pg_cluster.c */
extern const SystemFamily comment_catalogs;        /* pg_comments.c */
extern const SystemFamily relation_catalogs;       /* pg_relations.c */
extern const SystemFamily type_catalogs;           /* pg_types.c */
extern const SystemFamily information_relations;   /* information_relations.c */
extern const SystemFamily information_constraints; /* information_constraints.c */

/* PostgreSQL's own, which clients may count on. */
enum {
    OID_OF_HEAP = 2,
    OID_OF_BTREE = 403,
    OID_OF_PG_CLASS = 1259,
    OID_OF_DEFAULT_TABLESPACE = 1663,

    /* System relations below this are tables in PostgreSQL, and the others views. */
    FIRST_SYSTEM_VIEW_OID = 9000,
};

/* As `relkind`: 'r', 'v', 'S' or 'i'. */
char class_letter(const Class *class);

/* For a column of type "char". Zero is the empty one. */
static inline Value letter_value(Arena *arena, char letter)
{
    return (Value){.bytes = {arena_copy(arena, &letter, 1), letter != 0}};
}

static inline Value yes_or_no(bool truth)
{
    return text_value(truth ? "YES" : "NO");
}

static inline Value owner_name(const Inventory *inventory, const Object *object)
{
    return text_value(inventory_role_name(inventory, object->owner));
}

/* An aclitem[], which is null for as long as the object has the grants that it started with. */
Error *grants_value(const Inventory *inventory, const Object *object, Value *value);

/* How pg_type and pg_attribute describe a type's values. */
typedef struct TypeStorage {
    bool is_by_value;
    char alignment;
    char strategy;
    Oid collation;
} TypeStorage;

TypeStorage type_storage(TypeId type);

/* The functions that regproc knows: each type's input function. These give 0 and NULL for none. */
Oid input_function_named(const char *name);
const char *input_function_name(Oid oid);

/* SYSTEM-11: whether the current role owns the class, or holds one of the privileges on it. */
bool information_shows(const Inventory *inventory, const Class *class, Privileges any_of);

enum {
    PRIVILEGES_ON_COLUMNS =
        PRIVILEGE_SELECT | PRIVILEGE_INSERT | PRIVILEGE_UPDATE | PRIVILEGE_REFERENCES
};
