#include "sql/expr/window.h"

#include <string.h>

#include "sql/expr/function_table.h"

typedef struct WindowOverload {
    WindowKind kind;
    Function signature;
} WindowOverload;

/* WINDOW-1 */
static const WindowOverload overloads[] = {
    {WINDOW_ROW_NUMBER, NULLARY("row_number", BIGINT, NULL)},
    {WINDOW_RANK, NULLARY("rank", BIGINT, NULL)},
    {WINDOW_DENSE_RANK, NULLARY("dense_rank", BIGINT, NULL)},
    {WINDOW_PERCENT_RANK, NULLARY("percent_rank", DOUBLE, NULL)},
    {WINDOW_CUME_DIST, NULLARY("cume_dist", DOUBLE, NULL)},
    {WINDOW_NTILE, UNARY("ntile", INTEGER, INTEGER, NULL)},
    {WINDOW_LAG, UNARY("lag", ANYELEMENT, ANYELEMENT, NULL)},
    {WINDOW_LAG, BINARY("lag", ANYELEMENT, INTEGER, ANYELEMENT, NULL)},
    {WINDOW_LAG, TERNARY("lag", ANYCOMPATIBLE, INTEGER, ANYCOMPATIBLE, ANYCOMPATIBLE, NULL)},
    {WINDOW_LEAD, UNARY("lead", ANYELEMENT, ANYELEMENT, NULL)},
    {WINDOW_LEAD, BINARY("lead", ANYELEMENT, INTEGER, ANYELEMENT, NULL)},
    {WINDOW_LEAD, TERNARY("lead", ANYCOMPATIBLE, INTEGER, ANYCOMPATIBLE, ANYCOMPATIBLE, NULL)},
    {WINDOW_FIRST_VALUE, UNARY("first_value", ANYELEMENT, ANYELEMENT, NULL)},
    {WINDOW_LAST_VALUE, UNARY("last_value", ANYELEMENT, ANYELEMENT, NULL)},
    {WINDOW_NTH_VALUE, BINARY("nth_value", ANYELEMENT, INTEGER, ANYELEMENT, NULL)},
};

const char *window_call_name(const WindowCall *call)
{
    for (size_t i = 0; i < COUNT_OF(overloads); i++) {
        if (overloads[i].kind == call->kind)
            return overloads[i].signature.name;
    }
    return aggregate_name(call->call.kind);
}

bool window_named(const char *name, WindowKind *kind)
{
    for (size_t i = 0; i < COUNT_OF(overloads); i++) {
        if (strcmp(overloads[i].signature.name, name) == 0) {
            *kind = overloads[i].kind;
            return true;
        }
    }
    return false;
}

FunctionList window_overloads(Arena *arena, WindowKind kind)
{
    FunctionList signatures = {0};
    for (size_t i = 0; i < COUNT_OF(overloads); i++) {
        if (overloads[i].kind == kind)
            APPEND(arena, &signatures, &overloads[i].signature);
    }
    return signatures;
}

/* Every pseudo-type here stands for the type of the first argument. */
static TypeId result_for(const Function *signature, TypeIdList arguments)
{
    if (signature->parameter_count != arguments.count)
        return TYPE_UNKNOWN;
    TypeId first = arguments.count > 0 ? arguments.items[0] : TYPE_UNKNOWN;
    for (size_t i = 0; i < arguments.count; i++) {
        if (type_instance(signature->parameters[i], first) != arguments.items[i])
            return TYPE_UNKNOWN;
    }
    return type_instance(signature->result, first);
}

TypeId window_result_type(const WindowCall *call, TypeIdList arguments)
{
    if (call->kind == WINDOW_AGGREGATE)
        return aggregate_result_type(call->call.kind, arguments);
    TypeId result = TYPE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(overloads) && result == TYPE_UNKNOWN; i++) {
        if (overloads[i].kind == call->kind)
            result = result_for(&overloads[i].signature, arguments);
    }
    return result;
}

const char *frame_unit_name(FrameUnit unit)
{
    static const char *const names[FRAME_UNIT_COUNT] = {"RANGE", "ROWS", "GROUPS"};
    return names[unit];
}

/* WINDOW-6 */
TypeId frame_offset_type(FrameUnit unit, TypeId key)
{
    if (unit != FRAME_RANGE)
        return TYPE_BIGINT;
    if (type_category(key) == CATEGORY_NUMBER && !type_is_identifier(key))
        return type_widest_comparable(key);
    return key == TYPE_DATE || type_has_seconds(key) ? TYPE_INTERVAL : TYPE_UNKNOWN;
}

void frame_format(Buffer *out, const Frame *frame, OffsetWriter *write_offset, const void *context)
{
    static const char *const edges[FRAME_SIDE_COUNT][EDGE_KIND_COUNT] = {
        {"UNBOUNDED PRECEDING", "CURRENT ROW", " PRECEDING", " FOLLOWING"},
        {"UNBOUNDED FOLLOWING", "CURRENT ROW", " PRECEDING", " FOLLOWING"},
    };
    static const char *const exclusions[EXCLUSION_COUNT] = {"", " EXCLUDE CURRENT ROW",
                                                            " EXCLUDE GROUP", " EXCLUDE TIES"};
    if (memcmp(frame, &DEFAULT_FRAME, sizeof *frame) == 0)
        return;
    buffer_format(out, " %s", frame_unit_name(frame->unit));
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
        buffer_append_text(out, side == FRAME_START ? " BETWEEN " : " AND ");
        if (frame_has_offset(frame, side))
            write_offset(context, out, side);
        buffer_append_text(out, edges[side][frame->edges[side]]);
    }
    buffer_append_text(out, exclusions[frame->exclusion]);
}

IndexList window_inputs(Arena *arena, const Window *window)
{
    IndexList inputs = LIST_COPY(arena, window->partition);
    EACH(key, window->ordering)
        APPEND(arena, &inputs, key->column);
    EACH(call, window->calls) {
        IndexList own = aggregate_inputs(arena, &call->call);
        EACH(column, own)
            APPEND(arena, &inputs, *column);
        for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
            if (frame_has_offset(&call->frame, side))
                APPEND(arena, &inputs, call->frame.offsets[side]);
        }
    }
    return inputs;
}

Ordering window_sort_order(Arena *arena, const Window *window)
{
    Ordering order = {0};
    EACH(column, window->partition)
        APPEND(arena, &order, {.column = *column});
    EACH(key, window->ordering)
        APPEND(arena, &order, *key);
    return order;
}
