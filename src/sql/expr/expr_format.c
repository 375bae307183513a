/* Expressions as plans show them (EXPR-4). */
#include <string.h>

#include "sql/expr/expr.h"
#include "sql/expr/function_session.h"

/* How tightly PostgreSQL's grammar binds an operator. */
typedef enum Precedence {
    PRECEDENCE_NONE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_IS,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_IN, /* and LIKE */
    PRECEDENCE_CONCATENATION,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_POWER,
    PRECEDENCE_SIGN,
    PRECEDENCE_CAST,
    PRECEDENCE_ATOM,
} Precedence;

/* What stands between operands. */
typedef struct Infix {
    const char *text;
    Precedence precedence;
} Infix;

static const Infix comma = {", ", PRECEDENCE_NONE};
static const Infix conjunction = {" AND ", PRECEDENCE_AND};
static const Infix disjunction = {" OR ", PRECEDENCE_OR};

static const Infix comparisons[] = {
    [COMPARE_EQUAL] = {" = ", PRECEDENCE_COMPARISON},
    [COMPARE_NOT_EQUAL] = {" <> ", PRECEDENCE_COMPARISON},
    [COMPARE_LESS] = {" < ", PRECEDENCE_COMPARISON},
    [COMPARE_LESS_OR_EQUAL] = {" <= ", PRECEDENCE_COMPARISON},
    [COMPARE_GREATER] = {" > ", PRECEDENCE_COMPARISON},
    [COMPARE_GREATER_OR_EQUAL] = {" >= ", PRECEDENCE_COMPARISON},
    [COMPARE_DISTINCT] = {" IS DISTINCT FROM ", PRECEDENCE_IS},
    [COMPARE_NOT_DISTINCT] = {" IS NOT DISTINCT FROM ", PRECEDENCE_IS},
};

/* An operator that is not listed binds as || does. */
static const struct {
    const char *function;
    Infix infix;
} operators[] = {
    {"+", {" + ", PRECEDENCE_SUM}},     {"-", {" - ", PRECEDENCE_SUM}},
    {"*", {" * ", PRECEDENCE_PRODUCT}}, {"/", {" / ", PRECEDENCE_PRODUCT}},
    {"%", {" % ", PRECEDENCE_PRODUCT}}, {"^", {" ^ ", PRECEDENCE_POWER}},
    {"~~", {" LIKE ", PRECEDENCE_IN}},  {"!~~", {" NOT LIKE ", PRECEDENCE_IN}},
};

typedef struct Printer {
    Buffer *out;
    ColumnNamer *name_column;
    const void *context;
} Printer;

/* In parentheses if it binds less tightly than `least`. */
static void print(const Printer *printer, const Expr *expr, Precedence least);

static void print_text(const Printer *printer, const char *text)
{
    buffer_append_text(printer->out, text);
}

/* With no text for a function that is called by name. */
static Infix find_operator(const Printer *printer, const Function *function)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (strcmp(operators[i].function, function->name) == 0)
            return operators[i].infix;
    }
    if (!strchr("+-*/<>=~!@#%^&|?", *function->name))
        return (Infix){0};
    return (Infix){arena_format(printer->out->arena, " %s ", function->name),
                   PRECEDENCE_CONCATENATION};
}

static bool has_negated_form(const Expr *expr)
{
    return expr->kind == EXPR_IS_NULL || expr->kind == EXPR_IN;
}

static bool is_negative_number(Arena *arena, const Expr *constant)
{
    Buffer literal = {.arena = arena};
    value_format_literal(&literal, constant->type.id, &constant->value);
    return buffer_text(&literal)[0] == '-';
}

static bool calls(const Expr *call, const char *name)
{
    return strcmp(call->function->name, name) == 0;
}

static bool is_array_test(const Expr *call)
{
    return calls(call, FUNCTION_ANY) || calls(call, FUNCTION_ALL);
}

