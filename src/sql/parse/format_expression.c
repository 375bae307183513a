/* Prints expressions, with brackets around every operator (PARSE-8). */
#include <string.h>

#include "sql/parse/format.h"

static const char *const keywords[] = {
    [SYNTAX_AND] = "AND",
    [SYNTAX_OR] = "OR",
    [SYNTAX_NOT] = "NOT",
    [SYNTAX_IS_NULL] = "NULL",
    [SYNTAX_IS_TRUE] = "TRUE",
    [SYNTAX_IS_FALSE] = "FALSE",
    [SYNTAX_IS_UNKNOWN] = "UNKNOWN",
    [SYNTAX_IS_DISTINCT] = "DISTINCT FROM",
    [SYNTAX_BETWEEN] = "BETWEEN",
    [SYNTAX_BETWEEN_SYMMETRIC] = "BETWEEN SYMMETRIC",
    [SYNTAX_COALESCE] = "COALESCE",
    [SYNTAX_ARRAY_SUBQUERY] = "ARRAY",
    [SYNTAX_GROUPING] = "GROUPING",
    [SYNTAX_ROLLUP] = "ROLLUP ",
    [SYNTAX_CUBE] = "CUBE ",
    [SYNTAX_GROUPING_SETS] = "GROUPING SETS ",
    [SYNTAX_NULLIF] = "NULLIF",
    [SYNTAX_GREATEST] = "GREATEST",
    [SYNTAX_LEAST] = "LEAST",
    [SYNTAX_SUBQUERY] = "",
    [SYNTAX_EXISTS] = "EXISTS ",
    [SYNTAX_ANY] = "ANY ",
    [SYNTAX_ALL] = "ALL ",
};

void qualifier_format(Buffer *out, const char *name)
{
    if (!name)
        return;
    identifier_format(out, name);
    buffer_append_byte(out, '.');
}

void declared_type_format(Buffer *out, Type type)
{
    /* A bare "character" would be char(1). */
    if (type_scalar(type).id == TYPE_CHAR && type.length == 0)
        buffer_append_text(out, type_is_array(type.id) ? "bpchar[]" : "bpchar");
    else
        type_format(out, type);
}

void separator_format(Buffer *out, size_t index)
{
    if (index > 0)
        buffer_append_text(out, ", ");
}

void syntax_list_format(Buffer *out, SyntaxList list)
{
    for (size_t i = 0; i < list.count; i++) {
        separator_format(out, i);
        syntax_format(out, list.items[i]);
    }
}

/* The text, and then one operand. */
static void format_operand(Buffer *out, const char *text, const Syntax *syntax, size_t index)
{
    buffer_append_text(out, text);
    syntax_format(out, syntax->operands.items[index]);
}

static const char *negation(const Syntax *syntax)
{
    return syntax->is_negated ? "NOT " : "";
}

static void format_name(Buffer *out, const Syntax *syntax)
{
    qualifier_format(out, syntax->schema);
    qualifier_format(out, syntax->qualifier);
    if (syntax->kind == SYNTAX_STAR)
        buffer_append_byte(out, '*');
    else
        identifier_format(out, syntax->text);
}

/* Signs such as * have no prefix form of their own, and a plain minus would join a number. */
static void format_prefix(Buffer *out, const char *sign, const Syntax *syntax)
{
    SyntaxKind operand = syntax->operands.items[0]->kind;
    bool is_number = operand == SYNTAX_INTEGER || operand == SYNTAX_NUMBER;
    bool is_plain = syntax->kind == SYNTAX_NOT || strcmp(sign, "+") == 0 ||
                    (strcmp(sign, "-") == 0 && !is_number);
    buffer_format(out, is_plain ? "(%s " : "(OPERATOR(%s) ", sign);
    format_operand(out, "", syntax, 0);
    buffer_append_byte(out, ')');
}

