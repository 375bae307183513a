#include "dist/plan/core_specs.h"

#include "dist/exec/processors.h"
#include "runtime/message.h"
#include "sql/catalog/keys.h"
#include "sql/types/encoding.h"

typedef void CoreWriter(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core);

/* Where each of `wanted` is among `columns`. */
static IndexList positions_of(const PhysicalPlan *plan, ColumnList columns, ColumnList wanted)
{
    IndexList positions = LIST_COPY(plan->arena, wanted);
    EACH(position, positions)
        *position = column_position(columns, *position);
    return positions;
}

SortKeySpec **ordering_spec_of(const PhysicalPlan *plan, ColumnList columns, Ordering ordering)
{
    Ordering by_position = LIST_COPY(plan->arena, ordering);
    EACH(key, by_position)
        key->column = column_position(columns, key->column);
    return ordering_to_spec(plan->arena, by_position);
}

IndexList type_ids_of(const PhysicalPlan *plan, ColumnList columns)
{
    IndexList types = LIST_COPY(plan->arena, columns);
    EACH(type, types)
        *type = plan->query.columns.items[*type].type.id;
    return types;
}

typedef struct Renumbering {
    Arena *arena;
    ColumnList columns;
} Renumbering;

static const Expr *column_to_position(void *context, const Expr *expr)
{
    const Renumbering *renumbering = context;
    if (expr->kind != EXPR_COLUMN)
        return expr;
    uint32_t position = column_position(renumbering->columns, expr->index);
    return expr_column(renumbering->arena, expr->type, position);
}

static ExprSpec *expr_spec_of(const PhysicalPlan *plan, ColumnList columns, const Expr *expr)
{
    if (!expr)
        return NULL;
    Renumbering renumbering = {plan->arena, columns};
    return expr_to_spec(plan->arena,
                        expr_rewrite(plan->arena, expr, column_to_position, &renumbering));
}

PostProcessSpec *post_process_spec_of(const PhysicalPlan *plan, const PlanStage *stage)
{
    PostProcessSpec *post = NEW_MESSAGE(plan->arena, post_process_spec);
    post->filter = expr_spec_of(plan, stage->core_columns, stage->filter);
    post->offset = (uint64_t)stage->offset;
    post->has_limit = stage->limit != NO_LIMIT;
    post->limit = post->has_limit ? (uint64_t)stage->limit : 0;
    post->has_renders = stage_renders(stage);
    if (!post->has_renders)
        return post;
    EACH(render, stage->renders)
        MESSAGE_APPEND(plan->arena, post, renders,
                       expr_spec_of(plan, stage->core_columns, *render));
    return post;
}

static const Processor *producer_of(const Processor *processor, size_t input)
{
    return processor->inputs.items[input].streams.items[0]->from;
}

static ColumnList input_columns(const Processor *processor, size_t input)
{
    return producer_of(processor, input)->stage->columns;
}

static void write_noop(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    (void)processor;
    core->noop = NEW_MESSAGE(plan->arena, noop_spec);
}

static void write_table_reader(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *scan = processor->stage->logical;
    TableReaderSpec *reader = core->table_reader = NEW_MESSAGE(plan->arena, table_reader_spec);
    reader->fetch = fetch_spec_for(plan->arena, scan->table, scan->index, scan->table_columns);
    reader->limit_hint = processor->stage->limit_hint;
    reader->is_reverse = scan->is_reverse;
    EACH(span, processor->spans) {
        SpanSpec *spec = NEW_MESSAGE(plan->arena, span_spec);
        spec->start = bytes_to_field(span->start);
        spec->end = bytes_to_field(span->end);
        MESSAGE_APPEND(plan->arena, reader, spans, spec);
    }
}

