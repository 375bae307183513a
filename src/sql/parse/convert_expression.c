#include <string.h>

#include "sql/parse/convert.h"
#include "sql/types/array.h"

#define EXPRESSION_KIND(kind) PG_QUERY__A__EXPR__KIND__AEXPR_##kind
#define BOOLEAN_TEST(kind) PG_QUERY__BOOL_TEST_TYPE__##kind
#define SUBLINK_KIND(kind) PG_QUERY__SUB_LINK_TYPE__##kind##_SUBLINK

typedef struct Form {
    SyntaxKind kind;
    bool is_negated;
} Form;

static const Form operator_forms[] = {
    [EXPRESSION_KIND(OP)] = {SYNTAX_OPERATOR, false},
    [EXPRESSION_KIND(OP_ANY)] = {SYNTAX_ANY_ELEMENT, false},
    [EXPRESSION_KIND(OP_ALL)] = {SYNTAX_ALL_ELEMENTS, false},
    [EXPRESSION_KIND(LIKE)] = {SYNTAX_OPERATOR, false},
    [EXPRESSION_KIND(ILIKE)] = {SYNTAX_OPERATOR, false},
    [EXPRESSION_KIND(SIMILAR)] = {SYNTAX_OPERATOR, false},
    [EXPRESSION_KIND(DISTINCT)] = {SYNTAX_IS_DISTINCT, false},
    [EXPRESSION_KIND(NOT_DISTINCT)] = {SYNTAX_IS_DISTINCT, true},
    [EXPRESSION_KIND(NULLIF)] = {SYNTAX_NULLIF, false},
    [EXPRESSION_KIND(IN)] = {SYNTAX_IN, false},
    [EXPRESSION_KIND(BETWEEN)] = {SYNTAX_BETWEEN, false},
    [EXPRESSION_KIND(NOT_BETWEEN)] = {SYNTAX_BETWEEN, true},
    [EXPRESSION_KIND(BETWEEN_SYM)] = {SYNTAX_BETWEEN_SYMMETRIC, false},
    [EXPRESSION_KIND(NOT_BETWEEN_SYM)] = {SYNTAX_BETWEEN_SYMMETRIC, true},
};

static const Form boolean_test_forms[] = {
    [BOOLEAN_TEST(IS_TRUE)] = {SYNTAX_IS_TRUE, false},
    [BOOLEAN_TEST(IS_NOT_TRUE)] = {SYNTAX_IS_TRUE, true},
    [BOOLEAN_TEST(IS_FALSE)] = {SYNTAX_IS_FALSE, false},
    [BOOLEAN_TEST(IS_NOT_FALSE)] = {SYNTAX_IS_FALSE, true},
    [BOOLEAN_TEST(IS_UNKNOWN)] = {SYNTAX_IS_UNKNOWN, false},
    [BOOLEAN_TEST(IS_NOT_UNKNOWN)] = {SYNTAX_IS_UNKNOWN, true},
};

static const SyntaxKind connective_kinds[] = {
    [PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR] = SYNTAX_AND,
    [PG_QUERY__BOOL_EXPR_TYPE__OR_EXPR] = SYNTAX_OR,
    [PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR] = SYNTAX_NOT,
};

static const SyntaxKind subquery_kinds[] = {
    [SUBLINK_KIND(EXISTS)] = SYNTAX_EXISTS,
    [SUBLINK_KIND(ALL)] = SYNTAX_ALL,
    [SUBLINK_KIND(ANY)] = SYNTAX_ANY,
    [SUBLINK_KIND(EXPR)] = SYNTAX_SUBQUERY,
    [SUBLINK_KIND(ARRAY)] = SYNTAX_ARRAY_SUBQUERY,
};

static void begin(Syntax *syntax, SyntaxKind kind, int32_t location)
{
    syntax->kind = kind;
    syntax->position = position_of(location);
}

/* Adds nothing for NULL, and each item of a list. */
static Error *add_operands(Converter *converter, ParseNode *node, Syntax *syntax)
{
    if (!node)
        return NULL;
    if (node->node_case == NODE_KIND(LIST))
        return convert_expressions(converter, node->list->items, node->list->n_items,
                                   &syntax->operands);
    return convert_expressions(converter, &node, 1, &syntax->operands);
}

static const char *integer_text(Arena *arena, int32_t integer)
{
    Buffer text = {.arena = arena};
    integer_format(&text, integer);
    return buffer_text(&text);
}

