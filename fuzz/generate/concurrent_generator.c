/*
 * Clients that race with any SQL, for `check model`. Since the model replays every result, a
 * write need not depend on a read for a stale one to show.
 */
#include "fuzz/generate/generator.h"
#include "fuzz/generate/template.h"
#include "fuzz/generate/workload.h"

enum {
    GROUP_COUNT = 3,
    UNIQUE_VALUES = 4, /* that writers race for; the first rows have others */
    FIRST_FRESH_KEY = 100,
    FIRST_LOADED_KEY = 1000,
};

typedef enum Topic {
    TOPIC_ITEMS,
    TOPIC_NEW_ROWS,
    TOPIC_NOTES,
    TOPIC_UNIQUE,
    TOPIC_FOREIGN_KEY,
    TOPIC_PREPARED,
    TOPIC_COUNT,
} Topic;

typedef enum Shape {
    SHAPE_LONE_WRITE,
    SHAPE_LONE_READ,
    SHAPE_READ_THEN_WRITE,
    SHAPE_MIXED,
    SHAPE_READ_ONLY,
    SHAPE_COUNT,
} Shape;

typedef struct Stock {
    Draft *draft;
    int key_count;
    int last_fresh_key;
    int last_loaded_key;
    int most_reads; /* before a write; each can hide that another went unvalidated */
    int topic_weights[TOPIC_COUNT];
    int shape_weights[SHAPE_COUNT];
    bool has_clerk; /* a role with privileges that come and go */
    bool has_timeouts;
    bool has_savepoints;
} Stock;

/* A template, whose holes `fill_hole` knows. */
typedef struct Form {
    Topic topic;
    const char *sql;
} Form;

static const Form reads[] = {
    {TOPIC_ITEMS, "SELECT * FROM items WHERE k = $k"},
    {TOPIC_ITEMS, "SELECT k, v FROM items WHERE $c"},
    {TOPIC_ITEMS, "SELECT sum(v), count(*) FROM items"},
    {TOPIC_ITEMS, "SELECT g, sum(v) FROM items WHERE $c GROUP BY g"},
    {TOPIC_ITEMS, "SELECT k, v FROM items ORDER BY v DESC, k LIMIT $n"},
    {TOPIC_ITEMS, "SELECT k, v FROM items WHERE $c ORDER BY k DESC LIMIT $n"},
    {TOPIC_ITEMS, "SELECT a.k, b.v FROM items a JOIN items b ON b.k = a.g + $n WHERE a.g = $g"},
    {TOPIC_ITEMS, "SELECT k FROM items WHERE v > (SELECT avg(v) FROM items WHERE $c)"},
    {TOPIC_NEW_ROWS, "SELECT count(*), max(k) FROM items WHERE $c"},
    {TOPIC_NEW_ROWS, "SELECT k, sum(v) OVER (PARTITION BY g) FROM items WHERE k > $k"},
    {TOPIC_NOTES, "SELECT count(*), sum(v) FROM notes"},
    {TOPIC_NOTES, "SELECT g, v FROM notes WHERE g = $g UNION ALL SELECT g, v FROM items WHERE $c"},
    {TOPIC_UNIQUE, "SELECT k, v FROM items WHERE u = $u"},
    {TOPIC_UNIQUE, "SELECT u, count(*) FROM items WHERE u < $u + 2 GROUP BY u"},
    {TOPIC_FOREIGN_KEY, "SELECT p.k, i.v FROM parts p LEFT JOIN items i ON i.k = p.item"},
    {TOPIC_FOREIGN_KEY,
     "SELECT k FROM items i WHERE NOT EXISTS (SELECT 1 FROM parts WHERE item = i.k)"},
    {TOPIC_FOREIGN_KEY, "SELECT * FROM bits"},
    {TOPIC_PREPARED, "EXECUTE look($k)"},
};