/* `keys` are among `columns`, and stand for the first of the index's key columns. */
static IndexJoinerSpec *lookup_spec_of(const PhysicalPlan *plan, const TableDescriptor *table,
                                       const IndexDescriptor *index, IndexList fetched,
                                       ColumnList columns, ColumnList keys)
{
    Ordering key = LIST_COPY(plan->arena, index->keys);
    key.count = keys.count;
    for (size_t i = 0; i < key.count; i++)
        key.items[i].column = keys.items[i];

    IndexJoinerSpec *spec = NEW_MESSAGE(plan->arena, index_joiner_spec);
    spec->fetch = fetch_spec_for(plan->arena, table, index, fetched);
    spec->key_prefix = bytes_to_field(index_span(plan->arena, table, index).start);
    spec->key = ordering_spec_of(plan, columns, key);
    spec->n_key = key.count;
    return spec;
}

static void write_index_joiner(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *join = processor->stage->logical;
    core->index_joiner = lookup_spec_of(plan, join->table, join->index, join->table_columns,
                                        input_columns(processor, 0), join->keys);
}

static void write_values(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *node = processor->stage->logical;
    ValuesSpec *values = core->values = NEW_MESSAGE(plan->arena, values_spec);
    SET_REPEATED(values, types, type_ids_of(plan, node->columns));
    values->row_count = node->rows.count;
    EACH(row, node->rows) {
        EACH(cell, *row)
            MESSAGE_APPEND(plan->arena, values, cells, expr_to_spec(plan->arena, *cell));
    }
}

static AggregateSpec *aggregate_spec_of(const PhysicalPlan *plan, ColumnList input,
                                        const Aggregate *aggregate)
{
    AggregateSpec *spec = NEW_MESSAGE(plan->arena, aggregate_spec);
    spec->kind = aggregate->kind;
    SET_REPEATED(spec, arguments, positions_of(plan, input, aggregate->arguments));
    spec->distinct = aggregate->is_distinct;
    spec->has_filter = aggregate->has_filter;
    spec->filter = aggregate->has_filter ? column_position(input, aggregate->filter) : 0;
    spec->ordering = ordering_spec_of(plan, input, aggregate->ordering);
    spec->n_ordering = aggregate->ordering.count;
    return spec;
}

static IndexList presorted_positions(const PhysicalPlan *plan, ColumnList input,
                                     const PlanNode *node)
{
    ColumnList presorted = {0};
    EACH(key, node->input_ordering)
        APPEND(plan->arena, &presorted, key->column);
    return positions_of(plan, input, presorted);
}

static void write_aggregator(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *group = processor->stage->logical;
    ColumnList input = input_columns(processor, 0);
    AggregatorSpec *aggregator = core->aggregator = NEW_MESSAGE(plan->arena, aggregator_spec);
    SET_REPEATED(aggregator, keys, positions_of(plan, input, group->keys));
    aggregator->is_streaming =
        group->kind == PLAN_STREAM_GROUP && group->input_ordering.count == group->keys.count;
    if (group->kind == PLAN_STREAM_GROUP && !aggregator->is_streaming)
        SET_REPEATED(aggregator, presorted, presorted_positions(plan, input, group));
    EACH(aggregate, group->aggregates)
        MESSAGE_APPEND(plan->arena, aggregator, aggregates,
                       aggregate_spec_of(plan, input, aggregate));
}

static FrameSpec *frame_spec_of(const PhysicalPlan *plan, ColumnList input, const Frame *frame)
{
    FrameSpec *spec = NEW_MESSAGE(plan->arena, frame_spec);
    spec->unit = frame->unit;
    spec->start = frame->edges[FRAME_START];
    spec->end = frame->edges[FRAME_END];
    spec->exclusion = frame->exclusion;
    if (frame_has_offset(frame, FRAME_START))
        spec->start_offset = column_position(input, frame->offsets[FRAME_START]);
    if (frame_has_offset(frame, FRAME_END))
        spec->end_offset = column_position(input, frame->offsets[FRAME_END]);
    return spec;
}

static void write_windower(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const Window *window = processor->stage->logical->window;
    ColumnList input = input_columns(processor, 0);
    WindowerSpec *windower = core->windower = NEW_MESSAGE(plan->arena, windower_spec);
    SET_REPEATED(windower, partition, positions_of(plan, input, window->partition));
    windower->ordering = ordering_spec_of(plan, input, window->ordering);
    windower->n_ordering = window->ordering.count;
    EACH(call, window->calls) {
        WindowCallSpec *spec = NEW_MESSAGE(plan->arena, window_call_spec);
        spec->kind = call->kind;
        spec->call = aggregate_spec_of(plan, input, &call->call);
        spec->frame = frame_spec_of(plan, input, &call->frame);
        MESSAGE_APPEND(plan->arena, windower, calls, spec);
    }
}

