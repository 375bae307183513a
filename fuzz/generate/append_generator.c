/* Transactions that append to lists and read them, by key and by predicate. */
#include "fuzz/generate/generator.h"
#include "fuzz/generate/workload.h"

enum {
    MOST_KEYS = 24,
    MOST_STATEMENTS = 4,
};

/* How a key gets its row. A plain INSERT fails if the row is there, so it must have no rival. */
typedef enum Origin {
    ORIGIN_SETTLED, /* from the start, or by a plain INSERT that is already written */
    ORIGIN_PLAIN_INSERT,
    ORIGIN_RACE,
} Origin;

typedef enum Action {
    ACTION_APPEND,
    ACTION_INSERT,
    ACTION_APPEND_TO_MANY,
    ACTION_READ_KEY,
    ACTION_READ_MANY,
    ACTION_COUNT,
} Action;

typedef enum Shape {
    SHAPE_MIXED,
    SHAPE_SINGLE,
    SHAPE_READ_ONLY,
    SHAPE_READ_THEN_WRITE, /* which invites lost updates, write skew and phantoms */
    SHAPE_COUNT,
} Shape;

typedef struct Lists {
    const char *table;
    int key_count;
    Origin origins[MOST_KEYS + 1];
    int new_row_count; /* whose keys follow the others */
    int last_element;
    int action_weights[ACTION_COUNT];
    int shape_weights[SHAPE_COUNT];
} Lists;

static void write_first_rows(Draft *draft, Lists *lists)
{
    static const int shares[] = {30, 60, 60, 90};
    int present_percent = DRAW_FROM(draft, shares);
    Buffer rows = {.arena = draft->text.arena};
    for (int key = 1; key <= lists->key_count; key++) {
        if (key > 1 && !draw_chance(draft, present_percent))
            lists->origins[key] = draw_chance(draft, 40) ? ORIGIN_PLAIN_INSERT : ORIGIN_RACE;
        else
            buffer_format(&rows, "%s(%d, %d, 1, '0')", rows.size > 0 ? ", " : "", key, key);
    }
    draft_statement(draft, "INSERT INTO %s VALUES %s", lists->table, buffer_text(&rows));
}

static Tables write_tables(Draft *draft, int transaction_count)
{
    (void)transaction_count;
    static const int key_counts[] = {3, 4, 6, 8, 12, 16, MOST_KEYS};
    Lists *lists = NEW(draft->text.arena, Lists);
    *lists = (Lists){.action_weights = {6, 3, 1, 4, 4}, .shape_weights = {3, 4, 1, 3}};
    lists->table = arena_format(draft->text.arena, "%slists", draft->name_prefix);
    lists->key_count = DRAW_FROM(draft, key_counts);
    draw_emphasis(draft, lists->action_weights, ACTION_COUNT);
    draw_emphasis(draft, lists->shape_weights, SHAPE_COUNT);

    draft_statement(draft, "CREATE TABLE %s (id int PRIMARY KEY, twin int%s, size int, items text)",
                    lists->table, draw_chance(draft, 15) ? " UNIQUE" : "");
    write_first_rows(draft, lists);
    draft_layout(draft, lists->table, lists->key_count);
    return (Tables){lists, .last_key = lists->key_count};
}

static const char *draw_key_condition(Draft *draft, const Lists *lists)
{
    const char *column = draw_chance(draft, 20) ? "twin" : "id";
    int key = draw(draft, 1, lists->key_count);
    return arena_format(draft->text.arena, " WHERE %s = %d", column, key);
}

static const char *draw_wide_condition(Draft *draft, const Lists *lists)
{
    Arena *arena = draft->text.arena;
    int first = draw(draft, 1, lists->key_count - 1);
    int last = draw(draft, first + 1, lists->key_count);
    int size = draw(draft, 1, 4);
    switch (draw(draft, 1, 5)) {
    case 1:
        return "";
    case 2:
        return arena_format(arena, " WHERE id BETWEEN %d AND %d", first, last);
    case 3:
        return arena_format(arena, " WHERE twin BETWEEN %d AND %d", first, last);
    case 4:
        return arena_format(arena, " WHERE size >= %d", size);
    default:
        return arena_format(arena, " WHERE id BETWEEN %d AND %d AND size >= %d", first, last, size);
    }
}

