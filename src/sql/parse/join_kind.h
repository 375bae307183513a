/* The kinds of join, the same from the syntax tree to the processors. */
#pragma once

#include "base/common.h"

/* The numbers are sent between nodes. SQL can write the first four; the optimizer makes the rest.
 */
typedef enum JoinKind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_SEMI,       /* each left row that has a match */
    JOIN_ANTI,       /* each left row that has none */
    JOIN_RIGHT_SEMI, /* likewise for the right rows */
    JOIN_RIGHT_ANTI,
    JOIN_SINGLE, /* a left join in which a second match for a row is 21000 */
    JOIN_FIRST,  /* a left join that keeps one match for each row */
    JOIN_KIND_COUNT,
} JoinKind;

typedef enum JoinSide {
    LEFT_SIDE,
    RIGHT_SIDE,
    SIDE_COUNT,
} JoinSide;

typedef struct JoinTraits {
    const char *name;
    bool shows[SIDE_COUNT];           /* the side's columns are in the result */
    bool keeps_unmatched[SIDE_COUNT]; /* so are its rows that match nothing */
    bool keeps_matched;
    JoinKind mirrored; /* the same join with its sides exchanged, or else JOIN_KIND_COUNT */
} JoinTraits;

extern const JoinTraits join_traits[JOIN_KIND_COUNT];

/* Whether the join gives rows with nulls in place of that side's columns. */
static inline bool join_pads(JoinKind join, JoinSide side)
{
    return join_traits[join].shows[side] && join_traits[join].keeps_unmatched[!side];
}

/* Whether no row of that side is in the result twice, whatever it matches. */
static inline bool join_never_repeats(JoinKind join, JoinSide side)
{
    return !join_traits[join].shows[!side] ||
           (side == LEFT_SIDE && (join == JOIN_SINGLE || join == JOIN_FIRST));
}

/* Whether what it gives for a left row does not depend on the other left rows. */
static inline bool join_follows_left(JoinKind join)
{
    return join_traits[join].shows[LEFT_SIDE] && !join_traits[join].keeps_unmatched[RIGHT_SIDE];
}
