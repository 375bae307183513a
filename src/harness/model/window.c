/* Window functions. A frame is found by asking of every row whether it belongs. */
#include "harness/model/aggregate.h"

/* The sorted rows of one partition, and the one for which calls are being computed. */
typedef struct Partition {
    Trial *trial;
    const Relation *input;
    Ordering ordering;
    Rows rows;
    Runs peers;
    size_t *groups; /* for each row, its run of peers */
    size_t current;
} Partition;

static Cell *cell_at(const Partition *partition, size_t row, ColumnId column)
{
    return partition->rows.items[row].cells[position_in(partition->input, column)];
}

static Cell *current_cell(const Partition *partition, ColumnId column)
{
    return cell_consult(partition->trial, cell_at(partition, partition->current, column));
}

static Error *negative_offset(Arena *arena)
{
    return error_new(arena, SQLSTATE_INVALID_PRECEDING_OR_FOLLOWING_SIZE, "a negative offset");
}

/* WINDOW-6: these set `order` to how `value` compares with `base` moved by `sign` * `offset`. */

static Error *compare_floats(Arena *arena, double value, double base, int sign, double offset,
                             int *order)
{
    if (!(offset >= 0))
        return negative_offset(arena);
    double edge = base + sign * offset;
    bool reaches_every_number = isnan(edge) && !isnan(base);
    *order = reaches_every_number ? isnan(value) != 0 : floating_compare(value, edge);
    return NULL;
}

static Error *compare_numerics(Arena *arena, Numeric value, Numeric base, int sign, Numeric offset,
                               int *order)
{
    if (numeric_sign(offset) < 0 || numeric_is_nan(offset))
        return negative_offset(arena);
    Numeric edge = {0};
    TRY(numeric_add(arena, base, sign < 0 ? numeric_negate(offset) : offset, &edge));
    bool reaches_every_number = numeric_is_nan(edge) && !numeric_is_nan(base);
    *order = reaches_every_number ? numeric_is_nan(value) : numeric_compare(value, edge);
    return NULL;
}

static Error *compare_times(const Trial *trial, const Cell *value, const Cell *base, int sign,
                            Interval offset, int *order)
{
    Arena *arena = trial->arena;
    if (interval_span(offset) < 0)
        return negative_offset(arena);
    if (sign < 0)
        TRY(interval_negate(arena, offset, &offset));
    if (base->type == TYPE_INTERVAL) {
        TRY(interval_add(arena, base->value.interval, offset, &offset));
        *order = interval_compare(value->value.interval, offset);
        return NULL;
    }
    int64_t instant = value->value.integer;
    int64_t edge = base->value.integer;
    if (base->type == TYPE_DATE) {
        TRY(date_to_timestamp(arena, instant, &instant));
        TRY(date_to_timestamp(arena, edge, &edge));
    }
    TRY(base->type == TYPE_TIMESTAMPTZ
            ? timestamptz_add_interval(arena, &trial->conventions->zone, edge, offset, &edge)
            : timestamp_add_interval(arena, edge, offset, &edge));
    *order = THREE_WAY(instant, edge);
    return NULL;
}

static Error *compare_values(const Trial *trial, const Cell *value, const Cell *base, int sign,
                             const Cell *offset, int *order)
{
    if (offset->type == TYPE_NUMERIC)
        return compare_numerics(trial->arena, value->value.numeric, base->value.numeric, sign,
                                offset->value.numeric, order);
    if (type_representation(offset->type) == AS_FLOAT)
        return compare_floats(trial->arena, value->value.floating, base->value.floating, sign,
                              offset->value.floating, order);
    if (offset->type == TYPE_INTERVAL && base->type != TYPE_TIME)
        return compare_times(trial, value, base, sign, offset->value.interval, order);
    Int128 distance =
        base->type == TYPE_TIME ? offset->value.interval.microseconds : offset->value.integer;
    *order = THREE_WAY(value->value.integer, base->value.integer + sign * distance);
    return distance < 0 ? negative_offset(trial->arena) : NULL;
}

/* WINDOW-4: whether the row is before an edge of the current row's frame, at it, or after it. */
static Error *compare_with_edge(const Partition *partition, const Frame *frame, FrameSide side,
                                size_t row, int *order)
{
    *order = 0;
    if (frame->edges[side] == EDGE_UNBOUNDED)
        return NULL;
    Int128 distance = frame->unit == FRAME_ROWS
                          ? (Int128)row - partition->current
                          : (Int128)partition->groups[row] - partition->groups[partition->current];
    *order = THREE_WAY(distance, 0);
    if (frame->edges[side] == EDGE_CURRENT_ROW)
        return NULL;

    int sign = frame->edges[side] == EDGE_PRECEDING ? -1 : 1;
    const Cell *offset = current_cell(partition, frame->offsets[side]);
    if (frame->unit != FRAME_RANGE) {
        *order = THREE_WAY(distance, sign * (Int128)offset->value.integer);
        return NULL;
    }
    SortKey key = partition->ordering.items[0];
    const Cell *value = partition->rows.items[row].cells[key.column];
    const Cell *base = partition->rows.items[partition->current].cells[key.column];
    if (cell_is_null(value) || cell_is_null(base))
        return NULL;
    int direction = key.descending ? -1 : 1;
    TRY(compare_values(partition->trial, value, base, sign * direction, offset, order));
    *order *= direction;
    return NULL;
}