static Error *convert_literal(Converter *converter, const PgQuery__AConst *literal, Syntax *syntax)
{
    begin(syntax, SYNTAX_NULL, literal->location);
    if (literal->isnull)
        return NULL;
    switch (literal->val_case) {
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
        syntax->kind = SYNTAX_BOOLEAN;
        syntax->text = literal->boolval->boolval ? "true" : "false";
        return NULL;
    case PG_QUERY__A__CONST__VAL_IVAL:
        syntax->kind = SYNTAX_INTEGER;
        syntax->text = integer_text(converter->arena, literal->ival->ival);
        return NULL;
    case PG_QUERY__A__CONST__VAL_FVAL:
        syntax->kind = SYNTAX_NUMBER;
        syntax->text = arena_copy_text(converter->arena, literal->fval->fval);
        return NULL;
    case PG_QUERY__A__CONST__VAL_SVAL:
        syntax->kind = SYNTAX_STRING;
        syntax->text = arena_copy_text(converter->arena, literal->sval->sval);
        return NULL;
    default:
        return error_unsupported(converter->arena, "a bit string");
    }
}

static Error *convert_column(Converter *converter, const PgQuery__ColumnRef *column, Syntax *syntax)
{
    size_t count = column->n_fields;
    bool is_star = column->fields[count - 1]->node_case == NODE_KIND(A_STAR);
    begin(syntax, is_star ? SYNTAX_STAR : SYNTAX_COLUMN, column->location);
    TRY(refuse_if(converter, count > 3, "a name that includes its database"));
    if (!is_star)
        syntax->text = convert_name(converter, column->fields[count - 1]);
    if (count > 1)
        syntax->qualifier = convert_name(converter, column->fields[count - 2]);
    if (count > 2)
        syntax->schema = convert_name(converter, column->fields[0]);
    return NULL;
}

static Error *convert_operator(Converter *converter, const PgQuery__AExpr *source, Syntax *syntax)
{
    begin(syntax, operator_forms[source->kind].kind, source->location);
    TRY(convert_builtin_name(converter, source->name, source->n_name, &syntax->text));

    /* NOT IN differs from IN only by its operator, <>. */
    syntax->is_negated =
        syntax->kind == SYNTAX_IN ? *syntax->text != '=' : operator_forms[source->kind].is_negated;
    TRY(add_operands(converter, source->lexpr, syntax));
    return add_operands(converter, source->rexpr, syntax);
}

static Error *convert_function_name(Converter *converter, const PgQuery__FuncCall *call,
                                    Syntax *syntax)
{
    syntax->schema = call->n_funcname > 1 ? convert_name(converter, call->funcname[0]) : NULL;
    syntax->text = convert_name(converter, call->funcname[call->n_funcname - 1]);
    if (call->n_funcname == 2 && strcmp(syntax->schema, "information_schema") == 0 &&
        strcmp(syntax->text, "_pg_expandarray") == 0)
        return NULL;
    return convert_builtin_name(converter, call->funcname, call->n_funcname, &syntax->text);
}

static Error *convert_call(Converter *converter, const PgQuery__FuncCall *call, Syntax *syntax)
{
    begin(syntax, SYNTAX_CALL, call->location);
    TRY(convert_call_clauses(converter, call, syntax));
    TRY(convert_function_name(converter, call, syntax));
    syntax->is_distinct = call->agg_distinct;
    syntax->is_variadic = call->func_variadic;
    if (call->agg_star) {
        Syntax *star = NEW(converter->arena, Syntax);
        star->kind = SYNTAX_STAR;
        APPEND(converter->arena, &syntax->operands, star);
    }
    return convert_arguments(converter, call, syntax);
}

static Error *convert_cast(Converter *converter, const PgQuery__TypeCast *cast, Syntax *syntax)
{
    const PgQuery__TypeName *name = cast->type_name;
    begin(syntax, SYNTAX_CAST, cast->location >= 0 ? cast->location : name->location);
    TRY(add_operands(converter, cast->arg, syntax));
    syntax->text = convert_name(converter, name->names[name->n_names - 1]);
    return convert_type(converter, name, &syntax->type);
}

static Error *convert_collate(Converter *converter, const PgQuery__CollateClause *clause,
                              Syntax *syntax)
{
    begin(syntax, SYNTAX_COLLATE, clause->location);
    TRY(convert_collation(converter, clause->collname, clause->n_collname));
    return add_operands(converter, clause->arg, syntax);
}

static Error *convert_array(Converter *converter, const PgQuery__AArrayExpr *array, Syntax *syntax)
{
    begin(syntax, SYNTAX_ARRAY, array->location);
    TRY(convert_expressions(converter, array->elements, array->n_elements, &syntax->operands));
    EACH(element, syntax->operands) {
        if ((*element)->kind == SYNTAX_ARRAY)
            return array_refuse_dimensions(converter->arena);
    }
    return NULL;
}

