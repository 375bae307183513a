/* Reads the meaning of a statement about `lists` off its SQL, so that the two cannot disagree. */
#include "harness/script/workload.h"

#include "harness/oracle/history.h"
#include "harness/script/arguments.h"
#include "harness/script/case_objects.h"

#define TABLE "lists"
#define TABLE_OF_CASE CASE_PREFIX TABLE
#define READ "SELECT id, items FROM "
#define CENSUS READ TABLE

typedef enum Verb {
    VERB_NONE, /* it touches no list */
    VERB_SELECT,
    VERB_UPDATE,
    VERB_INSERT,
} Verb;

typedef struct Meaning {
    Verb verb;
    ListPredicate predicate;
    int64_t element;
} Meaning;

static void narrow(ListPredicate *predicate, int64_t first_key, int64_t last_key)
{
    predicate->first_key = MAX(predicate->first_key, first_key);
    predicate->last_key = MIN(predicate->last_key, last_key);
}

static bool take_comparison(const char **sql, ListPredicate *predicate)
{
    int64_t numbers[2];
    if (take_pattern(sql, "id = #", numbers) || take_pattern(sql, "twin = #", numbers))
        narrow(predicate, numbers[0], numbers[0]);
    else if (take_pattern(sql, "id BETWEEN # AND #", numbers) ||
             take_pattern(sql, "twin BETWEEN # AND #", numbers))
        narrow(predicate, numbers[0], numbers[1]);
    else if (take_pattern(sql, "size >= #", numbers) && numbers[0] >= 1)
        predicate->least_length = MAX(predicate->least_length, (size_t)numbers[0]);
    else
        return false;
    return true;
}

static bool take_condition(const char **sql, ListPredicate *predicate)
{
    *predicate = EVERY_LIST;
    for (const char *word = " WHERE "; take_pattern(sql, word, NULL); word = " AND ") {
        if (!take_comparison(sql, predicate))
            return false;
    }
    return true;
}

static bool is_of_one_key(const Meaning *meaning)
{
    return meaning->predicate.first_key == meaning->predicate.last_key;
}

static bool take_insert(const char **sql, const char *table, Meaning *meaning)
{
    int64_t numbers[4] = {0};
    bool is_guarded =
        take_pattern(sql, " SELECT #, #, 1, '#' WHERE NOT EXISTS (SELECT 1 FROM ", numbers);
    if (is_guarded
            ? !take_pattern(sql, table, NULL) || !take_pattern(sql, " WHERE id = #)", &numbers[3])
            : !take_pattern(sql, " VALUES (#, #, 1, '#')", numbers))
        return false;
    *meaning = (Meaning){VERB_INSERT, {numbers[0], numbers[0], 1}, numbers[2]};
    return numbers[1] == numbers[0] && (!is_guarded || numbers[3] == numbers[0]);
}

static bool take_statement(const char **sql, const char *table, Meaning *meaning)
{
    if (take_pattern(sql, "INSERT INTO ", NULL))
        return take_pattern(sql, table, NULL) && take_insert(sql, table, meaning);
    if (take_pattern(sql, "UPDATE ", NULL)) {
        meaning->verb = VERB_UPDATE;
        return take_pattern(sql, table, NULL) &&
               take_pattern(sql, " SET items = items || ' #', size = size + 1",
                            &meaning->element) &&
               take_condition(sql, &meaning->predicate) &&
               (take_pattern(sql, " RETURNING id, items", NULL) || is_of_one_key(meaning));
    }
    meaning->verb = VERB_SELECT;
    if (!take_pattern(sql, READ, NULL) || !take_pattern(sql, table, NULL) ||
        !take_condition(sql, &meaning->predicate))
        return false;
    (void)take_pattern(sql, " ORDER BY id", NULL);
    return true;
}

/* CLIENT-9 */
static bool understand(const char *sql, const char *table, Meaning *meaning)
{
    *meaning = (Meaning){0};
    return sql_starts_with_any(sql, "CREATE DROP ALTER ANALYZE SET RESET") ||
           (take_statement(&sql, table, meaning) && !*sql);
}

static Error *vet_for(Arena *arena, const char *sql, const char *table)
{
    Meaning meaning;
    if (understand(sql, table, &meaning))
        return NULL;
    return MALFORMED(
        arena,
        "\"check append\" cannot judge this statement. Besides schema changes, it knows\n"
        "  " CENSUS " [WHERE C] [ORDER BY id]\n"
        "  UPDATE lists SET items = items || ' E', size = size + 1 WHERE id = K\n"
        "  UPDATE lists SET items = items || ' E', size = size + 1 [WHERE C] RETURNING id, items\n"
        "  INSERT INTO lists VALUES (K, K, 1, 'E')\n"
        "  INSERT INTO lists SELECT K, K, 1, 'E' WHERE NOT EXISTS (SELECT 1 FROM lists WHERE id = "
        "K)\n"
        "where C is id = K, id BETWEEN K AND K, the same of twin, or size >= N, or several with "
        "AND. In a case the table is " TABLE_OF_CASE);
}

static Error *vet(Arena *arena, const char *sql)
{
    return vet_for(arena, sql, TABLE);
}

static Error *vet_in_case(Arena *arena, const char *sql)
{
    return vet_for(arena, sql, TABLE_OF_CASE);
}

