#include "harness/script/interleaving.h"

#include <fnmatch.h>
#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/driver.h"
#include "harness/script/judge_rows.h"
#include "harness/script/words.h"

#define NO_ANOMALY "serial"
#define LAST_PLAYER "end"
#define DEADLOCK_DETECTED "40P01" /* which only other engines raise */

enum {
    FIRST_ANOMALY_CLAUSE = 5,
};

/* In the order of their clauses. A level allows those from its worst on. */
static const char *const anomalies[] = {
    "G0",  "G1a", "G1b",      "G1c",     "OTV", "non-repeatable-read",
    "PMP", "P4",  "G-single", "G2-item", "G2",  "read-only"};
static const char *const worst_allowed[] = {
    [ISOLATION_SERIALIZABLE] = "",
    [ISOLATION_REPEATABLE_READ] = "G2-item",
    [ISOLATION_READ_COMMITTED] = "non-repeatable-read",
};

typedef struct Move {
    size_t player;
    const char *sql;
} Move;

/* A line under `----`. */
typedef struct ListedOutcome {
    const char *name;
    const char **patterns; /* by player; NULL for any transcript */
} ListedOutcome;

/* A record's details. */
typedef struct Interleaving {
    TextList players;
    LIST(Move) moves;
    LIST(ListedOutcome) endings;
} Interleaving;

/* One player in one play. */
typedef struct Part {
    Buffer transcript;
    bool is_playing; /* the outcome of its statement is yet to be taken */
    bool has_aborted;
} Part;

TextList isolation_names(void)
{
    static const char *const names[] = {"serializable", "repeatable-read", "read-committed"};
    return NAMES_OF(names);
}

TextList anomaly_names(void)
{
    return NAMES_OF(anomalies);
}

static bool isolation_allows(Isolation isolation, const char *anomaly)
{
    return word_position(bytes_of_text(anomaly), anomaly_names()) >=
           word_position(bytes_of_text(worst_allowed[isolation]), anomaly_names());
}

const char *anomaly_clause(Arena *arena, const char *anomaly)
{
    return arena_format(arena, "ISOLATION-%zu",
                        FIRST_ANOMALY_CLAUSE +
                            word_position(bytes_of_text(anomaly), anomaly_names()));
}

Error *interleave_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    record->details = NEW(arena, Interleaving);
    TRY(arguments_read(arena, script, rest, "", &arguments));
    return arguments_expect_words(&arguments, 0, "interleave");
}

static Error *read_move(Arena *arena, Interleaving *plan, Bytes line)
{
    Bytes sql = line;
    Bytes name = take_until(&sql, ':');
    if (sql.size == 0 || split_words(arena, name).count != 1)
        return MALFORMED(arena, "expected \"SESSION: SQL\", not \"%.*s\"", BYTES_ARGUMENTS(line));
    size_t player = word_position(name, plan->players);
    if (player == plan->players.count)
        APPEND(arena, &plan->players, bytes_to_text(arena, name));
    APPEND(arena, &plan->moves, {player, bytes_to_text(arena, without_leading_blanks(sql))});
    return NULL;
}

static Error *read_ending(Arena *arena, Interleaving *plan, Bytes line)
{
    Bytes name = take_until(&line, ':');
    ListedOutcome ending = {bytes_to_text(arena, name),
                            NEW_ARRAY(arena, const char *, plan->players.count)};
    if (!bytes_are_text(name, NO_ANOMALY) && !texts_include(anomaly_names(), ending.name))
        return MALFORMED(arena, "an outcome is " NO_ANOMALY ", %s, not \"%s\"",
                         names_as_choice(arena, anomaly_names()), ending.name);
    BytesList words = split_words(arena, line);
    EACH(word, words) {
        size_t player = word_position(take_until(word, '='), plan->players);
        if (player == plan->players.count || word->size == 0)
            return MALFORMED(arena, "expected SESSION=VALUES after \"%s:\"", ending.name);
        ending.patterns[player] = arena_format(arena, "@(%.*s)", BYTES_ARGUMENTS(*word));
    }
    APPEND(arena, &plan->endings, ending);
    return NULL;
}

