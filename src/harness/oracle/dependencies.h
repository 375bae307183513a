/* For the history checker: why one transaction must come before another in any serial order. */
#pragma once

#include "harness/oracle/cycle.h"
#include "harness/oracle/versions.h"

/* Each kind makes cycles possible that those before it do not, and graver ones come first. */
typedef enum DependencyKind {
    DEPENDENCY_OVERWRITTEN,  /* the later one appended the next element */
    DEPENDENCY_SEEN,         /* the later one read the earlier one's append */
    DEPENDENCY_ITEM_MISSED,  /* the earlier one read a key before the later one's append */
    DEPENDENCY_MATCH_MISSED, /* its predicate left out a key that the later one made match */
    DEPENDENCY_REAL_TIME,    /* it ended before the later one began */
    DEPENDENCY_KIND_COUNT,
} DependencyKind;

/* Along a path through junctions, the first edge has the reading and the last the version. */
typedef struct Dependency {
    DependencyKind kind;
    const Reading *reading;
    const ListRow *row; /* that the reading returned, if it did */
    const Version *version;
} Dependency;

/* The principal vertices are the history's transactions. Start one with just `versions`. */
typedef struct Dependencies {
    const Versions *versions;
    Graph graph;
    LIST(Dependency) reasons; /* for each edge */
} Dependencies;

void dependencies_add(Dependencies *dependencies, DependencyKind kind);
