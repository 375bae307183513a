#include "fuzz/generate/generator.h"

enum {
    FEWEST_CLIENTS = 2,
    MOST_CLIENTS = 6,
    FEWEST_TRANSACTIONS = 12,
    MOST_TRANSACTIONS = 28,
    WATCHER_PERCENT = 40,
    MOST_WATCHES = 8,
    SCHEMA_CHANGE_PERCENT = 20,
    MOST_SCHEMA_CHANGES = 5,
};

static const char *draw_index_key(Draft *draft, const Generator *generator)
{
    return generator->index_keys.items[draw(draft, 0, (int)generator->index_keys.count - 1)];
}

static void write_indexes(Draft *draft, const Generator *generator)
{
    static const int counts[] = {0, 0, 1, 1, 1, 2};
    for (int number = 1, count = DRAW_FROM(draft, counts); number <= count; number++)
        draft_statement(draft, "CREATE INDEX i%d ON %s (%s)", number, generator->table,
                        draw_index_key(draft, generator));
}

static void write_client_header(Draft *draft, int pause_ms)
{
    draft_line(draft, "\nclient gateway=%d pause=%dms", draw(draft, 1, (int)draft->node_count),
               pause_ms);
}

/* Any change may fail or end unknown, so none counts on those before it. */
static void write_schema_changes(Draft *draft, const Generator *generator)
{
    const char *table = generator->table;
    bool is_indexed[] = {false, false};
    bool has_column = false;
    for (int left = draw(draft, 1, MOST_SCHEMA_CHANGES); left > 0; left--) {
        int subject = draw(draft, 0, 2);
        if (subject == 2 && has_column)
            draft_line(draft, "ALTER TABLE %s DROP COLUMN IF EXISTS note", table);
        else if (subject == 2)
            draft_line(draft, "ALTER TABLE %s ADD COLUMN IF NOT EXISTS note int%s", table,
                       draw_chance(draft, 50) ? " DEFAULT 7" : "");
        else if (is_indexed[subject])
            draft_line(draft, "DROP INDEX IF EXISTS j%d", subject + 1);
        else
            draft_line(draft, "CREATE INDEX IF NOT EXISTS j%d ON %s (%s)", subject + 1, table,
                       draw_index_key(draft, generator));
        *(subject == 2 ? &has_column : &is_indexed[subject]) ^= true;
    }
}

/* Busy clients are all stuck soon after a fault. This one also reads while they recover. */
static void write_watcher(Draft *draft, const Generator *generator, void *state)
{
    static const int pauses_ms[] = {1000, 5000, 20000};
    write_client_header(draft, DRAW_FROM(draft, pauses_ms));
    for (int left = draw(draft, MOST_WATCHES / 2, MOST_WATCHES); left > 0; left--)
        generator->write_read(draft, state);
}

/* FUZZ-2 */
void generator_write(Draft *draft, const Generator *generator)
{
    static const int pauses_ms[] = {1, 10, 100, 1000};
    int pause_ms = DRAW_FROM(draft, pauses_ms);
    int client_count = draw(draft, FEWEST_CLIENTS, MOST_CLIENTS);
    int transaction_count = draw(draft, FEWEST_TRANSACTIONS, MOST_TRANSACTIONS);

    void *state = generator->write_tables(draft, transaction_count);
    write_indexes(draft, generator);
    for (int client = 0; client < client_count; client++) {
        write_client_header(draft, pause_ms);
        for (int i = client; i < transaction_count; i += client_count)
            generator->write_transaction(draft, state);
    }
    if (draw_chance(draft, WATCHER_PERCENT))
        write_watcher(draft, generator, state);
    if (draw_chance(draft, SCHEMA_CHANGE_PERCENT)) {
        write_client_header(draft, 4 * pause_ms);
        write_schema_changes(draft, generator);
    }
    draft_line(draft, "\ncheck %s", generator->name);
}