static const Form writes[] = {
    {TOPIC_ITEMS, "UPDATE items SET v = v + $n WHERE k = $k"},
    {TOPIC_ITEMS, "UPDATE items SET v = v + $n WHERE k = $k RETURNING k, v"},
    {TOPIC_ITEMS, "UPDATE items SET v = $n, g = $g WHERE k = $k"},
    {TOPIC_ITEMS, "UPDATE items SET v = v + $n WHERE k IN ($k, $k)"},
    {TOPIC_ITEMS, "UPDATE items SET v = v - 1 WHERE $c AND k <= $k RETURNING k, v"},
    {TOPIC_ITEMS, "UPDATE items SET v = (SELECT sum(v) % 50 FROM items) WHERE k = $k"},
    {TOPIC_NEW_ROWS, "INSERT INTO items (k, g, v) VALUES ($f, $g, $n)"},
    {TOPIC_NEW_ROWS, "INSERT INTO items (k, g, v) SELECT $f, $g, count(*) FROM items WHERE $c"},
    {TOPIC_NEW_ROWS, "INSERT INTO items (k, g, v) VALUES ($k, $g, $n) "
                     "ON CONFLICT (k) DO UPDATE SET v = items.v + excluded.v RETURNING v"},
    {TOPIC_NEW_ROWS, "UPDATE items SET k = $f WHERE k = $o"},
    {TOPIC_NEW_ROWS, "DELETE FROM items WHERE k = $o RETURNING v"},
    {TOPIC_NEW_ROWS, "UPDATE items SET k = 5 - k WHERE k <= 4"},
    {TOPIC_NOTES, "INSERT INTO notes VALUES ($g, $n)"},
    {TOPIC_NOTES, "INSERT INTO notes SELECT $g, sum(v) FROM items WHERE $c RETURNING v"},
    {TOPIC_NOTES, "WITH moved AS (UPDATE items SET v = v - 1 WHERE k = $k RETURNING g, v) "
                  "INSERT INTO notes SELECT g, v FROM moved"},
    {TOPIC_NOTES, "DELETE FROM notes WHERE g = $g AND v <= $n"},
    {TOPIC_UNIQUE, "UPDATE items SET u = $u WHERE k = $k"},
    {TOPIC_UNIQUE, "UPDATE items SET u = NULL WHERE u = $u RETURNING k"},
    {TOPIC_UNIQUE, "INSERT INTO items (k, g, v, u) VALUES ($f, $g, $n, $u) ON CONFLICT DO NOTHING"},
    {TOPIC_UNIQUE, "UPDATE items SET k = $f WHERE u = $u"},
    {TOPIC_UNIQUE, "UPDATE items SET {k = 5 - k;u = -5 - u} WHERE k <= 4"},
    {TOPIC_FOREIGN_KEY, "UPDATE items SET k = 5 - k WHERE k <= 4"},
    {TOPIC_FOREIGN_KEY, "INSERT INTO parts VALUES ($f, $k)"},
    {TOPIC_FOREIGN_KEY, "UPDATE parts SET item = $k WHERE item = $k"},
    {TOPIC_FOREIGN_KEY, "DELETE FROM parts WHERE item = $k"},
    {TOPIC_FOREIGN_KEY, "DELETE FROM items WHERE k {= $k;= $k;IN (SELECT min(item) FROM parts)}"},
    {TOPIC_FOREIGN_KEY, "INSERT INTO items (k, g, v) VALUES ($k, $g, $n) ON CONFLICT DO NOTHING"},
    {TOPIC_FOREIGN_KEY, "INSERT INTO bits SELECT $f, min(k) FROM parts WHERE item >= $k"},
    {TOPIC_PREPARED, "EXECUTE bump($k, $n)"},
};

static int draw_number(Stock *stock, char letter)
{
    Draft *draft = stock->draft;
    switch (letter) {
    case 'k':
        return draw(draft, 1, stock->key_count);
    case 'f':
        return ++stock->last_fresh_key;
    case 'l': /* the loader's; a later write of the row would mend what the first got wrong */
        return ++stock->last_loaded_key;
    case 'o': /* a key that was once fresh */
        return draw(draft, FIRST_FRESH_KEY, MAX(FIRST_FRESH_KEY, stock->last_fresh_key));
    case 'g':
        return draw(draft, 0, GROUP_COUNT - 1);
    case 'u':
        return draw(draft, 1, UNIQUE_VALUES);
    default:
        ASSERT(letter == 'n');
        return draw(draft, 1, 9);
    }
}

/* `$c` is a condition on items, and any other hole a number. */
static const char *fill_hole(void *context, char letter)
{
    static const char conditions[] =
        "{k >= $k;k <= $k;g = $g;v > $n;v BETWEEN $n AND 20;k % 2 = $g}";
    Stock *stock = context;
    if (letter == 'c')
        return draw_template(stock->draft, conditions, fill_hole, stock);
    return arena_format(stock->draft->text.arena, "%d", draw_number(stock, letter));
}

static const char *fill(Draft *draft, Stock *stock, const char *template)
{
    return draw_template(draft, template, fill_hole, stock);
}

