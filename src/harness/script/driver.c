#include "harness/script/driver.h"

#include "base/random.h"
#include "harness/script/csv_reader.h"
#include "harness/script/flow_log.h"
#include "harness/script/scatter.h"

struct Driver {
    const Script *script;
    DriverOptions options;
    Cluster *cluster;
    Simulator *simulator;
    Scatterer *scatterer;
    FlowLog *flow_log; /* while a `flow` directive runs */
};

/* One record on its way into a fiber of its gateway. */
typedef struct Performance {
    Driver *driver;
    const Record *record;
    CsvReader *csv; /* of a load */
    StatementResult result;
    Buffer output;
} Performance;

/* TEST-24: in twentieths. */
static const struct {
    DistributionMode mode;
    uint64_t weight;
} mode_weights[] = {
    {DISTRIBUTION_ON, 9},
    {DISTRIBUTION_ALWAYS, 8},
    {DISTRIBUTION_AUTO, 2},
    {DISTRIBUTION_OFF, 1},
};

enum {
    TOTAL_MODE_WEIGHT = 20,
};

static void observe(void *context, const Event *event)
{
    const Driver *driver = context;
    if (driver->flow_log)
        flow_log_observe(driver->flow_log, event);
    if (driver->options.observer)
        driver->options.observer(driver->options.observer_context, event);
}

Error *driver_start(Arena *arena, const Script *script, const DriverOptions *options,
                    Driver **driver)
{
    Driver *started = NEW(arena, Driver);
    *started = (Driver){.script = script, .options = *options};
    *driver = started;

    SimulatorOptions simulation = {.seed = options->seed,
                                   .node_count = script->node_count,
                                   .faults = options->faults,
                                   .data_bytes = script->data_bytes,
                                   .observer = observe,
                                   .observer_context = started};
    Error *error = cluster_start(arena, &simulation, &started->cluster);
    started->simulator = cluster_simulator(started->cluster);
    started->scatterer = scatterer_create(arena, started->cluster, script->shows_placement);
    if (script->shows_placement) /* TEST-27 */
        simulator_set_knob(started->simulator, KNOB_RANGE_BYTES,
                           knob_definition(KNOB_RANGE_BYTES)->default_value);
    return error;
}

Cluster *driver_cluster(const Driver *driver)
{
    return driver->cluster;
}

static Error *do_record(Performance *performance, Gateway gateway, Arena *arena)
{
    const Record *record = performance->record;
    switch (record->kind) {
    case RECORD_STATEMENT:
    case RECORD_QUERY:
    case RECORD_FLOW:
        return session_execute(gateway.session, arena, record->sql, &performance->result);
    case RECORD_SHOW:
        return session_show(gateway.session, arena, record->stage, record->sql,
                            &performance->output);
    case RECORD_LAYOUT:
        return scatterer_apply_layout(performance->driver->scatterer, gateway, arena,
                                      &record->layout);
    case RECORD_LOAD:
        return session_load(gateway.session, arena,
                            &(Load){record->load_table, csv_reader_columns(performance->csv),
                                    csv_reader_next, performance->csv},
                            &performance->result);
    }
    UNREACHABLE();
}

