#include "dist/plan/physical.h"

#include "dist/plan/subqueries.h"
#include "runtime/bug.h"

uint32_t column_position(ColumnList columns, ColumnId column)
{
    for (uint32_t position = 0; position < columns.count; position++) {
        if (columns.items[position] == column)
            return position;
    }
    UNREACHABLE();
}

ColumnId plan_new_column(PhysicalPlan *plan, const char *name, Type type)
{
    APPEND(plan->arena, &plan->query.columns, {.name = name, .type = type});
    return (ColumnId)plan->query.columns.count - 1;
}

const Expr *plan_column_expr(const PhysicalPlan *plan, ColumnId column)
{
    return expr_column(plan->arena, plan->query.columns.items[column].type, column);
}

static ExprList column_exprs(const PhysicalPlan *plan, ColumnList columns)
{
    ExprList expressions = {0};
    EACH(column, columns)
        APPEND(plan->arena, &expressions, plan_column_expr(plan, *column));
    return expressions;
}

PlanStage *stage_passing(PhysicalPlan *plan, CoreSpec__CoreCase core, ColumnList columns)
{
    PlanStage *stage = NEW(plan->arena, PlanStage);
    *stage =
        (PlanStage){.core = core, .core_columns = columns, .columns = columns, .limit = NO_LIMIT};
    stage->renders = column_exprs(plan, columns);
    plan->stage_count++;
    return stage;
}

PlanStage *stage_of_node(PhysicalPlan *plan, CoreSpec__CoreCase core, const PlanNode *logical)
{
    PlanStage *stage = stage_passing(plan, core, logical->columns);
    stage->logical = logical;
    return stage;
}

static bool is_column(const Expr *expr, ColumnId column)
{
    return expr->kind == EXPR_COLUMN && expr->index == column;
}

bool stage_renders(const PlanStage *stage)
{
    if (stage->renders.count != stage->core_columns.count)
        return true;
    for (size_t i = 0; i < stage->renders.count; i++) {
        if (!is_column(stage->renders.items[i], stage->core_columns.items[i]))
            return true;
    }
    return false;
}

NodeList streams_nodes(Arena *arena, Streams streams, NodeList nodes)
{
    EACH(processor, streams.processors) {
        if (!list_has_index(nodes, (*processor)->node))
            APPEND(arena, &nodes, (*processor)->node);
    }
    return nodes;
}

Streams streams_on(Streams streams, NodeId node)
{
    Streams local = {.stage = streams.stage, .ordering = streams.ordering};
    EACH(processor, streams.processors) {
        if ((*processor)->node == node)
            local.processors = (ProcessorList){.items = processor, .count = 1};
    }
    return local;
}

Bitset plan_nodes(const PhysicalPlan *plan)
{
    Bitset nodes = {0};
    EACH(processor, plan->processors)
        nodes = bitset_with(plan->arena, nodes, (*processor)->node);
    return nodes;
}

NodeId plan_gathering_node(const PhysicalPlan *plan, Streams streams)
{
    return streams.processors.count == 1 ? streams.processors.items[0]->node : plan->gateway;
}

Processor *plan_add_source(PhysicalPlan *plan, Streams *streams, NodeId node)
{
    Processor *processor = NEW(plan->arena, Processor);
    *processor = (Processor){.node = node, .stage = streams->stage};
    APPEND(plan->arena, &streams->processors, processor);
    if (!plan->is_in_subplan) {
        APPEND(plan->arena, &plan->processors, processor);
        processor->id = (uint32_t)plan->processors.count;
    }
    return processor;
}

/* Gives `consumer` one more input, with a stream from each of the producers. */
static void connect(PhysicalPlan *plan, ProcessorList producers, Ordering ordering,
                    Processor *consumer)
{
    Input input = {.ordering = producers.count > 1 ? ordering : (Ordering){0}}; /* PLAN-7 */
    EACH(producer, producers) {
        Stream *stream = NEW(plan->arena, Stream);
        *stream = (Stream){.from = *producer, .to = consumer};
        stream->id = plan->is_in_subplan ? 0 : ++plan->stream_count;
        APPEND(plan->arena, &(*producer)->outputs, stream);
        APPEND(plan->arena, &input.streams, stream);
    }
    APPEND(plan->arena, &consumer->inputs, input);
}

Streams plan_per_stream_stage(PhysicalPlan *plan, PlanStage *stage, Streams input)
{
    Streams output = input;
    output.stage = stage;
    output.processors = (ProcessorList){0};
    EACH(producer, input.processors) {
        Processor *consumer = plan_add_source(plan, &output, (*producer)->node);
        connect(plan, (ProcessorList){.items = producer, .count = 1}, input.ordering, consumer);
    }
    return output;
}

Streams plan_single_stage(PhysicalPlan *plan, PlanStage *stage, const Streams *inputs,
                          size_t input_count, NodeId node)
{
    Streams output = {.stage = stage, .ordering = inputs[0].ordering, .rows = inputs[0].rows};
    Processor *consumer = plan_add_source(plan, &output, node);
    for (size_t i = 0; i < input_count; i++) {
        connect(plan, inputs[i].processors, inputs[i].ordering, consumer);
        output.delay = MAX(output.delay, inputs[i].delay);
    }
    return output;
}

