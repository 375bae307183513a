/* Subqueries in expressions (BIND-20). */
#include "sql/bind/subquery.h"

#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/select.h"
#include "sql/types/array.h"

static Error *check_width(const Binder *binder, const Syntax *syntax, size_t width)
{
    if (width == 1)
        return NULL;
    if (syntax->operands.count == 0)
        return FAIL_AT(binder, syntax->position, SQLSTATE_SYNTAX_ERROR,
                       "subquery must return only one column");
    return FAIL_AT(binder, syntax->position, SQLSTATE_SYNTAX_ERROR, "subquery has too %s columns",
                   width > 1 ? "many" : "few");
}

static Error *shape_scalar(Scope *scope, const Syntax *syntax, const BoundSelect *bound,
                           Expr *shape)
{
    TRY(check_width(scope->binder, syntax, bound->output.count));
    ASSERT(bound->output.items);
    shape->kind = EXPR_SCALAR_SUBQUERY;
    shape->type = bound->output.items[0].expr->type;
    return NULL;
}

/* QUERY-25: the query becomes one row, with an array that is empty if it had none. */
static Error *collect_into_array(Binder *binder, const Syntax *syntax, BoundSelect *bound)
{
    TRY(check_width(binder, syntax, bound->output.count));
    ASSERT(bound->output.items);
    Term *element = &bound->output.items[0];
    if (type_is_array(term_type(*element)))
        return error_at(syntax->position, array_refuse_dimensions(binder->arena));
    Type type = element->expr->type;
    type.id = type_array(type.id);
    if (type.id == TYPE_UNKNOWN)
        return FAIL_AT(binder, syntax->position, SQLSTATE_UNDEFINED_OBJECT,
                       "could not find array type for data type %s",
                       type_name(term_type(*element)));
    Aggregate collect = {.kind = AGGREGATE_ARRAY_AGG,
                         .ordering = bound->ordering,
                         .result = binder_add_column(binder, NULL, "array", type_of(type.id))};
    APPEND(binder->arena, &collect.arguments, element->expr->index);
    Relation group = {.kind = RELATION_GROUP, .input = bound->relation};
    APPEND(binder->arena, &group.aggregates, collect);
    APPEND(binder->arena, &group.columns, collect.result);
    bound->relation = relation_new(binder, group);
    bound->ordering = (Ordering){0};

    Expr shape = {.kind = EXPR_COALESCE, .type = type};
    shape.arguments =
        binder_pair(binder, binder_column(binder, collect.result),
                    expr_constant(binder->arena, type, (Value){.bytes = bytes_of_text("")}));
    element->expr = expr_new(binder->arena, shape);
    return NULL;
}

/* BIND-20: x LIKE ANY (SELECT y) is true = ANY (SELECT x LIKE y). */
static Error *move_operator_inside(Scope *scope, const Syntax *syntax, ExprSet *outer_values,
                                   Term *value, Term *output)
{
    Binder *binder = scope->binder;
    Scope inner = {.binder = binder, .parent = scope, .outer_values = outer_values};
    Term operands[] = {*value, *output};
    if (value->expr->kind != EXPR_CONSTANT)
        operands[0].expr = scope_carry_inward(&inner, scope, value->expr, value->position);
    Syntax sign = {.kind = SYNTAX_OPERATOR, .text = syntax->text, .position = syntax->position};
    TRY(make_operator(&inner, &sign, (TermList){.items = operands, .count = COUNT_OF(operands)},
                      &output->expr));
    if (term_type(*output) != TYPE_BOOLEAN)
        return FAIL_AT(binder, syntax->position, SQLSTATE_DATATYPE_MISMATCH,
                       "row comparison operator must yield type boolean, not type %s",
                       type_name(term_type(*output)));
    value->expr = expr_boolean(binder->arena, true);
    return NULL;
}

