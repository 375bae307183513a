#include "dist/plan/core_specs.h"

#include "dist/exec/processors.h"
#include "runtime/message.h"
#include "sql/catalog/keys.h"
#include "sql/types/encoding.h"

typedef void CoreWriter(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core);

IndexList positions_of(const PhysicalPlan *plan, ColumnList columns, ColumnList wanted)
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
    EACH(span, processor->spans) {
        SpanSpec *spec = NEW_MESSAGE(plan->arena, span_spec);
        spec->start = bytes_to_field(span->start);
        spec->end = bytes_to_field(span->end);
        MESSAGE_APPEND(plan->arena, reader, spans, spec);
    }
}

static void write_index_joiner(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *join = processor->stage->logical;
    const IndexDescriptor *primary = &join->table->indexes.items[0];
    Ordering key = LIST_COPY(plan->arena, primary->keys);
    for (size_t i = 0; i < key.count; i++)
        key.items[i].column = join->keys.items[i];

    IndexJoinerSpec *joiner = core->index_joiner = NEW_MESSAGE(plan->arena, index_joiner_spec);
    joiner->fetch = fetch_spec_for(plan->arena, join->table, primary, join->table_columns);
    joiner->key_prefix = bytes_to_field(index_span(plan->arena, join->table, primary).start);
    joiner->key = ordering_spec_of(plan, input_columns(processor, 0), key);
    joiner->n_key = key.count;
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

static void write_hash_joiner(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    static const HashJoinerSpec__Kind kinds[] = {
        [JOIN_INNER] = HASH_JOINER_SPEC__KIND__INNER,
        [JOIN_LEFT] = HASH_JOINER_SPEC__KIND__LEFT,
        [JOIN_RIGHT] = HASH_JOINER_SPEC__KIND__RIGHT,
        [JOIN_FULL] = HASH_JOINER_SPEC__KIND__FULL,
    };
    const PlanNode *join = processor->stage->logical;
    HashJoinerSpec *joiner = core->hash_joiner = NEW_MESSAGE(plan->arena, hash_joiner_spec);
    joiner->kind = kinds[join->join];
    SET_REPEATED(joiner, left_keys, positions_of(plan, input_columns(processor, 0), join->keys));
    SET_REPEATED(joiner, right_keys,
                 positions_of(plan, input_columns(processor, 1), join->right_keys));
    joiner->condition = expr_spec_of(plan, join->columns, join->condition);
}

static void write_aggregator(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *group = processor->stage->logical;
    ColumnList input = input_columns(processor, 0);
    AggregatorSpec *aggregator = core->aggregator = NEW_MESSAGE(plan->arena, aggregator_spec);
    SET_REPEATED(aggregator, keys, positions_of(plan, input, group->keys));
    EACH(aggregate, group->aggregates) {
        AggregateSpec *spec = NEW_MESSAGE(plan->arena, aggregate_spec);
        spec->kind = aggregate->kind;
        spec->distinct = aggregate->is_distinct;
        if (aggregate->kind != AGGREGATE_COUNT_ROWS)
            spec->argument = column_position(input, aggregate->argument);
        MESSAGE_APPEND(plan->arena, aggregator, aggregates, spec);
    }
}

static void write_sorter(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    const PlanNode *sort = processor->stage->logical;
    core->sorter = NEW_MESSAGE(plan->arena, sorter_spec);
    core->sorter->ordering = ordering_spec_of(plan, sort->columns, sort->ordering);
    core->sorter->n_ordering = sort->ordering.count;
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

static void write_apply(const PhysicalPlan *plan, const Processor *processor, CoreSpec *core)
{
    core->apply = NEW_MESSAGE(plan->arena, apply_spec);
    EACH(subplan, processor->stage->subplans) {
        SubplanSpec *spec = NEW_MESSAGE(plan->arena, subplan_spec);
        spec->subquery = subplan->subquery;
        spec->root = subplan_spec_of(plan, subplan->root);
        MESSAGE_APPEND(plan->arena, core->apply, subplans, spec);
    }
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
    };
    const Write *write = processor->stage->logical->write;
    ColumnList input = input_columns(processor, 0);
    TableWriterSpec *writer = core->table_writer = NEW_MESSAGE(plan->arena, table_writer_spec);
    writer->kind = kinds[write->kind];
    writer->table = table_to_spec(plan->arena, write->table);
    SET_REPEATED(writer, old_row, positions_of(plan, input, write->old_row));
    SET_REPEATED(writer, new_row, positions_of(plan, input, write->new_row));
    writer->may_repeat_rows = write->may_repeat_rows;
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
};

CoreSpec *core_spec_of(const PhysicalPlan *plan, const Processor *processor)
{
    CoreSpec *core = NEW_MESSAGE(plan->arena, core_spec);
    core->core_case = processor->stage->core;
    core_writers[core->core_case](plan, processor, core);
    return core;
}
