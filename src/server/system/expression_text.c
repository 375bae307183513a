/*
 * Clients parse and compare this text, so its parentheses, casts and spellings are PostgreSQL's.
 * Plans have rules of their own for each of those, in sql/expr/expr_format.c.
 */
#include "server/system/expression_text.h"

#include <string.h>

#include "server/system/definition_text.h"
#include "sql/expr/function_session.h"
#include "sql/expr/identifier.h"
#include "sql/expr/strings.h"
#include "sql/parse/diagnostic.h"

enum {
    CASE_INDENT = 4
};

typedef struct Printer {
    Buffer *out;
    const Inventory *inventory;
    const TableDescriptor *table;
    bool is_pretty;
    int indent;
} Printer;

/* What decides whether the pretty form puts an operand in parentheses. */
typedef enum Form {
    FORM_ATOM, /* or anything else that has ends of its own, as a call does */
    FORM_PRODUCT,
    FORM_SUM,
    FORM_OPERATOR, /* any other, or a test such as IS NULL */
    FORM_ARRAY_TEST,
    FORM_NOT,
    FORM_AND,
    FORM_OR,
} Form;

static void print(Printer *printer, const Expr *expr);

static void print_text(const Printer *printer, const char *text)
{
    buffer_append_text(printer->out, text);
}

static bool calls(const Expr *expr, const char *names)
{
    return expr->kind == EXPR_CALL && is_among_words(expr->function->name, names);
}

static bool is_operator_call(const Expr *expr)
{
    return expr->kind == EXPR_CALL && strchr("+-*/<>=~!@#%^&|?", *expr->function->name);
}

/* The binder writes IS TRUE and its kin as IS NOT DISTINCT FROM. */
static bool is_truth_test(const Expr *expr)
{
    if (expr->kind != EXPR_COMPARE || expr->comparison != COMPARE_NOT_DISTINCT)
        return false;
    const Expr *right = LAST(expr->arguments);
    return right->kind == EXPR_CONSTANT && right->type.id == TYPE_BOOLEAN && !right->value.is_null;
}

static Form form_of_call(const Expr *call)
{
    if (calls(call, FUNCTION_ANY " " FUNCTION_ALL))
        return FORM_ARRAY_TEST;
    if (!is_operator_call(call))
        return FORM_ATOM;
    if (call->arguments.count == 2 && calls(call, "+ - * / %"))
        return calls(call, "+ -") ? FORM_SUM : FORM_PRODUCT;
    return FORM_OPERATOR;
}

static Form form_of(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CALL:
        return form_of_call(expr);
    case EXPR_COMPARE:
        return expr->comparison == COMPARE_NOT_DISTINCT && !is_truth_test(expr) ? FORM_NOT
                                                                                : FORM_OPERATOR;
    case EXPR_IS_NULL:
        return FORM_OPERATOR;
    case EXPR_IN:
        return FORM_ARRAY_TEST;
    case EXPR_NOT: {
        const Expr *operand = expr->arguments.items[0];
        bool has_own_negation =
            operand->kind == EXPR_IS_NULL || operand->kind == EXPR_IN || is_truth_test(operand);
        return has_own_negation ? form_of(operand) : FORM_NOT;
    }
    case EXPR_AND:
        return FORM_AND;
    case EXPR_OR:
        return FORM_OR;
    default:
        return FORM_ATOM;
    }
}

static bool stands_bare(Form form, Form within, bool is_first)
{
    if (form == FORM_ATOM || form == FORM_ARRAY_TEST)
        return form == FORM_ATOM;
    if (within >= FORM_NOT)
        return form < FORM_NOT || (within != FORM_NOT && form <= within);
    bool is_arithmetic = within == FORM_SUM || within == FORM_PRODUCT;
    return is_arithmetic && (form < within || (form == within && is_first));
}

static void print_enclosed(Printer *printer, const Expr *expr, bool has_parentheses)
{
    print_text(printer, has_parentheses ? "(" : "");
    print(printer, expr);
    print_text(printer, has_parentheses ? ")" : "");
}

static void print_operand(Printer *printer, const Expr *parent, size_t position)
{
    const Expr *operand = parent->arguments.items[position];
    Form within = parent->kind == EXPR_COMPARE ? FORM_OPERATOR : form_of(parent);
    print_enclosed(printer, operand,
                   printer->is_pretty && !stands_bare(form_of(operand), within, position == 0));
}

