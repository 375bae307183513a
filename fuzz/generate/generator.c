#include "fuzz/generate/generator.h"

#include "fuzz/generate/mishaps.h"
#include "fuzz/generate/overlaps.h"

enum {
    FEWEST_ROUNDS = 2,
    MOST_ROUNDS = 3,
    FEWEST_CLIENTS = 2,
    MOST_CLIENTS = 5,
    FEWEST_TRANSACTIONS = 16, /* in a round */
    MOST_TRANSACTIONS = 32,
    WATCHER_PERCENT = 25,
    MOST_WATCHES = 6,
    MOST_SCHEMA_CHANGES = 4,
    STRAGGLER_PERCENT = 20,
    STRAGGLER_PAUSE_MS = 200,
    MOST_NEW_ROWS = 8,
    IDLERS_PERCENT = 60,
    UNIQUE_PERCENT = 70,
    STALLED_ROUNDS = 3, /* which take the place of one other */
};

/* What lasts from round to round. */
typedef struct Series {
    const Generator *generator;
    Tables tables;
    const Mishaps *mishaps;
    bool changes_schema;
    int first_index; /* that may still be there, of those named j1, j2 and so on */
    int last_index;
    bool has_column;
} Series;

/* A heavy nemesis costs three times as much for each statement, and aborts half of them. */
void generator_shape_cluster(Draft *draft)
{
    static const int node_weights[] = {0, 1, 1, 56, 22, 15, 2, 2, 0, 1};
    static const int fault_weights[] = {[FAULTS_NONE] = 1, [FAULTS_LIGHT] = 8, [FAULTS_HEAVY] = 1};
    draft->node_count = (uint32_t)draw_weighted(draft, node_weights, COUNT_OF(node_weights));
    draft->faults = (FaultLevel)draw_weighted(draft, fault_weights, COUNT_OF(fault_weights));
}

static const char *draw_index_key(Draft *draft, const Generator *generator)
{
    return DRAW_ITEM(draft, generator->index_keys);
}

static void write_indexes(Draft *draft, const Generator *generator)
{
    static const int counts[] = {0, 0, 0, 1, 1, 2};
    for (int number = 1, count = DRAW_FROM(draft, counts); number <= count; number++)
        draft_statement(draft, "CREATE INDEX i%d ON %s (%s)", number, generator->table,
                        draw_index_key(draft, generator));
}

static void write_client_header(Draft *draft, int gateway, int pause_ms)
{
    draft_line(draft, "\nclient gateway=%d pause=%dms", gateway, pause_ms);
}

static void write_column_change(Draft *draft, Series *series)
{
    const char *table = series->generator->table;
    if (series->has_column)
        draft_line(draft, "ALTER TABLE %s DROP COLUMN IF EXISTS note", table);
    else
        draft_line(draft, "ALTER TABLE %s ADD COLUMN IF NOT EXISTS note int%s", table,
                   draw_chance(draft, 50) ? " DEFAULT 7" : "");
    series->has_column ^= true;
}

/* Any change may fail or end unknown, so none counts on those before it. */
static void write_schema_change(Draft *draft, Series *series)
{
    const Generator *generator = series->generator;
    if (generator->write_change && draw_chance(draft, 25))
        generator->write_change(draft, series->tables.state);
    else if (draw_chance(draft, 20))
        write_column_change(draft, series);
    else if (series->first_index <= series->last_index && draw_chance(draft, 20))
        draft_line(draft, "DROP INDEX IF EXISTS j%d",
                   draw(draft, series->first_index, series->last_index));
    else
        draft_line(draft, "CREATE INDEX j%d ON %s (%s)", ++series->last_index, generator->table,
                   draw_index_key(draft, generator));
}

/* Each index slows every write. The `check` has held them to their table. */
static void drop_indexes(Draft *draft, Series *series)
{
    Buffer names = {.arena = draft->text.arena};
    for (; series->first_index <= series->last_index; series->first_index++)
        buffer_format(&names, "%sj%d", names.size > 0 ? ", " : "", series->first_index);
    if (names.size > 0)
        draft_statement(draft, "DROP INDEX IF EXISTS %s", buffer_text(&names));
}

/* Busy clients are all stuck soon after a fault. This one also reads while they recover. */
static void write_watcher(Draft *draft, const Series *series)
{
    static const int pauses_ms[] = {1000, 5000};
    int gateway = draw(draft, 1, (int)draft->node_count);
    write_client_header(draft, gateway, DRAW_FROM(draft, pauses_ms));
    for (int left = draw(draft, MOST_WATCHES / 2, MOST_WATCHES); left > 0; left--)
        series->generator->write_read(draft, series->tables.state);
}

static void write_worker(Draft *draft, const Series *series, const Round *round, int gateway,
                         int pause_ms)
{
    const Generator *generator = series->generator;
    bool straggles = draw_chance(draft, STRAGGLER_PERCENT); /* so its writes stay open */
    write_client_header(draft, gateway, straggles ? STRAGGLER_PAUSE_MS : pause_ms);
    if (generator->write_greeting)
        generator->write_greeting(draft, series->tables.state);
    for (int i = 0; i < round->length; i++)
        generator->write_transaction(draft, series->tables.state);
}

/*
 * New rows are in no writer's way. So a loader that stalls goes on to commit where another would be
 * overtaken, and one that dawdles in a block leaves intents for every scan to pass.
 */
