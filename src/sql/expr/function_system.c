#include "sql/expr/function_system.h"

#include "sql/expr/function_session.h"
#include "sql/expr/function_table.h"

enum {
    RELATION,
    ROW_NUMBER,
    COLUMN,
};

static Error *read_rows(const KernelCall *call, const SystemRows **rows)
{
    const SessionCalls *calls = call->context->session;
    if (!calls)
        return error_unsupported(call->arena, "a system relation, outside a session,");
    uint32_t row = call->selection.rows[0]; /* every row names the same relation */
    return calls->read_system_rows(calls->catalog, call->arena,
                                   bytes_to_text(call->arena, ARGUMENT(RELATION, strings)), rows);
}

static Error *system_row_count(const KernelCall *call)
{
    const SystemRows *rows = NULL;
    if (call->selection.count == 0)
        return NULL;
    TRY(read_rows(call, &rows));
    ASSERT(rows);
    EACH_ROW(row, call->selection)
        RESULT(integers) = (int64_t)rows->count;
    return NULL;
}

/* The last argument is a null that only gives the type. An outer join may pad the row's number. */
static Error *system_value(const KernelCall *call)
{
    const SystemRows *rows = NULL;
    if (call->selection.count == 0)
        return NULL;
    TRY(read_rows(call, &rows));
    ASSERT(rows);
    EACH_ROW(row, call->selection) {
        Value number = operand_get(&call->arguments[ROW_NUMBER], row);
        ASSERT(number.is_null || (number.integer >= 1 && (size_t)number.integer <= rows->count));
        set_result(call, row,
                   number.is_null ? NULL_VALUE
                                  : rows->items[number.integer - 1][ARGUMENT(COLUMN, integers)]);
    }
    return NULL;
}

#define INTERNAL .volatility = STABLE, .needs_session = true, .is_internal = true

enum {
    FUNCTION_ROW_COUNT,
    FUNCTION_VALUE,
};

static const Function functions[] = {
    [FUNCTION_ROW_COUNT] = UNARY("system_row_count", TEXT, INTEGER, system_row_count, INTERNAL),
    [FUNCTION_VALUE] = {"system_value",
                        4,
                        {TYPE_TEXT, TYPE_INTEGER, TYPE_INTEGER, TYPE_ANYELEMENT},
                        TYPE_ANYELEMENT,
                        system_value,
                        .takes_nulls = true,
                        INTERNAL},
};

const FunctionFamily system_family = {functions, COUNT_OF(functions)};

static ExprList arguments_naming(Arena *arena, const char *relation)
{
    ExprList arguments = {0};
    APPEND(arena, &arguments,
           expr_constant(arena, type_of(TYPE_TEXT), (Value){.bytes = bytes_of_text(relation)}));
    return arguments;
}

const Expr *expr_system_row_count(Arena *arena, const char *relation)
{
    return expr_call(arena, &functions[FUNCTION_ROW_COUNT], arguments_naming(arena, relation));
}

const Expr *expr_system_value(Arena *arena, const char *relation, const Expr *row, uint32_t column,
                              TypeId type)
{
    ExprList arguments = arguments_naming(arena, relation);
    APPEND(arena, &arguments, row);
    APPEND(arena, &arguments,
           expr_constant(arena, type_of(TYPE_INTEGER), (Value){.integer = column}));
    APPEND(arena, &arguments, expr_constant(arena, type_of(type), NULL_VALUE));
    return expr_call(arena, &functions[FUNCTION_VALUE], arguments);
}
