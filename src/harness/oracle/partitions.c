#include "harness/oracle/partitions.h"

#include <string.h>

#include "harness/oracle/construct.h"
#include "harness/oracle/placement.h"
#include "sql/expr/aggregate.h"
#include "sql/expr/set_function.h"
#include "sql/parse/parse.h"

static const Syntax true_literal = {.kind = SYNTAX_BOOLEAN, .text = "true"};

static const Syntax *applied(Arena *arena, SyntaxKind kind, const Syntax *operand)
{
    Syntax *syntax = NEW(arena, Syntax);
    syntax->kind = kind;
    APPEND(arena, &syntax->operands, operand);
    return syntax;
}

static const Syntax *part_of(Arena *arena, const Syntax *condition, Part part)
{
    if (part == PART_FALSE || part == PART_NULL)
        return applied(arena, part == PART_FALSE ? SYNTAX_NOT : SYNTAX_IS_NULL, condition);
    return part == PART_TRUE ? condition : &true_literal;
}

/* A WHERE over several tables keeps all but its last conjunct, lest they be crossed in full. */
static const Syntax *where_of(Arena *arena, const Select *select, Part part)
{
    if (select->from.count == 1 || select->where->kind != SYNTAX_AND)
        return part_of(arena, select->where, part);
    Syntax *all = arena_copy(arena, select->where, sizeof *all);
    all->operands = LIST_COPY(arena, all->operands);
    LAST(all->operands) = part_of(arena, LAST(all->operands), part);
    return all;
}

static ConstructSet constructs_of_output(const Select *select)
{
    ConstructSet found = 0;
    EACH(item, select->items)
        found |= constructs_of_expression(item->value);
    EACH(item, select->order_by)
        found |= constructs_of_expression(item->value);
    return found;
}

/* An empty grouping set gives a row even of no rows. */
static bool has_plain_keys(const Select *select)
{
    EACH(key, select->group_by) {
        SyntaxKind kind = (*key)->kind;
        if (kind == SYNTAX_ROW || kind == SYNTAX_ROLLUP || kind == SYNTAX_CUBE ||
            kind == SYNTAX_GROUPING_SETS)
            return false;
    }
    return true;
}

static bool calls_set_function(Arena *arena, const Syntax *syntax)
{
    if (!syntax)
        return false;
    bool calls =
        syntax->kind == SYNTAX_CALL && set_function_overloads(arena, syntax->text).count > 0;
    EACH(operand, syntax->operands)
        calls = calls || calls_set_function(arena, *operand);
    return calls;
}

/* With a subquery inside, a call need not be an aggregate of this query. */
static bool list_aggregates(Arena *arena, const Select *select, IndexList *kinds)
{
    EACH(key, select->order_by) {
        if (calls_set_function(arena, key->value))
            return false; /* which repeats the one row */
    }
    EACH(item, select->items) {
        const Syntax *call = item->value;
        AggregateKind kind = AGGREGATE_AVG;
        if (call->kind != SYNTAX_CALL || !aggregate_named(call->text, &kind) || call->is_distinct ||
            !(aggregate_is_count(kind) || kind == AGGREGATE_SUM || kind == AGGREGATE_MIN ||
              kind == AGGREGATE_MAX))
            return false;
        APPEND(arena, kinds, kind);
    }
    return select->group_by.count == 0 && kinds->count > 0;
}

static bool choose_combination(Arena *arena, const Select *select, Partitioning *partitioning)
{
    ConstructSet output = constructs_of_output(select);
    if (select->limit || select->offset || select->distinct_on.count > 0 ||
        select->from.count == 0 || (output & ONLY_CONSTRUCT(CONSTRUCT_WINDOW)))
        return false;
    partitioning->combination = select->is_distinct ? COMBINE_SETS : COMBINE_BAGS;
    if (select->having)
        return true;
    if (!select->where || (select->from.count > 2 && select->where->kind != SYNTAX_AND))
        return false;
    if (output & ONLY_CONSTRUCT(CONSTRUCT_AGGREGATE)) {
        partitioning->combination = COMBINE_AGGREGATES;
        return list_aggregates(arena, select, &partitioning->aggregates);
    }
    if (select->group_by.count > 0)
        partitioning->combination = COMBINE_SETS;
    return has_plain_keys(select);
}

bool partitioning_of(Arena *arena, const Statement *statement, Partitioning *partitioning)
{
    *partitioning = (Partitioning){0};
    if (statement->kind != STATEMENT_SELECT || statement_writes(statement) ||
        !choose_combination(arena, statement->select, partitioning))
        return false;
    for (Part part = 0; part < PART_COUNT; part++) {
        Select select = *statement->select;
        if (select.having)
            select.having = part_of(arena, select.having, part);
        else
            select.where = where_of(arena, statement->select, part);
        Statement changed = *statement;
        changed.select = &select;
        Buffer sql = {.arena = arena};
        statement_format(&sql, &changed);
        sql.size--;
        partitioning->sql[part] = buffer_text(&sql);
    }
    return true;
}

/* False if the two cannot be added here. */
static bool combine_values(Arena *arena, AggregateKind kind, TypeId type, Value *total, Value more)
{
    if (total->is_null || more.is_null) {
        *total = total->is_null ? more : *total;
        return true;
    }
    if (kind == AGGREGATE_MIN || kind == AGGREGATE_MAX) {
        bool is_less = value_compare(type, &more, total) < 0;
        *total = is_less == (kind == AGGREGATE_MIN) ? more : *total;
        return true;
    }
    if (type_representation(type) == AS_NUMERIC)
        return !numeric_add(arena, total->numeric, more.numeric, &total->numeric);
    return type_representation(type) == AS_INTEGER &&
           !__builtin_add_overflow(total->integer, more.integer, &total->integer);
}

/* A column that cannot be combined is taken from the whole. */
static const Batch *combine_aggregates(Arena *arena, IndexList kinds, const Batch *parts,
                                       const Batch *whole)
{
    if (parts->row_count != PART_WHOLE || whole->row_count != 1)
        return parts;
    Batch *combined = batch_copy(arena, whole);
    for (size_t column = 0; column < kinds.count; column++) {
        const Vector *values = &parts->columns[column];
        Value total = NULL_VALUE;
        bool is_known = true;
        for (size_t row = 0; is_known && row < parts->row_count; row++)
            is_known = combine_values(arena, (AggregateKind)kinds.items[column], values->type,
                                      &total, vector_get(values, row));
        if (is_known)
            vector_set(&combined->columns[column], 0, total);
    }
    return combined;
}

const char *partitioning_check(Arena *arena, const Partitioning *partitioning,
                               const Batch *const rows[PART_COUNT])
{
    const Batch *whole = rows[PART_WHOLE];
    TypeIdList types = {0};
    for (size_t column = 0; column < whole->column_count; column++)
        APPEND(arena, &types, whole->columns[column].type);
    BatchBuilder builder = batch_builder_create(arena, types);
    for (Part part = 0; part < PART_WHOLE; part++) {
        if (!have_same_types(rows[part], whole))
            return "the parts have other columns than the whole";
        batch_builder_append(&builder, rows[part]);
    }

    const Batch *parts = &builder.batch;
    if (partitioning->combination == COMBINE_AGGREGATES)
        parts = combine_aggregates(arena, partitioning->aggregates, parts, whole);
    if (partitioning->combination == COMBINE_SETS) {
        parts = without_repeats(arena, parts);
        whole = without_repeats(arena, whole);
    }
    return rows_difference(arena, (NamedRows){"the union of the parts", parts},
                           (NamedRows){"the whole", whole});
}