static void format_infix(Buffer *out, const char *sign, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    for (size_t i = 1; i < syntax->operands.count; i++) {
        buffer_format(out, " %s", sign);
        format_operand(out, " ", syntax, i);
    }
    buffer_append_byte(out, ')');
}

static void format_operator(Buffer *out, const Syntax *syntax)
{
    if (syntax->operands.count == 1)
        format_prefix(out, syntax->text, syntax);
    else if (strcmp(syntax->text, "~~") == 0)
        format_infix(out, "LIKE", syntax);
    else if (strcmp(syntax->text, "!~~") == 0)
        format_infix(out, "NOT LIKE", syntax);
    else
        format_infix(out, syntax->text, syntax);
}

static void format_call(Buffer *out, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_CALL)
        format_name(out, syntax);
    else if (syntax->kind == SYNTAX_ROW) /* GROUP BY heeds whether the keyword was written */
        buffer_append_text(out, syntax->text ? syntax->text : "");
    else
        buffer_append_text(out, keywords[syntax->kind]);
    buffer_append_text(out, syntax->is_distinct ? "(DISTINCT " : "(");
    for (size_t i = 0; i < syntax->operands.count; i++) {
        separator_format(out, i);
        bool is_spread = syntax->is_variadic && i + 1 == syntax->operands.count;
        format_operand(out, is_spread ? "VARIADIC " : "", syntax, i);
    }
    call_clauses_format(out, syntax);
}

static void format_cast(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "CAST(", syntax, 0);
    buffer_append_text(out, " AS ");
    declared_type_format(out, syntax->type);
    buffer_append_byte(out, ')');
}

static void format_collate(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_append_text(out, " COLLATE \"C\")");
}

static void format_array(Buffer *out, const Syntax *syntax)
{
    buffer_append_text(out, "ARRAY[");
    syntax_list_format(out, syntax->operands);
    buffer_append_byte(out, ']');
}

void subscripts_format(Buffer *out, SyntaxList subscripts)
{
    for (size_t i = 0; i < subscripts.count; i++) {
        buffer_append_byte(out, i == 0 ? '[' : ':');
        syntax_format(out, subscripts.items[i]);
    }
    buffer_append_text(out, subscripts.count > 0 ? "]" : "");
}

static void format_subscript(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_append_byte(out, ')');
    subscripts_format(out, (SyntaxList){.items = syntax->operands.items + 1,
                                        .count = syntax->operands.count - 1});
}

static void format_field(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_append_text(out, ").");
    identifier_format(out, syntax->text);
}

static void format_array_test(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_format(out, " %s", syntax->text);
    format_operand(out, syntax->kind == SYNTAX_ANY_ELEMENT ? " ANY (" : " ALL (", syntax, 1);
    buffer_append_text(out, "))");
}

static void format_is(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_format(out, " IS %s%s", negation(syntax), keywords[syntax->kind]);
    if (syntax->kind == SYNTAX_IS_DISTINCT)
        format_operand(out, " ", syntax, 1);
    buffer_append_byte(out, ')');
}

static void format_between(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_format(out, " %s%s", negation(syntax), keywords[syntax->kind]);
    format_operand(out, " ", syntax, 1);
    format_operand(out, " AND ", syntax, 2);
    buffer_append_byte(out, ')');
}

static void format_in(Buffer *out, const Syntax *syntax)
{
    format_operand(out, "(", syntax, 0);
    buffer_format(out, " %sIN (", negation(syntax));
    for (size_t i = 1; i < syntax->operands.count; i++)
        format_operand(out, i > 1 ? ", " : "", syntax, i);
    buffer_append_text(out, "))");
}

static void format_case(Buffer *out, const Syntax *syntax)
{
    size_t next = 0;
    buffer_append_text(out, "CASE");
    if (syntax->kind == SYNTAX_SIMPLE_CASE)
        format_operand(out, " ", syntax, next++);
    for (; next + 1 < syntax->operands.count; next += 2) {
        format_operand(out, " WHEN ", syntax, next);
        format_operand(out, " THEN ", syntax, next + 1);
    }
    format_operand(out, " ELSE ", syntax, next);
    buffer_append_text(out, " END");
}

