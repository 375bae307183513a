/* Places a group node: partial aggregates beside the data, and their merging. */
#include "base/map.h"
#include "dist/plan/exchange.h"
#include "runtime/bug.h"
#include "runtime/reach.h"
#include "sql/opt/columns.h"

enum {
    MOST_PARTIALS = 2,
    FEWEST_ROWS_THAT_MAY_SPILL = 100000,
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

static bool has_partials(const PhysicalPlan *plan, const Aggregate *aggregate)
{
    bool loses_precision =
        aggregate->kind == AGGREGATE_AVG &&
        plan->query.columns.items[aggregate->arguments.items[0]].type.id == TYPE_REAL;
    return aggregate->ordering.count == 0 && aggregate_splits[aggregate->kind].partial_count > 0 &&
           !loses_precision;
}

static size_t count_distinct(AggregateList aggregates)
{
    size_t count = 0;
    EACH(aggregate, aggregates)
        count += aggregate->is_distinct;
    return count;
}

static bool are_all_distinct(const Planner *planner, AggregateList aggregates)
{
    EACH(aggregate, aggregates) {
        if (!aggregate->is_distinct)
            return false;
        if (!has_partials(planner->plan, aggregate) && bug_is_on(planner->runtime, "K08"))
            break;
    }
    return true;
}

/* PLAN-11, PLAN-33. A first stage that has more keys than the node keeps no order. */
static bool can_split(const Planner *planner, const PlanNode *group)
{
    EACH(aggregate, group->aggregates) {
        if (!aggregate->is_distinct && !has_partials(planner->plan, aggregate))
            return false;
    }
    size_t distinct_count = count_distinct(group->aggregates);
    return distinct_count == 0 || (!are_all_distinct(planner, group->aggregates) &&
                                   !planner->options.is_classic && group->ordering.count == 0);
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
    node->input_ordering = group->input_ordering;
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

/* PLAN-33: the first stage keeps each set of values that a DISTINCT aggregate reads. */
static void add_distinct_keys(Arena *arena, PlanNode *local, AggregateList aggregates)
{
    local->keys = LIST_COPY(arena, local->keys);
    EACH(aggregate, aggregates) {
        IndexList inputs =
            aggregate->is_distinct ? aggregate_inputs(arena, aggregate) : (IndexList){0};
        EACH(input, inputs) {
            if (list_has_index(local->keys, *input))
                continue;
            PROBE("planner/distinct-beside-partials");
            APPEND(arena, &local->keys, *input);
            APPEND(arena, &local->columns, *input);
            local->kind = PLAN_GROUP;
        }
    }
}

/* A first stage with keys gives no row for no rows, and the sum of no counts is null. */
static const Expr *zero_if_null(Arena *arena, const Expr *count)
{
    Expr coalesce = {.kind = EXPR_COALESCE, .type = count->type};
    APPEND(arena, &coalesce.arguments, count);
    APPEND(arena, &coalesce.arguments, expr_constant(arena, count->type, (Value){0}));
    return expr_new(arena, coalesce);
}

static const Expr *split_aggregate(TwoStages *stages, const Aggregate *whole)
{
    if (whole->is_distinct)
        return add_aggregate(stages, stages->final, *whole, NULL);
    const Split *split = &aggregate_splits[whole->kind];
    const Expr *merged[MOST_PARTIALS] = {0};
    for (size_t i = 0; i < split->partial_count; i++)
        merged[i] = merged_partial(stages, whole, split->partials[i]);
    if (aggregate_is_count(whole->kind) && stages->final->keys.count == 0 &&
        stages->local->keys.count > 0)
        return zero_if_null(stages->plan->arena, merged[0]);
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
    add_distinct_keys(plan->arena, stages.local, group->aggregates);
    EACH(key, group->keys)
        APPEND(plan->arena, &stages.renders, plan_column_expr(plan, *key));
    EACH(aggregate, group->aggregates)
        APPEND(plan->arena, &stages.renders, split_aggregate(&stages, aggregate));
    return stages;
}

/* PLAN-12, PLAN-30: merging is worth its waits only if the parent needs the order. */
static Streams plan_final_stage(Planner *planner, Streams input, const PlanNode *group)
{
    PlanNode *final = arena_copy(planner->arena, group, sizeof *group);
    PROBE_IF(final->ordering.count > 0, "planner/ordered-final-stage");
    if (final->ordering.count == 0) {
        if (!bug_is_on(planner->runtime, "K06"))
            final->kind = PLAN_GROUP;
        input.ordering = (Ordering){0};
    }
    PlanStage *stage = stage_of_node(planner->plan, CORE_SPEC__CORE_AGGREGATOR, final);
    return final->aggregates.count == 0 ? plan_distinct_stage(planner, stage, input, final->keys)
                                        : plan_grouped_stage(planner, stage, input, final->keys);
}

static Streams plan_two_stages(Planner *planner, Streams input, const PlanNode *group)
{
    PhysicalPlan *plan = planner->plan;
    TwoStages stages = split_group(plan, group);
    PlanStage *local = stage_of_node(plan, CORE_SPEC__CORE_AGGREGATOR, stages.local);
    Streams partials = plan_per_stream_stage(plan, local, input);
    partials.ordering = group->input_ordering;
    if (stages.local->keys.count == group->keys.count)
        partials.rows = MIN(input.rows, group->estimated_rows * (double)input.processors.count);
    return plan_render(plan, plan_final_stage(planner, partials, stages.final), stages.renders,
                       group->columns);
}

static ColumnList columns_read(Arena *arena, Streams input, const PlanNode *group)
{
    Bitset read = columns_read_by_grouping(arena, group->keys, group->aggregates);
    return columns_kept(arena, input.stage->columns,
                        columns_with_ordering(arena, read, input.ordering));
}

/* MEMORY-24: these two leave out of their files what their post-process does not read. */
static Streams drop_unread_columns(const Planner *planner, Streams input, const PlanNode *group)
{
    bool spills_needed_columns = input.stage->core == CORE_SPEC__CORE_HASH_JOINER ||
                                 input.stage->core == CORE_SPEC__CORE_AGGREGATOR;
    if (!spills_needed_columns || input.rows < FEWEST_ROWS_THAT_MAY_SPILL ||
        stage_renders(input.stage) || planner->options.is_classic)
        return input;
    return plan_project(planner->plan, input, columns_read(planner->arena, input, group));
}

/* PLAN-33: sends the rows themselves, but none twice if no aggregate would count it twice. */
static Streams plan_one_stage(Planner *planner, Streams input, const PlanNode *group)
{
    Arena *arena = planner->arena;
    ColumnList columns = columns_read(arena, input, group);
    Streams rows = plan_project(planner->plan, input, columns);
    if (are_all_distinct(planner, group->aggregates))
        rows = plan_early_distinct(planner->plan, rows, columns, columns);
    return plan_final_stage(planner, rows, group);
}

Error *plan_group(Planner *planner, const PlanNode *group, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    *streams = drop_unread_columns(planner, *streams, group);
    if (leaves_grouped(planner, *streams, group->keys))
        *streams = plan_per_stream_stage(
            plan, stage_of_node(plan, CORE_SPEC__CORE_AGGREGATOR, group), *streams);
    else if (can_split(planner, group))
        *streams = plan_two_stages(planner, *streams, group);
    else
        *streams = plan_one_stage(planner, *streams, group);
    return NULL;
}
