/* The model's values and rows, which also say what is open about them. */
#pragma once

#include "harness/model/ruling.h"
#include "sql/types/batch.h"

typedef struct Trial Trial;
typedef struct Collection Collection;

typedef enum CellKind {
    CELL_VALUE,

    /* These two stay open until something reads them, and then become values. */
    CELL_ROUNDED,   /* a float between `least` and `most`, of which `value` is the likeliest */
    CELL_COLLECTED, /* an array or a string, with its parts in any order that `collection` allows */

    CELL_FAILED,  /* computing it raises `error`, which matters only if the answer needs it */
    CELL_UNKNOWN, /* the model cannot compute it, for this `reason` */
} CellKind;

typedef struct Cell {
    Value value;
    CellKind kind;
    TypeId type;
    Reason reason;
    bool is_shown;       /* it has been met in the answer */
    uint64_t stored_row; /* the identity of the row of a table that it was read from, or 0 */
    union {
        struct {
            double least;
            double most;
        };
        const Collection *collection;
        const Error *error;
    };
} Cell;

/*
 * A row is sure, or doubtful, or a ghost. A doubtful row has met a condition that failed. A ghost
 * is no row at all: it was filtered out, and goes on only to show what errors it can raise.
 */
typedef struct Row {
    Cell **cells;
    Cell *doubt;       /* NULL, or the failed condition, or for a ghost `absent_cell` */
    uint64_t identity; /* once it is stored in a table */
} Row;

typedef LIST(Row) Rows;

/* None of these ever changes. The last stands for whatever a ghost lacks, and has no error. */
extern Cell null_cell, true_cell, false_cell, absent_cell;

Cell *cell_of(Trial *trial, TypeId type, Value value);
Cell *cell_of_integer(Trial *trial, TypeId type, int64_t integer);
Cell *cell_unknown(Trial *trial, Reason reason);

/* Notes the error as one that the statement may raise. */
Cell *cell_failed(Trial *trial, const Error *error);

/* The value, unless there is an error. */
Cell *cell_or_failure(Trial *trial, TypeId type, const Value *value, const Error *error);

/* Likewise, but no null stands in: a plan may know that the cast of a value is not null. */
Cell *cell_of_failed_cast(Trial *trial, TypeId type, const Error *error);

static inline Cell *cell_of_truth(bool truth)
{
    return truth ? &true_cell : &false_cell;
}

static inline bool cell_is_null(const Cell *cell)
{
    return cell->kind == CELL_VALUE && cell->value.is_null;
}

static inline bool cell_is_truth(const Cell *cell, bool truth)
{
    return cell->kind == CELL_VALUE && !cell->value.is_null && cell->value.integer == truth;
}

static inline bool cell_has_no_value(const Cell *cell)
{
    return cell->kind >= CELL_FAILED;
}

/* Of two cells that may be NULL, the one that says best why a result has no value; or NULL. */
Cell *cell_obstacle(Cell *first, Cell *second);

/* Chooses the value of an open cell. Returns the cell. */
Cell *cell_settle(Trial *trial, Cell *cell);

/* The same where the model cannot go on without it: the result is a value or has failed. */
Cell *cell_consult(Trial *trial, Cell *cell);

/* Whether the cell is the value or may become it. */
bool cell_permits(Trial *trial, const Cell *cell, const Value *value);

/* SQL's order for two values, with nulls equal to each other and last. */
int cell_compare(const Cell *left, const Cell *right);

bool cell_is_identical(const Cell *left, const Cell *right);

/* As a literal, if it has a value. Two values of one type print alike only if they are identical.
 */
void cell_format(Buffer *out, const Cell *cell);

/* As a key for a Map. Borrows the identity. */
static inline Bytes identity_bytes(const uint64_t *identity)
{
    return (Bytes){(const uint8_t *)identity, sizeof *identity};
}

static inline bool row_is_ghost(Row row)
{
    return row.doubt == &absent_cell;
}
