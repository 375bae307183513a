#include "harness/script/cross_check.h"

#include <string.h>

#include "base/random.h"
#include "harness/model/ruling.h"
#include "harness/oracle/partitions.h"
#include "harness/oracle/placement.h"
#include "harness/script/symptom.h"
#include "harness/script/words.h"
#include "harness/script/workload.h"
#include "sql/parse/parse.h"

/* A record under cross-examination. */
typedef struct Inquiry {
    Driver *driver;
    Arena *arena;
    const Record *record;
    const Outcome *outcome;
    Oracle oracle;
    CrossCheck result;
} Inquiry;

typedef struct Question {
    const char *sql;
    Recheck recheck;
} Question;

static Client *client_of(const Driver *driver, const Record *record)
{
    return record->session ? driver->named.items[record->session->number].client
                           : unnamed_session_client(driver->unnamed);
}

bool record_can_be_rechecked(const Driver *driver, const Record *record)
{
    return record->type->kind != RECORD_DIRECTIVE && !record->is_awaited && !driver->event_log &&
           !driver->has_commit_in_doubt && !simulator_has_stalled(driver->simulator) &&
           !driver_has_directed_fault(driver) && !driver_has_busy_session(driver) &&
           client_status(client_of(driver, record)) == TRANSACTION_IDLE;
}

static Error *ask_in_session(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    const Question *question = argument;
    return session_recheck(gateway.session, arena, question->sql, question->recheck,
                           &outcome->result);
}

Outcome record_recheck(Driver *driver, Arena *arena, const Record *record, const char *sql,
                       Recheck recheck, uint64_t label)
{
    Client *client = client_of(driver, record);
    Question question = {sql, recheck};
    client_start_task(client, arena, label, ask_in_session, &question);
    return client_await(client, arena);
}

Outcome record_resend(Driver *driver, Arena *arena, const Record *record)
{
    Client *client = client_of(driver, record);
    client_start(client, arena, record->label, record->sql);
    return client_await(client, arena);
}

static Anomaly *report(Inquiry *inquiry, const char *name, const char *symptom, const char *why)
{
    Anomaly *anomaly = anomaly_new(inquiry->arena, name, "%s", why);
    anomaly->symptom = symptom;
    anomaly->sql = inquiry->record->sql;
    inquiry->result.anomaly = anomaly;
    return anomaly;
}

/* Data errors come and go with the plan, and so do the engine's limits. */
static bool may_vary(const Error *error)
{
    return error_is_about_data(error) || error_is_circumstantial(error) || error_is_refusal(error);
}

static Outcome ask(Inquiry *inquiry, const char *sql, Recheck recheck)
{
    uint64_t label =
        random_mix(inquiry->record->label, bytes_hash(bytes_of_text(sql), inquiry->oracle));
    return record_recheck(inquiry->driver, inquiry->arena, inquiry->record, sql, recheck, label);
}

/* NULL if there is nothing to compare. */
static const Batch *ask_for_rows(Inquiry *inquiry, const char *sql, Recheck recheck)
{
    Outcome outcome = ask(inquiry, sql, recheck);
    const Error *error = outcome.error;
    /* Before it is bound no value can be to blame, though 42601 is also a bad format's error. */
    bool is_malformed = outcome.result.cache != MISS_NEW && error_is(error, SQLSTATE_SYNTAX_ERROR);
    if (error && (is_malformed || !may_vary(error)))
        report(
            inquiry, "the query fails when it is asked another way", NULL,
            arena_format(inquiry->arena, "%s\nerror %s: %s", sql, error->sqlstate, error->message))
            ->error = error;
    return error ? NULL : outcome.result.rows;
}

/* Gives what tells the record's rows from the others, or NULL. */
static const char *compare_rows(Inquiry *inquiry, const char *own_name, NamedRows other)
{
    if (!other.rows)
        return NULL;
    inquiry->result.compared |= inquiry->oracle;
    return rows_difference(inquiry->arena, (NamedRows){own_name, inquiry->outcome->result.rows},
                           other);
}

