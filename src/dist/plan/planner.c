#include "dist/plan/planner.h"

#include "dist/plan/exchange.h"
#include "dist/plan/subqueries.h"
#include "dist/plan/traffic.h"
#include "runtime/reach.h"

enum {
    MOST_STAGES = 10000,
    WHIM_ODDS = 4
};

static Error *plan_node(Planner *planner, const PlanNode *node, Demand demand, Streams *streams);

Error *plan_input(Planner *planner, const PlanNode *parent, const PlanNode *input, Streams *streams)
{
    bool of_parent = planner->feeds_lookup;
    planner->feeds_lookup =
        input == parent->input && (of_parent || parent->kind == PLAN_LOOKUP_JOIN);
    TRY(plan_node(planner, input, demand_on_inputs(parent, planner->demand), streams));
    planner->feeds_lookup = of_parent;
    return NULL;
}

/* PLAN-47 */
bool planner_has_whim(Planner *planner)
{
    return planner->options.whim != 0 && random_below(&planner->whims, WHIM_ODDS) == 0;
}

/* PLAN-47, PLAN-91 */
bool planner_saves_rounds(Planner *planner)
{
    return planner->counts_rounds || (!planner->options.is_classic && planner_has_whim(planner));
}

/* PLAN-13 */
static Error *plan_values(Planner *planner, const PlanNode *values, Streams *streams)
{
    streams->stage = stage_of_node(planner->plan, CORE_SPEC__CORE_VALUES, values);
    plan_add_source(planner->plan, streams, planner->plan->gateway);
    return NULL;
}

/* PLAN-17: this part of a subplan runs once, as one more input of the apply. */
static Error *plan_replay(Planner *planner, const PlanNode *node, int64_t limit, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    StreamsList *apply_inputs = planner->apply_inputs;
    Streams kept = {0};
    plan->is_in_subplan = false;
    TRY(plan_node(planner, node, (Demand){0}, &kept));
    if (limit != NO_LIMIT)
        kept = plan_limit(plan, kept, 0, limit);
    plan->is_in_subplan = true;
    planner->apply_inputs = apply_inputs;

    *streams = (Streams){.ordering = node->ordering};
    streams->stage = stage_passing(plan, CORE_SPEC__CORE_REPLAY, node->columns);
    streams->stage->replayed = (uint32_t)apply_inputs->count;
    plan_add_source(plan, streams, plan->gateway);
    APPEND(planner->arena, apply_inputs, kept);
    return NULL;
}

/* PLAN-15 */
static int64_t rows_needed(ExprKind subquery)
{
    if (subquery == EXPR_EXISTS)
        return 1;
    return subquery == EXPR_SCALAR_SUBQUERY ? 2 : NO_LIMIT;
}

static Error *plan_subquery(Planner *planner, const SubqueryPlan *subquery, Streams *streams)
{
    if (planner->plan->is_in_subplan && !subquery->is_correlated) /* PLAN-93 */
        return plan_replay(planner, subquery->root, rows_needed(subquery->kind), streams);
    TRY(plan_node(planner, subquery->root, (Demand){0}, streams));
    if (subquery->kind == EXPR_ROWS)
        *streams = plan_project(planner->plan, *streams, subquery->columns);
    return NULL;
}

/* PLAN-17 */
Error *plan_subplans(Planner *planner, Bitset called, PlanStage *stage, StreamsList *inputs)
{
    PhysicalPlan *plan = planner->plan;
    bool is_nested = plan->is_in_subplan;
    if (!is_nested)
        planner->apply_inputs = inputs;

    plan->is_in_subplan = true;
    EACH_BIT(subquery, called) {
        Streams subplan = {0};
        TRY(plan_subquery(planner, &plan->query.subqueries.items[subquery], &subplan));
        APPEND(planner->arena, &stage->subplans, {subquery, subplan.processors.items[0]});
    }
    plan->is_in_subplan = is_nested;
    return NULL;
}

Error *plan_calling_stage(Planner *planner, const PlanNode *node, PlanStage *stage,
                          Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    StreamsList *inputs = NEW(planner->arena, StreamsList);
    APPEND(planner->arena, inputs, *streams);
    TRY(plan_subplans(planner, correlated_subqueries_of(planner->arena, node), stage, inputs));
    NodeId place = plan_gathering_node(plan, *streams);
    *streams = plan_single_stage(plan, stage, inputs->items, inputs->count, place);
    return NULL;
}

/* PLAN-93: the rows stay where they are, and each of their nodes gets those of the subqueries. */
static Error *plan_inner_subqueries(Planner *planner, Bitset called, Streams *streams)
{
    PROBE("planner/inner-subquery");
    Arena *arena = planner->arena;
    PlanStage *stage = stage_passing(planner->plan, CORE_SPEC__CORE_APPLY, streams->stage->columns);
    StreamsList *inputs = NEW(arena, StreamsList);
    APPEND(arena, inputs, *streams);
    TRY(plan_subplans(planner, called, stage, inputs));

    Placement placement =
        placement_on(arena, streams_nodes(arena, *streams, (NodeList){0}), inputs->count);
    placement.partitioning = streams->partitioning;
    placement.delay = streams->delay;
    for (size_t i = 1; i < inputs->count; i++) {
        placement.dispatches[i].kind = ROUTER_SPEC__KIND__MIRROR;
        placement.delay =
            MAX(placement.delay,
                traffic_delay(inputs->items[i], placement.dispatches[i], placement.nodes));
    }
    *streams = plan_placed_stage(planner->plan, stage, inputs->items, inputs->count, placement);
    return NULL;
}

