/* Prints windows, and the other clauses of a call. */
#include "sql/parse/format.h"

static void write_offset(const void *context, Buffer *out, FrameSide side)
{
    const WindowSyntax *window = context;
    syntax_format(out, window->offsets[side]);
}

void window_syntax_format(Buffer *out, const WindowSyntax *window)
{
    Buffer parts = {.arena = out->arena}; /* each after a space */
    if (window->base) {
        buffer_append_byte(&parts, ' ');
        buffer_append_quoted(&parts, bytes_of_text(window->base), '"'); /* it may be "rows" */
    }
    for (size_t i = 0; i < window->partition.count; i++)
        format_clause(&parts, i > 0 ? ", " : " PARTITION BY ", window->partition.items[i]);
    order_format(&parts, " ORDER BY ", window->order_by);

    size_t size_without_frame = parts.size;
    frame_format(&parts, &window->frame, write_offset, window);
    if (window->has_frame && parts.size == size_without_frame)
        buffer_append_text(&parts, " RANGE UNBOUNDED PRECEDING");
    buffer_format(out, "(%s)", buffer_text(&parts) + (parts.size > 0));
}

void window_clause_format(Buffer *out, const Select *select)
{
    for (size_t i = 0; i < select->windows.count; i++) {
        format_optional_name(out, i > 0 ? ", " : " WINDOW ", select->windows.items[i]->name);
        buffer_append_text(out, " AS ");
        window_syntax_format(out, select->windows.items[i]);
    }
}

void call_clauses_format(Buffer *out, const Syntax *call)
{
    order_format(out, call->is_within_group ? ") WITHIN GROUP (ORDER BY " : " ORDER BY ",
                 call->order_by);
    format_clause(out, ") FILTER (WHERE ", call->filter);
    buffer_append_byte(out, ')');
    if (!call->over)
        return;
    buffer_append_text(out, " OVER ");
    if (call->over->name)
        identifier_format(out, call->over->name);
    else
        window_syntax_format(out, call->over);
}
