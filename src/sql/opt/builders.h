/* What the files that bring relations into the memo share; private to them. */
#pragma once

#include "sql/opt/memo.h"

/* The group has those of the `needed` columns that the relation has, and perhaps others. */
typedef Group *Builder(Memo *memo, const Relation *relation, Bitset needed);

/* build.c, for a relation of any kind. */
Builder build_relation;

/* build_query.c */
Builder build_set_operation, build_first_rows, build_project_set, build_lateral, build_recursive;