/* PLAN-17: makes the last stage an apply, if the node's expressions need one. */
static Error *plan_apply(Planner *planner, const PlanNode *node, Streams *streams)
{
    Bitset inner = bitset_intersection(planner->arena, planner->inner_subqueries,
                                       uncorrelated_subqueries_of(planner->arena, node));
    if (!bitset_is_empty(inner))
        return plan_inner_subqueries(planner, inner, streams);
    if (bitset_is_empty(correlated_subqueries_of(planner->arena, node)))
        return NULL;
    PlanStage *stage = stage_passing(planner->plan, CORE_SPEC__CORE_APPLY, streams->stage->columns);
    return plan_calling_stage(planner, node, stage, streams);
}

static Error *plan_filter_node(Planner *planner, const PlanNode *filter, Streams *streams)
{
    TRY(plan_apply(planner, filter, streams));
    *streams = plan_filter(planner->plan, *streams, filter->condition);
    return NULL;
}

static Error *plan_render_node(Planner *planner, const PlanNode *render, Streams *streams)
{
    TRY(plan_apply(planner, render, streams));
    *streams = plan_render(planner->plan, *streams, render->expressions, render->columns);

    ColumnList originals = {0};
    ColumnList copies = {0};
    for (size_t i = 0; streams->partitioning.keys.count > 0 && i < render->columns.count; i++) {
        if (render->expressions.items[i]->kind == EXPR_COLUMN) {
            APPEND(planner->arena, &originals, render->expressions.items[i]->index);
            APPEND(planner->arena, &copies, render->columns.items[i]);
        }
    }
    streams->partitioning =
        partitioning_with_copies(planner->arena, streams->partitioning, originals, copies);
    return NULL;
}

/* WINDOW-15 */
static Error *plan_window(Planner *planner, const PlanNode *node, Streams *streams)
{
    PlanStage *stage = stage_of_node(planner->plan, CORE_SPEC__CORE_WINDOWER, node);
    ColumnList partition = node->window->partition;
    *streams = leaves_grouped(planner, *streams, partition)
                   ? plan_per_stream_stage(planner->plan, stage, *streams)
                   : plan_grouped_stage(planner, stage, *streams, partition);
    return NULL;
}

/* PLAN-7 */
static Error *plan_sort(Planner *planner, const PlanNode *sort, Streams *streams)
{
    PlanStage *stage = stage_of_node(planner->plan, CORE_SPEC__CORE_SORTER, sort);
    *streams = plan_per_stream_stage(planner->plan, stage, *streams);
    return NULL;
}

static Error *plan_limit_node(Planner *planner, const PlanNode *limit, Streams *streams)
{
    *streams = plan_limit(planner->plan, *streams, limit->offset, limit->limit);
    return NULL;
}

/* PLAN-7 */
static Error *plan_top_k(Planner *planner, const PlanNode *top, Streams *streams)
{
    PlanNode *sort = NEW(planner->arena, PlanNode);
    *sort = (PlanNode){.kind = PLAN_SORT, .columns = top->columns, .ordering = top->input_ordering};
    TRY(plan_sort(planner, sort, streams));
    streams->ordering = sort->ordering;
    return plan_limit_node(planner, top, streams);
}

/* QUERY-8 */
static Error *plan_fetch(Planner *planner, const PlanNode *fetch, Streams *streams)
{
    *streams = plan_project(planner->plan, *streams, fetch->columns);
    PlanStage *stage = stage_of_node(planner->plan, CORE_SPEC__CORE_LIMITER, fetch);
    return plan_calling_stage(planner, fetch, stage, streams);
}

/* PLAN-13 */
static Error *plan_write(Planner *planner, const PlanNode *write, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams rows = plan_project(plan, *streams, write->columns);
    PlanStage *stage = stage_of_node(plan, CORE_SPEC__CORE_TABLE_WRITER, write);
    *streams = plan_single_stage(plan, stage, &rows, 1, plan->gateway);
    return NULL;
}

