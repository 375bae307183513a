#include "server/session/delivery.h"

#include <inttypes.h>
#include <string.h>

#include "server/session/set.h"
#include "sql/types/scan.h"

bool delivery_is_direct(const Delivery *delivery)
{
    return delivery && delivery->recipient && !delivery->holds_rows;
}

void delivery_describe(const Execution *execution, ColumnInfoList columns)
{
    Arena *arena = execution->arena;
    ColumnInfoList copy = result_columns_copy(arena, columns);
    EACH(column, copy)
        APPEND(arena, &execution->result->column_names, column->name);
    if (execution->delivery)
        execution->delivery->columns = copy;
}

ColumnInfoList delivery_columns(const Execution *execution)
{
    const StatementResult *result = execution->result;
    ColumnInfoList columns = execution->delivery->columns;
    for (size_t i = columns.count; i < result->column_names.count; i++)
        APPEND(execution->arena, &columns,
               {.name = result->column_names.items[i],
                .type = type_of(result->rows->columns[i].type)});
    return columns;
}

static Error *send_columns(const Execution *execution, ColumnInfoList columns)
{
    Delivery *delivery = execution->delivery;
    Error *error = delivery->recipient->operations->start_rows(
        delivery->recipient, execution->arena, columns, &execution->result->conventions);
    delivery->has_failed = error != NULL;
    return error;
}

static Error *send_rows(const Execution *execution, const Batch *rows)
{
    Delivery *delivery = execution->delivery;
    Arena *scratch = arena_create_child(execution->arena);
    Error *error = delivery->recipient->operations->take_rows(delivery->recipient, scratch, rows);
    error = error_copy(execution->arena, error);
    arena_destroy(scratch);
    delivery->has_failed = error != NULL;
    return error;
}

Error *delivery_start(const Execution *execution, ColumnInfoList columns)
{
    Delivery *delivery = execution->delivery;
    delivery_describe(execution, columns);
    delivery->has_started = true;
    if (delivery_is_direct(delivery))
        return send_columns(execution, delivery->columns);
    TypeIdList types = {0};
    EACH(column, columns)
        APPEND(execution->arena, &types, column->type.id);
    delivery->gathered = batch_builder_create(execution->arena, types);
    execution->result->rows = &delivery->gathered.batch;
    return NULL;
}

/* MEMORY-17 */
static Error *gather(const Execution *execution, const Batch *rows)
{
    Delivery *delivery = execution->delivery;
    delivery->gathered_bytes += batch_bytes(rows);
    TRY(memory_check_limit(execution->arena, execution->session->block.settings.memory,
                           delivery->gathered_bytes, "the result of a statement"));
    batch_builder_append(&delivery->gathered, rows);
    return NULL;
}

/* PORTAL-1 */
Error *delivery_take(const Execution *execution, const Batch *rows)
{
    execution->delivery->row_count += rows->row_count;
    if (!delivery_is_direct(execution->delivery))
        return gather(execution, rows);

    /* A flow calls this under an interruption of its own, which is no reason to cut a row short. */
    Runtime *runtime = execution->services->runtime;
    Interruption *inner =
        fiber_swap_interruption(runtime, &execution->session->cancellation.interruption);
    Error *error = send_rows(execution, rows);
    fiber_swap_interruption(runtime, inner);
    return error;
}

static void warn(const Execution *execution, const Error *warning)
{
    Recipient *recipient = execution->session->recipient;
    if (warning && recipient && !settings_hide_warnings(&execution->session->block.settings))
        recipient->operations->notify(recipient, "WARNING", warning);
}

void delivery_notify(const Execution *execution, const Error *notice)
{
    Recipient *recipient = execution->session->recipient;
    if (recipient && !settings_hide_notices(&execution->session->block.settings))
        recipient->operations->notify(recipient, "NOTICE", notice);
}

/* PORTAL-4 */
static const char *whole_tag(const Execution *execution)
{
    const StatementResult *result = execution->result;
    const char *command = result->command;
    uint64_t count = execution->delivery->has_started ? execution->delivery->row_count
                     : result->rows                   ? result->rows->row_count
                                                      : result->rows_written;
    if (strcmp(command, "INSERT") == 0)
        return arena_format(execution->arena, "INSERT 0 %" PRIu64, count);
    if (!word_is_among(bytes_of_text(command), "select update delete copy fetch move"))
        return command;
    return arena_format(execution->arena, "%s %" PRIu64, command, count);
}

static Error *send_rest(const Execution *execution)
{
    Delivery *delivery = execution->delivery;
    const Batch *rows = execution->result->rows;
    if (rows)
        TRY(send_columns(execution, delivery_columns(execution)));
    if (rows && rows->row_count > 0)
        TRY(send_rows(execution, rows));
    if (delivery->is_suspended)
        return NULL;
    return delivery->recipient->operations->complete(delivery->recipient, execution->arena,
                                                     whole_tag(execution));
}

/* PORTAL-3. SESSION-19: a cancel now would deny what has happened. */
Error *delivery_finish(const Execution *execution)
{
    if (!execution->delivery->recipient)
        return NULL;
    Runtime *runtime = execution->services->runtime;
    warn(execution, execution->result->warning);
    Interruption *interruption = fiber_swap_interruption(runtime, NULL);
    Error *error = send_rest(execution);
    fiber_swap_interruption(runtime, interruption);
    return error;
}
