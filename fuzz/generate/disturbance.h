/* Optional directives that generated scenarios aim at a statement, or put between two. */
#pragma once

#include "fuzz/generate/sql_draft.h"

typedef enum Disturbance {
    DISTURBANCE_RANGES,     /* a split, a merge or a move in mid-statement */
    DISTURBANCE_CONGESTION, /* streams back up, and the statement is then cut off */
    DISTURBANCE_DELAY,      /* something waits, and nothing is lost */
    DISTURBANCE_LOSS,       /* of a node or of connections */
    DISTURBANCE_REFUSAL,    /* a node will not take a flow */
    DISTURBANCE_POINTS,     /* a few fault points fire */
    DISTURBANCE_CANCEL,     /* of the unnamed session's statement */
    DISTURBANCE_COUNT,
} Disturbance;

/* For the next statement, which uses the table. */
void disturbance_write(SqlDraft *sql, Disturbance disturbance, const SqlTable *table);

/* Fires about half of the fault points of one area, such as "flow", or for NULL of any. */
void disturbance_write_points(Draft *draft, const char *area);

/* A layout, or a change of one range, of an index of the table. */
void disturbance_write_placement(SqlDraft *sql, const SqlTable *table);

void disturbance_write_knob(Draft *draft);
