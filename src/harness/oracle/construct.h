/* What a statement is made of, as far as that tells apart the causes of a wrong result. */
#pragma once

#include "base/bytes.h"

/* SIGNATURE-5: from the most telling to the least. */
typedef enum Construct {
    CONSTRUCT_RACE, /* no syntax: the statement was right when it was repeated */
    CONSTRUCT_RECURSION,
    CONSTRUCT_WINDOW,
    CONSTRUCT_SET_OPERATION,
    CONSTRUCT_ANTI_JOIN,
    CONSTRUCT_SUBQUERY,
    CONSTRUCT_JOIN,
    CONSTRUCT_DISTINCT_AGGREGATE,
    CONSTRUCT_GROUPING,
    CONSTRUCT_OFFSET,
    CONSTRUCT_LIMIT,
    CONSTRUCT_WRITE,
    CONSTRUCT_AGGREGATE,
    CONSTRUCT_COUNT,
} Construct;

/* A bit for each. */
typedef uint32_t ConstructSet;

#define ONLY_CONSTRUCT(construct) ((ConstructSet)1 << (construct))

/* Such as "set-operation". */
const char *construct_name(Construct construct);

typedef struct Syntax Syntax;

/* With those of its subqueries. */
ConstructSet constructs_of_expression(const Syntax *syntax);

/*
 * Those of the text, and of the views and prepared statements that it uses, whose definitions are
 * sought in the `earlier` texts. A text that is long or does not parse has none.
 */
ConstructSet constructs_of(Arena *arena, const char *sql, TextList earlier);

/* SIGNATURE-9: the names of the texts' constructs and of their finer traits, sorted. */
TextList trait_names_of(Arena *arena, TextList texts);