Error *interleave_read_steps(Arena *arena, Script *script, Record *record)
{
    (void)script;
    BytesList lines = split_lines(arena, bytes_of_text(record->sql));
    EACH(line, lines)
        TRY(read_move(arena, record->details, *line));
    if (record->expectation.lines.count == 0)
        return MALFORMED(arena, "\"interleave\" needs its outcomes under ----");
    EACH(line, record->expectation.lines)
        TRY(read_ending(arena, record->details, *line));
    record->expectation.kind = EXPECT_SUCCESS;
    return NULL;
}

size_t interleaving_player_count(const Record *record)
{
    return ((const Interleaving *)record->details)->players.count;
}

static void note_rows(Arena *arena, Part *part, const StatementResult *result)
{
    BytesList lines = {0};
    if (result->rows->row_count > 0)
        lines = rows_for_reading(arena, &(Expectation){0}, result);
    else
        APPEND(arena, &lines, bytes_of_text("none"));
    EACH(line, lines) {
        buffer_append_text(&part->transcript, part->transcript.size > 0 ? "," : "");
        join_parts(&part->transcript, split_words(arena, *line), ",");
    }
}

/* ISOLATION-2 */
static Error *take_outcome(Arena *arena, const Players *players, size_t player, Part *part)
{
    Outcome outcome = players->outcome(players->context, arena, player);
    part->is_playing = false;
    if (error_is(outcome.error, SQLSTATE_SERIALIZATION_FAILURE) ||
        error_is(outcome.error, DEADLOCK_DETECTED)) {
        part->is_playing = !part->has_aborted;
        part->has_aborted = true;
        if (part->is_playing)
            players->start(players->context, player, "ROLLBACK");
        return NULL;
    }
    if (!outcome.error && outcome.result.rows)
        note_rows(arena, part, &outcome.result);
    return part->has_aborted && !error_is_internal(outcome.error) ? NULL : outcome.error;
}

/* ISOLATION-1: the first move whose player is free, or else the count of moves. */
static size_t next_move(const Interleaving *plan, const Part *parts, const bool *is_made)
{
    bool is_quiet = true;
    for (size_t player = 0; player < plan->players.count; player++)
        is_quiet &= !parts[player].is_playing;
    for (size_t i = 0; i < plan->moves.count; i++) {
        size_t player = plan->moves.items[i].player;
        bool must_wait = !is_quiet && strcmp(plan->players.items[player], LAST_PLAYER) == 0;
        if (!is_made[i] && !parts[player].has_aborted && !parts[player].is_playing && !must_wait)
            return i;
    }
    return plan->moves.count;
}

static Error *play(Arena *arena, const Interleaving *plan, const Players *players, Part *parts)
{
    bool *is_made = NEW_ARRAY(arena, bool, plan->moves.count);
    for (;;) {
        bool has_news = false;
        bool is_any_playing = false;
        for (size_t player = 0; player < plan->players.count; player++) {
            is_any_playing |= parts[player].is_playing;
            if (parts[player].is_playing && !players->is_busy(players->context, player)) {
                TRY(take_outcome(arena, players, player, &parts[player]));
                has_news = true;
            }
        }
        size_t next = has_news ? plan->moves.count : next_move(plan, parts, is_made);
        if (next < plan->moves.count) {
            Move move = plan->moves.items[next];
            is_made[next] = parts[move.player].is_playing = has_news = true;
            players->start(players->context, move.player, move.sql);
        } else if (!is_any_playing) {
            return NULL;
        }
        TRY(players->let_run(players->context, arena, !has_news));
    }
}

static const char *transcript_of(Part *part)
{
    if (part->has_aborted)
        return "abort";
    return part->transcript.size > 0 ? buffer_text(&part->transcript) : "ok";
}

static const char *name_ending(const Interleaving *plan, Part *parts)
{
    EACH(ending, plan->endings) {
        bool fits = true;
        for (size_t player = 0; player < plan->players.count; player++) {
            const char *pattern = ending->patterns[player];
            fits &= !pattern || fnmatch(pattern, transcript_of(&parts[player]), FNM_EXTMATCH) == 0;
        }
        if (fits)
            return ending->name;
    }
    return NULL;
}