static Precedence precedence_of(const Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return is_negative_number(printer->out->arena, expr) ? PRECEDENCE_SIGN : PRECEDENCE_ATOM;
    case EXPR_CALL: {
        Infix infix = find_operator(printer, expr->function);
        if (!infix.text)
            return is_array_test(expr) ? PRECEDENCE_COMPARISON : PRECEDENCE_ATOM;
        bool is_sign = expr->arguments.count == 1 && infix.precedence == PRECEDENCE_SUM;
        return is_sign ? PRECEDENCE_SIGN : infix.precedence;
    }
    case EXPR_CAST:
        return PRECEDENCE_CAST;
    case EXPR_COMPARE:
    case EXPR_ANY:
        return comparisons[expr->comparison].precedence;
    case EXPR_AND:
        return PRECEDENCE_AND;
    case EXPR_OR:
        return PRECEDENCE_OR;
    case EXPR_NOT: {
        const Expr *operand = expr->arguments.items[0];
        return has_negated_form(operand) ? precedence_of(printer, operand) : PRECEDENCE_NOT;
    }
    case EXPR_IS_NULL:
        return PRECEDENCE_IS;
    case EXPR_IN:
        return PRECEDENCE_IN;
    default:
        return PRECEDENCE_ATOM;
    }
}

/* Arithmetic and || group from the left. Other operators do not chain without parentheses. */
static void print_joined(const Printer *printer, const Expr *expr, size_t first, Infix infix)
{
    for (size_t i = first; i < expr->arguments.count; i++) {
        bool chains = i == first && infix.precedence >= PRECEDENCE_CONCATENATION;
        if (i > first)
            print_text(printer, infix.text);
        print(printer, expr->arguments.items[i], chains ? infix.precedence : infix.precedence + 1);
    }
}

static void print_list(const Printer *printer, const char *prefix, const Expr *expr, size_t first)
{
    buffer_format(printer->out, "%s(", prefix);
    print_joined(printer, expr, first, comma);
    print_text(printer, ")");
}

static void print_column(const Printer *printer, uint32_t column)
{
    if (printer->name_column)
        printer->name_column(printer->context, printer->out, column);
    else
        buffer_format(printer->out, "@%u", column + 1);
}

static void print_array_test(const Printer *printer, const Expr *test)
{
    print(printer, test->arguments.items[0], PRECEDENCE_IN);
    buffer_format(printer->out, " %.*s %s (", BYTES_ARGUMENTS(LAST(test->arguments)->value.bytes),
                  test->function->name);
    print(printer, test->arguments.items[1], PRECEDENCE_NONE);
    print_text(printer, ")");
}

static void print_brackets(const Printer *printer, const Expr *call)
{
    static const Infix colon = {":", PRECEDENCE_NONE};
    bool is_subscript = calls(call, FUNCTION_SUBSCRIPT);
    if (is_subscript)
        print(printer, call->arguments.items[0], PRECEDENCE_ATOM);
    print_text(printer, is_subscript ? "[" : "ARRAY[");
    print_joined(printer, call, is_subscript, is_subscript ? colon : comma);
    print_text(printer, "]");
}

/* Without the id, which depends on the seed: a CREATE that is retried takes another. */
static void print_sequence_call(const Printer *printer, const Expr *call)
{
    buffer_format(printer->out, "%s(sequence%s", call->function->name,
                  call->arguments.count > 1 ? ", " : "");
    print_joined(printer, call, 1, comma);
    print_text(printer, ")");
}

static void print_call(const Printer *printer, const Expr *call)
{
    Infix infix = find_operator(printer, call->function);
    if (is_array_test(call)) {
        print_array_test(printer, call);
    } else if (calls(call, FUNCTION_ARRAY) || calls(call, FUNCTION_SUBSCRIPT)) {
        print_brackets(printer, call);
    } else if (expr_is_sequence_call(call)) {
        print_sequence_call(printer, call);
    } else if (!infix.text) {
        print_list(printer, call->function->name, call, 0);
    } else if (call->arguments.count == 1) {
        print_text(printer, call->function->name);
        print(printer, call->arguments.items[0], PRECEDENCE_CAST);
    } else {
        print_joined(printer, call, 0, infix);
    }
}

