/* The checker against the definition: a search through every serial order of a small history. */
#include "base/base_fixture.h"

#include <string.h>

#include "base/map.h"
#include "base/random.h"
#include "harness/oracle/history.h"

enum {
    HISTORY_COUNT = 40000,
    MOST_TRANSACTIONS = 6,
    MOST_OPERATIONS = 4,
    MOST_KEYS = 5,
    MOST_ELEMENTS = 2 * MOST_TRANSACTIONS * MOST_OPERATIONS,
    ANOMALY_KINDS = 16,
};

typedef struct Database {
    int64_t lists[MOST_KEYS][MOST_ELEMENTS];
    size_t lengths[MOST_KEYS];
} Database;

static void apply(Database *database, const ListOperation *append)
{
    database->lists[append->key][database->lengths[append->key]++] = append->element;
}

static ListRowList select_rows(Arena *arena, const Database *database, ListPredicate predicate)
{
    ListRowList rows = {0};
    for (int64_t key = MAX(0, predicate.first_key); key <= MIN(MOST_KEYS - 1, predicate.last_key);
         key++) {
        ListRow row = {.key = key};
        for (size_t i = 0; i < database->lengths[key]; i++)
            APPEND(arena, &row.elements, database->lists[key][i]);
        if (row.elements.count >= predicate.least_length)
            APPEND(arena, &rows, row);
    }
    return rows;
}

static bool rows_equal(ListRowList left, ListRowList right)
{
    for (size_t i = 0; left.count == right.count && i < left.count; i++) {
        ElementList one = left.items[i].elements;
        ElementList other = right.items[i].elements;
        if (left.items[i].key != right.items[i].key || one.count != other.count ||
            memcmp(one.items, other.items, one.count * sizeof *one.items) != 0)
            return false;
    }
    return left.count == right.count;
}

/* Whether it reads what the client saw. */
static bool replay(Arena *arena, const ListTransaction *transaction, Database *database)
{
    EACH(operation, transaction->operations) {
        if (operation->is_append)
            apply(database, operation);
        else if (!rows_equal(operation->rows, select_rows(arena, database, operation->predicate)))
            return false;
    }
    return true;
}

/* Tries each transaction that is not yet `placed` next. The final read stays last. */
static bool has_serial_order(Arena *arena, History history, unsigned placed,
                             const Database *database, uint64_t latest_start)
{
    size_t count = history.count - 1;
    if (placed == (1U << count) - 1)
        return replay(arena, &LAST(history), &(Database[]){*database}[0]);

    for (size_t i = 0; i < count; i++) {
        const Episode *episode = &history.items[i].episode;
        Database changed = *database;
        if (placed >> i & 1 || !replay(arena, &history.items[i], &changed))
            continue;
        bool is_in_time = episode->ended >= latest_start;
        bool may_be_late = episode->ending == ENDED_UNKNOWN &&
                           memcmp(changed.lengths, database->lengths, sizeof changed.lengths) != 0;
        uint64_t start = MAX(latest_start, episode->started);
        if (episode_claim(episode) != ENDED_ABORTED && (is_in_time || may_be_late) &&
            has_serial_order(arena, history, placed | 1U << i, &changed, start))
            return true;
        if (episode_claim(episode) != ENDED_COMMITTED && is_in_time &&
            has_serial_order(arena, history, placed | 1U << i, database, start))
            return true;
    }
    return false;
}

/* A database with weak isolation, which now and then also garbles something. */
typedef struct Forger {
    Arena *arena;
    RandomStream random;
    uint64_t key_count;
    int64_t last_element;
    LIST(Database) past; /* every state so far, even in mid-transaction */
    Database committed;
} Forger;

static uint64_t below(Forger *forger, uint64_t bound)
{
    return random_below(&forger->random, bound);
}

static void garble(Forger *forger, ListRowList *rows)
{
    if (rows->count == 0 || below(forger, 25) > 0)
        return;
    ElementList *list = &rows->items[below(forger, rows->count)].elements;
    int64_t *element = &list->items[below(forger, list->count)];
    int64_t last = LAST(*list);
    switch (below(forger, 5)) {
    case 0:
        rows->count--;
        break;
    case 1:
        APPEND(forger->arena, rows, LAST(*rows));
        break;
    case 2:
        *element = (int64_t)below(forger, (uint64_t)forger->last_element + 3);
        break;
    case 3:
        APPEND(forger->arena, list, last);
        break;
    default:
        LAST(*list) = *element;
        *element = last;
    }
}