/* x < ALL (...) becomes NOT (x >= ANY (...)). Either side may need a cast. */
static Error *shape_any(Scope *scope, const Syntax *syntax, ExprSet *outer_values,
                        BoundSelect *bound, Expr *shape)
{
    const Binder *binder = scope->binder;
    Term value = {0};
    TRY(bind_term(scope, syntax->operands.items[0], &value));
    TRY(check_width(binder, syntax, bound->output.count));
    ASSERT(bound->output.items);
    if (!comparison_named(syntax->text, &shape->comparison)) {
        TRY(move_operator_inside(scope, syntax, outer_values, &value, &bound->output.items[0]));
        shape->comparison = COMPARE_EQUAL;
    }
    TRY(make_comparable(binder, shape->comparison, syntax->position, &value,
                        &bound->output.items[0]));
    if (syntax->kind == SYNTAX_ALL)
        shape->comparison = comparison_negated(shape->comparison);
    shape->kind = EXPR_ANY;
    APPEND(binder->arena, &shape->arguments, value.expr);
    return NULL;
}

Error *subquery_add(Binder *binder, const Relation *relation, const char *name,
                    ExprList outer_values, Expr *shape)
{
    BoundQuery *query = binder->query;
    if (query->subqueries.count == MAX_SUBQUERIES)
        return error_new(binder->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a statement can have at most %d subqueries", MAX_SUBQUERIES);
    shape->index = (uint32_t)query->subqueries.count;
    EACH(value, outer_values)
        APPEND(binder->arena, &shape->arguments, *value);
    APPEND(binder->arena, &query->subqueries,
           {.kind = shape->kind, .relation = relation, .is_correlated = outer_values.count > 0});
    APPEND(binder->arena, &binder->subquery_names, name);
    return NULL;
}

Error *subquery_add_rows(Binder *binder, const Relation *relation, ExprList outer_values,
                         const Expr **call)
{
    Expr shape = {.kind = EXPR_ROWS, .type = type_of(TYPE_BOOLEAN)};
    TRY(subquery_add(binder, relation, NULL, outer_values, &shape));
    *call = expr_new(binder->arena, shape);
    return NULL;
}

Relation relation_of_call(const Binder *binder, const Expr *call, ColumnList columns)
{
    Relation lateral = {
        .kind = RELATION_LATERAL,
        .columns = LIST_COPY(binder->arena, columns),
        .input = one_empty_row(binder),
        .condition = expr_boolean(binder->arena, true),
    };
    APPEND(binder->arena, &lateral.expressions, call);
    return lateral;
}

Error *relation_open(Binder *binder, ExprList outer_values, const Relation **relation)
{
    if (outer_values.count == 0)
        return NULL;
    const Expr *call = NULL;
    TRY(subquery_add_rows(binder, *relation, outer_values, &call));
    *relation = relation_new(binder, relation_of_call(binder, call, (*relation)->columns));
    return NULL;
}

ColumnList columns_like(Binder *binder, ColumnList columns)
{
    ColumnList fresh = {0};
    EACH(column, columns) {
        ColumnInfo info = binder->query->columns.items[*column];
        APPEND(binder->arena, &fresh, binder_add_column(binder, NULL, info.name, info.type));
    }
    return fresh;
}

const Expr *call_carried_inward(Scope *scope, Scope *owner, const Expr *call)
{
    Expr shape = *call;
    shape.arguments = LIST_COPY(scope->binder->arena, call->arguments);
    EACH(argument, shape.arguments)
        *argument = scope_carry_inward(scope, owner, *argument, 0);
    return expr_new(scope->binder->arena, shape);
}

static Error *add_subquery(Binder *binder, const BoundSelect *bound, ExprList outer_values,
                           Expr *shape)
{
    BoundSelect unordered = *bound;
    unordered.ordering = (Ordering){0};
    return subquery_add(binder, bound_select_relation(binder, &unordered),
                        bound->names.count > 0 ? bound->names.items[0] : NULL, outer_values, shape);
}

Error *bind_closed_select(Scope *scope, const Syntax *subquery, ExprSet *outer_values,
                          BoundSelect *bound)
{
    if (scope->lone_expression)
        return FAIL_AT(scope->binder, subquery->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "cannot use subquery in %s", scope->lone_expression);
    Scope inner = {.binder = scope->binder,
                   .parent = scope,
                   .outer_values = outer_values,
                   .barrier = "a subquery"};
    return bind_select(&inner, subquery->select, (TypeIdList){0}, bound);
}

/* FUNC-62: as a mention, it runs once for a row however many times CASE or NULLIF repeats it. */
static const Expr *as_one_mention(const Binder *binder, const Expr *subquery)
{
    ExprList arguments = {0};
    APPEND(binder->arena, &arguments, subquery);
    const Function *once = function_find("once", &(TypeId){TYPE_ANYELEMENT}, 1);
    Expr call = *expr_call(binder->arena, once, arguments);
    call.type = subquery->type;
    return expr_new(binder->arena, call);
}

static Error *bind_new_subquery(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Binder *binder = scope->binder;
    size_t volatile_before = binder->volatile_count;
    ExprSet outer_values = {0};
    BoundSelect bound = {0};
    TRY(bind_closed_select(scope, syntax, &outer_values, &bound));

    Expr shape = {.kind = EXPR_EXISTS, .type = type_of(TYPE_BOOLEAN)};
    if (syntax->kind == SYNTAX_ARRAY_SUBQUERY)
        TRY(collect_into_array(binder, syntax, &bound));
    if (syntax->kind == SYNTAX_SUBQUERY || syntax->kind == SYNTAX_ARRAY_SUBQUERY)
        TRY(shape_scalar(scope, syntax, &bound, &shape));
    else if (syntax->kind != SYNTAX_EXISTS)
        TRY(shape_any(scope, syntax, &outer_values, &bound, &shape));
    TRY(add_subquery(binder, &bound, outer_values.members, &shape));

    *result = expr_new(binder->arena, shape);
    if (syntax->kind == SYNTAX_ALL)
        *result = expr_not(binder->arena, *result);
    if (shape.kind == EXPR_SCALAR_SUBQUERY && outer_values.members.count > 0 &&
        binder->volatile_count > volatile_before)
        *result = as_one_mention(binder, *result);
    return NULL;
}

typedef struct KnownSubquery {
    const Expr *expr;
    bool
        is_volatile; /* so a repetition is a new mention, unless it is to match a target or a key */
} KnownSubquery;

static bool is_part_of_key(const Scope *scope, Bytes subquery)
{
    Bytes keys = scope->key_text;
    return keys.size > 0 && memmem(keys.data, keys.size, subquery.data, subquery.size);
}

/* GROUP BY and DISTINCT match expressions, and two subqueries are equal only if they are one. */
Error *bind_subquery(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Binder *binder = scope->binder;
    Map *all_known = scope->repeatable_subqueries;
    if (!all_known)
        return bind_new_subquery(scope, syntax, result);

    Buffer text = {.arena = binder->arena};
    syntax_format(&text, syntax);
    const KnownSubquery *known = map_get(all_known, buffer_bytes(&text));
    if (known &&
        (!known->is_volatile || scope->seeks_match || is_part_of_key(scope, buffer_bytes(&text)))) {
        *result = known->expr;
        /* Each repetition has literals of its own to note. */
        return binder->literals ? bind_new_subquery(scope, syntax, &(const Expr *){0}) : NULL;
    }

    /* An aggregate or a window call of this query must be checked wherever it is written. */
    size_t calls_before = scope->grouping.aggregate_call_count + scope->windowing.call_count;
    size_t volatile_before = binder->volatile_count;
    TRY(bind_new_subquery(scope, syntax, result));
    KnownSubquery first = {*result, binder->volatile_count > volatile_before};
    if (!known &&
        scope->grouping.aggregate_call_count + scope->windowing.call_count == calls_before)
        map_put(all_known, buffer_bytes(&text), arena_copy(binder->arena, &first, sizeof first));
    return NULL;
}

/* WRITE-3: each column is a subquery of its own, and they must agree on the row. */
Error *bind_subquery_column(Scope *scope, const Syntax *syntax, size_t column, size_t *width,
                            const Expr **result)
{
    Binder *binder = scope->binder;
    ExprSet outer_values = {0};
    BoundSelect bound = {0};
    size_t volatile_before = binder->volatile_count;
    binder->breaks_ties = true;
    TRY(bind_closed_select(scope, syntax, &outer_values, &bound));
    binder->breaks_ties = false;
    *width = bound.output.count;
    if (*width > 1 && binder->volatile_count > volatile_before)
        return error_unsupported(binder->arena, "setting several columns from a volatile subquery");
    if (column >= *width)
        return NULL;

    bound.output = (TermList){.items = &bound.output.items[column], .count = 1};
    bound.names = (TextList){.items = &bound.names.items[column], .count = 1};
    Expr shape = {0};
    TRY(shape_scalar(scope, syntax, &bound, &shape));
    TRY(add_subquery(binder, &bound, outer_values.members, &shape));
    *result = expr_new(binder->arena, shape);
    return NULL;
}
