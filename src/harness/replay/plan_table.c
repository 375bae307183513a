#include "harness/replay/plan_table.h"

#include <inttypes.h>
#include <string.h>

#include "harness/trace/display.h"

enum {
    MOST_ROWS = 8,
    MOST_PROCESSORS_IN_A_ROW = 5,
    MOST_STREAMS = 3,
    LONGEST_TEXT = 116,
    LONGEST_SPANS = 24,
    WIDEST_TEXT_COLUMN = 56,
};

/* The processors of one stage. */
typedef struct Row {
    const PlannedProcessor *first;
    size_t count;
    const char *text;
} Row;

typedef LIST(Row) RowList;

/* Of a reader, with the blank before them; else empty. They are all that sets it apart. */
static Bytes spans_of(const PlannedProcessor *processor)
{
    const char *text = processor->text;
    const char *start = strncmp(text, "scan ", strlen("scan ")) ? NULL : strstr(text, ") [");
    start = start ? start + 1 : text + strlen(text);
    return (Bytes){(const uint8_t *)start, strcspn(start, "\n")};
}

static const char *text_of_stage(Arena *arena, const PlannedProcessor *processor)
{
    Bytes spans = spans_of(processor);
    Buffer line = {.arena = arena};
    for (const uint8_t *next = (const uint8_t *)processor->text; *next; next++) {
        if (*next == '\n')
            buffer_append_byte(&line, ';');
        if (next < spans.data || next >= spans.data + spans.size)
            buffer_append_byte(&line, *next);
    }
    return display_line(arena, buffer_bytes(&line), LONGEST_TEXT);
}

static RowList rows_of(Arena *arena, const PlanRun *plan)
{
    RowList rows = {0};
    EACH(processor, plan->processors) {
        if (rows.count > 0 && LAST(rows).first->stage == processor->stage)
            LAST(rows).count++;
        else
            APPEND(arena, &rows, {processor, 1, text_of_stage(arena, processor)});
    }
    return rows;
}

static const char *fates_of(Arena *arena, const Row *row)
{
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < MIN(row->count, MOST_PROCESSORS_IN_A_ROW); i++) {
        const PlannedProcessor *processor = &row->first[i];
        const char *spans = display_line(arena, spans_of(processor), LONGEST_SPANS);
        buffer_format(&text, "%sp%u@n%u %s%s%s", i > 0 ? "; " : "", processor->id, processor->node,
                      spans, *spans ? " " : "", processor_fate(arena, processor));
    }
    if (row->count > MOST_PROCESSORS_IN_A_ROW)
        buffer_format(&text, "; and %zu more", row->count - MOST_PROCESSORS_IN_A_ROW);
    return buffer_text(&text);
}

static void append_row(Buffer *out, const Row *row, int width)
{
    const char *fates = fates_of(out->arena, row);
    if (strlen(row->text) > (size_t)width || (size_t)width + strlen(fates) > LONGEST_TEXT)
        buffer_format(out, "  %s\n      %s\n", row->text, fates);
    else
        buffer_format(out, "  %-*s  %s\n", width, row->text, fates);
}

static void append_streams(Buffer *out, const PlanRun *plan)
{
    size_t count = 0;
    EACH(stream, plan->streams) {
        const char *trouble = stream_trouble(out->arena, plan, stream);
        if (trouble && count++ < MOST_STREAMS)
            buffer_format(out, "  stream %u, p%u@n%u to p%u@n%u: %s\n", stream->id, stream->from,
                          plan_run_processor(plan, stream->from)->node, stream->to,
                          plan_run_processor(plan, stream->to)->node, trouble);
    }
    if (count > MOST_STREAMS)
        buffer_format(out, "  ... and %zu more\n", count - MOST_STREAMS);
}

void plan_table_format(Buffer *out, const PlanRun *plan)
{
    const Event *start = plan->start->event;
    buffer_format(out, "\nplan of flow %" PRId64 ", begun by n%u at #%" PRIu64, plan->start->flow,
                  start->node, start->id);
    if (!plan->finish)
        buffer_append_text(out, ", which never ended");
    else if (!event_says(plan->finish->event, "sqlstate", "00000"))
        buffer_format(out, ", which failed with %.*s",
                      BYTES_ARGUMENTS(event_bytes(plan->finish->event, "sqlstate")));
    buffer_append_text(out, ":\n");

    RowList rows = rows_of(out->arena, plan);
    size_t width = 0;
    EACH(row, rows)
        width = strlen(row->text) > WIDEST_TEXT_COLUMN ? width : MAX(width, strlen(row->text));
    size_t first = rows.count - MIN(rows.count, MOST_ROWS);
    if (first > 0)
        buffer_format(out, "  ... %zu earlier stages\n", first);
    for (size_t i = first; i < rows.count; i++)
        append_row(out, &rows.items[i], (int)width);
    append_streams(out, plan);
}
