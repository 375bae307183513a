#include <inttypes.h>

#include "dist/plan/plan_printer.h"
#include "sql/types/encoding.h"

/* Under a processor, its details are indented this much further. */
enum {
    DETAIL_DEPTH = 2
};

static void start_line(const Printer *printer, size_t depth, const char *text)
{
    buffer_indent(printer->out, depth);
    buffer_append_text(printer->out, text);
}

static void end_line(const Printer *printer)
{
    buffer_append_byte(printer->out, '\n');
}

static void separate(const Printer *printer, size_t position)
{
    if (position > 0)
        buffer_append_text(printer->out, ", ");
}

static void print_column(const Printer *printer, ColumnId column)
{
    column_format(&printer->query->columns, printer->out, column);
}

static void print_expr(const Printer *printer, const Expr *expr)
{
    expr_format(printer->out, expr, column_format, &printer->query->columns);
}

static void print_core(const Printer *printer, const Processor *processor)
{
    const PlanStage *stage = processor->stage;
    if (stage->logical) {
        PlanNode share = *stage->logical;
        share.spans = processor->spans;
        share.is_constrained = true;
        plan_node_format(printer->out, printer->query, &share);
        if (stage->limit_hint > 0)
            buffer_format(printer->out, " expecting %" PRIu64, stage->limit_hint);
    } else if (stage->core == CORE_SPEC__CORE_REPLAY) {
        buffer_format(printer->out, "replay input %u", stage->replayed);
    } else {
        buffer_append_text(printer->out, stage->core == CORE_SPEC__CORE_APPLY ? "apply" : "no-op");
    }
    end_line(printer);
}

static void print_renders(const Printer *printer, const PlanStage *stage)
{
    if (stage->renders.count == 0)
        buffer_append_text(printer->out, "no columns");
    for (size_t i = 0; i < stage->renders.count; i++) {
        const Expr *render = stage->renders.items[i];
        separate(printer, i);
        print_expr(printer, render);
        if (render->kind != EXPR_COLUMN || render->index != stage->columns.items[i]) {
            buffer_append_text(printer->out, " AS ");
            print_column(printer, stage->columns.items[i]);
        }
    }
}

static void print_post_process(const Printer *printer, const PlanStage *stage, size_t depth)
{
    if (stage->filter) {
        start_line(printer, depth, "filter ");
        print_expr(printer, stage->filter);
        end_line(printer);
    }
    if (stage->offset > 0) {
        start_line(printer, depth, "offset ");
        buffer_format(printer->out, "%" PRId64 "\n", stage->offset);
    }
    if (stage->limit != NO_LIMIT) {
        start_line(printer, depth, "limit ");
        buffer_format(printer->out, "%" PRId64 "\n", stage->limit);
    }
    if (stage_renders(stage)) {
        start_line(printer, depth, "render ");
        print_renders(printer, stage);
        end_line(printer);
    }
}

/* The processors at the far ends, with the node of each that is elsewhere. */
static void print_streams(const Printer *printer, StreamList streams, const Processor *near_end)
{
    for (size_t i = 0; i < streams.count; i++) {
        const Stream *stream = streams.items[i];
        const Processor *far_end = stream->from == near_end ? stream->to : stream->from;
        separate(printer, i);
        buffer_format(printer->out, "p%u", far_end->id);
        if (far_end->node != near_end->node)
            buffer_format(printer->out, "@n%u", far_end->node);
    }
}

static void print_input(const Printer *printer, const Processor *processor, const Input *input,
                        size_t depth)
{
    start_line(printer, depth, "from ");
    print_streams(printer, input->streams, processor);
    if (input->ordering.count > 0) {
        buffer_append_text(printer->out, " merged by ");
        ordering_format(printer->out, &printer->query->columns, input->ordering);
    }
    end_line(printer);
}

static void print_dispatch(const Printer *printer, const Dispatch *dispatch)
{
    static const char *const manners[] = {
        [ROUTER_SPEC__KIND__PASS_THROUGH] = "",
        [ROUTER_SPEC__KIND__HASH] = " by hash of ",
        [ROUTER_SPEC__KIND__MIRROR] = " mirrored",
        [ROUTER_SPEC__KIND__RANGE] = " by range of ",
        [ROUTER_SPEC__KIND__HASH_SPREADING] = " by hash of ",
        [ROUTER_SPEC__KIND__HASH_MIRRORING] = " by hash of ",
    };
    buffer_append_text(printer->out, manners[dispatch->kind]);
    for (size_t i = 0; i < dispatch->keys.count; i++) {
        separate(printer, i);
        print_column(printer, dispatch->keys.items[i].column);
    }
    if (dispatch->hot_keys.count == 0)
        return;

    Arena *arena = printer->out->arena;
    bool spreads = dispatch->kind == ROUTER_SPEC__KIND__HASH_SPREADING;
    buffer_append_text(printer->out, spreads ? ", spreading " : ", mirroring ");
    for (size_t i = 0; i < dispatch->hot_keys.count; i++) {
        Bytes key = dispatch->hot_keys.items[i];
        Value value;
        separate(printer, i);
        if (key_decode(arena, &key, dispatch->hot_type.id, false, &value))
            print_expr(printer, expr_constant(arena, dispatch->hot_type, value));
    }
}

/* EXPLAIN-10 */
static void print_measurement(const Printer *printer, const Measurement *measurement)
{
    buffer_format(printer->out, "rows=%" PRIu64 " bytes=%" PRIu64, measurement->rows,
                  measurement->bytes);
    int64_t microseconds = measurement->nanoseconds / MICROSECONDS;
    if (printer->shows_times)
        buffer_format(printer->out, " time=%" PRId64 ".%03" PRId64 "ms", microseconds / 1000,
                      microseconds % 1000);
}

