/* The values of a subexpression. A constant is held once, not repeated for each row. */
#pragma once

#include "sql/expr/expr.h"

/* Only the rows that were selected when it was computed mean anything. */
typedef struct Operand {
    Vector vector;
    uint32_t row_mask; /* 0 for a constant, so that every row reads position 0; else all ones */
} Operand;

#define OPERAND_AT(operand, member, row) ((operand)->vector.member[(row) & (operand)->row_mask])

/* Loops with `row` as each selected row in turn. */
#define EACH_ROW(row, selection)                                                                   \
    for (uint32_t row##_position = 0, row = 0;                                                     \
         row##_position < (selection).count && ((row) = (selection).rows[row##_position], true);   \
         row##_position++)

static inline Operand operand_of_vector(Vector vector)
{
    return (Operand){.vector = vector, .row_mask = UINT32_MAX};
}

/* Borrows the value, as a vector of one row. */
static inline Operand operand_of_value(TypeId type, const Value *value)
{
    return (Operand){.vector = {.type = type,
                                .nulls = (bool *)&value->is_null,
                                .values = (void *)&value->integer}};
}

static inline bool operand_is_constant(const Operand *operand)
{
    return operand->row_mask == 0;
}

static inline Value operand_get(const Operand *operand, uint32_t row)
{
    return vector_get(&operand->vector, row & operand->row_mask);
}

static inline bool operand_is_true(const Operand *operand, uint32_t row)
{
    return !OPERAND_AT(operand, nulls, row) && OPERAND_AT(operand, integers, row);
}

/* Sets the selected rows of `target`, which borrows what the values point to. */
void operand_copy_rows(const Operand *operand, Selection selection, Vector *target);

/* Sets the selected rows of `truths`. */
void operands_compare(Comparison comparison, const Operand *left, const Operand *right,
                      Selection selection, Vector *truths);

/* `value comparison ANY (items)`: true for some item, else null if null for some, else false. */
Value compare_with_any(Comparison comparison, Value value, const Vector *items, size_t count);

/* The same for each selected row, in logarithmic time. The items ascend, with nulls last. */
void compare_with_any_sorted(Comparison comparison, const Operand *operand, const Vector *items,
                             size_t count, Selection selection, Vector *truths);
