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
    const Expr *expr;
} ColumnExpression;

/* Lists are oldest first, after the system's own objects. Nothing that reads it yields. */
typedef struct Inventory {
    Arena *arena;
    Lookup *lookup;     /* which can find and get, and no more */
    ObjectList objects; /* those that are stored, of every database */
    const Object *database;
    const Authority *authority; /* of the current role */
    ObjectList schemas;
    ClassList classes;
    LIST(const TableConstraint *) constraints;
    LIST(ColumnExpression) expressions;

    Map by_id;
    Map by_name;
    Map classes_by_oid;
    Map classes_by_name;
    Map constraints_by_oid;
    Map part_oids;
} Inventory;

/* Borrows the objects and the identity. Takes time and memory in proportion to their size. */
Error *inventory_create(Arena *arena, ObjectList stored, ObjectList system,
                        const Identity *identity, const Inventory **inventory);

/* 0 for PUBLIC. */
Oid oid_of(ObjectId id);

/* These give NULL if there is none. Schemas and classes are those of the session's database. */
const Object *inventory_object(const Inventory *inventory, ObjectKind kind, Oid oid);
const Class *inventory_class(const Inventory *inventory, Oid oid);
const Class *inventory_class_named(const Inventory *inventory, ObjectId schema, const char *name);
const TableConstraint *inventory_constraint(const Inventory *inventory, Oid oid);

/* For an id that a descriptor holds. NULL for PUBLIC. */
const char *inventory_role_name(const Inventory *inventory, ObjectId role);

/* As the class shows them: no hidden one, and for an index its keys. */
ColumnDescriptorList class_columns(Arena *arena, const Class *class);

bool class_is_primary_index(const Class *class);

/* What gives the column its value: a default that is not an identity's, or a generator. Or NULL. */
const Expr *column_expression(const ColumnDescriptor *column);