static const Anomaly *read_rows(Arena *arena, size_t line, const Batch *batch, ListRowList *rows)
{
    if (batch->column_count != 2)
        return anomaly_new(arena, "unreadable value", "Line %zu read %zu columns.", line,
                           batch->column_count);
    for (size_t i = 0; i < batch->row_count; i++) {
        ListRow row = {0};
        RULE_OUT(cell_integer(arena, line, batch, i, 0, &row.key));
        const char *text = cell_text(arena, batch, i, 1);
        const char *rest = text ? text : "";
        for (int64_t element; take_pattern(&rest, row.elements.count ? " #" : "#", &element);)
            APPEND(arena, &row.elements, element);
        if (*rest || row.elements.count == 0)
            return anomaly_new(arena, "unreadable value",
                               "Line %zu read \"%s\" where a list of integers belongs.", line,
                               text ? text : "NULL");
        APPEND(arena, rows, row);
    }
    return NULL;
}

static void add_append(Arena *arena, ListTransaction *transaction, int64_t key, int64_t element)
{
    APPEND(arena, &transaction->operations, {.is_append = true, .key = key, .element = element});
}

/* Once for each key: a row that came twice is the read's anomaly. */
static void add_appends(Arena *arena, ListTransaction *transaction, ListRowList rows,
                        int64_t element)
{
    Map keys = {.arena = arena};
    EACH(row, rows) {
        MapEntry *entry = map_entry(&keys, (Bytes){(const uint8_t *)&row->key, sizeof row->key});
        if (!entry->value)
            add_append(arena, transaction, row->key, element);
        entry->value = row;
    }
}

static void add_read(Arena *arena, ListTransaction *transaction, ListPredicate predicate,
                     ListRowList rows)
{
    APPEND(arena, &transaction->operations, {.predicate = predicate, .rows = rows});
}

/* So that an element which leaks from a failed statement is traced to it. */
static void add_failed_write(Arena *arena, ListTransaction *transaction, const Meaning *meaning,
                             ListRowList final_rows)
{
    if (is_of_one_key(meaning))
        add_append(arena, transaction, meaning->predicate.first_key, meaning->element);
    else
        add_appends(arena, transaction, final_rows, meaning->element);
}

/* An INSERT that writes has found no row, and so has an UPDATE that does not. */
static const Anomaly *add_counted_write(Arena *arena, ListTransaction *transaction,
                                        const Meaning *meaning, const Exchange *exchange)
{
    size_t count = (size_t)exchange->result.rows_written;
    if (count > 1)
        return anomaly_new(arena, "wrong row", "Line %zu wrote %zu rows that have one key.",
                           exchange->line, count);
    if (count == (meaning->verb == VERB_INSERT))
        add_read(arena, transaction, meaning->predicate, (ListRowList){0});
    if (count == 1)
        add_append(arena, transaction, meaning->predicate.first_key, meaning->element);
    return NULL;
}

static const Anomaly *add_exchange(Arena *arena, ListTransaction *transaction,
                                   const Exchange *exchange, ListRowList final_rows)
{
    Meaning meaning;
    bool is_understood = understand(exchange->sql, TABLE, &meaning) ||
                         understand(exchange->sql, TABLE_OF_CASE, &meaning);
    ASSERT(is_understood);
    if (meaning.verb == VERB_NONE || (meaning.verb == VERB_SELECT && !exchange->has_result))
        return NULL;
    if (!exchange->has_result) {
        add_failed_write(arena, transaction, &meaning, final_rows);
        return NULL;
    }
    if (!exchange->result.rows)
        return add_counted_write(arena, transaction, &meaning, exchange);

    ListRowList rows = {0};
    RULE_OUT(read_rows(arena, exchange->line, exchange->result.rows, &rows));
    if (meaning.verb == VERB_UPDATE)
        add_appends(arena, transaction, rows, meaning.element);
    add_read(arena, transaction, meaning.predicate, rows);
    return NULL;
}

/* What was there at first counts as one transaction that came before all others. */
static const Anomaly *add_opening(Arena *arena, const ClientLog *log, History *history)
{
    ListRowList rows = {0};
    RULE_OUT(read_rows(arena, log->line, log->opening.rows, &rows));
    ListTransaction opening = {.episode = {.line = log->line, .ending = ENDED_COMMITTED}};
    EACH(row, rows) {
        EACH(element, row->elements)
            add_append(arena, &opening, row->key, *element);
    }
    APPEND(arena, history, opening);
    return NULL;
}

static const Anomaly *judge(Arena *arena, const ClientLog *log)
{
    History history = {0};
    ListRowList final_rows = {0};
    RULE_OUT(add_opening(arena, log, &history));
    RULE_OUT(read_rows(arena, log->line, log->closing.rows, &final_rows));
    EACH(logged, log->transactions) {
        ListTransaction transaction = {.episode = logged->episode};
        EACH(exchange, logged->exchanges)
            RULE_OUT(add_exchange(arena, &transaction, exchange, final_rows));
        APPEND(arena, &history, transaction);
    }
    ListTransaction final = {
        .episode = {log->line, UINT64_MAX, UINT64_MAX, .ending = ENDED_COMMITTED}};
    add_read(arena, &final, EVERY_LIST, final_rows);
    APPEND(arena, &history, final);
    return history_check(arena, history, log->promise);
}

const Workload append_workload = {"append", CENSUS, vet, judge};
const Workload case_append_workload = {"append", READ TABLE_OF_CASE, vet_in_case, judge};
