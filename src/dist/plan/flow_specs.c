#include "dist/plan/flow_specs.h"

#include "dist/plan/core_specs.h"
#include "runtime/message.h"

static StreamSpec *stream_spec_of(Arena *arena, const Stream *stream, const Processor *other_end)
{
    StreamSpec *spec = NEW_MESSAGE(arena, stream_spec);
    spec->id = stream->id;
    if (stream->from->node != stream->to->node) {
        spec->kind = STREAM_SPEC__KIND__REMOTE;
        spec->node = other_end->node;
    }
    return spec;
}

static InputSpec *input_spec_of(const PhysicalPlan *plan, const Input *input)
{
    ColumnList columns = input->streams.items[0]->from->stage->columns;
    InputSpec *spec = NEW_MESSAGE(plan->arena, input_spec);
    SET_REPEATED(spec, types, type_ids_of(plan, columns));
    spec->ordering = ordering_spec_of(plan, columns, input->ordering);
    spec->n_ordering = input->ordering.count;
    EACH(stream, input->streams)
        MESSAGE_APPEND(plan->arena, spec, streams,
                       stream_spec_of(plan->arena, *stream, (*stream)->from));
    return spec;
}

static uint32_t slot_of_node(const Processor *producer, NodeId node)
{
    for (uint32_t i = 0; i < producer->outputs.count; i++) {
        if (producer->outputs.items[i]->to->node == node)
            return i + 1;
    }
    UNREACHABLE();
}

/* The last route has no end, and so is the default. */
static RangeTable *range_table_of(const PhysicalPlan *plan, const Processor *processor)
{
    const Dispatch *dispatch = &processor->stage->dispatch;
    RangeTable *table = NEW_MESSAGE(plan->arena, range_table);
    table->columns = ordering_spec_of(plan, processor->stage->columns, dispatch->keys);
    table->n_columns = dispatch->keys.count;
    for (const Route *route = dispatch->routes.items; route != &LAST(dispatch->routes); route++) {
        RangeRoute *spec = NEW_MESSAGE(plan->arena, range_route);
        spec->start = bytes_to_field(route[0].start);
        spec->end = bytes_to_field(route[1].start);
        spec->slot = slot_of_node(processor, route->node);
        MESSAGE_APPEND(plan->arena, table, routes, spec);
    }
    table->default_slot = slot_of_node(processor, LAST(dispatch->routes).node);
    return table;
}

static RouterSpec *router_spec_of(const PhysicalPlan *plan, const Processor *processor)
{
    const PlanStage *stage = processor->stage;
    ASSERT(stage);
    RouterSpec *spec = NEW_MESSAGE(plan->arena, router_spec);
    spec->kind = stage->dispatch.kind;
    if (spec->kind == ROUTER_SPEC__KIND__RANGE) {
        spec->range_table = range_table_of(plan, processor);
    } else {
        EACH(key, stage->dispatch.keys)
            MESSAGE_APPEND(plan->arena, spec, hash_columns,
                           column_position(stage->columns, key->column));
    }
    EACH(key, stage->dispatch.hot_keys)
        MESSAGE_APPEND(plan->arena, spec, hot_keys, bytes_to_field(*key));
    EACH(stream, processor->outputs)
        MESSAGE_APPEND(plan->arena, spec, streams,
                       stream_spec_of(plan->arena, *stream, (*stream)->to));
    if (processor->outputs.count == 0) {
        StreamSpec *result = NEW_MESSAGE(plan->arena, stream_spec);
        result->kind = STREAM_SPEC__KIND__RESULT;
        MESSAGE_APPEND(plan->arena, spec, streams, result);
    }
    return spec;
}

static ProcessorSpec *processor_spec_of(const PhysicalPlan *plan, const Processor *processor,
                                        PostProcessSpec *post)
{
    ProcessorSpec *spec = NEW_MESSAGE(plan->arena, processor_spec);
    spec->id = processor->id;
    EACH(input, processor->inputs)
        MESSAGE_APPEND(plan->arena, spec, inputs, input_spec_of(plan, input));
    spec->core = core_spec_of(plan, processor);
    spec->post = post;
    spec->output = router_spec_of(plan, processor);
    return spec;
}

FlowSpecList flow_specs_of(const PhysicalPlan *plan)
{
    FlowSpecList flows = {0};
    Bitset nodes = plan_nodes(plan);
    EACH_BIT(node, nodes) {
        APPEND(plan->arena, &flows, NEW_MESSAGE(plan->arena, flow_spec));
        LAST(flows)->node = node;
    }

    /* The processors of a stage are neighbours, and share one post-process. */
    const PlanStage *stage = NULL;
    PostProcessSpec *post = NULL;
    EACH(processor, plan->processors) {
        if ((*processor)->stage != stage) {
            stage = (*processor)->stage;
            post = post_process_spec_of(plan, stage);
        }
        FlowSpec *flow = flow_of_node(flows, (*processor)->node);
        MESSAGE_APPEND(plan->arena, flow, processors, processor_spec_of(plan, *processor, post));
    }
    return flows;
}
