/* A cluster that grows while clients are at work, and is struck at the steps of its growth. */
#include "fuzz/generate/generator.h"
#include "fuzz/generate/workload.h"

enum {
    FEWEST_ROUNDS = 2,
    MOST_ROUNDS = 4,
    MOST_BLOWS = 3,
    WRITERS = 2,
    TRANSACTIONS_OF_WRITER = 5,
    READS_OF_READER = 5,
    PAIR_PERCENT = 30,
    LAYOUT_PERCENT = 30,
};

static void shape_cluster(Draft *draft)
{
    static const uint32_t node_counts[] = {1, 1, 1, 2, 3, 3};
    draft->node_count = DRAW_FROM(draft, node_counts);
}

/* A blow names no node, and so hits whichever has the event. */
static void write_blow(Draft *draft)
{
    static const char *const blows[] = {"crash restart-after", "crash restart-after",
                                        "partition for", "pause for", "suspend for"};
    static const char *const durations[] = {"50ms", "1500ms", "5s", "8s"};
    static const char *const moments[] = {
        "entry-applied, operation=exchange",
        "node-admitted",
        "address-learned",
        "range-balanced",
        "replica-seeded",
        "members-changing, step=promote",
        "members-changing, step=remove",
        "leader-elected, by=transfer",
    };
    const char *blow = DRAW_FROM(draft, blows);
    const char *duration = DRAW_FROM(draft, durations);
    const char *moment = DRAW_FROM(draft, moments);
    int latest = draw(draft, 1, 4);
    draft_line(draft, "%s=%s at=(%s, nth=%d) optional", blow, duration, moment,
               draw(draft, 1, latest));
}

static void write_newcomer(Draft *draft)
{
    static const char *const delays[] = {"1ms", "100ms", "2s"};
    int sponsor = draw(draft, 1, (int)draft->node_count++);
    draft_line(draft, "add-node via=n%d after=%s", sponsor, DRAW_FROM(draft, delays));
}

/* Long pauses make the clients outlast the balancing. The reader uses the newest node. */
static void write_clients(Draft *draft, const Generator *generator, void *state)
{
    static const char *const pauses[] = {"10ms", "500ms", "2s"};
    for (int writer = 0; writer < WRITERS; writer++) {
        int gateway = draw(draft, 1, (int)draft->node_count);
        draft_line(draft, "\nclient gateway=%d pause=%s", gateway, DRAW_FROM(draft, pauses));
        for (int i = 0; i < TRANSACTIONS_OF_WRITER; i++)
            generator->write_transaction(draft, state);
    }
    draft_line(draft, "\nclient gateway=%u pause=2s", draft->node_count);
    for (int i = 0; i < READS_OF_READER; i++)
        generator->write_read(draft, state);
    draft_line(draft, "\ncheck %s", generator->check);
}

/* GROWTH-1. The draft's count of nodes grows as the file goes on. */
static void write_scenario(Draft *draft)
{
    static const int range_sizes[] = {512, 2048, 64 << 20};
    const Generator *generator = draw_chance(draft, 50) ? &bank_generator : &append_generator;
    uint32_t founder_count = draft->node_count;
    int rounds = draw(draft, FEWEST_ROUNDS, MOST_ROUNDS);
    draft_line(draft, "\nknob range-bytes %d", DRAW_FROM(draft, range_sizes));
    Tables tables = generator->write_tables(draft, rounds * WRITERS * TRANSACTIONS_OF_WRITER);
    for (int round = 0; round < rounds; round++) {
        if (draw_chance(draft, LAYOUT_PERCENT))
            draft_layout(draft, generator->table, tables.last_key);
        draft_line(draft, "%s", "");
        for (int left = draw(draft, 0, MOST_BLOWS); left > 0 && draft->faults != FAULTS_NONE;
             left--)
            write_blow(draft);
        for (int left = 1 + draw_chance(draft, PAIR_PERCENT);
             left > 0 && draft->node_count < MOST_SIMULATED_NODES; left--)
            write_newcomer(draft);
        write_clients(draft, generator, tables.state);
    }
    draft->node_count = founder_count;
}

const Workload growth_scenarios = {"growth", 5, shape_cluster, write_scenario};