static void print_list(Printer *printer, ExprList items, size_t first)
{
    for (size_t i = first; i < items.count; i++) {
        print_text(printer, i > first ? ", " : "");
        print(printer, items.items[i]);
    }
}

/* `character` alone would mean character(1). */
static void print_type(const Printer *printer, Type type)
{
    print_text(printer, "::");
    if (type_equal(type_scalar(type), type_of(TYPE_CHAR)))
        print_text(printer, type_is_array(type.id) ? "bpchar[]" : "bpchar");
    else
        type_format(printer->out, type);
}

/* Whether the grammar reads the text back as a value of that type, with no quotes or cast. */
static bool needs_no_type(TypeId type, const char *text)
{
    bool is_unsigned = *text >= '0' && *text <= '9';
    return is_unsigned && (type == TYPE_INTEGER || (type == TYPE_NUMERIC && strchr(text, '.')));
}

static void print_constant(const Printer *printer, const Expr *constant)
{
    TypeId type = constant->type.id;
    Buffer text = {.arena = printer->out->arena};
    if (constant->value.is_null) {
        print_text(printer, "NULL");
    } else if (type == TYPE_BOOLEAN) {
        print_text(printer, constant->value.integer ? "true" : "false");
        return;
    } else {
        value_format(&text, type, &constant->value);
        if (needs_no_type(type, buffer_text(&text))) {
            buffer_append(printer->out, buffer_bytes(&text));
            return;
        }
        buffer_append_quoted(printer->out, buffer_bytes(&text), '\'');
    }
    if (type != TYPE_UNKNOWN)
        print_type(printer, constant->type);
}

/* A literal that was only given modifiers, or made a reference, shows one cast and not two. */
static void print_cast(Printer *printer, const Expr *cast)
{
    const Expr *argument = cast->arguments.items[0];
    bool is_literal = argument->kind == EXPR_CONSTANT && !argument->value.is_null;
    bool takes_literal = type_is_reference(cast->type.id)
                             ? argument->type.id == TYPE_TEXT
                             : argument->type.id == cast->type.id && cast->type.id != TYPE_NUMERIC;
    if (is_literal && takes_literal) {
        Buffer text = {.arena = printer->out->arena};
        value_format(&text, argument->type.id, &argument->value);
        buffer_append_quoted(printer->out, buffer_bytes(&text), '\'');
    } else {
        print_enclosed(printer, argument, !printer->is_pretty || form_of(argument) != FORM_ATOM);
    }
    print_type(printer, cast->type);
}

/* Orrery compares a varchar as it is, where PostgreSQL casts it to text. */
static const Expr *with_varchar_as_text(const Printer *printer, const Expr *expr, size_t count)
{
    Arena *arena = printer->out->arena;
    Expr shown = *expr;
    shown.arguments = LIST_COPY(arena, expr->arguments);
    for (size_t i = 0; i < count; i++) {
        const Expr **operand = &shown.arguments.items[i];
        if ((*operand)->type.id == TYPE_VARCHAR)
            *operand = expr_cast(arena, *operand, type_of(TYPE_TEXT), false);
    }
    return arena_copy(arena, &shown, sizeof shown);
}

static void print_joined(Printer *printer, const Expr *expr, const char *sign)
{
    for (size_t i = 0; i < expr->arguments.count; i++) {
        if (i > 0 || expr->arguments.count == 1)
            buffer_format(printer->out, "%s%s ", i > 0 ? " " : "", sign);
        print_operand(printer, expr, i);
    }
}

static void print_comparison(Printer *printer, const Expr *written)
{
    const Expr *expr = with_varchar_as_text(printer, written, 2);
    if (expr->comparison == COMPARE_NOT_DISTINCT) {
        print_text(printer, printer->is_pretty ? "NOT " : "NOT (");
        print_joined(printer, expr, "IS DISTINCT FROM");
        print_text(printer, printer->is_pretty ? "" : ")");
    } else {
        print_joined(printer, expr,
                     expr->comparison == COMPARE_DISTINCT ? "IS DISTINCT FROM"
                                                          : comparison_sign(expr->comparison));
    }
}