Streams plan_placed_stage(PhysicalPlan *plan, PlanStage *stage, const Streams *inputs,
                          size_t input_count, Placement placement)
{
    if (placement.nodes.count == 1) {
        Streams single =
            plan_single_stage(plan, stage, inputs, input_count, placement.nodes.items[0]);
        single.delay = placement.delay;
        return single;
    }

    Streams output = {.stage = stage,
                      .ordering = inputs[0].ordering,
                      .partitioning = placement.partitioning,
                      .rows = inputs[0].rows,
                      .delay = placement.delay};
    for (size_t i = 0; i < input_count; i++)
        inputs[i].stage->dispatch = placement.dispatches[i];
    EACH(node, placement.nodes) {
        Processor *consumer = plan_add_source(plan, &output, *node);
        for (size_t i = 0; i < input_count; i++) {
            bool stays = placement.dispatches[i].kind == ROUTER_SPEC__KIND__PASS_THROUGH;
            Streams producers = stays ? streams_on(inputs[i], *node) : inputs[i];
            ASSERT(producers.processors.count > 0);
            connect(plan, producers.processors, producers.ordering, consumer);
        }
    }
    return output;
}

static PlanStage *noop_after(PhysicalPlan *plan, Streams input)
{
    return stage_passing(plan, CORE_SPEC__CORE_NOOP, input.stage->columns);
}

Streams plan_gather(PhysicalPlan *plan, Streams input, NodeId node)
{
    if (input.processors.count == 1 && input.processors.items[0]->node == node)
        return input;
    return plan_single_stage(plan, noop_after(plan, input), &input, 1, node);
}

/* Whether some output column is not a column of the core, and so is hidden from a filter. */
static bool stage_computes(const PlanStage *stage)
{
    for (size_t i = 0; i < stage->renders.count; i++) {
        if (!is_column(stage->renders.items[i], stage->columns.items[i]))
            return true;
    }
    return false;
}

/* PLAN-5 */
Streams plan_filter(PhysicalPlan *plan, Streams input, const Expr *condition)
{
    if (stage_computes(input.stage) || input.stage->offset > 0 || input.stage->limit != NO_LIMIT)
        input = plan_per_stream_stage(plan, noop_after(plan, input), input);

    ExprList conditions = {0};
    if (input.stage->filter)
        APPEND(plan->arena, &conditions, input.stage->filter);
    APPEND(plan->arena, &conditions, condition);
    input.stage->filter = expr_and(plan->arena, conditions);
    return input;
}

static bool are_plain_columns(ExprList expressions)
{
    EACH(expr, expressions) {
        if ((*expr)->kind != EXPR_COLUMN)
            return false;
    }
    return true;
}

/* PLAN-5: such a stage's renders must be neither dropped, repeated nor spared any row. */
static bool stage_is_volatile(const PhysicalPlan *plan, const PlanStage *stage)
{
    EACH(render, stage->renders) {
        if (is_volatile_in(&plan->query, *render))
            return true;
    }
    return false;
}

static bool names_each_once(Arena *arena, ExprList expressions, ColumnList columns)
{
    Bitset named = {0};
    EACH(expr, expressions)
        named = bitset_with(arena, named, (*expr)->index);
    return expressions.count == columns.count && bitset_count(named) == columns.count;
}

/* PLAN-5 */
Streams plan_render(PhysicalPlan *plan, Streams input, ExprList expressions, ColumnList columns)
{
    if (stage_computes(input.stage) &&
        (!are_plain_columns(expressions) ||
         (stage_is_volatile(plan, input.stage) &&
          !names_each_once(plan->arena, expressions, input.stage->columns))))
        input = plan_per_stream_stage(plan, noop_after(plan, input), input);

    PlanStage *stage = input.stage;
    ExprList renders = LIST_COPY(plan->arena, expressions);
    EACH(render, renders) {
        if ((*render)->kind != EXPR_COLUMN)
            continue;
        size_t position = column_position(stage->columns, (*render)->index);
        ASSERT(stage->renders.items && position < stage->renders.count);
        *render = stage->renders.items[position];
    }
    stage->renders = renders;
    stage->columns = columns;
    return input;
}

Streams plan_project(PhysicalPlan *plan, Streams input, ColumnList columns)
{
    return plan_render(plan, input, column_exprs(plan, columns), columns);
}

static int64_t add_or_saturate(int64_t left, int64_t right)
{
    return left > INT64_MAX - right ? INT64_MAX : left + right;
}

/* PLAN-8: the new offset uses up rows of the limit that is already there. */
static void fold_limit(const PhysicalPlan *plan, PlanStage *stage, int64_t offset, int64_t limit)
{
    if (stage->limit != NO_LIMIT && !bug_is_on(plan->runtime, "K07"))
        stage->limit = MAX(stage->limit - offset, 0);
    stage->limit = MIN(stage->limit, limit);
    stage->offset = add_or_saturate(stage->offset, offset);
}

Streams plan_limit(PhysicalPlan *plan, Streams input, int64_t offset, int64_t limit)
{
    if (input.processors.count > 1) {
        fold_limit(plan, input.stage, 0, add_or_saturate(offset, limit));
        input = plan_gather(plan, input, plan_gathering_node(plan, input));
    }
    if (offset > 0 && stage_is_volatile(plan, input.stage))
        input = plan_per_stream_stage(plan, noop_after(plan, input), input);
    fold_limit(plan, input.stage, offset, limit);
    return input;
}
