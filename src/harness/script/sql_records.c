#include "harness/script/sql_records.h"

#include <string.h>

#include "base/random.h"
#include "harness/script/arguments.h"
#include "harness/script/copy_record.h"
#include "harness/script/csv_reader.h"
#include "harness/script/driver.h"
#include "harness/script/files.h"
#include "harness/script/words.h"
#include "runtime/lineage.h"

/* A record on its way into a fiber of its gateway. */
typedef struct Errand {
    const Record *record;
    ClientTask *task;
    const void *argument;
} Errand;

Error *sql_directive_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "gateway", &arguments));
    if (arguments.words.count > 0)
        return MALFORMED(arena, "unexpected \"%.*s\"; the SQL of \"%s\" goes on the next line",
                         BYTES_ARGUMENTS(arguments.words.items[0]), record->type->name);
    record->expectation.kind = record->is_optional ? EXPECT_SUCCESS : EXPECT_OUTPUT; /* TEST-72 */
    return argument_node(&arguments, "gateway", &record->gateway);
}

static const char *path_beside(Arena *arena, const char *test_path, const char *path)
{
    int folder_size = path[0] == '/' ? 0 : (int)(path_name(test_path) - test_path);
    return arena_format(arena, "%.*s%s", folder_size, test_path, path);
}

static Error *read_habits(const Arguments *arguments, CsvHabits *habits)
{
    static const char *const marks[] = {[DECIMAL_POINT] = "point", [DECIMAL_COMMA] = "comma"};
    static const char *const orders[] = {[DAY_FIRST] = "dmy", [MONTH_FIRST] = "mdy"};
    static const char *const fates[] = {[EMPTY_ROWS_SKIPPED] = "skip", [EMPTY_ROWS_KEPT] = "keep"};
    size_t decimal = DECIMAL_UNSTATED;
    size_t days = DAY_ORDER_UNSTATED;
    size_t empty_rows = EMPTY_ROWS_UNSTATED;
    TRY(argument_choice(arguments, "decimal", NAMES_OF(marks), &decimal));
    TRY(argument_choice(arguments, "dates", NAMES_OF(orders), &days));
    TRY(argument_choice(arguments, "empty-rows", NAMES_OF(fates), &empty_rows));
    *habits = (CsvHabits){(DecimalMark)decimal, (DayOrder)days, (EmptyRows)empty_rows};
    return NULL;
}

Error *load_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "gateway decimal dates empty-rows", &arguments));
    TRY(read_habits(&arguments, &record->load_habits));
    BytesList words = arguments.words;
    if (words.count < 2)
        return MALFORMED(arena, "expected \"load TABLE FILE\"");

    Buffer path = {.arena = arena};
    join_parts(&path, (BytesList){.items = words.items + 1, .count = words.count - 1}, " ");
    record->subject = arguments_relation_name(&arguments);
    record->load_path = path_beside(arena, script->path, buffer_text(&path));
    return argument_node(&arguments, "gateway", &record->gateway);
}

/* TEST-23: a load that states its output may be testing a malformed file. */
Error *load_measure(Arena *arena, Script *script, Record *record)
{
    Error *error =
        csv_file_measure(arena, record->load_path, record->load_habits, &script->data_bytes);
    if (!error_is(error, SQLSTATE_BAD_COPY_FILE_FORMAT))
        return error;
    if (record->expectation.lines.count > 0)
        return NULL;
    return error_new(arena, error->sqlstate, "%s: %s", record->load_path, error->message);
}

static uint64_t digest_of(Arena *arena, const Outcome *outcome)
{
    uint64_t digest = bytes_hash(outcome->output, 0);
    const Batch *rows = outcome->result.rows;
    if (!rows)
        return digest;

    IndexList columns = {0};
    for (uint32_t column = 0; column < rows->column_count; column++)
        APPEND(arena, &columns, column);
    const uint64_t *hashes = batch_hash_rows(arena, rows, columns);
    for (size_t row = 0; row < rows->row_count; row++)
        digest = random_mix(digest, hashes[row]);
    return digest;
}

/* TEST-30 */
static Error *run_in_trace(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    const Errand *errand = argument;
    lineage_exhibit(gateway.runtime, &errand->record->line);
    EVENT(gateway.runtime, "record-started", TEXT_FIELD("record", errand->record->type->name),
          TEXT_FIELD("subject", errand->record->subject));

    Error *error = errand->task(gateway, arena, errand->argument, outcome);
    uint64_t digest = digest_of(arena, outcome);
    EVENT(gateway.runtime, "record-finished",
          TEXT_FIELD("sqlstate", error ? error->sqlstate : "00000"),
          NUMBER_FIELD("rows", result_row_count(&outcome->result)),
          NUMBER_FIELD("digest", digest >> 1));
    return error;
}