static void write_one_of(Draft *draft, Stock *stock, const Form *forms, size_t count)
{
    Topic topic = (Topic)draw_weighted(draft, stock->topic_weights, TOPIC_COUNT);
    const Form *form = NULL;
    do
        form = &forms[draw(draft, 0, (int)count - 1)];
    while (form->topic != topic);
    draft_line(draft, "%s", fill(draft, stock, form->sql));
}

static void write_read(Draft *draft, void *stock)
{
    write_one_of(draft, stock, reads, COUNT_OF(reads));
}

static void write_new_row(Draft *draft, void *state)
{
    draft_line(draft, "%s", fill(draft, state, "INSERT INTO items (k, g, v) VALUES ($l, $g, $n)"));
}

static void write_update(Draft *draft, void *stock)
{
    write_one_of(draft, stock, writes, COUNT_OF(writes));
}

static void write_touch(Draft *draft, int key)
{
    draft_line(draft, "UPDATE items SET v = v + 1 WHERE k = %d", key);
}

static void write_statement(Draft *draft, Stock *stock, bool is_write)
{
    (is_write ? write_update : write_read)(draft, stock);
}

/* Its results are judged like any others, so what it read must hold at the commit. */
static void write_undone_work(Draft *draft, Stock *stock)
{
    draft_line(draft, "SAVEPOINT x");
    for (int left = draw(draft, 1, 2); left > 0; left--)
        write_statement(draft, stock, draw_chance(draft, 70));
    draft_line(draft, "ROLLBACK TO x");
}

static void write_transaction(Draft *draft, void *state)
{
    Stock *stock = state;
    Shape shape = (Shape)draw_weighted(draft, stock->shape_weights, SHAPE_COUNT);
    if (shape <= SHAPE_LONE_READ) {
        write_statement(draft, stock, shape == SHAPE_LONE_WRITE);
        return;
    }
    draft_begin(draft, shape == SHAPE_READ_ONLY);
    for (int left = draw(draft, 2, shape == SHAPE_READ_THEN_WRITE ? stock->most_reads + 1 : 5);
         left > 0; left--) {
        if (stock->has_savepoints && shape != SHAPE_READ_ONLY && draw_chance(draft, 30))
            write_undone_work(draft, stock);
        write_statement(draft, stock,
                        shape == SHAPE_MIXED ? draw_chance(draft, 50)
                                             : shape == SHAPE_READ_THEN_WRITE && left == 1);
    }
    draft_end(draft);
}

static void write_greeting(Draft *draft, void *state)
{
    static const char *const looks[] = {"SELECT * FROM items WHERE k = $1",
                                        "SELECT sum(v) FROM items WHERE k >= $1",
                                        "SELECT k FROM items WHERE v = $1"};
    static const int timeouts_ms[] = {2, 5, 20, 100};
    const Stock *stock = state;
    if (stock->has_clerk && draw_chance(draft, 60))
        draft_line(draft, "SET ROLE clerk");
    if (stock->topic_weights[TOPIC_PREPARED] > 0) {
        draft_line(draft, "PREPARE look(int) AS %s", DRAW_FROM(draft, looks));
        draft_line(draft, "PREPARE bump(int, int) AS UPDATE items SET v = v + $2 WHERE k = $1");
    }
    if (stock->has_timeouts && draw_chance(draft, 40))
        draft_line(draft, "SET statement_timeout = %d", DRAW_FROM(draft, timeouts_ms));
}

/* Each is undone at once, or most of the round would be refused. */
static void write_change(Draft *draft, void *state)
{
    static const char *const privileges[] = {"SELECT", "UPDATE", "INSERT", "ALL"};
    static const char *const changes[][2] = {
        {"CREATE UNIQUE INDEX sole ON items (u)", "DROP INDEX IF EXISTS sole"},
        {"ALTER TABLE items ADD CONSTRAINT small CHECK (v < 30)",
         "ALTER TABLE items DROP CONSTRAINT IF EXISTS small"},
        {"ALTER TABLE items ALTER g SET NOT NULL", "ALTER TABLE items ALTER g DROP NOT NULL"},
        {"ALTER TABLE items ALTER v TYPE bigint", "ALTER TABLE items ALTER v TYPE int"},
        {"ALTER TABLE items RENAME u TO w", "ALTER TABLE items RENAME w TO u"},
        {"ANALYZE items"},
    };
    const Stock *stock = state;
    if (stock->has_clerk && draw_chance(draft, 70)) {
        const char *privilege = DRAW_FROM(draft, privileges);
        draft_line(draft, "REVOKE %s ON items FROM clerk\nGRANT %s ON items TO clerk", privilege,
                   privilege);
        return;
    }
    const char *const *change = DRAW_FROM(draft, changes);
    for (size_t i = 0; i < COUNT_OF(changes[0]) && change[i]; i++)
        draft_line(draft, "%s", change[i]);
}