static void write_update(Draft *draft, Lists *lists, const char *condition, bool returns_rows)
{
    draft_line(draft, "UPDATE %s SET items = items || ' %d', size = size + 1%s%s", lists->table,
               ++lists->last_element, condition, returns_rows ? " RETURNING id, items" : "");
}

static void write_new_row(Draft *draft, void *state)
{
    Lists *lists = state;
    int key = ++lists->new_row_count + lists->key_count;
    draft_line(draft, "INSERT INTO %s VALUES (%d, %d, 1, '%d')", lists->table, key, key,
               ++lists->last_element);
}

/* False if no key is left to insert. */
static bool write_insert(Draft *draft, Lists *lists)
{
    int key = draw(draft, 1, lists->key_count);
    for (int tried = 0; lists->origins[key] == ORIGIN_SETTLED; key = key % lists->key_count + 1) {
        if (++tried == lists->key_count)
            return false;
    }
    int element = ++lists->last_element;
    if (lists->origins[key] == ORIGIN_RACE) {
        draft_line(draft,
                   "INSERT INTO %s SELECT %d, %d, 1, '%d' "
                   "WHERE NOT EXISTS (SELECT 1 FROM %s WHERE id = %d)",
                   lists->table, key, key, element, lists->table, key);
        return true;
    }
    draft_line(draft, "INSERT INTO %s VALUES (%d, %d, 1, '%d')", lists->table, key, key, element);
    lists->origins[key] = ORIGIN_SETTLED;
    return true;
}

static void write_action(Draft *draft, Lists *lists, Action action)
{
    if (action == ACTION_INSERT && write_insert(draft, lists))
        return;
    bool is_wide = action == ACTION_APPEND_TO_MANY || action == ACTION_READ_MANY;
    const char *condition =
        is_wide ? draw_wide_condition(draft, lists) : draw_key_condition(draft, lists);
    bool is_adorned = draw_chance(draft, 20);
    if (action < ACTION_READ_KEY)
        write_update(draft, lists, condition, is_wide || is_adorned);
    else
        draft_line(draft, "SELECT id, items FROM %s%s%s", lists->table, condition,
                   is_wide && is_adorned ? " ORDER BY id" : "");
}

static void write_read(Draft *draft, void *lists)
{
    write_action(draft, lists, draw_chance(draft, 50) ? ACTION_READ_KEY : ACTION_READ_MANY);
}

/* One of the actions before `end`. */
static void write_any(Draft *draft, Lists *lists, Action end)
{
    write_action(draft, lists, (Action)draw_weighted(draft, lists->action_weights, end));
}

static void write_transaction(Draft *draft, void *state)
{
    Lists *lists = state;
    Shape shape = (Shape)draw_weighted(draft, lists->shape_weights, SHAPE_COUNT);
    if (shape == SHAPE_SINGLE) {
        write_any(draft, lists, ACTION_COUNT);
        return;
    }
    draft_begin(draft, shape == SHAPE_READ_ONLY);
    for (int left = draw(draft, 2, MOST_STATEMENTS); left > 0; left--) {
        if (shape == SHAPE_MIXED)
            write_any(draft, lists, ACTION_COUNT);
        else if (shape == SHAPE_READ_THEN_WRITE && left == 1)
            write_any(draft, lists, ACTION_READ_KEY);
        else
            write_read(draft, lists);
    }
    draft_end(draft);
}

static const char *const index_keys[] = {"twin", "twin, items",      "twin DESC, size, items",
                                         "size", "size DESC, items", "size, items"};

const Generator append_generator = {
    .check = "append",
    .write_tables = write_tables,
    .write_transaction = write_transaction,
    .write_read = write_read,
    .write_new_row = write_new_row,
    .table = "lists",
    .index_keys = {.items = (const char **)index_keys, COUNT_OF(index_keys)},
    .schema_change_percent = 45,
};

static void write_scenario(Draft *draft)
{
    generator_write(draft, &append_generator);
}

const Workload append_scenarios = {"append", 9, generator_shape_cluster, write_scenario};