Outcome interleaving_play(Arena *arena, const Record *record, const Players *players,
                          Isolation isolation)
{
    const Interleaving *plan = record->details;
    Part *parts = NEW_ARRAY(arena, Part, plan->players.count);
    for (size_t player = 0; player < plan->players.count; player++)
        parts[player].transcript.arena = arena;
    Outcome outcome = {.error = play(arena, plan, players, parts)};
    if (outcome.error)
        return outcome;

    Buffer seen = {.arena = arena};
    for (size_t player = 0; player < plan->players.count; player++)
        buffer_format(&seen, " %s=%s", plan->players.items[player], transcript_of(&parts[player]));
    const char *name = name_ending(plan, parts);
    if (name)
        outcome.output = bytes_of_text(name);
    if (!name || (strcmp(name, NO_ANOMALY) != 0 && !isolation_allows(isolation, name)))
        outcome.anomaly = anomaly_new(arena,
                                      name ? arena_format(arena, "the anomaly %s", name)
                                           : "no level allows the outcome",
                                      "outcome:%s", buffer_text(&seen));
    return outcome;
}

const char *interleaving_anomaly(const Record *record, const Outcome *outcome)
{
    size_t position = word_position(outcome->output, anomaly_names());
    return record->type->perform == interleave_perform && position < COUNT_OF(anomalies)
               ? anomalies[position]
               : NULL;
}

/* The players on the simulator. */
typedef struct Troupe {
    Driver *driver;
    Arena *arena;
    const Record *record;
    uint64_t move_count;
    LIST(Client *) clients;
} Troupe;

static void start_client(void *context, size_t player, const char *sql)
{
    Troupe *troupe = context;
    Client *client = troupe->clients.items[player];
    client_set_default_distribution(client,
                                    driver_choose_distribution(troupe->driver, troupe->record));
    client_start(client, troupe->arena, troupe->record->label + troupe->move_count++, sql);
}

static bool is_client_busy(void *context, size_t player)
{
    return client_is_busy(((Troupe *)context)->clients.items[player]);
}

/* TEST-39 */
static Error *let_clients_run(void *context, Arena *arena, bool until_one_ends)
{
    const Troupe *troupe = context;
    for (size_t last_count = SIZE_MAX;; until_one_ends = false) {
        LIST(Client *) busy = {0};
        EACH(client, troupe->clients) {
            if (client_is_busy(*client))
                APPEND(arena, &busy, *client);
        }
        if (busy.count == 0 || busy.count == last_count)
            return NULL;
        last_count = busy.count;
        TRY(clients_await_any(busy.items, busy.count, arena,
                              until_one_ends ? NO_DEADLINE : BLOCKED_AFTER));
    }
}

static Outcome outcome_of_client(void *context, Arena *arena, size_t player)
{
    (void)arena;
    return client_outcome(((Troupe *)context)->clients.items[player]);
}

/* After an error some may still wait for others, which closing those sets free. */
static Error *dismiss(Troupe *troupe, Arena *arena)
{
    for (;;) {
        bool is_any_busy = false;
        EACH(client, troupe->clients) {
            is_any_busy |= client_is_busy(*client);
            if (!client_is_busy(*client))
                client_close(*client);
        }
        if (!is_any_busy || simulator_has_stalled(troupe->driver->simulator))
            return NULL;
        TRY(let_clients_run(troupe, arena, true));
    }
}

Error *interleave_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    Troupe troupe = {driver, arena, .record = record};
    TRY(driver_set_stage(driver, arena, record));
    for (size_t player = 0; player < interleaving_player_count(record); player++) {
        NodeId gateway = 1 + (NodeId)(player % cluster_node_count(driver->cluster));
        APPEND(arena, &troupe.clients,
               client_open(driver->cluster, driver->arena, (Login){.gateway = gateway}));
    }
    ASSERT(troupe.clients.count > 0);
    Players players = {&troupe, start_client, is_client_busy, let_clients_run, outcome_of_client};
    *outcome = interleaving_play(arena, record, &players, ISOLATION_SERIALIZABLE);
    TRY(dismiss(&troupe, arena));
    return outcome->error;
}