static void print_in(Printer *printer, const Expr *in, bool is_negated)
{
    bool is_cast = LAST(in->arguments)->type.id == TYPE_VARCHAR;
    bool is_enclosed = is_cast && !printer->is_pretty;
    print_operand(printer, with_varchar_as_text(printer, in, 1), 0);
    buffer_format(printer->out, " %s (%sARRAY[", is_negated ? "<> ALL" : "= ANY",
                  is_enclosed ? "(" : "");
    print_list(printer, in->arguments, 1);
    buffer_format(printer->out, "]%s%s)", is_enclosed ? ")" : "", is_cast ? "::text[]" : "");
}

static void print_test(Printer *printer, const Expr *test, bool is_negated)
{
    if (test->kind == EXPR_IN) {
        print_in(printer, test, is_negated);
        return;
    }
    print_operand(printer, test, 0);
    print_text(printer, is_negated ? " IS NOT " : " IS ");
    if (test->kind == EXPR_IS_NULL)
        print_text(printer, "NULL");
    else
        print_text(printer, LAST(test->arguments)->value.integer ? "TRUE" : "FALSE");
}

static void print_capitals(const Printer *printer, Bytes word)
{
    buffer_append(printer->out, text_in_upper_case(printer->out->arena, word));
}

static void print_sequence_call(Printer *printer, const Expr *call)
{
    Oid oid = oid_of((ObjectId)call->arguments.items[0]->value.integer);
    Buffer name = {.arena = printer->out->arena};
    class_name_text(&name, printer->inventory, inventory_class(printer->inventory, oid), false);
    buffer_format(printer->out, "%s(", call->function->name);
    buffer_append_quoted(printer->out, buffer_bytes(&name), '\'');
    print_text(printer, call->arguments.count > 1 ? "::regclass, " : "::regclass");
    print_list(printer, call->arguments, 1);
    print_text(printer, ")");
}

static void print_session_name(const Printer *printer, Bytes which)
{
    if (bytes_equal(which, bytes_of_text("current_database")))
        print_text(printer, "current_database()");
    else
        print_capitals(printer, which);
}

static void print_subscript(Printer *printer, ExprList arguments)
{
    print_enclosed(printer, arguments.items[0], arguments.items[0]->kind != EXPR_COLUMN);
    for (size_t i = 1; i < arguments.count; i++) {
        print_text(printer, i == 1 ? "[" : ":");
        print(printer, arguments.items[i]);
    }
    print_text(printer, "]");
}

static void print_array_test(Printer *printer, const Expr *test)
{
    print_operand(printer, test, 0);
    buffer_format(printer->out, " %.*s %s (", BYTES_ARGUMENTS(LAST(test->arguments)->value.bytes),
                  test->function->name);
    print_operand(printer, test, 1);
    print_text(printer, ")");
}

/* The binder calls a function whose name ends so for VARIADIC before an array. */
static void print_function(Printer *printer, const Expr *call)
{
    const char *name = call->function->name;
    const char *variadic = strstr(name, "_variadic");
    bool is_keyword = calls(call, "current_date current_timestamp localtime localtimestamp");
    if (is_keyword || calls(call, "greatest least"))
        print_capitals(printer, bytes_of_text(name));
    else if (variadic)
        buffer_format(printer->out, "%.*s", (int)(variadic - name), name);
    else
        identifier_format(printer->out, name);
    if (is_keyword && call->arguments.count == 0)
        return;
    print_text(printer, "(");
    EACH(argument, call->arguments) {
        print_text(printer, argument == call->arguments.items ? "" : ", ");
        print_text(printer, variadic && argument == &LAST(call->arguments) ? "VARIADIC " : "");
        print(printer, *argument);
    }
    print_text(printer, ")");
}

static bool is_plain_extract(const Expr *call)
{
    const Expr *field = calls(call, "extract") ? call->arguments.items[0] : NULL;
    if (!field || field->kind != EXPR_CONSTANT || field->value.is_null)
        return false;
    for (size_t i = 0; i < field->value.bytes.size; i++) {
        if (field->value.bytes.data[i] < 'a' || field->value.bytes.data[i] > 'z')
            return false;
    }
    return field->value.bytes.size > 0;
}