static ListOperation forge_operation(Forger *forger, Database *view)
{
    int64_t key = (int64_t)below(forger, forger->key_count);
    if (below(forger, 2) == 0) {
        ListOperation append = {.is_append = true, .key = key, .element = ++forger->last_element};
        apply(view, &append);
        APPEND(forger->arena, &forger->past, *view);
        return append;
    }
    ListOperation read = {.predicate = {key, key, 1}};
    if (below(forger, 2) == 0) {
        read.predicate.last_key += (int64_t)below(forger, MOST_KEYS);
        read.predicate.least_length += below(forger, 3);
    }
    read.rows = select_rows(forger->arena, view, read.predicate);
    garble(forger, &read.rows);
    return read;
}

static ListTransaction forge_transaction(Forger *forger, size_t position)
{
    static const Episode endings[] = {
        {.ending = ENDED_COMMITTED}, {.ending = ENDED_COMMITTED}, {.ending = ENDED_COMMITTED},
        {.ending = ENDED_COMMITTED}, {.ending = ENDED_ABORTED},   {.ending = ENDED_UNKNOWN},
        {.answer = ENDED_COMMITTED}, {.answer = ENDED_ABORTED},
    };
    ListTransaction transaction = {.episode = endings[below(forger, COUNT_OF(endings))]};
    transaction.episode.started = position + below(forger, 4);
    transaction.episode.ended = transaction.episode.started + below(forger, 6);

    Database view = forger->committed;
    for (uint64_t left = 1 + below(forger, MOST_OPERATIONS); left > 0; left--) {
        if (below(forger, transaction.operations.count == 0 ? 4 : 30) == 0)
            view = forger->past.items[below(forger, forger->past.count)];
        APPEND(forger->arena, &transaction.operations, forge_operation(forger, &view));
    }

    Ending claim = episode_claim(&transaction.episode);
    bool commits = claim == ENDED_UNKNOWN ? below(forger, 2) == 0 : claim == ENDED_COMMITTED;
    EACH(operation, transaction.operations) {
        if (operation->is_append && commits != (below(forger, 100) == 0))
            apply(&forger->committed, operation);
    }
    APPEND(forger->arena, &forger->past, forger->committed);
    return transaction;
}

/* An early transaction is also given a read of what came later. */
static History forge_history(Arena *arena, uint64_t seed)
{
    Forger forger = {.arena = arena, .random = {.seed = seed}};
    forger.key_count = 1 + below(&forger, MOST_KEYS);
    APPEND(arena, &forger.past, forger.committed);
    History history = {0};
    for (size_t count = 1 + below(&forger, MOST_TRANSACTIONS); history.count < count;)
        APPEND(arena, &history, forge_transaction(&forger, history.count));

    ListOperation read = {.predicate = {0, 0, 1}};
    read.rows = select_rows(arena, &forger.committed, read.predicate);
    if (history.count > 1 && below(&forger, 8) == 0)
        APPEND(arena, &history.items[0].operations, read);

    ListTransaction final = {.episode = {0, UINT64_MAX, UINT64_MAX, .ending = ENDED_COMMITTED}};
    read = (ListOperation){.predicate = EVERY_LIST,
                           .rows = select_rows(arena, &forger.committed, EVERY_LIST)};
    garble(&forger, &read.rows);
    APPEND(arena, &final.operations, read);
    APPEND(arena, &history, final);
    return history;
}

/* HISTORY-1 */
static void checker_agrees_with_exhaustive_search(void **state)
{
    Arena *scratch = arena_create_child(*state);
    Map kinds = {.arena = *state};
    size_t valid_count = 0;
    for (uint64_t seed = 0; seed < HISTORY_COUNT; seed++) {
        arena_reset(scratch);
        History history = forge_history(scratch, seed);
        const Anomaly *anomaly = history_check(scratch, history, PROMISE_SERIAL_ORDER);
        if (has_serial_order(scratch, history, 0, &(Database){0}, 0) != !anomaly)
            fail_msg("history %zu: %s", (size_t)seed, anomaly ? anomaly->explanation : "passed");
        if (anomaly)
            map_put(&kinds, bytes_of_text(anomaly->name), NULL);
        valid_count += !anomaly;
    }
    assert_in_range(valid_count, HISTORY_COUNT / 4, HISTORY_COUNT * 3 / 4);
    assert_int_equal(kinds.entries.count, ANOMALY_KINDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(checker_agrees_with_exhaustive_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