static void check_placement(Inquiry *inquiry)
{
    if (!inquiry->outcome->result.was_distributed)
        return;
    const Batch *rows = ask_for_rows(inquiry, inquiry->record->sql,
                                     (Recheck){RECHECK_LOCALLY, statement_is_determinate});
    const char *difference =
        compare_rows(inquiry, "the distributed plan", (NamedRows){"the local plan", rows});
    if (difference)
        report(inquiry, "the result depends on placement", WRONG_RESULT,
               arena_format(inquiry->arena, "INVARIANT-19 is broken: %s", difference));
}

/* ORACLE-10. The unnamed session moves for each record anyway. */
static void check_plans(Inquiry *inquiry)
{
    Driver *driver = inquiry->driver;
    Client *client = client_of(driver, inquiry->record);
    NodeId gateway = client_gateway(client);
    if (!inquiry->record->session)
        client_move(client, cluster_gateway_from(driver->cluster, gateway, 1));
    const Batch *rows = ask_for_rows(inquiry, inquiry->record->sql,
                                     (Recheck){RECHECK_OTHERWISE, statement_is_determinate});
    if (!inquiry->record->session)
        client_move(client, gateway);
    const char *difference =
        compare_rows(inquiry, "the first plan", (NamedRows){"the second plan", rows});
    if (difference)
        report(inquiry, "the result depends on the plan", WRONG_RESULT, difference);
}

/* Without its condition, a recursion need not end. */
static bool can_be_partitioned(const BoundStatement *statement)
{
    return statement_is_determinate(statement) && !statement->query.has_recursion;
}

static void check_partitions(Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    const char *sql = inquiry->record->sql;
    StatementList statements = {0};
    Partitioning partitioning;
    if (strlen(sql) > SHORT_SQL_BYTES || parse_sql(NULL, arena, sql, &statements) ||
        statements.count != 1 || !partitioning_of(arena, statements.items[0], &partitioning))
        return;
    const Batch *rows[PART_COUNT] = {[PART_TRUE] = inquiry->outcome->result.rows};
    for (Part part = PART_FALSE; part < PART_COUNT; part++) {
        rows[part] = ask_for_rows(inquiry, partitioning.sql[part],
                                  (Recheck){RECHECK_AS_USUAL, can_be_partitioned});
        if (!rows[part])
            return;
    }
    inquiry->result.compared |= ORACLE_PARTITIONS;
    const char *difference = partitioning_check(arena, &partitioning, rows);
    if (!difference)
        return;
    Buffer why = {.arena = arena};
    for (Part part = 0; part < PART_COUNT; part++)
        buffer_format(&why, "%s, %zu rows: %s\n", part == PART_WHOLE ? "whole" : "part",
                      rows[part]->row_count, partitioning.sql[part]);
    buffer_append_text(&why, difference);
    report(inquiry, "the parts of the query do not add up", WRONG_RESULT, buffer_text(&why));
}

bool statement_was_kept(const char *sql, const StatementResult *result)
{
    return result->cache == CACHE_HIT || sql_starts_with_any(sql, "EXECUTE");
}

/* What a client could see of it before any row. */
static const char *shape_text(Arena *arena, const Outcome *outcome)
{
    if (outcome->error)
        return arena_format(arena, "error %s", outcome->error->sqlstate);
    Buffer text = {.arena = arena};
    EACH(name, outcome->result.column_names)
        buffer_format(&text, "%s%s", text.size > 0 ? ", " : "", *name);
    return arena_format(arena, "success, with columns (%s)", buffer_text(&text));
}

/* A statement that was only bound again says nothing of the errors that running it could meet. */
static bool are_shapes_comparable(const Outcome *kept, const Outcome *fresh)
{
    bool is_bound = fresh->result.cache == MISS_NEW;
    if (error_is_circumstantial(kept->error) || error_is_circumstantial(fresh->error))
        return false;
    if (fresh->error)
        return !is_bound || !may_vary(fresh->error);
    return is_bound &&
           (!kept->error || (fresh->result.rows && !may_vary(kept->error) &&
                             !error_is(kept->error, SQLSTATE_READ_ONLY_SQL_TRANSACTION)));
}

