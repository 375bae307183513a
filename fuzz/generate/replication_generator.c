/* A few lists in a few ranges, whose leaders keep being lost with writes in flight. */
#include "fuzz/generate/generator.h"
#include "fuzz/generate/outages.h"
#include "fuzz/generate/upheavals.h"
#include "fuzz/generate/workload.h"

enum {
    FEWEST_ROUNDS = 3,
    MOST_ROUNDS = 5,
    WRITERS = 2,
    TRANSACTIONS_OF_WRITER = 4,
    READERS = 2,
    READS_OF_READER = 6,
    OUTAGES_PERCENT = 30,
};

static void shape_cluster(Draft *draft)
{
    static const uint32_t node_counts[] = {3, 3, 4, 4, 5};
    draft->node_count = DRAW_FROM(draft, node_counts);
    draft->faults = FAULTS_LIGHT;
}

/* Small ranges would cost time, and spread the faults thinly. */
static void write_knobs(Draft *draft)
{
    static const int log_lengths[] = {1, 2, 4, 256, 256};
    static const int windows[] = {1, 1, 200, 4 << 20};
    draft_line(draft, "\nknob range-bytes %d", 64 << 20);
    draft_line(draft, "knob log-entries %d", DRAW_FROM(draft, log_lengths));
    draft_line(draft, "knob log-window-bytes %d", DRAW_FROM(draft, windows));
}

/* Mostly one range has every row, so that all the work goes through the one that is struck. */
static void write_layout(Draft *draft, const char *table, int last_key)
{
    int key = draw_chance(draft, 60) ? 1 : draw(draft, 1, last_key);
    int left = draw(draft, 1, (int)draft->node_count);
    int right = draw(draft, 1, (int)draft->node_count);
    draft_line(draft, "\nlayout %s split=(%d) nodes=(%d, %d)", table, key, left, right);
}

static void write_client_header(Draft *draft, const char *pause)
{
    draft_line(draft, "\nclient gateway=%d pause=%s", draw(draft, 1, (int)draft->node_count),
               pause);
}

/* The writers are soon stuck behind a fault. The readers keep coming, with newer snapshots. */
static void write_clients(Draft *draft, const Generator *generator, void *state)
{
    static const char *const writer_pauses[] = {"1ms", "50ms", "1s"};
    static const char *const reader_pauses[] = {"100ms", "2s", "4s"};
    for (int writer = 0; writer < WRITERS; writer++) {
        write_client_header(draft, DRAW_FROM(draft, writer_pauses));
        for (int i = 0; i < TRANSACTIONS_OF_WRITER; i++)
            generator->write_transaction(draft, state);
    }
    for (int reader = 0; reader < READERS; reader++) {
        write_client_header(draft, DRAW_FROM(draft, reader_pauses));
        for (int i = 0; i < READS_OF_READER; i++)
            generator->write_read(draft, state);
    }
    draft_line(draft, "\ncheck %s", generator->check);
}

static void write_scenario(Draft *draft)
{
    const Generator *generator = &append_generator;
    int rounds = draw(draft, FEWEST_ROUNDS, MOST_ROUNDS);
    write_knobs(draft);
    Tables tables = generator->write_tables(draft, rounds * WRITERS * TRANSACTIONS_OF_WRITER);
    write_layout(draft, generator->table, tables.last_key);
    const Upheavals *upheavals = upheavals_draw(draft, generator->table, tables.last_key);
    for (int round = 0; round < rounds; round++) {
        upheavals_write(draft, upheavals);
        write_clients(draft, generator, tables.state);
    }
    if (draw_chance(draft, OUTAGES_PERCENT))
        outages_write(draft, generator->table, tables.last_key, "UPDATE lists SET size = size");
}

const Workload replication_scenarios = {"replication", 21, shape_cluster, write_scenario};