static void format_subquery(Buffer *out, const Syntax *syntax)
{
    bool is_comparison = syntax->operands.count > 0;
    if (is_comparison) {
        format_operand(out, "(", syntax, 0);
        buffer_format(out, " %s ", syntax->text);
    }
    buffer_format(out, "%s(", keywords[syntax->kind]);
    select_format(out, syntax->select);
    buffer_append_text(out, is_comparison ? "))" : ")");
}

static void format_literal(Buffer *out, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_STRING)
        buffer_append_quoted(out, bytes_of_text(syntax->text), '\'');
    else
        buffer_append_text(out, syntax->kind == SYNTAX_NULL ? "NULL" : syntax->text);
}

static void format_connective(Buffer *out, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_NOT)
        format_prefix(out, keywords[syntax->kind], syntax);
    else
        format_infix(out, keywords[syntax->kind], syntax);
}

static void (*const formatters[])(Buffer *out, const Syntax *syntax) = {
    [SYNTAX_NULL] = format_literal,
    [SYNTAX_BOOLEAN] = format_literal,
    [SYNTAX_INTEGER] = format_literal,
    [SYNTAX_NUMBER] = format_literal,
    [SYNTAX_STRING] = format_literal,
    [SYNTAX_PARAMETER] = format_literal,
    [SYNTAX_COLUMN] = format_name,
    [SYNTAX_STAR] = format_name,
    [SYNTAX_OPERATOR] = format_operator,
    [SYNTAX_CALL] = format_call,
    [SYNTAX_CAST] = format_cast,
    [SYNTAX_COLLATE] = format_collate,
    [SYNTAX_ARRAY] = format_array,
    [SYNTAX_FIELD] = format_field,
    [SYNTAX_SUBSCRIPT] = format_subscript,
    [SYNTAX_ANY_ELEMENT] = format_array_test,
    [SYNTAX_ALL_ELEMENTS] = format_array_test,
    [SYNTAX_AND] = format_connective,
    [SYNTAX_OR] = format_connective,
    [SYNTAX_NOT] = format_connective,
    [SYNTAX_IS_NULL] = format_is,
    [SYNTAX_IS_TRUE] = format_is,
    [SYNTAX_IS_FALSE] = format_is,
    [SYNTAX_IS_UNKNOWN] = format_is,
    [SYNTAX_IS_DISTINCT] = format_is,
    [SYNTAX_BETWEEN] = format_between,
    [SYNTAX_BETWEEN_SYMMETRIC] = format_between,
    [SYNTAX_IN] = format_in,
    [SYNTAX_CASE] = format_case,
    [SYNTAX_SIMPLE_CASE] = format_case,
    [SYNTAX_COALESCE] = format_call,
    [SYNTAX_NULLIF] = format_call,
    [SYNTAX_GREATEST] = format_call,
    [SYNTAX_LEAST] = format_call,
    [SYNTAX_SUBQUERY] = format_subquery,
    [SYNTAX_EXISTS] = format_subquery,
    [SYNTAX_ANY] = format_subquery,
    [SYNTAX_ALL] = format_subquery,
    [SYNTAX_ROW] = format_call,
    [SYNTAX_ARRAY_SUBQUERY] = format_subquery,
    [SYNTAX_GROUPING] = format_call,
    [SYNTAX_ROLLUP] = format_call,
    [SYNTAX_CUBE] = format_call,
    [SYNTAX_GROUPING_SETS] = format_call,
    [SYNTAX_DEFAULT] = format_literal,
};

void syntax_format(Buffer *out, const Syntax *syntax)
{
    formatters[syntax->kind](out, syntax);
}