static Error *add_bound(Converter *converter, ParseNode *node, int32_t if_absent, SyntaxList *list)
{
    if (node)
        return convert_expressions(converter, &node, 1, list);
    Syntax *bound = NEW(converter->arena, Syntax);
    *bound = (Syntax){.kind = SYNTAX_INTEGER, .text = integer_text(converter->arena, if_absent)};
    APPEND(converter->arena, list, bound);
    return NULL;
}

Error *convert_subscripts(Converter *converter, ParseNode *const *nodes, size_t count,
                          SyntaxList *list)
{
    for (size_t i = 0; i < count; i++)
        TRY(refuse_if(converter, nodes[i]->node_case != NODE_KIND(A_INDICES), "a field selection"));
    if (count > 1)
        return array_refuse_dimensions(converter->arena);
    const PgQuery__AIndices *indices = nodes[0]->a_indices;
    if (indices->is_slice)
        TRY(add_bound(converter, indices->lidx, SLICE_FROM_THE_START, list));
    return add_bound(converter, indices->uidx, SLICE_TO_THE_END, list);
}

static Error *convert_indirection(Converter *converter, const PgQuery__AIndirection *source,
                                  Syntax *syntax)
{
    syntax->kind = SYNTAX_SUBSCRIPT;
    TRY(add_operands(converter, source->arg, syntax));
    syntax->position = syntax->operands.items[0]->start;
    if (source->n_indirection == 1 && source->indirection[0]->node_case == NODE_KIND(STRING)) {
        syntax->kind = SYNTAX_FIELD;
        syntax->text = convert_name(converter, source->indirection[0]);
        return NULL;
    }
    return convert_subscripts(converter, source->indirection, source->n_indirection,
                              &syntax->operands);
}

static Error *convert_case(Converter *converter, const PgQuery__CaseExpr *source, Syntax *syntax)
{
    begin(syntax, source->arg ? SYNTAX_SIMPLE_CASE : SYNTAX_CASE, source->location);
    TRY(add_operands(converter, source->arg, syntax));
    for (size_t i = 0; i < source->n_args; i++) {
        const PgQuery__CaseWhen *branch = source->args[i]->case_when;
        APPEND(converter->arena, &syntax->when_positions, position_of(branch->location));
        TRY(add_operands(converter, branch->expr, syntax));
        TRY(add_operands(converter, branch->result, syntax));
    }
    if (source->defresult)
        return add_operands(converter, source->defresult, syntax);
    Syntax *null = NEW(converter->arena, Syntax);
    null->kind = SYNTAX_NULL;
    APPEND(converter->arena, &syntax->operands, null);
    return NULL;
}

static Error *convert_subquery(Converter *converter, const PgQuery__SubLink *link, Syntax *syntax)
{
    syntax->position = position_of(link->location);
    ASSERT(link->sub_link_type < COUNT_OF(subquery_kinds));
    syntax->kind = subquery_kinds[link->sub_link_type];
    syntax->text = "=";
    if (link->n_oper_name > 0)
        TRY(convert_builtin_name(converter, link->oper_name, link->n_oper_name, &syntax->text));
    TRY(add_operands(converter, link->testexpr, syntax));
    return convert_select(converter, link->subselect, &syntax->select);
}

static Error *convert_connective(Converter *converter, const PgQuery__BoolExpr *source,
                                 Syntax *syntax)
{
    begin(syntax, connective_kinds[source->boolop], source->location);
    return convert_expressions(converter, source->args, source->n_args, &syntax->operands);
}

static Error *convert_null_test(Converter *converter, const PgQuery__NullTest *test, Syntax *syntax)
{
    begin(syntax, SYNTAX_IS_NULL, test->location);
    syntax->is_negated = test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL;
    return add_operands(converter, test->arg, syntax);
}

static Error *convert_boolean_test(Converter *converter, const PgQuery__BooleanTest *test,
                                   Syntax *syntax)
{
    begin(syntax, boolean_test_forms[test->booltesttype].kind, test->location);
    syntax->is_negated = boolean_test_forms[test->booltesttype].is_negated;
    return add_operands(converter, test->arg, syntax);
}

static Error *convert_coalesce(Converter *converter, const PgQuery__CoalesceExpr *source,
                               Syntax *syntax)
{
    begin(syntax, SYNTAX_COALESCE, source->location);
    return convert_expressions(converter, source->args, source->n_args, &syntax->operands);
}

static Error *convert_grouping_set(Converter *converter, const PgQuery__GroupingSet *set,
                                   Syntax *syntax)
{
    static const SyntaxKind kinds[] = {
        [PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_EMPTY] = SYNTAX_ROW,
        [PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_ROLLUP] = SYNTAX_ROLLUP,
        [PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_CUBE] = SYNTAX_CUBE,
        [PG_QUERY__GROUPING_SET_KIND__GROUPING_SET_SETS] = SYNTAX_GROUPING_SETS,
    };
    begin(syntax, kinds[set->kind], set->location);
    return convert_expressions(converter, set->content, set->n_content, &syntax->operands);
}