static void start_errand(Client *client, Arena *arena, uint64_t label, Errand errand)
{
    client_start_task(client, arena, label, run_in_trace,
                      arena_copy(arena, &errand, sizeof errand));
}

void record_start(Client *client, Arena *arena, const Record *record, uint64_t label)
{
    start_errand(client, arena, label, (Errand){record, client_task_execute, record->sql});
}

static Outcome send_sql(Client *client, Arena *arena, const Record *record, uint64_t label)
{
    record_start(client, arena, record, label);
    return client_await(client, arena);
}

static Error *show_stage(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    const Record *record = argument;
    Buffer output = {.arena = arena};
    Error *error =
        session_show(gateway.session, arena, (Stage)record->type->variant, record->sql, &output);
    outcome->output = buffer_bytes(&output);
    return error;
}

static Outcome send_stage(Client *client, Arena *arena, const Record *record, uint64_t label)
{
    start_errand(client, arena, label, (Errand){record, show_stage, record});
    return client_await(client, arena);
}

static Error *load_rows(Gateway gateway, Arena *arena, const void *load, Outcome *outcome)
{
    return session_load(gateway.session, arena, load, &outcome->result);
}

/* The file is opened outside the fiber, which a crash or a stall would drop without closing it. */
static Outcome send_load(Client *client, Arena *arena, const Record *record, uint64_t label)
{
    CsvReader *csv = NULL;
    Error *error = csv_reader_open(arena, record->load_path, record->load_habits, &csv);
    if (error)
        return (Outcome){.error = error};
    Load load = {record->subject, csv_reader_columns(csv), csv_reader_next, csv,
                 csv_reader_describe};
    start_errand(client, arena, label, (Errand){record, load_rows, &load});
    Outcome outcome = client_await(client, arena);
    csv_reader_close(csv);
    return outcome;
}

static Outcome send_copy(Client *client, Arena *arena, const Record *record, uint64_t label)
{
    start_errand(client, arena, label, (Errand){record, copy_record_task, record});
    return client_await(client, arena);
}

static Outcome run_unnamed(Driver *driver, Arena *arena, const Record *record, RecordSender *send)
{
    Error *error = driver_prepare_tables(driver, arena, record);
    if (error)
        return (Outcome){.error = error};
    Request request = {record, send, driver_choose_gateway(driver, record),
                       driver_choose_distribution(driver, record)};
    return unnamed_session_run(driver->unnamed, arena, request);
}

Error *statement_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    *outcome = record->session ? named_session_run(driver, arena, record)
                               : run_unnamed(driver, arena, record, send_sql);
    return outcome->error;
}

Error *copy_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    *outcome = run_unnamed(driver, arena, record, send_copy);
    outcome->output = copy_record_output(arena, outcome->output, outcome);
    return outcome->error;
}

/* Directives belong to the unnamed session, and so to its transaction if it has one. */
static Error *run_directive(Driver *driver, Arena *arena, const Record *record, RecordSender *send,
                            Outcome *outcome)
{
    const Client *client = unnamed_session_client(driver->unnamed);
    if (record->gateway && client_status(client) != TRANSACTION_IDLE)
        return error_new(arena, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                         "gateway= cannot move the session in the middle of a transaction");
    Request request = {record, send, record->gateway ? record->gateway : 1, DISTRIBUTION_AUTO};
    *outcome = unnamed_session_run(driver->unnamed, arena, request);
    return outcome->error;
}

Error *load_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    return run_directive(driver, arena, record, send_load, outcome);
}

static Error *print_stage(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    return run_directive(driver, arena, record, send_stage, outcome);
}

Error *stage_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    if (record->type->variant == STAGE_PLAN)
        TRY(driver_scatter(driver, arena, record));
    return driver_perform_plainly(driver, arena, record, print_stage, outcome);
}

static Error *print_flow(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    driver->flow_log = flow_log_create(arena);
    Error *error = run_directive(driver, arena, record, send_sql, outcome);
    if (!error_is_internal(error)) {
        Error *unsettled = cluster_await_flows(driver->cluster, arena);
        error = unsettled ? unsettled : error;
    }
    Buffer output = {.arena = arena};
    flow_log_format(&output, driver->flow_log);
    outcome->output = buffer_bytes(&output);
    driver->flow_log = NULL;
    return error;
}

Error *flow_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    TRY(driver_scatter(driver, arena, record));
    return driver_perform_plainly(driver, arena, record, print_flow, outcome);
}
