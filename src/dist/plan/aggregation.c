#include "dist/plan/aggregation.h"

#include "base/map.h"

enum {
    MOST_PARTIALS = 2
};

/* Makes an aggregate's value from its merged partials. */
typedef const Expr *Finisher(Arena *arena, const Expr *const *merged, Type result);

typedef struct Split {
    size_t partial_count;
    AggregateKind partials[MOST_PARTIALS];
    Finisher *finish; /* NULL if the one merged partial is the value */
} Split;

static const Expr *cast_if_needed(Arena *arena, const Expr *expr, TypeId type)
{
    return expr->type.id == type ? expr : expr_cast(arena, expr, type_of(type), false);
}

/* The sum of no rows is null, so a count of 0 never divides anything. */
static const Expr *finish_average(Arena *arena, const Expr *const *merged, Type result)
{
    TypeId types[] = {result.id, result.id == TYPE_INTERVAL ? TYPE_DOUBLE : result.id};
    ExprList operands = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        APPEND(arena, &operands, cast_if_needed(arena, merged[i], types[i]));
    if (result.id == TYPE_DOUBLE) { /* a sum can be -0, but an average starts from 0 */
        const Expr *terms[] = {operands.items[0], expr_constant(arena, result, (Value){0})};
        ExprList sum = {.items = arena_copy(arena, terms, sizeof terms), .count = COUNT_OF(terms)};
        operands.items[0] = expr_call(arena, function_find("+", types, COUNT_OF(types)), sum);
    }
    return expr_call(arena, function_find("/", types, COUNT_OF(types)), operands);
}

/* clang-format off */
#define ITSELF(kind) [AGGREGATE_##kind] = {1, {AGGREGATE_##kind}, NULL}
#define BY_MOMENTS(kind) [AGGREGATE_##kind] = {1, {AGGREGATE_MOMENTS}, NULL}

/* PLAN-11. An aggregate that keeps every value has nothing to gain. */
static const Split aggregate_splits[AGGREGATE_KIND_COUNT] = {
    ITSELF(COUNT_ROWS), ITSELF(COUNT), ITSELF(REGR_COUNT), ITSELF(SUM), ITSELF(MIN), ITSELF(MAX),
    ITSELF(BOOL_AND), ITSELF(BOOL_OR), ITSELF(BIT_AND), ITSELF(BIT_OR), ITSELF(BIT_XOR),
    [AGGREGATE_AVG] = {2, {AGGREGATE_SUM, AGGREGATE_COUNT}, finish_average},
    BY_MOMENTS(VAR_POP), BY_MOMENTS(VAR_SAMP), BY_MOMENTS(STDDEV_POP), BY_MOMENTS(STDDEV_SAMP),
    BY_MOMENTS(COVAR_POP), BY_MOMENTS(COVAR_SAMP), BY_MOMENTS(CORR),
    BY_MOMENTS(REGR_AVGX), BY_MOMENTS(REGR_AVGY),
    BY_MOMENTS(REGR_SXX), BY_MOMENTS(REGR_SXY), BY_MOMENTS(REGR_SYY),
    BY_MOMENTS(REGR_SLOPE), BY_MOMENTS(REGR_INTERCEPT), BY_MOMENTS(REGR_R2),
};
/* clang-format on */

/* SQL's sum of bigints is a numeric, but a merged partial must keep its type. */
static AggregateKind merger_of(AggregateKind whole, AggregateKind partial, TypeId partial_type)
{
    if (partial == AGGREGATE_MOMENTS)
        return whole;
    bool adds = partial == AGGREGATE_SUM || aggregate_is_count(partial);
    return adds && partial_type == TYPE_BIGINT ? AGGREGATE_SUM_BIGINT : partial;
}

static Type result_type(const PhysicalPlan *plan, const Aggregate *aggregate)
{
    TypeIdList types = {0};
    EACH(argument, aggregate->arguments)
        APPEND(plan->arena, &types, plan->query.columns.items[*argument].type.id);
    return type_of(aggregate_result_type(aggregate->kind, types));
}

static bool can_split(const PhysicalPlan *plan, AggregateList aggregates)
{
    EACH(aggregate, aggregates) {
        bool loses_precision =
            aggregate->kind == AGGREGATE_AVG &&
            plan->query.columns.items[aggregate->arguments.items[0]].type.id == TYPE_REAL;
        if (aggregate->is_distinct || aggregate->ordering.count > 0 ||
            aggregate_splits[aggregate->kind].partial_count == 0 || loses_precision)
            return false;
    }
    return true;
}

/* One group node as two, and the expressions that give its columns from the second. */
typedef struct TwoStages {
    PhysicalPlan *plan;
    PlanNode *local;
    PlanNode *final;
    Map results; /* of the aggregates of both, so that equal ones are computed once */
    ExprList renders;
} TwoStages;