static Error *convert_by_kind(Converter *converter, const ParseNode *node, Syntax *syntax)
{
    switch (node->node_case) {
    case NODE_KIND(A_CONST):
        return convert_literal(converter, node->a_const, syntax);
    case NODE_KIND(PARAM_REF):
        begin(syntax, SYNTAX_PARAMETER, node->param_ref->location);
        syntax->text = arena_format(converter->arena, "$%d", node->param_ref->number);
        return NULL;
    case NODE_KIND(COLUMN_REF):
        return convert_column(converter, node->column_ref, syntax);
    case NODE_KIND(A_EXPR):
        return convert_operator(converter, node->a_expr, syntax);
    case NODE_KIND(FUNC_CALL):
        return convert_call(converter, node->func_call, syntax);
    case NODE_KIND(TYPE_CAST):
        return convert_cast(converter, node->type_cast, syntax);
    case NODE_KIND(COLLATE_CLAUSE):
        return convert_collate(converter, node->collate_clause, syntax);
    case NODE_KIND(A_ARRAY_EXPR):
        return convert_array(converter, node->a_array_expr, syntax);
    case NODE_KIND(A_INDIRECTION):
        return convert_indirection(converter, node->a_indirection, syntax);
    case NODE_KIND(CASE_EXPR):
        return convert_case(converter, node->case_expr, syntax);
    case NODE_KIND(SUB_LINK):
        return convert_subquery(converter, node->sub_link, syntax);
    case NODE_KIND(BOOL_EXPR):
        return convert_connective(converter, node->bool_expr, syntax);
    case NODE_KIND(NULL_TEST):
        return convert_null_test(converter, node->null_test, syntax);
    case NODE_KIND(BOOLEAN_TEST):
        return convert_boolean_test(converter, node->boolean_test, syntax);
    case NODE_KIND(COALESCE_EXPR):
        return convert_coalesce(converter, node->coalesce_expr, syntax);
    case NODE_KIND(SQLVALUE_FUNCTION):
        return convert_keyword_value(converter, node->sqlvalue_function, syntax);
    case NODE_KIND(GROUPING_SET):
        return convert_grouping_set(converter, node->grouping_set, syntax);
    case NODE_KIND(GROUPING_FUNC):
        begin(syntax, SYNTAX_GROUPING, node->grouping_func->location);
        return convert_expressions(converter, node->grouping_func->args,
                                   node->grouping_func->n_args, &syntax->operands);
    case NODE_KIND(MIN_MAX_EXPR):
        return convert_extreme(converter, node->min_max_expr, syntax);
    case NODE_KIND(ROW_EXPR):
        begin(syntax, SYNTAX_ROW, node->row_expr->location);
        if (node->row_expr->row_format == PG_QUERY__COERCION_FORM__COERCE_EXPLICIT_CALL)
            syntax->text = "ROW";
        return convert_expressions(converter, node->row_expr->args, node->row_expr->n_args,
                                   &syntax->operands);
    case NODE_KIND(SET_TO_DEFAULT):
        begin(syntax, SYNTAX_DEFAULT, node->set_to_default->location);
        syntax->text = "DEFAULT";
        return NULL;
    default:
        return refuse_node(converter, node);
    }
}

/* Where PostgreSQL points at the expression as a whole. To it, a typed literal is its string. */
static Position find_start(const Syntax *syntax)
{
    if (syntax->operands.count == 0 || syntax->operands.items[0]->start == 0)
        return syntax->position;
    const Syntax *first = syntax->operands.items[0];
    if (syntax->kind == SYNTAX_CAST && (first->kind == SYNTAX_STRING || first->kind == SYNTAX_NULL))
        return first->start;
    return MIN(syntax->position, first->start);
}

Error *convert_expression(Converter *converter, const ParseNode *node, const Syntax **syntax)
{
    *syntax = NULL;
    if (!node)
        return NULL;
    TRY(converter_descend(converter));
    Syntax *converted = NEW(converter->arena, Syntax);
    Error *error = convert_by_kind(converter, node, converted);
    if (error)
        return error_at(converted->position, error);
    converted->start = find_start(converted);
    converter->depth--;
    *syntax = converted;
    return NULL;
}

Error *convert_expressions(Converter *converter, ParseNode *const *nodes, size_t count,
                           SyntaxList *list)
{
    for (size_t i = 0; i < count; i++) {
        const Syntax *syntax = NULL;
        TRY(convert_expression(converter, nodes[i], &syntax));
        APPEND(converter->arena, list, syntax);
    }
    return NULL;
}