static void write_sorter(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *sort = processor->stage->logical;
    core->sorter = NEW_MESSAGE(plan->arena, sorter_spec);
    core->sorter->ordering = ordering_spec_of(plan, sort->columns, sort->ordering);
    core->sorter->n_ordering = sort->ordering.count;
    core->sorter->presorted = (uint32_t)sort->input_ordering.count;
}

static SubplanNodeSpec *subplan_spec_of(const PhysicalPlan *plan, const Processor *processor)
{
    SubplanNodeSpec *node = NEW_MESSAGE(plan->arena, subplan_node_spec);
    node->core = core_spec_of(plan, processor);
    node->post = post_process_spec_of(plan, processor->stage);
    for (size_t i = 0; i < processor->inputs.count; i++)
        MESSAGE_APPEND(plan->arena, node, inputs, subplan_spec_of(plan, producer_of(processor, i)));
    return node;
}

static SubplanSpec **subplan_specs_of(const PhysicalPlan *plan, const PlanStage *stage)
{
    SubplanSpec **specs = NEW_ARRAY(plan->arena, SubplanSpec *, stage->subplans.count);
    for (size_t i = 0; i < stage->subplans.count; i++) {
        specs[i] = NEW_MESSAGE(plan->arena, subplan_spec);
        specs[i]->subquery = stage->subplans.items[i].subquery;
        specs[i]->root = subplan_spec_of(plan, stage->subplans.items[i].root);
    }
    return specs;
}

static void write_apply(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    core->apply = NEW_MESSAGE(plan->arena, apply_spec);
    core->apply->subplans = subplan_specs_of(plan, processor->stage);
    core->apply->n_subplans = processor->stage->subplans.count;
}

static JoinSpec *keyless_join_spec_of(const PhysicalPlan *plan, const Processor *processor,
                                      ColumnList right)
{
    const PlanNode *join = processor->stage->logical;
    ColumnList left = input_columns(processor, LEFT_SIDE);
    ColumnList both = LIST_COPY(plan->arena, left);
    EACH(column, right)
        APPEND(plan->arena, &both, *column);

    JoinSpec *spec = NEW_MESSAGE(plan->arena, join_spec);
    spec->kind = join->join;
    spec->condition = expr_spec_of(plan, both, join->condition);
    spec->subplans = subplan_specs_of(plan, processor->stage);
    spec->n_subplans = processor->stage->subplans.count;
    return spec;
}

static JoinSpec *join_spec_of(const PhysicalPlan *plan, const Processor *processor)
{
    const PlanNode *join = processor->stage->logical;
    ColumnList right = input_columns(processor, RIGHT_SIDE);
    JoinSpec *spec = keyless_join_spec_of(plan, processor, right);
    SET_REPEATED(spec, left_keys,
                 positions_of(plan, input_columns(processor, LEFT_SIDE), join->keys));
    SET_REPEATED(spec, right_keys, positions_of(plan, right, join->right_keys));
    return spec;
}

static void write_hash_joiner(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    core->hash_joiner = join_spec_of(plan, processor);
}

static void write_merge_joiner(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *join = processor->stage->logical;
    MergeJoinerSpec *joiner = core->merge_joiner = NEW_MESSAGE(plan->arena, merge_joiner_spec);
    joiner->join = join_spec_of(plan, processor);
    joiner->ordering = ordering_spec_of(plan, join->keys, join->input_ordering);
    joiner->n_ordering = join->input_ordering.count;
}

