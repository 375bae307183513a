/* Prints aggregates and windows, for bound statements and for plans. */
#include "sql/bind/bound.h"

typedef struct CallPrinter {
    const ColumnInfoList *columns;
    const Frame *frame;
} CallPrinter;

static void format_list(Buffer *out, const ColumnInfoList *columns, const char *prefix,
                        ColumnList list)
{
    EACH(column, list) {
        buffer_append_text(out, column == list.items ? prefix : ", ");
        column_format(columns, out, *column);
    }
}

static void format_call(Buffer *out, const ColumnInfoList *columns, const char *name,
                        const Aggregate *call)
{
    buffer_format(out, "%s(", name);
    format_list(out, columns, call->is_distinct ? "DISTINCT " : "", call->arguments);
    buffer_append_text(out, call->ordering.count > 0 ? " ORDER BY " : "");
    ordering_format(out, columns, call->ordering);
    buffer_append_byte(out, ')');
}

void aggregate_format(Buffer *out, const ColumnInfoList *columns, const Aggregate *aggregate)
{
    if (aggregate->kind == AGGREGATE_COUNT_ROWS)
        buffer_append_text(out, "count(*)");
    else
        format_call(out, columns, aggregate_name(aggregate->kind), aggregate);
    if (aggregate->has_filter) {
        buffer_append_text(out, " FILTER ");
        column_format(columns, out, aggregate->filter);
    }
}

static void write_offset(const void *context, Buffer *out, FrameSide side)
{
    const CallPrinter *printer = context;
    column_format(printer->columns, out, printer->frame->offsets[side]);
}

void window_format(Buffer *out, const ColumnInfoList *columns, const Window *window)
{
    buffer_append_text(out, "window");
    format_list(out, columns, " partition by ", window->partition);
    buffer_append_text(out, window->ordering.count > 0 ? " order by " : "");
    ordering_format(out, columns, window->ordering);
    EACH(call, window->calls) {
        buffer_append_text(out, call == window->calls.items ? ": " : ", ");
        column_format(columns, out, call->call.result);
        buffer_append_text(out, " := ");
        if (call->kind == WINDOW_AGGREGATE)
            aggregate_format(out, columns, &call->call);
        else
            format_call(out, columns, window_call_name(call), &call->call);
        frame_format(out, &call->frame, write_offset, &(CallPrinter){columns, &call->frame});
    }
}