static void write_items(Draft *draft, Stock *stock)
{
    bool is_unique = stock->topic_weights[TOPIC_UNIQUE] > 0 && draw_chance(draft, 80);
    draft_statement(draft, "CREATE TABLE items (k int PRIMARY KEY, g int, v int, u int%s)",
                    is_unique ? " UNIQUE" : "");
    draft_statement(
        draft, "INSERT INTO items SELECT k, k %% %d, k %% 10, -k FROM generate_series(1, %d) k",
        GROUP_COUNT, stock->key_count);
}

static void write_parts(Draft *draft, Stock *stock)
{
    static const char *const actions[] = {"", " ON DELETE CASCADE", " ON DELETE CASCADE",
                                          " ON DELETE SET NULL ON UPDATE CASCADE"};
    draft_statement(draft, "CREATE TABLE parts (k int PRIMARY KEY, item int REFERENCES items%s)",
                    DRAW_FROM(draft, actions));
    if (draw_chance(draft, 50))
        draft_statement(draft, "CREATE INDEX ON parts (item)");
    draft_statement(draft, "%s",
                    fill(draft, stock, "INSERT INTO parts VALUES (1, $k), (2, $k), (3, $k)"));
    draft_statement(draft, "CREATE TABLE bits (k int PRIMARY KEY, part int REFERENCES parts%s)",
                    DRAW_FROM(draft, actions));
    draft_statement(draft, "INSERT INTO bits VALUES (1, 1), (2, 2)");
}

static Tables write_tables(Draft *draft, int transaction_count)
{
    (void)transaction_count;
    static const int key_counts[] = {4, 6, 8, 12, 16, 24};
    Stock *stock = NEW(draft->text.arena, Stock);
    *stock = (Stock){draft, .last_fresh_key = FIRST_FRESH_KEY - 1,
                     .last_loaded_key = FIRST_LOADED_KEY - 1, .topic_weights = {6, 4, 2, 3, 3, 3},
                     .shape_weights = {4, 1, 8, 2, 4}};
    stock->key_count = DRAW_FROM(draft, key_counts);
    for (Topic topic = TOPIC_NOTES; topic < TOPIC_COUNT; topic++)
        stock->topic_weights[topic] *= draw_chance(draft, 40);
    draw_emphasis(draft, stock->topic_weights, TOPIC_COUNT);
    draw_emphasis(draft, stock->shape_weights, SHAPE_COUNT);
    stock->most_reads = draw_chance(draft, 60) ? 1 : 4;
    stock->has_clerk = draw_chance(draft, 25);
    stock->has_savepoints = draw_chance(draft, 25);
    stock->has_timeouts = draw_chance(draft, 15) && draft->faults != FAULTS_NONE;

    write_items(draft, stock);
    if (stock->topic_weights[TOPIC_FOREIGN_KEY] > 0)
        write_parts(draft, stock);
    if (stock->topic_weights[TOPIC_NOTES] > 0)
        draft_statement(draft, "CREATE TABLE notes (g int, v int)");
    if (stock->has_clerk) {
        draft_statement(draft, "CREATE ROLE clerk");
        draft_statement(draft, "GRANT ALL ON ALL TABLES IN SCHEMA public TO clerk");
    }
    return (Tables){stock, stock->key_count};
}

static const char *const index_keys[] = {"v", "g, v", "v DESC, g", "u, v"};
static const char *const unique_keys[] = {"v, k", "v DESC, g, k", "k, v", "u, v, k"};

static const Generator generator = {
    .check = "model",
    .write_tables = write_tables,
    .write_transaction = write_transaction,
    .write_read = write_read,
    .write_update = write_update,
    .write_touch = write_touch,
    .write_greeting = write_greeting,
    .write_change = write_change,
    .write_new_row = write_new_row,
    .table = "items",
    .index_keys = {.items = (const char **)index_keys, COUNT_OF(index_keys)},
    .unique_keys = {.items = (const char **)unique_keys, COUNT_OF(unique_keys)},
    .schema_change_percent = 45,
};

/* ROUND-1 */
static void write_scenario(Draft *draft)
{
    generator_write(draft, &generator);
}

const Workload concurrent_scenarios = {"concurrent", 15, generator_shape_cluster, write_scenario};