static void write_lookup_joiner(const PhysicalPlan *plan, const Processor *processor,
                                CoreSpec *core)
{
    const PlanNode *join = processor->stage->logical;
    const TableDescriptor *table = join->table;
    LookupJoinerSpec *joiner = core->lookup_joiner = NEW_MESSAGE(plan->arena, lookup_joiner_spec);
    joiner->join = keyless_join_spec_of(plan, processor, join->fetched);
    joiner->gathers_input = !processor->stage->is_limited;
    if (processor->stage->follows_entries) { /* PLAN-94 */
        joiner->primary = lookup_spec_of(plan, table, join->index, join->table_columns,
                                         input_columns(processor, 0), join->keys);
        return;
    }

    IndexList from_index = join->table_columns;
    if (!index_holds_columns(table, join->index, from_index)) {
        const IndexDescriptor *primary = table_primary_index(table);
        from_index = (IndexList){0};
        EACH(key, primary->keys)
            APPEND(plan->arena, &from_index, key->column);
        joiner->primary =
            lookup_spec_of(plan, table, primary, join->table_columns, from_index, from_index);
    }
    joiner->lookup = lookup_spec_of(plan, table, join->index, from_index,
                                    input_columns(processor, 0), join->keys);
}

static void write_replay(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    core->replay = NEW_MESSAGE(plan->arena, replay_spec);
    core->replay->input = processor->stage->replayed;
}

static void write_table_writer(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    static const TableWriterSpec__Kind kinds[] = {
        [WRITE_INSERT] = TABLE_WRITER_SPEC__KIND__INSERT,
        [WRITE_UPDATE] = TABLE_WRITER_SPEC__KIND__UPDATE,
        [WRITE_DELETE] = TABLE_WRITER_SPEC__KIND__DELETE,
        [WRITE_UPSERT] = TABLE_WRITER_SPEC__KIND__UPSERT,
    };
    const Write *write = processor->stage->logical->write;
    ColumnList input = input_columns(processor, 0);
    TableWriterSpec *writer = core->table_writer = NEW_MESSAGE(plan->arena, table_writer_spec);
    writer->kind = kinds[write->kind];
    writer->table = table_to_spec(plan->arena, write->table);
    SET_REPEATED(writer, old_row, positions_of(plan, input, write->old_row));
    SET_REPEATED(writer, new_row, positions_of(plan, input, write->new_row));
    SET_REPEATED(writer, proposed_row, positions_of(plan, input, write->proposed_row));
    SET_REPEATED(writer, conditions, positions_of(plan, input, write->conditions));
    SET_REPEATED(writer, arbiters, write->arbiters);
    writer->may_repeat_rows = write->may_repeat_rows;
}

static void write_union_all(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    (void)processor;
    core->union_all = NEW_MESSAGE(plan->arena, union_all_spec);
}

static void write_set_operation(const PhysicalPlan *plan, const Processor *processor,
                                CoreSpec *core)
{
    const PlanNode *node = processor->stage->logical;
    core->set_operation = NEW_MESSAGE(plan->arena, set_operation_spec);
    core->set_operation->is_except = node->set_operator == SET_EXCEPT;
    core->set_operation->is_all = node->is_all;
}

static void write_distinct(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *node = processor->stage->logical;
    core->distinct = NEW_MESSAGE(plan->arena, distinct_spec);
    SET_REPEATED(core->distinct, keys, positions_of(plan, node->columns, node->keys));
    SET_REPEATED(core->distinct, presorted, presorted_positions(plan, node->columns, node));
}

static void write_limiter(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *fetch = processor->stage->logical;
    LimiterSpec *limiter = core->limiter = NEW_MESSAGE(plan->arena, limiter_spec);
    limiter->offset = expr_to_spec(plan->arena, fetch->expressions.items[0]);
    limiter->limit = expr_to_spec(plan->arena, fetch->expressions.items[1]);
    SET_REPEATED(limiter, tie_columns, positions_of(plan, fetch->columns, fetch->keys));
    limiter->subplans = subplan_specs_of(plan, processor->stage);
    limiter->n_subplans = processor->stage->subplans.count;
}

