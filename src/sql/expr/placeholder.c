#include "sql/expr/placeholder.h"

#include "sql/expr/kernel.h"

static Error *refuse(const KernelCall *call)
{
    return error_unsupported(call->arena, "the value of a parameter in a generic plan");
}

static const Function placeholder = {
    .name = "parameter",
    .parameter_count = 1,
    .parameters = {TYPE_INTEGER},
    .kernel = refuse,
    .volatility = STABLE,
    .is_internal = true,
};

const Expr *expr_placeholder(Arena *arena, TypeId type, uint32_t number)
{
    Expr call = {.kind = EXPR_CALL, .type = type_of(type), .function = &placeholder};
    APPEND(arena, &call.arguments,
           expr_constant(arena, type_of(TYPE_INTEGER), (Value){.integer = number}));
    return expr_new(arena, call);
}

uint32_t placeholder_number(const Expr *expr)
{
    bool is_placeholder = expr->kind == EXPR_CALL && expr->function == &placeholder;
    return is_placeholder ? (uint32_t)expr->arguments.items[0]->value.integer : 0;
}