static Bytes name_after_first_word(const char *sql)
{
    Bytes rest = bytes_of_text(sql);
    (void)take_word(&rest);
    Bytes word = take_word(&rest);
    return take_until(&word, '(');
}

static bool prepares_for(const char *earlier, const char *sql)
{
    return sql_starts_with_any(earlier, "PREPARE") && sql_starts_with_any(sql, "EXECUTE") &&
           bytes_equal(name_after_first_word(earlier), name_after_first_word(sql));
}

/* Since the file last sent or prepared it. If not, other rows are no fault of the plan's age. */
static bool may_have_gone_stale(const Script *script, const Record *record)
{
    for (const Record *earlier = record; earlier-- > script->records.items;) {
        if (earlier->is_skipped)
            continue;
        if (earlier->session == record->session &&
            (strcmp(earlier->sql, record->sql) == 0 || prepares_for(earlier->sql, record->sql)))
            return false;
        if (earlier->type->effect == EFFECT_CONCURRENT || earlier->type->effect == EFFECT_HIDDEN ||
            sql_starts_with_any(earlier->sql, "CREATE ALTER DROP TRUNCATE SET RESET GRANT REVOKE"))
            return true;
    }
    return false;
}

/* ORACLE-12. With set_config, a statement can change what its own text means. */
static void check_fresh(Inquiry *inquiry)
{
    const Record *record = inquiry->record;
    const Script *script = inquiry->driver->script;
    const Outcome *kept = inquiry->outcome;
    if (!statement_was_kept(record->sql, &kept->result) || inquiry->driver->may_call_set_config)
        return;
    Outcome fresh =
        ask(inquiry, record->sql, (Recheck){RECHECK_AS_USUAL, statement_is_determinate});
    if (!are_shapes_comparable(kept, &fresh))
        return;
    inquiry->result.compared |= ORACLE_FRESH;
    const char *kept_shape = shape_text(inquiry->arena, kept);
    const char *fresh_shape = shape_text(inquiry->arena, &fresh);
    const char *name = "the statement behaves otherwise when it is planned afresh";
    if (strcmp(kept_shape, fresh_shape) != 0) {
        report(inquiry, name, STALE_PLAN,
               arena_format(inquiry->arena, "as sent: %s\nafresh: %s", kept_shape, fresh_shape))
            ->error = error_is_internal(fresh.error) ? fresh.error : NULL;
        return;
    }
    const char *difference =
        kept->result.rows
            ? compare_rows(inquiry, "the kept plan", (NamedRows){"a fresh plan", fresh.result.rows})
            : NULL;
    if (difference)
        report(inquiry, name, may_have_gone_stale(script, record) ? STALE_PLAN : WRONG_RESULT,
               difference);
}

static const struct {
    Oracle oracle;
    void (*check)(Inquiry *inquiry);
} checks[] = {
    {ORACLE_FRESH, check_fresh},
    {ORACLE_PLACEMENT, check_placement},
    {ORACLE_PLANS, check_plans},
    {ORACLE_PARTITIONS, check_partitions},
};

/* The binder sees an argument such as 'now' only as a constant. */
static bool may_pass_the_time(const char *sql)
{
    return sql_starts_with_any(sql, "EXECUTE") &&
           (strcasestr(sql, "now") || strcasestr(sql, "day") || strcasestr(sql, "tomorrow"));
}

CrossCheck cross_check(Driver *driver, Arena *arena, const Record *record, const Outcome *outcome,
                       OracleSet oracles)
{
    const StatementResult *result = &outcome->result;
    if (outcome->error || !result->rows || result->commit_timestamp)
        oracles &= ORACLE_FRESH;
    if (error_is_internal(outcome->error) || result->previous || may_pass_the_time(record->sql))
        oracles = 0;
    Inquiry inquiry = {driver, arena, record, .outcome = outcome};
    for (size_t i = 0; i < COUNT_OF(checks) && !inquiry.result.anomaly; i++) {
        inquiry.oracle = checks[i].oracle;
        if ((oracles & inquiry.oracle) && record_can_be_rechecked(driver, record))
            checks[i].check(&inquiry);
    }
    return inquiry.result;
}