static void write_project_set(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    core->project_set = NEW_MESSAGE(plan->arena, project_set_spec);
    EACH(call, processor->stage->logical->set_calls) {
        SetCallSpec *spec = NEW_MESSAGE(plan->arena, set_call_spec);
        spec->function = call->function;
        SET_REPEATED(spec, arguments,
                     positions_of(plan, input_columns(processor, 0), call->arguments));
        MESSAGE_APPEND(plan->arena, core->project_set, calls, spec);
    }
}

static RowsCallSpec *rows_call_spec_of(const PhysicalPlan *plan, const Processor *processor)
{
    const Expr *call = processor->stage->logical->expressions.items[0];
    RowsCallSpec *spec = NEW_MESSAGE(plan->arena, rows_call_spec);
    spec->subquery = call->index;
    EACH(value, call->arguments)
        MESSAGE_APPEND(plan->arena, spec, outer_values,
                       expr_spec_of(plan, input_columns(processor, 0), *value));
    return spec;
}

static void write_lateral_joiner(const PhysicalPlan *plan, const Processor *processor,
                                 CoreSpec *core)
{
    const PlanNode *node = processor->stage->logical;
    LateralJoinerSpec *joiner = core->lateral_joiner =
        NEW_MESSAGE(plan->arena, lateral_joiner_spec);
    joiner->call = rows_call_spec_of(plan, processor);
    joiner->is_left = node->join == JOIN_LEFT;
    joiner->condition = expr_spec_of(plan, node->columns, node->condition);
    joiner->subplans = subplan_specs_of(plan, processor->stage);
    joiner->n_subplans = processor->stage->subplans.count;
}

static void write_recursion(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *node = processor->stage->logical;
    RecursionSpec *recursion = core->recursion = NEW_MESSAGE(plan->arena, recursion_spec);
    recursion->call = rows_call_spec_of(plan, processor);
    recursion->work_table = node->work_table;
    recursion->is_all = node->is_all;
    recursion->subplans = subplan_specs_of(plan, processor->stage);
    recursion->n_subplans = processor->stage->subplans.count;
}

static void write_work_table(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    core->work_table = NEW_MESSAGE(plan->arena, work_table_spec);
    core->work_table->work_table = processor->stage->logical->work_table;
}

static CoreWriter *const core_writers[] = {
    [CORE_SPEC__CORE_NOOP] = write_noop,
    [CORE_SPEC__CORE_TABLE_READER] = write_table_reader,
    [CORE_SPEC__CORE_INDEX_JOINER] = write_index_joiner,
    [CORE_SPEC__CORE_VALUES] = write_values,
    [CORE_SPEC__CORE_HASH_JOINER] = write_hash_joiner,
    [CORE_SPEC__CORE_AGGREGATOR] = write_aggregator,
    [CORE_SPEC__CORE_SORTER] = write_sorter,
    [CORE_SPEC__CORE_APPLY] = write_apply,
    [CORE_SPEC__CORE_REPLAY] = write_replay,
    [CORE_SPEC__CORE_TABLE_WRITER] = write_table_writer,
    [CORE_SPEC__CORE_WINDOWER] = write_windower,
    [CORE_SPEC__CORE_MERGE_JOINER] = write_merge_joiner,
    [CORE_SPEC__CORE_LOOKUP_JOINER] = write_lookup_joiner,
    [CORE_SPEC__CORE_UNION_ALL] = write_union_all,
    [CORE_SPEC__CORE_SET_OPERATION] = write_set_operation,
    [CORE_SPEC__CORE_DISTINCT] = write_distinct,
    [CORE_SPEC__CORE_LIMITER] = write_limiter,
    [CORE_SPEC__CORE_PROJECT_SET] = write_project_set,
    [CORE_SPEC__CORE_LATERAL_JOINER] = write_lateral_joiner,
    [CORE_SPEC__CORE_RECURSION] = write_recursion,
    [CORE_SPEC__CORE_WORK_TABLE] = write_work_table,
};

CoreSpec *core_spec_of(const PhysicalPlan *plan, const Processor *processor)
{
    CoreSpec *core = NEW_MESSAGE(plan->arena, core_spec);
    core->core_case = processor->stage->core;
    core_writers[core->core_case](plan, processor, core);
    return core;
}