static void write_loader(Draft *draft, const Series *series, const Round *round, bool is_in_block)
{
    write_client_header(draft, round->gateways.items[0], is_in_block ? 2 * STRAGGLER_PAUSE_MS : 10);
    if (is_in_block)
        draft_begin(draft, false);
    for (int left = MIN(round->length + 2, MOST_NEW_ROWS); left > 0; left--)
        series->generator->write_new_row(draft, series->tables.state);
    if (is_in_block)
        draft_end(draft);
}

static void write_schema_changer(Draft *draft, Series *series, int gateway)
{
    static const int pauses_ms[] = {50, 1000, 2000, 5000}; /* beside busy clients, or stuck ones */
    write_client_header(draft, gateway, DRAW_FROM(draft, pauses_ms));
    for (int left = draw(draft, 3, MOST_SCHEMA_CHANGES); left > 0; left--)
        write_schema_change(draft, series);
}

/* A directive names a node and no client, so only a client that is alone there is sure to get it.
 */
static void draw_gateways(Draft *draft, Round *round, int count, bool is_first_alone)
{
    int first = draw(draft, 1, (int)draft->node_count);
    APPEND(draft->text.arena, &round->gateways, first);
    while ((int)round->gateways.count < count) {
        int gateway = draw(draft, 1, (int)draft->node_count);
        if (gateway != first || !is_first_alone || draft->node_count == 1)
            APPEND(draft->text.arena, &round->gateways, gateway);
    }
}

static void write_round(Draft *draft, Series *series, int transaction_count)
{
    static const int pauses_ms[] = {1, 1, 10, 50};
    int pause_ms = DRAW_FROM(draft, pauses_ms);
    int worker_count = draw(draft, FEWEST_CLIENTS, MOST_CLIENTS);
    bool has_loader = draw_chance(draft, series->changes_schema ? 95 : 50);
    Round round = {.length = (transaction_count + worker_count - 1) / worker_count,
                   .changes_schema = series->changes_schema,
                   .table = series->generator->table,
                   .last_key = series->tables.last_key};
    draw_gateways(draft, &round, has_loader + worker_count + round.changes_schema,
                  has_loader && round.changes_schema);

    mishaps_write(draft, series->mishaps, &round);
    if (has_loader)
        write_loader(draft, series, &round, draw_chance(draft, round.changes_schema ? 15 : 85));
    for (int i = 0; i < worker_count; i++)
        write_worker(draft, series, &round, round.gateways.items[has_loader + i], pause_ms);
    if (round.changes_schema)
        write_schema_changer(draft, series, LAST(round.gateways));
    if (draft->faults != FAULTS_NONE && draw_chance(draft, WATCHER_PERCENT))
        write_watcher(draft, series);
    draft_line(draft, "\ncheck %s", series->generator->check);
}

/* The first change is the one that meets the stalled writers. */
static void write_stalled_round(Draft *draft, Series *series)
{
    const Generator *generator = series->generator;
    int changer = draw(draft, 1, (int)draft->node_count);
    int start_ms = overlaps_write_stalled_writers(draft, generator, series->tables.state, changer);
    write_client_header(draft, changer, 10);
    draft_wait_until(draft, start_ms);
    for (int left = draw(draft, 1, 2); left > 0; left--)
        write_schema_change(draft, series);
    draft_line(draft, "\ncheck %s", generator->check);
}

/* ROUND-5. Writers treat the entries of a unique index apart, since one may be another row's. */
static void write_overtaken_round(Draft *draft, Series *series)
{
    const Generator *generator = series->generator;
    int builder = draw(draft, 1, (int)draft->node_count);
    overlaps_write_overtakers(draft, generator, series->tables.state, builder);
    write_client_header(draft, builder, 1);
    bool is_unique = draw_chance(draft, UNIQUE_PERCENT);
    TextList keys = is_unique ? generator->unique_keys : generator->index_keys;
    draft_line(draft, "CREATE %sINDEX j%d ON %s (%s)", is_unique ? "UNIQUE " : "",
               ++series->last_index, generator->table, DRAW_ITEM(draft, keys));
    draft_line(draft, "\ncheck %s", generator->check);
}

/* FUZZ-2 */
void generator_write(Draft *draft, const Generator *generator)
{
    int round_count = draw(draft, FEWEST_ROUNDS, MOST_ROUNDS);
    int transaction_count = draw(draft, FEWEST_TRANSACTIONS, MOST_TRANSACTIONS);
    Series series = {generator, .first_index = 1};
    series.changes_schema = draw_chance(draft, generator->schema_change_percent);
    series.mishaps = mishaps_draw(draft, series.changes_schema);
    series.tables = generator->write_tables(draft, (round_count + 1) * transaction_count);
    write_indexes(draft, generator);
    if (generator->write_update && draw_chance(draft, IDLERS_PERCENT)) {
        overlaps_write_idlers(draft, generator, series.tables.state);
        draft_line(draft, "\ncheck %s", generator->check);
    }
    for (int i = 0; series.changes_schema && i < STALLED_ROUNDS; i++) {
        drop_indexes(draft, &series);
        write_stalled_round(draft, &series);
    }
    if (series.changes_schema && generator->write_update) {
        drop_indexes(draft, &series);
        write_overtaken_round(draft, &series);
    }
    for (int i = series.changes_schema; i < round_count; i++) {
        drop_indexes(draft, &series);
        write_round(draft, &series, transaction_count);
    }
}