static NodePlanner *const node_planners[PLAN_KIND_COUNT] = {
    [PLAN_SCAN] = plan_scan,
    [PLAN_INDEX_JOIN] = plan_lookup,
    [PLAN_VALUES] = plan_values,
    [PLAN_FILTER] = plan_filter_node,
    [PLAN_RENDER] = plan_render_node,
    [PLAN_HASH_JOIN] = plan_join,
    [PLAN_MERGE_JOIN] = plan_join,
    [PLAN_LOOKUP_JOIN] = plan_lookup,
    [PLAN_STREAM_GROUP] = plan_group,
    [PLAN_TOP_K] = plan_top_k,
    [PLAN_GROUP] = plan_group,
    [PLAN_WINDOW] = plan_window,
    [PLAN_SORT] = plan_sort,
    [PLAN_LIMIT] = plan_limit_node,
    [PLAN_WRITE] = plan_write,
    [PLAN_UNION_ALL] = plan_union_all,
    [PLAN_SET_OPERATION] = plan_set_operation,
    [PLAN_DISTINCT] = plan_distinct,
    [PLAN_FETCH] = plan_fetch,
    [PLAN_PROJECT_SET] = plan_project_set,
    [PLAN_LATERAL] = plan_lateral,
    [PLAN_RECURSION] = plan_recursion,
    [PLAN_WORK_TABLE] = plan_work_table,
};

static Error *plan_node(Planner *planner, const PlanNode *node, Demand demand, Streams *streams)
{
    if (planner->plan->is_in_subplan && !node->is_correlated)
        return plan_replay(planner, node, NO_LIMIT, streams);

    *streams = (Streams){0};
    Demand of_parent = planner->demand;
    planner->demand = demand;
    if (node->input)
        TRY(plan_input(planner, node, node->input, streams));
    TRY(node_planners[node->kind](planner, node, streams));
    planner->demand = of_parent;
    streams->ordering = node->ordering;
    streams->rows = node->estimated_rows;
    streams->partitioning =
        partitioning_within(planner->arena, streams->partitioning, node->columns);

    Bitset used = uncorrelated_subqueries_of(planner->arena, node);
    planner->used_subqueries = bitset_union(planner->arena, planner->used_subqueries, used);
    if (planner->plan->stage_count > MOST_STAGES) /* PLAN-18 */
        return error_new(planner->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                         "the plan has more than %d stages", MOST_STAGES);
    return NULL;
}

/* PLAN-14 */
static Error *plan_step(Planner planner, const QueryPlan *query, Step *step)
{
    const SubqueryPlan *subquery =
        step->subquery == MAIN_QUERY ? NULL : &query->subqueries.items[step->subquery];
    PhysicalPlan *plan = planner.plan = &step->plan;
    Streams streams = {0};
    TRY(subquery ? plan_subquery(&planner, subquery, &streams)
                 : plan_node(&planner, query->root, (Demand){0}, &streams));
    if (subquery)
        streams = plan_limit(plan, streams, 0, rows_needed(subquery->kind));
    streams = plan_gather(plan, streams, plan->gateway);
    if (!subquery)
        streams = plan_project(plan, streams, query->output);
    step->last = streams.stage;
    step->subqueries =
        bitset_difference(planner.arena, planner.used_subqueries, planner.inner_subqueries);
    return NULL;
}

/* PLAN-93 */
static Bitset choose_inner_subqueries(Planner planner, const QueryPlan *query,
                                      Recommendation verdicts)
{
    Bitset chosen = {0};
    if (!planner.is_distributed || kv_node_count(planner.kv) == 1)
        return chosen;
    Bitset possible = subqueries_of_one_filter(planner.arena, query);
    EACH_BIT(subquery, possible) {
        if (verdict_distributes(verdicts.subqueries[subquery].verdict, planner.options.mode) &&
            planner_saves_rounds(&planner))
            chosen = bitset_with(planner.arena, chosen, subquery);
    }
    return chosen;
}

Error *plan_query(Runtime *gateway, Kv *kv, Arena *arena, const QueryPlan *query,
                  PlannerOptions options, StepList *steps)
{
    Recommendation verdicts = recommend(arena, query, options.is_classic);
    Planner common = {
        .runtime = gateway,
        .kv = kv,
        .arena = arena,
        .options = options,
        .whims = {.seed = ~options.whim},
        .is_distributed = verdict_distributes(verdicts.main.verdict, options.mode),
        /* PLAN-91: `on` and `always` ask for work to be spread, and a guess could gather any
           amount. */
        .counts_rounds =
            options.mode == DISTRIBUTION_AUTO && !options.is_classic && sizes_are_known(query),
    };
    common.inner_subqueries = choose_inner_subqueries(common, query, verdicts);
    QueryPlan extended = *query;
    extended.columns = LIST_COPY(arena, query->columns);

    *steps = (StepList){0};
    for (uint32_t i = 0; i <= query->subqueries.count; i++) {
        bool is_main = i == query->subqueries.count;
        if (!is_main &&
            (query->subqueries.items[i].is_correlated || !query->subqueries.items[i].root ||
             bitset_contains(common.inner_subqueries, i)))
            continue;
        Step step = {.subquery = is_main ? MAIN_QUERY : i};
        step.plan = (PhysicalPlan){.arena = arena,
                                   .runtime = gateway,
                                   .gateway = runtime_node(gateway),
                                   .query = extended};
        Planner planner = common;
        planner.whims.seed = options.whim + i;
        planner.is_distributed &=
            is_main || verdict_distributes(verdicts.subqueries[i].verdict, options.mode);
        TRY(plan_step(planner, query, &step));
        extended = step.plan.query;
        APPEND(arena, steps, step);
    }
    return NULL;
}