static uint64_t digest_of(Arena *arena, const Performance *performance)
{
    uint64_t digest = bytes_hash(buffer_bytes(&performance->output), 0);
    const Batch *rows = performance->result.rows;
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
static Error *do_record_in_trace(Gateway gateway, Arena *arena, void *argument)
{
    Performance *performance = argument;
    const Record *record = performance->record;
    EVENT(gateway.runtime, "record-started", TEXT_FIELD("record", record->name),
          TEXT_FIELD("subject", record_subject(record)));

    Error *error = do_record(performance, gateway, arena);
    uint64_t digest = digest_of(arena, performance);
    EVENT(gateway.runtime, "record-finished",
          TEXT_FIELD("sqlstate", error ? error->sqlstate : "00000"),
          NUMBER_FIELD("rows", result_row_count(&performance->result)),
          NUMBER_FIELD("digest", digest >> 1));
    return error;
}

/* TEST-28: a file has one client, whichever gateway a record happens to use. */
static Error *share_setting(Driver *driver, Arena *arena, const Record *record, NodeId gateway)
{
    for (NodeId node = 1; node <= driver->script->node_count; node++) {
        StatementResult result;
        if (node != gateway)
            TRY(cluster_execute(driver->cluster, arena, node, random_mix(record->label, node),
                                record->sql, &result));
    }
    return NULL;
}

static Error *run_on(Performance *performance, Arena *arena, NodeId gateway)
{
    Driver *driver = performance->driver;
    const Record *record = performance->record;
    TRY(cluster_run(driver->cluster, arena, gateway, record->label, do_record_in_trace,
                    performance));
    if (record->kind == RECORD_SHOW)
        return NULL;

    const StatementResult *result = &performance->result;
    scatterer_note_write(driver->scatterer, result->written_table_id, result->rows_written);
    if (record_starts_with(record, "CREATE"))
        scatterer_note_schema_change(driver->scatterer);
    if (record_starts_with(record, "SET") || record_starts_with(record, "RESET"))
        return share_setting(driver, arena, record, gateway);
    return NULL;
}

static DistributionMode choose_mode(const Driver *driver, uint64_t label)
{
    uint64_t draw = simulator_choose(driver->simulator, "distribution", label, TOTAL_MODE_WEIGHT);
    size_t choice = 0;
    while (draw >= mode_weights[choice].weight)
        draw -= mode_weights[choice++].weight;
    return mode_weights[choice].mode;
}

static Error *run_ordinary(Performance *performance, Arena *arena)
{
    Driver *driver = performance->driver;
    uint64_t label = performance->record->label;
    uint64_t gateway =
        1 + simulator_choose(driver->simulator, "gateway", label, driver->script->node_count);
    cluster_set_default_distribution(driver->cluster, choose_mode(driver, label));
    return run_on(performance, arena, (NodeId)gateway);
}

/* The file is opened outside the fiber, which a stall would drop without closing it. */
static Error *run_load(Performance *performance, Arena *arena)
{
    TRY(csv_reader_open(arena, performance->record->load_path, &performance->csv));
    Error *error = run_on(performance, arena, performance->record->gateway);
    csv_reader_close(performance->csv);
    return error;
}

static Error *run_flow(Performance *performance, Arena *arena)
{
    Driver *driver = performance->driver;
    driver->flow_log = flow_log_create(arena);
    Error *error = run_on(performance, arena, performance->record->gateway);
    if (!error_is_internal(error)) {
        Error *unsettled = cluster_settle(driver->cluster, arena);
        error = unsettled ? unsettled : error;
    }
    flow_log_format(&performance->output, driver->flow_log);
    driver->flow_log = NULL;
    return error;
}

/* TEST-18: with nothing left over from earlier records that the seed could have changed. */
static Error *run_directive(Performance *performance, Arena *arena)
{
    Driver *driver = performance->driver;
    TRY(cluster_settle(driver->cluster, arena));
    cluster_forget_locations(driver->cluster);
    cluster_set_default_distribution(driver->cluster, DISTRIBUTION_AUTO);

    simulator_set_plain(driver->simulator, true);
    Error *error = NULL;
    if (performance->record->kind == RECORD_LOAD)
        error = run_load(performance, arena);
    else if (performance->record->kind == RECORD_FLOW)
        error = run_flow(performance, arena);
    else
        error = run_on(performance, arena, performance->record->gateway);
    simulator_set_plain(driver->simulator, false);
    return error;
}

static bool reads_tables(const Record *record)
{
    if (record->kind == RECORD_SHOW)
        return record->stage == STAGE_PLAN;
    return record->kind == RECORD_QUERY || record->kind == RECORD_FLOW ||
           record_starts_with(record, "SELECT");
}

static Error *scatter_and_run(Performance *performance, Arena *arena)
{
    const Record *record = performance->record;
    if (reads_tables(record)) {
        Error *error = scatterer_catch_up(performance->driver->scatterer, arena, record->label);
        if (error)
            return error_new(arena, SQLSTATE_INTERNAL_ERROR, "while scattering tables, %s: %s",
                             error->sqlstate, error->message);
    }
    return record_is_directive(record) ? run_directive(performance, arena)
                                       : run_ordinary(performance, arena);
}

Outcome driver_perform(Driver *driver, Arena *arena, const Record *record)
{
    Performance performance = {.driver = driver, .record = record, .output = {.arena = arena}};
    const Error *error = scatter_and_run(&performance, arena);
    return (Outcome){error, performance.result, buffer_bytes(&performance.output)};
}
