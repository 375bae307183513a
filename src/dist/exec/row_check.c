#include "dist/exec/row_check.h"

#include "dist/exec/violation.h"
#include "sql/expr/evaluate.h"

/* GENERATED-2 */
Error *rows_generate(Arena *arena, const TableDescriptor *table, Batch *rows)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].generator)
            TRY(evaluate(&(Evaluator){.arena = arena, .context = &default_context},
                         table->columns.items[i].generator, rows, &rows->columns[i]));
    }
    return NULL;
}

Error *rows_find_breach(Arena *arena, const EvaluationContext *evaluation, const Constraint *check,
                        const Batch *rows, size_t *row)
{
    Vector truths;
    TRY(evaluate(&(Evaluator){.arena = arena, .context = evaluation}, check->condition, rows,
                 &truths));
    for (*row = 0; *row < rows->row_count && (truths.nulls[*row] || truths.integers[*row]);)
        ++*row;
    return NULL;
}

static Error *report_null(Arena *arena, const TableDescriptor *table,
                          const ColumnDescriptor *column, const char *values)
{
    Violation violation = violation_in(table, NULL);
    violation.column = column->name;
    violation.values = values;
    return error_with_violation(
        arena, violation,
        error_new(arena, SQLSTATE_NOT_NULL_VIOLATION,
                  "null value in column \"%s\" of relation \"%s\" violates not-null constraint",
                  column->name, table->name));
}

static Error *report_breach(Arena *arena, const TableDescriptor *table, const Constraint *check,
                            const char *values)
{
    Violation violation = violation_in(table, check->name);
    violation.values = values;
    return error_with_violation(
        arena, violation,
        error_new(arena, SQLSTATE_CHECK_VIOLATION,
                  "new row for relation \"%s\" violates check constraint \"%s\"", table->name,
                  check->name));
}

static Error *check_nulls(Arena *arena, const EvaluationContext *evaluation,
                          const TableDescriptor *table, const Batch *rows, size_t *row)
{
    size_t column_count = table_visible_column_count(table);
    for (*row = 0; *row < rows->row_count; ++*row) {
        for (size_t i = 0; i < column_count; i++) {
            const ColumnDescriptor *column = &table->columns.items[i];
            if (column->not_null && rows->columns[i].nulls[*row])
                return report_null(arena, table, column,
                                   describe_failing_row(arena, evaluation, table, rows, *row));
        }
    }
    return NULL;
}

/* Each constraint sees only the rows before the earliest fault so far. */
static Error *check_conditions(Arena *arena, const EvaluationContext *evaluation,
                               const TableDescriptor *table, const Batch *rows, size_t *sound_count,
                               Error **breach)
{
    EACH(check, table->constraints) {
        if (check->kind != CONSTRAINT_CHECK || *sound_count == 0)
            continue;
        size_t row = 0;
        TRY(rows_find_breach(arena, evaluation, check, batch_slice(arena, rows, 0, *sound_count),
                             &row));
        if (row < *sound_count)
            *breach = report_breach(arena, table, check,
                                    describe_failing_row(arena, evaluation, table, rows, row));
        *sound_count = row;
    }
    return NULL;
}

/* ROW-10, CHECK-2 */
Error *rows_check(Arena *arena, const EvaluationContext *evaluation, const TableDescriptor *table,
                  const Batch *rows, size_t *sound_count)
{
    Error *fault = check_nulls(arena, evaluation, table, rows, sound_count);
    size_t count = *sound_count;
    if (!check_conditions(arena, evaluation, table, rows, sound_count, &fault))
        return fault;

    /* A condition could not be evaluated, and only one row at a time tells where. */
    for (*sound_count = 0; *sound_count < count; ++*sound_count) {
        Error *breach = NULL;
        TRY(check_conditions(arena, evaluation, table, batch_slice(arena, rows, *sound_count, 1),
                             &(size_t){1}, &breach));
        TRY(breach);
    }
    return fault;
}