/* WINDOW-5 */
static bool is_excluded(const Partition *partition, Exclusion exclusion, size_t row)
{
    bool is_current = row == partition->current;
    bool is_peer = partition->groups[row] == partition->groups[partition->current];
    return (exclusion == EXCLUDE_CURRENT_ROW && is_current) ||
           (exclusion == EXCLUDE_GROUP && is_peer) ||
           (exclusion == EXCLUDE_TIES && is_peer && !is_current);
}

static Error *find_frame(const Partition *partition, const Frame *frame, Rows *rows)
{
    for (size_t row = 0; row < partition->rows.count; row++) {
        int from_start = 0;
        int from_end = 0;
        trial_spend(partition->trial, 2);
        TRY(compare_with_edge(partition, frame, FRAME_START, row, &from_start));
        TRY(compare_with_edge(partition, frame, FRAME_END, row, &from_end));
        if (from_start >= 0 && from_end <= 0 && !is_excluded(partition, frame->exclusion, row))
            rows_add(partition->trial, rows, partition->rows.items[row]);
    }
    return NULL;
}

static Cell *fail_with(Trial *trial, const char *sqlstate, const char *message)
{
    return cell_failed(trial, error_new(trial->arena, sqlstate, "%s", message));
}

/* WINDOW-7: the failure, or NULL. */
static Cell *check_offsets(const Partition *partition, const Frame *frame)
{
    Trial *trial = partition->trial;
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
        if (!frame_has_offset(frame, side))
            continue;
        Cell *offset = current_cell(partition, frame->offsets[side]);
        if (cell_has_no_value(offset))
            return offset;
        if (cell_is_null(offset))
            return fail_with(trial, SQLSTATE_NULL_VALUE_NOT_ALLOWED, "a null offset");
        if (frame->unit != FRAME_RANGE && offset->value.integer < 0)
            return cell_failed(trial, negative_offset(trial->arena));
    }
    return NULL;
}

static Cell *meaning_over_frame(const Partition *partition, const WindowCall *call)
{
    Trial *trial = partition->trial;
    Rows frame = {0};
    const Error *error = find_frame(partition, &call->frame, &frame);
    if (error)
        return cell_failed(trial, error);
    if (call->kind == WINDOW_AGGREGATE)
        return meaning_of_aggregate(trial, partition->input, &call->call, frame, true);

    size_t ordinal = call->kind == WINDOW_LAST_VALUE ? frame.count : 1;
    if (call->kind == WINDOW_NTH_VALUE) {
        Cell *given = current_cell(partition, call->call.arguments.items[1]);
        if (cell_has_no_value(given) || cell_is_null(given))
            return given;
        if (given->value.integer < 1)
            return fail_with(trial, SQLSTATE_INVALID_ARGUMENT_FOR_NTH_VALUE, "an ordinal below 1");
        ordinal = (size_t)given->value.integer;
    }
    if (frame.count == 0 || ordinal > frame.count)
        return &null_cell;
    return frame.items[ordinal - 1]
        .cells[position_in(partition->input, call->call.arguments.items[0])];
}

/* WINDOW-3 */
static Cell *meaning_of_neighbor(const Partition *partition, IndexList arguments, int direction)
{
    int64_t distance = 1;
    if (arguments.count > 1) {
        Cell *given = current_cell(partition, arguments.items[1]);
        if (cell_has_no_value(given) || cell_is_null(given))
            return given;
        distance = given->value.integer;
    }
    int64_t row = (int64_t)partition->current + direction * distance;
    if (row >= 0 && row < (int64_t)partition->rows.count)
        return cell_at(partition, (size_t)row, arguments.items[0]);
    return arguments.count > 2 ? cell_at(partition, partition->current, arguments.items[2])
                               : &null_cell;
}

/* WINDOW-2: the parts are dealt out from the first row whose argument is not null. */
static Cell *meaning_of_ntile(const Partition *partition, ColumnId argument)
{
    Trial *trial = partition->trial;
    size_t first = 0;
    while (first < partition->current && cell_is_null(cell_at(partition, first, argument)))
        first++;
    Cell *given = cell_consult(trial, cell_at(partition, first, argument));
    if (cell_has_no_value(given) || cell_is_null(given))
        return given;
    if (given->value.integer < 1)
        return fail_with(trial, SQLSTATE_INVALID_ARGUMENT_FOR_NTILE, "fewer parts than 1");
    size_t parts = (size_t)given->value.integer;
    size_t part = 0;
    for (size_t dealt = 0; dealt <= partition->current - first; part++)
        dealt += partition->rows.count / parts + (part < partition->rows.count % parts);
    trial_spend(trial, first + part);
    return cell_of_integer(trial, TYPE_INTEGER, (int64_t)part);
}