static PlanNode *group_with_keys_only(Arena *arena, const PlanNode *group)
{
    PlanNode *node = NEW(arena, PlanNode);
    *node = (PlanNode){.kind = group->kind, .keys = group->keys, .ordering = group->ordering};
    node->columns = LIST_COPY(arena, group->keys);
    return node;
}

/* The column of an equal aggregate, else of this one: a new column if it is given a name. */
static const Expr *add_aggregate(TwoStages *stages, PlanNode *group, Aggregate aggregate,
                                 const char *name)
{
    PhysicalPlan *plan = stages->plan;
    Buffer identity = {.arena = plan->arena};
    aggregate_identify(&identity, &aggregate);
    MapEntry *entry = map_entry(&stages->results, buffer_bytes(&identity));
    if (!entry->value) {
        if (name)
            aggregate.result = plan_new_column(plan, name, result_type(plan, &aggregate));
        APPEND(plan->arena, &group->aggregates, aggregate);
        APPEND(plan->arena, &group->columns, aggregate.result);
        entry->value = (void *)plan_column_expr(plan, aggregate.result);
    }
    return entry->value;
}

/* The merged column of one partial of `whole`, which is the whole's own if that is all it takes. */
static const Expr *merged_partial(TwoStages *stages, const Aggregate *whole, AggregateKind kind)
{
    Aggregate local = *whole;
    local.kind = kind;
    const Expr *partial = add_aggregate(stages, stages->local, local, "partial");

    Aggregate final = {.kind = merger_of(whole->kind, kind, partial->type.id),
                       .result = whole->result};
    APPEND(stages->plan->arena, &final.arguments, partial->index);
    bool is_whole = !aggregate_splits[whole->kind].finish;
    return add_aggregate(stages, stages->final, final, is_whole ? NULL : aggregate_name(kind));
}

static const Expr *split_aggregate(TwoStages *stages, const Aggregate *whole)
{
    const Split *split = &aggregate_splits[whole->kind];
    const Expr *merged[MOST_PARTIALS] = {0};
    for (size_t i = 0; i < split->partial_count; i++)
        merged[i] = merged_partial(stages, whole, split->partials[i]);
    if (!split->finish)
        return merged[0];
    Type result = stages->plan->query.columns.items[whole->result].type;
    return split->finish(stages->plan->arena, merged, result);
}

static TwoStages split_group(PhysicalPlan *plan, const PlanNode *group)
{
    TwoStages stages = {.plan = plan, .results = {.arena = plan->arena}};
    stages.local = group_with_keys_only(plan->arena, group);
    stages.final = group_with_keys_only(plan->arena, group);
    EACH(key, group->keys)
        APPEND(plan->arena, &stages.renders, plan_column_expr(plan, *key));
    EACH(aggregate, group->aggregates)
        APPEND(plan->arena, &stages.renders, split_aggregate(&stages, aggregate));
    return stages;
}

/* PLAN-12 */
static Streams plan_final_stage(PhysicalPlan *plan, Streams input, const PlanNode *group)
{
    PlanStage *stage = stage_of_node(plan, CORE_SPEC__CORE_AGGREGATOR, group);
    NodeList nodes = streams_nodes(plan->arena, input, (NodeList){0});
    if (group->kind == PLAN_GROUP && group->keys.count > 0 && nodes.count > 1)
        return plan_hashed_stage(plan, stage, &input, &group->keys, 1, nodes);
    return plan_single_stage(plan, stage, &input, 1, plan_gathering_node(plan, input));
}

/* PLAN-30: a hashed stage keeps no order, so only a parent that needs the order gets a single one.
 */
static const PlanNode *as_final_stage(Arena *arena, Streams input, const PlanNode *group)
{
    if (input.processors.count == 1 || group->ordering.count > 0)
        return group;
    PlanNode *hashed = arena_copy(arena, group, sizeof *group);
    hashed->kind = PLAN_GROUP;
    return hashed;
}

Streams plan_aggregation(PhysicalPlan *plan, Streams input, const PlanNode *group)
{
    if (input.processors.count == 1 || !can_split(plan, group->aggregates))
        return plan_final_stage(plan, input, as_final_stage(plan->arena, input, group));

    TwoStages stages = split_group(plan, group);
    PlanStage *local = stage_of_node(plan, CORE_SPEC__CORE_AGGREGATOR, stages.local);
    Streams partials = plan_per_stream_stage(plan, local, input);
    const PlanNode *final = as_final_stage(plan->arena, partials, stages.final);
    partials.ordering = final->kind == PLAN_STREAM_GROUP ? group->input_ordering : (Ordering){0};
    Streams merged = plan_final_stage(plan, partials, final);
    return plan_render(plan, merged, stages.renders, group->columns);
}
