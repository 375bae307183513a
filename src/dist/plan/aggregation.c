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
    return expr_call(arena, function_find("/", types, COUNT_OF(types)), operands);
}

/* PLAN-11 */
static const Split aggregate_splits[AGGREGATE_KIND_COUNT] = {
    [AGGREGATE_COUNT_ROWS] = {1, {AGGREGATE_COUNT_ROWS}, NULL},
    [AGGREGATE_COUNT] = {1, {AGGREGATE_COUNT}, NULL},
    [AGGREGATE_SUM] = {1, {AGGREGATE_SUM}, NULL},
    [AGGREGATE_MIN] = {1, {AGGREGATE_MIN}, NULL},
    [AGGREGATE_MAX] = {1, {AGGREGATE_MAX}, NULL},
    [AGGREGATE_AVG] = {2, {AGGREGATE_SUM, AGGREGATE_COUNT}, finish_average},
};

/* SQL's sum of bigints is a numeric, but a merged partial must keep its type. */
static AggregateKind merger_of(AggregateKind partial, TypeId partial_type)
{
    if (partial == AGGREGATE_MIN || partial == AGGREGATE_MAX)
        return partial;
    return partial_type == TYPE_BIGINT ? AGGREGATE_SUM_BIGINT : AGGREGATE_SUM;
}

static TypeId argument_type(const PhysicalPlan *plan, const Aggregate *aggregate)
{
    if (aggregate->kind == AGGREGATE_COUNT_ROWS)
        return TYPE_UNKNOWN;
    return plan->query.columns.items[aggregate->argument].type.id;
}

static bool can_split(const PhysicalPlan *plan, AggregateList aggregates)
{
    EACH(aggregate, aggregates) {
        bool loses_precision =
            aggregate->kind == AGGREGATE_AVG && argument_type(plan, aggregate) == TYPE_REAL;
        if (aggregate->is_distinct || aggregate_splits[aggregate->kind].partial_count == 0 ||
            loses_precision)
            return false;
    }
    return true;
}

/* One group node as two, and the expressions that give its columns from the second. */
typedef struct TwoStages {
    PhysicalPlan *plan;
    PlanNode *local;
    PlanNode *final;
    Map merged; /* a partial's kind and argument, to its merged column */
    ExprList renders;
} TwoStages;

static PlanNode *group_with_keys_only(Arena *arena, const PlanNode *group)
{
    PlanNode *node = NEW(arena, PlanNode);
    *node = (PlanNode){.kind = group->kind, .keys = group->keys, .ordering = group->ordering};
    node->columns = LIST_COPY(arena, group->keys);
    return node;
}

static void add_aggregate(Arena *arena, PlanNode *group, Aggregate aggregate)
{
    APPEND(arena, &group->aggregates, aggregate);
    APPEND(arena, &group->columns, aggregate.result);
}

/* The merged column of one partial of `whole`, which is the whole's own if that is all it takes. */
static const Expr *merged_partial(TwoStages *stages, const Aggregate *whole, AggregateKind kind)
{
    PhysicalPlan *plan = stages->plan;
    uint32_t key[] = {kind, kind == AGGREGATE_COUNT_ROWS ? 0 : whole->argument};
    MapEntry *entry = map_entry(&stages->merged, (Bytes){(const uint8_t *)key, sizeof key});
    if (entry->value)
        return entry->value;

    Type type = type_of(aggregate_result_type(kind, argument_type(plan, whole)));
    ColumnId partial = plan_new_column(plan, "partial", type);
    ColumnId merged =
        kind == whole->kind ? whole->result : plan_new_column(plan, aggregate_name(kind), type);
    add_aggregate(plan->arena, stages->local,
                  (Aggregate){.kind = kind, .argument = whole->argument, .result = partial});
    add_aggregate(
        plan->arena, stages->final,
        (Aggregate){.kind = merger_of(kind, type.id), .argument = partial, .result = merged});
    entry->value = (void *)plan_column_expr(plan, merged);
    return entry->value;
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
    TwoStages stages = {.plan = plan, .merged = {.arena = plan->arena}};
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
