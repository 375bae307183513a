/* The whole catalog at one statement's snapshot, in memory, as PostgreSQL would number it. */
#pragma once

#include "sql/catalog/privileges.h"
#include "sql/catalog/system.h"

typedef uint32_t Oid;

/* A row of pg_class: a table, a view, a sequence or an index of the session's database. */
typedef struct Class {
    Oid oid;
    ObjectKind kind;
    const char *name;
    const Object *object; /* of an index, its table */
    const Object *schema;
    const IndexDescriptor *index;
} Class;

typedef LIST(const Class *) ClassList;

/* A row of pg_constraint. */
typedef struct TableConstraint {
    Oid oid;
    const char *name;
    const Class *table;
    const Constraint *definition; /* NULL for a primary key or a unique constraint */
    const Class *index;           /* its own, or that of the key that it refers to; else NULL */
    const Class *referenced;      /* by a foreign key */
    IndexList columns;            /* these two are positions */
    IndexList referenced_columns;
} TableConstraint;

/* A row of pg_attrdef. */
typedef struct ColumnExpression {
    Oid oid;
    const Class *table;
    uint32_t position;
} ColumnExpression;

/* Lists are oldest first, after the system's own objects. Nothing that reads it yields. */
typedef struct Inventory {
    Arena *arena;
    Lookup *lookup;     /* which can find and get, and no more */
    ObjectList objects; /* those that are stored, of every database */
    const Object *database;
    const Authority *authority; /* of the current role */
    ObjectList path;            /* the schemas in which a name is looked for, in order */
    ObjectList schemas;
    ClassList classes;
    LIST(const TableConstraint *) constraints;
    LIST(const ColumnExpression *) expressions;

    Map by_id;
    Map by_name;
    Map classes_by_oid;
    Map classes_by_name;
    Map constraints_by_oid;
    Map expressions_by_oid;
    Map part_oids;
} Inventory;

/* Borrows the objects and the identity. Takes time and memory in proportion to their size. */
Error *inventory_create(Arena *arena, ObjectList stored, ObjectList system,
                        const Identity *identity, const Inventory **created);

/* 0 for PUBLIC. */
Oid oid_of(ObjectId id);

/* The reverse. NO_OBJECT for 0, and for the oid of a part. */
ObjectId id_of(Oid oid);

/* A copy for one call, so that what its readers allocate goes to that arena. */
Inventory inventory_borrow(const Inventory *inventory, Arena *arena);

/* These give NULL if there is none. Schemas and classes are those of the session's database. */
const Object *inventory_object(const Inventory *inventory, ObjectKind kind, Oid oid);
const Class *inventory_class(const Inventory *inventory, Oid oid);
const Class *inventory_class_named(const Inventory *inventory, ObjectId schema, const char *name);
const TableConstraint *inventory_constraint(const Inventory *inventory, Oid oid);
const ColumnExpression *inventory_expression(const Inventory *inventory, Oid oid);

/* These three know pg_database_owner too. NULL for PUBLIC, and for an id that is no role's. */
const char *inventory_role_name(const Inventory *inventory, ObjectId role);

/* 42704 if there is none. */
Error *inventory_find_role(const Inventory *inventory, const char *name, ObjectId *role);

/* Of a role that exists, or of PUBLIC. */
Error *inventory_authority(const Inventory *inventory, ObjectId role, const Authority **authority);

bool inventory_is_others_temporary(const Inventory *inventory, const Object *schema);

/* The positions that ON DELETE SET NULL or SET DEFAULT lists. None if it takes the whole key. */
IndexList constraint_cleared_columns(Arena *arena, const TableConstraint *constraint);

/* As the class shows them: no hidden one, and for an index its keys. */
ColumnDescriptorList class_columns(Arena *arena, const Class *class);

bool class_is_primary_index(const Class *class);

/* What gives the column its value: a default that is not an identity's, or a generator. Or NULL. */
const Expr *column_expression(const ColumnDescriptor *column);
