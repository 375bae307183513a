/* Window functions and their frames. Columns are numbered as in a SortKey. */
#pragma once

#include "sql/expr/aggregate.h"

/* The numbers of all four enumerations are sent between nodes. */
typedef enum WindowKind {
    WINDOW_AGGREGATE,
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE,
    WINDOW_LAG,
    WINDOW_LEAD,
    WINDOW_FIRST_VALUE,
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE,
    WINDOW_KIND_COUNT,
} WindowKind;

/* What an offset counts. Rows that tie in the window's ordering are peers, and form a group. */
typedef enum FrameUnit {
    FRAME_RANGE, /* a distance from the value of the one sort key */
    FRAME_ROWS,
    FRAME_GROUPS,
    FRAME_UNIT_COUNT,
} FrameUnit;

typedef enum EdgeKind {
    EDGE_UNBOUNDED,
    EDGE_CURRENT_ROW, /* with its peers, unless the unit is ROWS */
    EDGE_PRECEDING,
    EDGE_FOLLOWING,
    EDGE_KIND_COUNT,
} EdgeKind;

typedef enum Exclusion {
    EXCLUDE_NOTHING,
    EXCLUDE_CURRENT_ROW,
    EXCLUDE_GROUP,
    EXCLUDE_TIES, /* the current row's peers, but not itself */
    EXCLUSION_COUNT,
} Exclusion;

typedef enum FrameSide {
    FRAME_START,
    FRAME_END,
    FRAME_SIDE_COUNT,
} FrameSide;

/* The rows of its partition that a row sees. */
typedef struct Frame {
    FrameUnit unit;
    EdgeKind edges[FRAME_SIDE_COUNT];
    uint32_t offsets[FRAME_SIDE_COUNT]; /* columns that have one value in all rows */
    Exclusion exclusion;
} Frame;

#define DEFAULT_FRAME ((Frame){.unit = FRAME_RANGE, .edges = {EDGE_UNBOUNDED, EDGE_CURRENT_ROW}})

static inline bool frame_has_offset(const Frame *frame, FrameSide side)
{
    return frame->edges[side] >= EDGE_PRECEDING;
}

const char *frame_unit_name(FrameUnit unit);

/* The type of the offsets. For RANGE it goes by the sort key, and is unknown if that has none. */
TypeId frame_offset_type(FrameUnit unit, TypeId key);

/* As in " ROWS BETWEEN 1 PRECEDING AND CURRENT ROW". Writes nothing for the default frame. */
typedef void OffsetWriter(const void *context, Buffer *out, FrameSide side);
void frame_format(Buffer *out, const Frame *frame, OffsetWriter *write_offset, const void *context);

typedef struct WindowCall {
    WindowKind kind;
    Aggregate call; /* never DISTINCT or ordered; only an aggregate has a kind and a filter */
    Frame frame;
} WindowCall;

/* Calls that see the rows in one and the same order, which breaks the ordering's ties somehow. */
typedef struct Window {
    IndexList partition;
    Ordering ordering;
    LIST(WindowCall) calls;
} Window;

/* Every column that it reads, some perhaps twice. */
IndexList window_inputs(Arena *arena, const Window *window);

/* The partition's columns, ascending, and then the ordering. */
Ordering window_sort_order(Arena *arena, const Window *window);

const char *window_call_name(const WindowCall *call);

/* The window function that is no aggregate, if there is one. */
bool window_named(const char *name, WindowKind *kind);

/* Its signatures, which have no kernels. */
FunctionList window_overloads(Arena *arena, WindowKind kind);

/* TYPE_UNKNOWN if the call does not take such arguments. */
TypeId window_result_type(const WindowCall *call, TypeIdList arguments);