static void print_call(Printer *printer, const Expr *call)
{
    if (is_operator_call(call)) {
        print_joined(printer, call, call->function->name);
    } else if (form_of(call) == FORM_ARRAY_TEST) {
        print_array_test(printer, call);
    } else if (calls(call, FUNCTION_SUBSCRIPT)) {
        print_subscript(printer, call->arguments);
    } else if (calls(call, FUNCTION_ARRAY)) {
        print_text(printer, "ARRAY[");
        print_list(printer, call->arguments, 0);
        print_text(printer, "]");
    } else if (expr_is_sequence_call(call)) {
        print_sequence_call(printer, call);
    } else if (calls(call, "session_name")) {
        print_session_name(printer, call->arguments.items[0]->value.bytes);
    } else if (is_plain_extract(call)) {
        buffer_format(printer->out, "EXTRACT(%.*s FROM ",
                      BYTES_ARGUMENTS(call->arguments.items[0]->value.bytes));
        print(printer, LAST(call->arguments));
        print_text(printer, ")");
    } else {
        print_function(printer, call);
    }
}

static void start_line(const Printer *printer, const char *keyword)
{
    Buffer *out = printer->out;
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_format(out, "\n%*s%s", MIN(printer->indent, 10 * CASE_INDENT), "", keyword);
}

/* The binder writes NULLIF as a CASE. */
static bool is_null_if(ExprList arguments)
{
    const Expr *condition = arguments.items[0];
    const Expr *result = arguments.items[1];
    return arguments.count == 3 && condition->kind == EXPR_COMPARE &&
           condition->comparison == COMPARE_EQUAL && result->kind == EXPR_CONSTANT &&
           result->value.is_null && expr_equal(condition->arguments.items[0], LAST(arguments));
}

static void print_case(Printer *printer, ExprList arguments)
{
    if (is_null_if(arguments)) {
        print_text(printer, "NULLIF(");
        print_list(printer, arguments.items[0]->arguments, 0);
        print_text(printer, ")");
        return;
    }
    start_line(printer, "CASE");
    printer->indent += CASE_INDENT;
    for (size_t i = 0; i < arguments.count; i++) {
        if (i % 2 == 1)
            print_text(printer, " THEN ");
        else
            start_line(printer, i + 1 < arguments.count ? "WHEN " : "ELSE ");
        print(printer, arguments.items[i]);
    }
    printer->indent -= CASE_INDENT;
    start_line(printer, "END");
}

static void print_bare(Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        print_constant(printer, expr);
        break;
    case EXPR_COLUMN:
        identifier_format(printer->out, printer->table->columns.items[expr->index].name);
        break;
    case EXPR_CALL:
        print_call(printer, expr);
        break;
    case EXPR_CAST:
        print_cast(printer, expr);
        break;
    case EXPR_COMPARE:
        if (is_truth_test(expr))
            print_test(printer, expr, false);
        else
            print_comparison(printer, expr);
        break;
    case EXPR_AND:
    case EXPR_OR:
        print_joined(printer, expr, expr->kind == EXPR_AND ? "AND" : "OR");
        break;
    case EXPR_NOT:
        if (form_of(expr) == FORM_NOT)
            print_joined(printer, expr, "NOT");
        else
            print_test(printer, expr->arguments.items[0], true);
        break;
    case EXPR_IS_NULL:
    case EXPR_IN:
        print_test(printer, expr, false);
        break;
    case EXPR_CASE:
        print_case(printer, expr->arguments);
        break;
    case EXPR_COALESCE:
        print_text(printer, "COALESCE(");
        print_list(printer, expr->arguments, 0);
        print_text(printer, ")");
        break;
    default:
        UNREACHABLE(); /* no stored expression has a subquery */
    }
}

static void print(Printer *printer, const Expr *expr)
{
    bool has_parentheses = !printer->is_pretty && form_of(expr) != FORM_ATOM;
    print_text(printer, has_parentheses ? "(" : "");
    print_bare(printer, expr);
    print_text(printer, has_parentheses ? ")" : "");
}

void expression_text(Buffer *out, const Inventory *inventory, const Class *table, const Expr *expr,
                     bool is_pretty)
{
    print(&(Printer){out, inventory, table->object->table, .is_pretty = is_pretty}, expr);
}
