/* A table's CHECK constraints and foreign keys. Its other constraints are indexes. */
#pragma once

#include "proto/catalog.pb-c.h"
#include "sql/expr/expr.h"
#include "sql/parse/object_kind.h"

/* How a CHECK was written, so that it can be bound again when a column changes its type. */
typedef struct CheckSource {
    const char *text;
    const char *table;
    TextList columns; /* one for each of the constraint's */
} CheckSource;

/* Columns are listed by id. */
typedef struct Constraint {
    ConstraintKind kind;
    const char *name;
    bool is_valid; /* else rows that were there before it may break it */
    IndexList columns;

    const Expr *condition; /* over positions in the table; NULL for a foreign key */
    CheckSource source;

    uint32_t birth; /* foreign keys act in the order in which they were made */
    uint32_t referenced_table;
    IndexList referenced_columns;
    bool matches_full;
    Deferral deferral;
    KeyAction on_delete;
    KeyAction on_update;
    IndexList cleared_columns; /* that ON DELETE sets to null or to their defaults */
    const char *comment;       /* or NULL, as are all comments */
} Constraint;

typedef LIST(Constraint) ConstraintList;

/* Both borrow what they are given. A malformed spec gives false. */
ConstraintSpec *constraint_to_spec(Arena *arena, const Constraint *constraint);
bool constraint_from_spec(Arena *arena, const ConstraintSpec *spec, Constraint *constraint);

/* A stored comment is empty for none. */
static inline char *comment_to_spec(const char *comment)
{
    return (char *)(comment ? comment : "");
}

static inline const char *comment_from_spec(const char *stored)
{
    return *stored ? stored : NULL;
}
