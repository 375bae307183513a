/* Physical plans in Graphviz's language (EXPLAIN-9). */
#include "dist/plan/plan_printer.h"
#include "sql/types/text.h"

enum {
    SHORT_LINE = 64, /* characters, after which a line ends at the next blank */
    LONGEST_LINE = 96
};

typedef struct Graph {
    Buffer *out;
    Printer printer; /* into a buffer of its own, since its text has to be quoted */
    size_t step;
} Graph;

static void append_escaped(Buffer *out, uint8_t byte)
{
    if (byte == '"' || byte == '\\')
        buffer_append_byte(out, '\\');
    if (byte == '&') /* which would start an entity */
        buffer_append_text(out, "&amp;");
    else
        buffer_append_byte(out, byte < ' ' || byte == 0x7f ? ' ' : byte);
}

/* Left-aligned lines, each a string of its own: Graphviz refuses long strings and wide boxes. */
static void append_label(Buffer *out, Bytes text)
{
    buffer_append_text(out, "label=\"");
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        bool starts_character = !continues_character(byte);
        bool is_full = width >= (byte == ' ' ? SHORT_LINE : LONGEST_LINE);
        if (byte == '\n' || (starts_character && is_full)) {
            buffer_append_text(out, i + 1 == text.size && byte == '\n' ? "\\l" : "\\l\" + \"");
            width = 0;
        }
        if (byte != '\n') {
            append_escaped(out, byte);
            width += starts_character;
        }
    }
    buffer_append_byte(out, '"');
}

static void append_printed_label(const Graph *graph)
{
    append_label(graph->out, buffer_bytes(graph->printer.out));
    graph->printer.out->size = 0;
}

static void append_node(const Graph *graph, const Step *step, NodeId node)
{
    Buffer *out = graph->out;
    buffer_format(out, "  subgraph cluster_%zu_n%u {\n    label=\"", graph->step, node);
    if (step->subquery != MAIN_QUERY)
        buffer_format(out, "subquery %u: ", step->subquery + 1);
    buffer_format(out, "n%u%s\"\n", node, node == step->plan.gateway ? " (gateway)" : "");
    EACH(processor, step->plan.processors) {
        if ((*processor)->node != node)
            continue;
        buffer_format(out, "    s%zu_p%u [", graph->step, (*processor)->id);
        print_processor(&graph->printer, *processor, 0, false);
        append_printed_label(graph);
        buffer_append_text(out, "]\n");
    }
    buffer_append_text(out, "  }\n");
}

static void append_stream(const Graph *graph, const Stream *stream)
{
    Buffer *out = graph->out;
    buffer_format(out, "  s%zu_p%u -> s%zu_p%u [style=%s", graph->step, stream->from->id,
                  graph->step, stream->to->id,
                  stream->from->node == stream->to->node ? "solid" : "dashed");
    print_stream_measurement(&graph->printer, stream);
    if (graph->printer.out->size > 0) {
        buffer_append_text(out, ", ");
        append_printed_label(graph);
    }
    buffer_append_text(out, "]\n");
}

void steps_format_graph(Buffer *out, StepList steps, bool shows_times, Bytes title)
{
    buffer_append_text(out, "digraph plan {\n"
                            "  graph [fontname=monospace, labeljust=l, labelloc=t, newrank=true]\n"
                            "  node [fontname=monospace, fontsize=10, shape=box, style=rounded]\n"
                            "  edge [fontname=monospace, fontsize=8]\n  ");
    append_label(out, title);
    buffer_append_byte(out, '\n');
    Buffer label = {.arena = out->arena};
    for (size_t i = 0; i < steps.count; i++) {
        const Step *step = &steps.items[i];
        Graph graph = {out, printer_of_step(&label, step, shows_times), i + 1};
        Bitset nodes = plan_nodes(&step->plan);
        EACH_BIT(node, nodes)
            append_node(&graph, step, node);
        EACH(processor, step->plan.processors) {
            EACH(stream, (*processor)->outputs)
                append_stream(&graph, *stream);
        }
    }
    buffer_append_text(out, "}\n");
}
