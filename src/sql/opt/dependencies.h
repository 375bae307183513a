/*
 * Functional dependencies and keys. Nulls count as equal here, as they do in DISTINCT. A column
 * that a group no longer gives may still be named: it stands for the value that each row once had.
 */
#pragma once

#include "sql/opt/memo.h"

/* Rows that agree on `from` agree on `to`. With no `from`, those are constant. */
typedef struct Dependency {
    Bitset from;
    Bitset to;
    bool is_lax; /* it says nothing of rows with a null in `from` */
} Dependency;

struct Dependencies {
    LIST(Dependency) list;
    bool has_key;
    Bitset key; /* no two rows agree on it */
};

const Dependencies *group_dependencies(const Memo *memo, Group *group);

/* For classes. The first gives a copy that can be added to. */
Dependencies dependencies_of_input(const Memo *memo, Group *input);
void dependencies_append(Arena *arena, Dependencies *dependencies, Dependency dependency);

/* What follows from the equalities among the conjuncts being true. */
void dependencies_add_equalities(Arena *arena, Dependencies *dependencies, ConjunctList conjuncts);

/* Whether no two such rows agree on `columns`. */
bool dependencies_make_key(Arena *arena, const Dependencies *dependencies, Bitset columns,
                           Bitset not_null);
bool group_is_unique_on(const Memo *memo, Group *group, Bitset columns);

/* Whether no row of the other side can match two rows of this one. The join has no keys yet. */
bool join_matches_one(const Memo *memo, const Operator *join, JoinSide side);

/* The ordering without the keys that those before them determine. */
Ordering ordering_reduced(const Memo *memo, Group *group, Ordering ordering);