static void print_cast(const Printer *printer, const Expr *cast)
{
    print(printer, cast->arguments.items[0], PRECEDENCE_CAST);
    print_text(printer, "::");
    type_format(printer->out, cast->type);
}

static void print_test(const Printer *printer, const Expr *test, bool is_negated)
{
    print(printer, test->arguments.items[0], PRECEDENCE_CONCATENATION);
    if (test->kind == EXPR_IS_NULL)
        print_text(printer, is_negated ? " IS NOT NULL" : " IS NULL");
    else
        print_list(printer, is_negated ? " NOT IN " : " IN ", test, 1);
}

static void print_not(const Printer *printer, const Expr *operand)
{
    if (has_negated_form(operand)) {
        print_test(printer, operand, true);
    } else {
        print_text(printer, "NOT ");
        print(printer, operand, PRECEDENCE_NOT);
    }
}

static void print_case(const Printer *printer, ExprList arguments)
{
    print_text(printer, "CASE");
    for (size_t i = 0; i + 1 < arguments.count; i++) {
        print_text(printer, i % 2 == 0 ? " WHEN " : " THEN ");
        print(printer, arguments.items[i], PRECEDENCE_NONE);
    }
    const Expr *otherwise = LAST(arguments);
    if (otherwise->kind != EXPR_CONSTANT || !otherwise->value.is_null) {
        print_text(printer, " ELSE ");
        print(printer, otherwise, PRECEDENCE_NONE);
    }
    print_text(printer, " END");
}

static void print_subquery(const Printer *printer, const Expr *subquery)
{
    if (subquery->kind == EXPR_EXISTS)
        print_text(printer, "EXISTS ");
    if (subquery->kind == EXPR_ANY) {
        print(printer, subquery->arguments.items[0], PRECEDENCE_IN);
        buffer_format(printer->out, "%sANY ", comparisons[subquery->comparison].text);
    }
    buffer_format(printer->out, "subquery %u", subquery->index + 1);
    if (expr_is_correlated_subquery(subquery))
        print_list(printer, "", subquery, expr_first_outer_value(subquery));
}

static void print_bare(const Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        value_format_literal(printer->out, expr->type.id, &expr->value);
        break;
    case EXPR_COLUMN:
        print_column(printer, expr->index);
        break;
    case EXPR_OUTER:
        buffer_format(printer->out, "outer %u", expr->index + 1);
        break;
    case EXPR_CALL:
        print_call(printer, expr);
        break;
    case EXPR_CAST:
        print_cast(printer, expr);
        break;
    case EXPR_COMPARE:
        print_joined(printer, expr, 0, comparisons[expr->comparison]);
        break;
    case EXPR_AND:
    case EXPR_OR:
        print_joined(printer, expr, 0, expr->kind == EXPR_AND ? conjunction : disjunction);
        break;
    case EXPR_NOT:
        print_not(printer, expr->arguments.items[0]);
        break;
    case EXPR_IS_NULL:
    case EXPR_IN:
        print_test(printer, expr, false);
        break;
    case EXPR_CASE:
        print_case(printer, expr->arguments);
        break;
    case EXPR_COALESCE:
        print_list(printer, "COALESCE", expr, 0);
        break;
    case EXPR_SCALAR_SUBQUERY:
    case EXPR_EXISTS:
    case EXPR_ANY:
    case EXPR_ROWS:
        print_subquery(printer, expr);
        break;
    }
}

static void print(const Printer *printer, const Expr *expr, Precedence least)
{
    bool needs_parentheses = precedence_of(printer, expr) < least;
    if (needs_parentheses)
        print_text(printer, "(");
    print_bare(printer, expr);
    if (needs_parentheses)
        print_text(printer, ")");
}

void expr_format(Buffer *out, const Expr *expr, ColumnNamer *name_column, const void *context)
{
    print_bare(&(Printer){out, name_column, context}, expr);
}
