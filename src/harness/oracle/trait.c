#include "harness/oracle/trait.h"

#include <ctype.h>
#include <string.h>

void traits_note(Traits *traits, const char *name)
{
    char *word = arena_copy_text(traits->arena, name);
    for (char *next = word; *next; next++)
        *next = isalnum((unsigned char)*next) ? (char)tolower((unsigned char)*next) : '-';
    size_t place = 0;
    while (place < traits->names.count && strcmp(traits->names.items[place], word) < 0)
        place++;
    if (place < traits->names.count && strcmp(traits->names.items[place], word) == 0)
        return;
    APPEND(traits->arena, &traits->names, word);
    for (size_t i = traits->names.count - 1; i > place; i--)
        traits->names.items[i] = traits->names.items[i - 1];
    traits->names.items[place] = word;
}

static void note_if(Traits *traits, const char *name, bool is_there)
{
    if (is_there)
        traits_note(traits, name);
}

/* Equality has no name, since hardly a join can do without it. */
static const char *operator_name(const char *symbol)
{
    static const char *const names[][2] = {
        {"=", NULL},           {"<>", "compare"}, {"<", "compare"}, {"<=", "compare"},
        {">", "compare"},      {">=", "compare"}, {"+", "plus"},    {"-", "minus"},
        {"*", "times"},        {"/", "divide"},   {"%", "modulo"},  {"^", "power"},
        {"||", "concatenate"}, {"~~", "like"},    {"!~~", "like"},  {"~~*", "ilike"},
        {"!~~*", "ilike"},     {"~", "tilde"},    {"!~", "tilde"},  {"~*", "tilde"},
        {"!~*", "tilde"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(names[i][0], symbol) == 0)
            return names[i][1];
    }
    return "operator";
}

static const char *syntax_name(Arena *arena, const Syntax *syntax)
{
    static const char *const names[SYNTAX_DEFAULT + 1] = {
        [SYNTAX_ARRAY] = "array",
        [SYNTAX_SUBSCRIPT] = "subscript",
        [SYNTAX_ANY_ELEMENT] = "any",
        [SYNTAX_ALL_ELEMENTS] = "all",
        [SYNTAX_OR] = "or",
        [SYNTAX_IS_NULL] = "is-null",
        [SYNTAX_IS_TRUE] = "is-true",
        [SYNTAX_IS_FALSE] = "is-false",
        [SYNTAX_IS_UNKNOWN] = "is-unknown",
        [SYNTAX_IS_DISTINCT] = "is-distinct",
        [SYNTAX_BETWEEN] = "between",
        [SYNTAX_BETWEEN_SYMMETRIC] = "between",
        [SYNTAX_IN] = "in",
        [SYNTAX_CASE] = "case",
        [SYNTAX_SIMPLE_CASE] = "case",
        [SYNTAX_COALESCE] = "coalesce",
        [SYNTAX_NULLIF] = "nullif",
        [SYNTAX_GREATEST] = "greatest",
        [SYNTAX_LEAST] = "least",
        [SYNTAX_EXISTS] = "exists",
        [SYNTAX_ANY] = "any",
        [SYNTAX_ALL] = "all",
        [SYNTAX_ROW] = "row",
        [SYNTAX_ARRAY_SUBQUERY] = "array",
        [SYNTAX_GROUPING] = "grouping-sets",
        [SYNTAX_ROLLUP] = "grouping-sets",
        [SYNTAX_CUBE] = "grouping-sets",
        [SYNTAX_GROUPING_SETS] = "grouping-sets",
    };
    if (syntax->kind == SYNTAX_CALL)
        return syntax->text;
    if (syntax->kind == SYNTAX_OPERATOR)
        return operator_name(syntax->text);
    if (syntax->kind == SYNTAX_CAST && !syntax_is_plain_literal(syntax->operands.items[0]))
        return arena_format(arena, "to-%s", syntax->text);
    return names[syntax->kind];
}

void traits_note_syntax(Traits *traits, const Syntax *syntax)
{
    const char *name = syntax_name(traits->arena, syntax);
    note_if(traits, name, name);
    note_if(traits, "filter", syntax->filter);
    note_if(traits, "frame", syntax->over && syntax->over->has_frame);
}

void traits_note_source(Traits *traits, const FromItem *item)
{
    if (item->kind == FROM_JOIN && item->join != JOIN_INNER)
        traits_note(traits, item->join == JOIN_FULL ? "full-join" : "outer-join");
    note_if(traits, "using", item->is_natural || item->using_columns.count > 0);
    note_if(traits, "lateral", item->kind == FROM_SELECT && item->is_lateral);
}

void traits_note_select(Traits *traits, const Select *select)
{
    note_if(traits, set_operator_keyword(select->set_operator), select->operands.count > 0);
    note_if(traits, "distinct", select->is_distinct);
    note_if(traits, "distinct-on", select->distinct_on.count > 0);
    note_if(traits, "having", select->having);
    note_if(traits, "order-by", select->order_by.count > 0);
    note_if(traits, "with-ties", select->with_ties);
}

void traits_note_statement(Traits *traits, const Statement *statement)
{
    note_if(traits, "update", statement->kind == STATEMENT_UPDATE);
    note_if(traits, "delete", statement->kind == STATEMENT_DELETE);
    note_if(traits, "on-conflict", statement->on_conflict);
    note_if(traits, "returning", statement->returning.count > 0);
    note_if(traits, "rollback",
            statement->kind == STATEMENT_ROLLBACK || statement->kind == STATEMENT_ROLLBACK_TO);
}