static Cell *cell_of_share(Trial *trial, size_t part, size_t whole)
{
    double share = whole > 0 ? (double)part / (double)whole : 0;
    return cell_of(trial, TYPE_DOUBLE, (Value){.floating = share});
}

static Cell *meaning_of_window_call(const Partition *partition, const WindowCall *call)
{
    Trial *trial = partition->trial;
    size_t group = partition->groups[partition->current];
    Rows peers = partition->peers.items[group];
    size_t before = (size_t)(peers.items - partition->rows.items);
    Cell *failure = check_offsets(partition, &call->frame);
    if (failure)
        return failure;
    switch (call->kind) {
    case WINDOW_ROW_NUMBER:
        return cell_of_integer(trial, TYPE_BIGINT, (int64_t)partition->current + 1);
    case WINDOW_RANK:
        return cell_of_integer(trial, TYPE_BIGINT, (int64_t)before + 1);
    case WINDOW_DENSE_RANK:
        return cell_of_integer(trial, TYPE_BIGINT, (int64_t)group + 1);
    case WINDOW_PERCENT_RANK:
        return cell_of_share(trial, before, partition->rows.count - 1);
    case WINDOW_CUME_DIST:
        return cell_of_share(trial, before + peers.count, partition->rows.count);
    case WINDOW_NTILE:
        return meaning_of_ntile(partition, call->call.arguments.items[0]);
    case WINDOW_LAG:
    case WINDOW_LEAD:
        return meaning_of_neighbor(partition, call->call.arguments,
                                   call->kind == WINDOW_LAG ? -1 : 1);
    default:
        return meaning_over_frame(partition, call);
    }
}

/* MODEL-30 */
static Cell *result_of_call(const Partition *partition, const WindowCall *call)
{
    Trial *trial = partition->trial;
    Cell *result = meaning_of_window_call(partition, call);
    if (!trial->stand_in || result->kind != CELL_FAILED || !result->error)
        return result;
    TypeId type = trial->statement->query.columns.items[call->call.result].type.id;
    return cell_or_failure(trial, type, NULL, result->error);
}

static bool sees_order_of_peers(const WindowCall *call)
{
    const Frame *frame = &call->frame;
    if (call->kind != WINDOW_AGGREGATE)
        return call->kind != WINDOW_RANK && call->kind != WINDOW_DENSE_RANK &&
               call->kind != WINDOW_PERCENT_RANK && call->kind != WINDOW_CUME_DIST;
    return call->call.kind == AGGREGATE_ARRAY_AGG || call->call.kind == AGGREGATE_STRING_AGG ||
           (frame->unit == FRAME_ROWS && (frame->edges[FRAME_START] != EDGE_UNBOUNDED ||
                                          frame->edges[FRAME_END] != EDGE_UNBOUNDED));
}

/* MODEL-8 */
static void sort_partition(Partition *partition, const Window *window)
{
    Trial *trial = partition->trial;
    bool order_matters = false;
    EACH(call, window->calls)
        order_matters |= sees_order_of_peers(call);
    partition->peers = rows_sort(trial, partition->rows, partition->ordering);
    partition->groups = NEW_ARRAY(trial->arena, size_t, partition->rows.count);
    for (size_t group = 0, row = 0; group < partition->peers.count; group++) {
        Rows peers = partition->peers.items[group];
        if (order_matters)
            rows_choose(trial, peers, partition->input->columns.count, peers.count);
        for (size_t i = 0; i < peers.count; i++)
            partition->groups[row++] = group;
    }
}

Rows meaning_of_window(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    const Window *window = relation->window;
    size_t width = relation->input->columns.count;
    size_t count = window->calls.count;
    IndexList keys = positions_in(trial, relation->input, window->partition);
    Ordering ordering = ordering_in(trial, relation->input, window->ordering);
    Rows aside = {0};
    Rows input = rows_sift(trial, meaning_of_relation(environment, relation->input), keys, &aside);
    input = rows_sift(trial, input, columns_of_ordering(trial, ordering), &aside);

    Rows rows = {0};
    Runs partitions = rows_sort(trial, input, ordering_of_columns(trial, keys));
    EACH(members, partitions) {
        Partition partition = {trial, relation->input, ordering, .rows = *members};
        sort_partition(&partition, window);
        for (; partition.current < members->count; partition.current++) {
            Row results = row_filled(trial, count, NULL);
            for (size_t i = 0; i < count; i++)
                results.cells[i] = result_of_call(&partition, &window->calls.items[i]);
            rows_add(trial, &rows,
                     row_joined(trial, members->items[partition.current], width, results, count));
        }
    }
    EACH(row, aside)
        rows_add(trial, &rows,
                 row_joined(trial, *row, width, row_filled(trial, count, row->doubt), count));
    return rows;
}