void print_stream_measurement(const Printer *printer, const Stream *stream)
{
    if (printer->of_streams && printer->of_streams[stream->id])
        print_measurement(printer, printer->of_streams[stream->id]);
}

static void print_output(const Printer *printer, const Processor *processor, size_t depth)
{
    start_line(printer, depth, processor->outputs.count > 0 ? "to " : "to the result");
    print_streams(printer, processor->outputs, processor);
    print_dispatch(printer, &processor->stage->dispatch);
    end_line(printer);
}

static void print_measurements(const Printer *printer, const Processor *processor, size_t depth,
                               bool wiring)
{
    if (!printer->of_processors || !printer->of_processors[processor->id])
        return;
    start_line(printer, depth, "gave ");
    print_measurement(printer, printer->of_processors[processor->id]);
    end_line(printer);
    for (size_t i = 0; wiring && i < processor->outputs.count; i++) {
        start_line(printer, depth, "sent ");
        print_streams(printer, (StreamList){.items = &processor->outputs.items[i], .count = 1},
                      processor);
        buffer_append_byte(printer->out, ' ');
        print_stream_measurement(printer, processor->outputs.items[i]);
        end_line(printer);
    }
}

static void print_subplans(const Printer *printer, const PlanStage *stage, size_t depth);

static void print_subplan_tree(const Printer *printer, const Processor *processor, size_t depth)
{
    buffer_indent(printer->out, depth);
    print_core(printer, processor);
    print_subplans(printer, processor->stage, depth + DETAIL_DEPTH);
    print_post_process(printer, processor->stage, depth + DETAIL_DEPTH);
    EACH(input, processor->inputs)
        print_subplan_tree(printer, input->streams.items[0]->from, depth + 1);
}

static void print_subplans(const Printer *printer, const PlanStage *stage, size_t depth)
{
    EACH(subplan, stage->subplans) {
        start_line(printer, depth, "subquery ");
        buffer_format(printer->out, "%u\n", subplan->subquery + 1);
        print_subplan_tree(printer, subplan->root, depth + 1);
    }
}

void print_processor(const Printer *printer, const Processor *processor, size_t depth, bool wiring)
{
    buffer_indent(printer->out, depth);
    buffer_format(printer->out, "p%-2u ", processor->id);
    print_core(printer, processor);
    EACH(input, processor->inputs) {
        if (wiring || input->ordering.count > 0)
            print_input(printer, processor, input, depth + DETAIL_DEPTH);
    }
    print_subplans(printer, processor->stage, depth + DETAIL_DEPTH);
    print_post_process(printer, processor->stage, depth + DETAIL_DEPTH);
    if (wiring || processor->outputs.count != 1)
        print_output(printer, processor, depth + DETAIL_DEPTH);
    print_measurements(printer, processor, depth + DETAIL_DEPTH, wiring);
}

static const Measurement **by_id(Arena *arena, Measurement *const *measurements, size_t count,
                                 size_t last_id)
{
    const Measurement **found = NEW_ARRAY(arena, const Measurement *, last_id + 1);
    for (size_t i = 0; i < count; i++) {
        if (measurements[i]->id <= last_id)
            found[measurements[i]->id] = measurements[i];
    }
    return found;
}

Printer printer_of_step(Buffer *out, const Step *step, bool shows_times)
{
    Printer printer = {.out = out, .query = &step->plan.query, .shows_times = shows_times};
    const FlowStatistics *measured = step->statistics;
    if (measured) {
        printer.of_processors = by_id(out->arena, measured->processors, measured->n_processors,
                                      step->plan.processors.count);
        printer.of_streams =
            by_id(out->arena, measured->streams, measured->n_streams, step->plan.stream_count);
    }
    return printer;
}

void processor_format_briefly(Buffer *out, const Step *step, const Processor *processor)
{
    const Printer printer = {.out = out, .query = &step->plan.query};
    print_core(&printer, processor);
    EACH(input, processor->inputs) {
        if (input->ordering.count == 0 || input->streams.count < 2)
            continue;
        buffer_append_text(out, "input merged by ");
        ordering_format(out, &printer.query->columns, input->ordering);
        end_line(&printer);
    }
    print_post_process(&printer, processor->stage, 0);
    if (processor->outputs.count > 1) {
        buffer_append_text(out, "output");
        print_dispatch(&printer, &processor->stage->dispatch);
        end_line(&printer);
    }
    out->size--;
}

static void print_plan(Printer printer, const PhysicalPlan *plan, size_t depth)
{
    Buffer *out = printer.out;
    Bitset nodes = plan_nodes(plan);
    EACH_BIT(node, nodes) {
        buffer_indent(out, depth);
        buffer_format(out, "n%u%s\n", node, node == plan->gateway ? " (gateway)" : "");
        EACH(processor, plan->processors) {
            if ((*processor)->node == node)
                print_processor(&printer, *processor, depth + 1, true);
        }
    }
}

/* EXPLAIN-8 */
void steps_format(Buffer *out, StepList steps, bool shows_times)
{
    bool has_headings = steps.count > 1;
    EACH(step, steps) {
        if (step->subquery != MAIN_QUERY)
            buffer_format(out, "subquery %u\n", step->subquery + 1);
        else if (has_headings)
            buffer_append_text(out, "main query\n");
        print_plan(printer_of_step(out, step, shows_times), &step->plan, has_headings ? 1 : 0);
    }
}
