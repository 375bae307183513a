#include "sql/expr/operand.h"

#include "sql/types/numeric_word.h"

void operand_copy_rows(const Operand *operand, Selection selection, Vector *target)
{
    if (type_representation(target->type) != AS_INTEGER) {
        EACH_ROW(row, selection)
            vector_set(target, row, operand_get(operand, row));
        return;
    }
    EACH_ROW(row, selection) {
        target->nulls[row] = OPERAND_AT(operand, nulls, row);
        target->integers[row] = OPERAND_AT(operand, integers, row);
    }
}

static bool holds(Comparison comparison, int order)
{
    /* When the left is less than, equal to and greater than the right. */
    static const bool truths[][3] = {
        [COMPARE_EQUAL] = {false, true, false},   [COMPARE_NOT_EQUAL] = {true, false, true},
        [COMPARE_LESS] = {true, false, false},    [COMPARE_LESS_OR_EQUAL] = {true, true, false},
        [COMPARE_GREATER] = {false, false, true}, [COMPARE_GREATER_OR_EQUAL] = {false, true, true},
        [COMPARE_DISTINCT] = {true, false, true}, [COMPARE_NOT_DISTINCT] = {false, true, false},
    };
    return truths[comparison][1 + THREE_WAY(order, 0)];
}

static int order_with_item(const Value *value, const Vector *items, size_t position)
{
    Value item = vector_get(items, position);
    return value_compare(items->type, value, &item);
}

static inline int order_of_numerics(const Numeric *left, const Numeric *right)
{
    int order = 0;
    return numeric_words_compare(left, right, &order) ? order : numeric_compare(*left, *right);
}

static inline int order_in_row(Representation representation, const Operand *left,
                               const Operand *right, uint32_t row)
{
    if (representation == AS_INTEGER)
        return THREE_WAY(OPERAND_AT(left, integers, row), OPERAND_AT(right, integers, row));
    if (representation == AS_NUMERIC)
        return order_of_numerics(&OPERAND_AT(left, numerics, row),
                                 &OPERAND_AT(right, numerics, row));
    if (representation == AS_BYTES)
        return value_compare_bytes(right->vector.type, OPERAND_AT(left, strings, row),
                                   OPERAND_AT(right, strings, row));
    Value value = operand_get(left, row);
    return order_with_item(&value, &right->vector, row & right->row_mask);
}

/* Inlined with a constant representation. No store in the loop can change its copies. */
__attribute__((always_inline)) static inline void compare_rows(Representation representation,
                                                               Comparison comparison, Operand left,
                                                               Operand right, Selection selection,
                                                               Vector truths)
{
    bool compares_nulls = comparison == COMPARE_DISTINCT || comparison == COMPARE_NOT_DISTINCT;
    EACH_ROW(row, selection) {
        bool left_is_null = OPERAND_AT(&left, nulls, row);
        bool right_is_null = OPERAND_AT(&right, nulls, row);
        bool has_null = left_is_null || right_is_null;
        int order = has_null ? THREE_WAY(left_is_null, right_is_null)
                             : order_in_row(representation, &left, &right, row);
        truths.nulls[row] = has_null && !compares_nulls;
        truths.integers[row] = holds(comparison, order);
    }
}

/* EXPR-8 */
void operands_compare(Comparison comparison, const Operand *left, const Operand *right,
                      Selection selection, Vector *truths)
{
    Representation representation = type_representation(left->vector.type);
    if (representation == AS_INTEGER)
        compare_rows(AS_INTEGER, comparison, *left, *right, selection, *truths);
    else if (representation == AS_NUMERIC)
        compare_rows(AS_NUMERIC, comparison, *left, *right, selection, *truths);
    else
        compare_rows(representation, comparison, *left, *right, selection, *truths);
}

Value compare_with_any(Comparison comparison, Value value, const Vector *items, size_t count)
{
    bool is_unknown = false;
    for (size_t i = 0; i < count; i++) {
        if (value.is_null || items->nulls[i])
            is_unknown = true;
        else if (holds(comparison, order_with_item(&value, items, i)))
            return (Value){.integer = true};
    }
    return (Value){.is_null = is_unknown};
}

/* Nulls come last. */
static size_t count_known(const Vector *items, size_t count)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (items->nulls[middle])
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The items ascend, and none is null. */
static bool contains(const Vector *items, size_t count, const Value *value)
{
    for (size_t low = 0; low < count;) {
        size_t middle = low + (count - low) / 2;
        int order = order_with_item(value, items, middle);
        if (order == 0)
            return true;
        if (order < 0)
            count = middle;
        else
            low = middle + 1;
    }
    return false;
}

/* An inequality that holds for any item holds for the least or the greatest. */
static bool holds_for_any(Comparison comparison, Value value, const Vector *items, size_t count)
{
    if (count == 0 || value.is_null)
        return false;
    if (comparison != COMPARE_EQUAL)
        return holds(comparison, order_with_item(&value, items, 0)) ||
               holds(comparison, order_with_item(&value, items, count - 1));
    return contains(items, count, &value);
}

void compare_with_any_sorted(Comparison comparison, const Operand *operand, const Vector *items,
                             size_t count, Selection selection, Vector *truths)
{
    size_t known_count = count_known(items, count);
    EACH_ROW(row, selection) {
        Value value = operand_get(operand, row);
        bool is_true = holds_for_any(comparison, value, items, known_count);
        truths->integers[row] = is_true;
        truths->nulls[row] = !is_true && count > 0 && (value.is_null || known_count < count);
    }
}
