/* Windows, and the other clauses of a call. */
#include "sql/parse/convert.h"

/* Positions of the bits in the library's `frame_options`. A start's is followed by the end's. */
enum {
    BIT_IS_STATED = 0,
    BIT_ROWS = 2,
    BIT_GROUPS = 3,
    BIT_CURRENT_ROW = 9,
    BIT_PRECEDING = 11,
    BIT_FOLLOWING = 13,
    BIT_EXCLUDE_CURRENT_ROW = 15,
    BIT_EXCLUDE_GROUP = 16,
    BIT_EXCLUDE_TIES = 17,
};

static bool has_option(const PgQuery__WindowDef *source, unsigned bit)
{
    return ((unsigned)source->frame_options >> bit) & 1U;
}

static EdgeKind convert_edge(const PgQuery__WindowDef *source, FrameSide side)
{
    if (has_option(source, BIT_CURRENT_ROW + side))
        return EDGE_CURRENT_ROW;
    if (has_option(source, BIT_PRECEDING + side))
        return EDGE_PRECEDING;
    return has_option(source, BIT_FOLLOWING + side) ? EDGE_FOLLOWING : EDGE_UNBOUNDED;
}

static Frame convert_frame(const PgQuery__WindowDef *source)
{
    Frame frame = {.edges = {convert_edge(source, FRAME_START), convert_edge(source, FRAME_END)}};
    if (has_option(source, BIT_ROWS))
        frame.unit = FRAME_ROWS;
    if (has_option(source, BIT_GROUPS))
        frame.unit = FRAME_GROUPS;
    if (has_option(source, BIT_EXCLUDE_CURRENT_ROW))
        frame.exclusion = EXCLUDE_CURRENT_ROW;
    if (has_option(source, BIT_EXCLUDE_GROUP))
        frame.exclusion = EXCLUDE_GROUP;
    if (has_option(source, BIT_EXCLUDE_TIES))
        frame.exclusion = EXCLUDE_TIES;
    return frame;
}

static Error *convert_window(Converter *converter, const PgQuery__WindowDef *source,
                             const WindowSyntax **result)
{
    WindowSyntax *window = NEW(converter->arena, WindowSyntax);
    *result = window;
    window->position = position_of(source->location);
    window->name = convert_optional_name(converter, source->name);
    window->base = convert_optional_name(converter, source->refname);
    window->has_frame = has_option(source, BIT_IS_STATED);
    window->frame = convert_frame(source);
    TRY(convert_expressions(converter, source->partition_clause, source->n_partition_clause,
                            &window->partition));
    TRY(convert_order(converter, source->order_clause, source->n_order_clause, &window->order_by));
    TRY(convert_expression(converter, source->start_offset, &window->offsets[FRAME_START]));
    return convert_expression(converter, source->end_offset, &window->offsets[FRAME_END]);
}

Error *convert_call_clauses(Converter *converter, const PgQuery__FuncCall *call, Syntax *syntax)
{
    syntax->is_within_group = call->agg_within_group;
    TRY(convert_order(converter, call->agg_order, call->n_agg_order, &syntax->order_by));
    TRY(convert_expression(converter, call->agg_filter, &syntax->filter));
    return call->over ? convert_window(converter, call->over, &syntax->over) : NULL;
}

Error *convert_window_clause(Converter *converter, const PgQuery__SelectStmt *source,
                             Select *select)
{
    for (size_t i = 0; i < source->n_window_clause; i++) {
        const WindowSyntax *window = NULL;
        TRY(convert_window(converter, source->window_clause[i]->window_def, &window));
        APPEND(converter->arena, &select->windows, window);
    }
    return NULL;
}
