#include "harness/conform/scratch.h"

#include <string.h>

#include "harness/script/wire_directive.h"
#include "harness/script/words.h"
#include "sql/types/catalog_types.h"

#define FIRST_NAME "orrery"

enum {
    PASSWORD_LENGTH = 32,
    LONGEST_CHARACTER_BYTES = 4,
    MOST_DROP_ATTEMPTS = 12,
    LEAST_KEEPER_SECONDS = 60,
    TURN_SECONDS = 24 * 60 * 60,
};

/* What belongs to a whole server, and so outlives a database. In the order of their removal. */
static const struct {
    const char *noun;
    const char *listing;
    const char *drop_options;
} shared_kinds[] = {
    {"database", "SELECT datname FROM pg_catalog.pg_database", " WITH (FORCE)"},
    {"role", "SELECT rolname FROM pg_catalog.pg_roles WHERE rolname !~ '^pg_'", ""},
};

enum {
    KIND_ROLE = 1,
    KIND_COUNT = COUNT_OF(shared_kinds),
};

struct Scratch {
    Venue venue;
    Target patient_target; /* for making and dropping databases, whatever --timeout says */
    PGconn *keeper;        /* the URL's own session, which runs none of a file's SQL */
    const char *name;      /* as long as FIRST_NAME, so that the positions of errors hold */
    const char *password;
    const char *verifier;        /* what the server is told of the password */
    TextList before[KIND_COUNT]; /* the server's own, in the arena of the file at hand */
};

static Error *keeper_execute(Scratch *scratch, Arena *arena, const char *sql, TextList *values)
{
    return target_execute(arena, &scratch->patient_target, scratch->keeper, sql, values);
}

/* Two runs take turns if the server has such locks, since their files make the same roles. */
static Error *connect_keeper(Scratch *scratch, Arena *arena)
{
    TRY(target_connect(arena, scratch->venue.target, (Credentials){0}, &scratch->keeper));
    Target waiting = scratch->patient_target;
    waiting.timeout_seconds = TURN_SECONDS;
    Error *error = target_execute(arena, &waiting, scratch->keeper,
                                  "SELECT pg_advisory_lock(hashtext('orrery conform'))", NULL);
    return PQstatus(scratch->keeper) == CONNECTION_OK ? NULL : error;
}

static Error *log_in(Venue *venue, Arena *arena, const char *user, const char *database,
                     PGconn **connection);

static bool sees_blocked(Venue *venue, Arena *arena, const PGconn *connection, uint64_t busy_ms)
{
    (void)busy_ms;
    bool is_blocked = false;
    const Scratch *scratch = (const Scratch *)venue;
    return !target_sees_blocked(arena, venue->target, scratch->keeper, connection, &is_blocked) &&
           is_blocked;
}

Venue *scratch_venue(Scratch *scratch)
{
    return &scratch->venue;
}

Error *scratch_open(Arena *arena, const Target *target, Scratch **scratch)
{
    Scratch *opened = NEW(arena, Scratch);
    *opened =
        (Scratch){.patient_target = *target,
                  .name = arena_format(arena, "oq%s",
                                       random_text(arena, SMALL_LETTERS, strlen(FIRST_NAME) - 2)),
                  .password = random_text(arena, SMALL_LETTERS, PASSWORD_LENGTH)};
    opened->venue = (Venue){target, FIRST_NAME, opened->name, false, log_in, sees_blocked};
    opened->patient_target.timeout_seconds = MAX(target->timeout_seconds, LEAST_KEEPER_SECONDS);
    Error *error = connect_keeper(opened, arena);
    if (error) {
        scratch_close(opened);
        return error_new(arena, error->sqlstate, "cannot connect: %s", error->message);
    }
    char *verifier =
        PQencryptPasswordConn(opened->keeper, opened->password, opened->name, "scram-sha-256");
    ASSERT(verifier);
    opened->verifier = arena_copy_text(arena, verifier);
    PQfreemem(verifier);
    *scratch = opened;
    return NULL;
}

void scratch_close(Scratch *scratch)
{
    PQfinish(scratch->keeper);
}

/* The server may have cut a name of that length from a longer one. The text may be NULL. */
static bool mentions(const char *text, const char *name)
{
    return text && strlen(name) > NAME_MAX_SIZE - LONGEST_CHARACTER_BYTES
               ? strcasestr(text, name) != NULL
               : text_has_word(text, name);
}

static bool could_act_on(const Record *record, const char *name)
{
    static const char *const keywords[] = {"database", "role",   "user",  "group",
                                           "grant",    "revoke", "owned", "authorization"};
    const NamedSession *session = record->session;
    if (session && (mentions(session->user, name) || mentions(session->database, name)))
        return true;
    const WireExchange *exchange = record->type->perform == wire_perform ? record->details : NULL;
    if (exchange && (mentions(exchange->connection->user, name) ||
                     mentions(exchange->connection->database, name)))
        return true;
    const char *sql = exchange ? exchange->sent_text : record->sql;
    if (!mentions(sql, name))
        return false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (text_has_word(sql, keywords[i]))
            return true;
    }
    return false;
}

static const Record *first_to_act_on(const Script *script, const char *name)
{
    EACH(record, script->records) {
        if (!record->is_skipped && could_act_on(record, name))
            return record;
    }
    return NULL;
}

/* CONFORM-5: the server's own `orrery` is safe, because the file's word never reaches it. */
Error *scratch_admit(Scratch *scratch, Arena *arena, const Script *script)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        TextList *names = &scratch->before[kind];
        *names = (TextList){0};
        TRY(keeper_execute(scratch, arena, shared_kinds[kind].listing, names));
        EACH(name, *names) {
            const Record *record = first_to_act_on(script, *name);
            if (record && strcmp(*name, FIRST_NAME) != 0)
                return error_new(arena, SQLSTATE_DUPLICATE_OBJECT,
                                 "line %zu names the %s \"%s\", which the server already has",
                                 record->line, shared_kinds[kind].noun, *name);
        }
    }
    return NULL;
}

/* CONFORM-3: a server that refuses the options may have no other encoding or locale. */
static Error *create_stand_ins(Scratch *scratch, Arena *arena)
{
    const char *name = scratch->name;
    const char *role =
        arena_format(arena, "CREATE ROLE %s LOGIN SUPERUSER CREATEDB CREATEROLE PASSWORD '%s'",
                     name, scratch->verifier);
    const char *plain = arena_format(arena, "CREATE DATABASE %s OWNER %s", name, name);
    const char *exact =
        arena_format(arena, "%s TEMPLATE template0 ENCODING UTF8 LOCALE 'C'", plain);
    TRY(keeper_execute(scratch, arena, role, NULL));
    Error *error = keeper_execute(scratch, arena, exact, NULL);
    return error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED)
               ? keeper_execute(scratch, arena, plain, NULL)
               : error;
}

Error *scratch_create(Scratch *scratch, Arena *arena)
{
    const Error *error = create_stand_ins(scratch, arena);
    if (!error)
        return NULL;
    return error_new(
        arena, error->sqlstate,
        "cannot make the database and the superuser that a file without cases needs: %s",
        error->message);
}

/* What somebody else has made meanwhile is new too, but the file does not name it. */
static Error *list_made(Scratch *scratch, Arena *arena, const Script *script, size_t kind,
                        TextList *made)
{
    TextList names = {0};
    TRY(keeper_execute(scratch, arena, shared_kinds[kind].listing, &names));
    EACH(name, names) {
        if (!texts_include(scratch->before[kind], *name) &&
            (strcmp(*name, scratch->name) == 0 || first_to_act_on(script, *name)))
            APPEND(arena, made, *name);
    }
    return NULL;
}

/* The server gives a busy session five seconds to end, which one deep in a function can miss. */
static Error *drop_patiently(Scratch *scratch, Arena *arena, const char *sql)
{
    for (int attempt = 1;; attempt++) {
        Error *error = keeper_execute(scratch, arena, sql, NULL);
        if (!error_is(error, SQLSTATE_OBJECT_IN_USE) || attempt == MOST_DROP_ATTEMPTS)
            return error;
    }
}

static Error *remove_made(Scratch *scratch, Arena *arena, const Script *script)
{
    if (keeper_execute(scratch, arena, "", NULL)) {
        PQfinish(scratch->keeper); /* the server may have restarted */
        TRY(connect_keeper(scratch, arena));
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        TextList made = {0};
        TRY(list_made(scratch, arena, script, kind, &made));
        EACH(name, made) {
            const char *plain = arena_format(arena, "DROP %s %s", shared_kinds[kind].noun,
                                             quoted_name(arena, *name));
            Error *error =
                drop_patiently(scratch, arena,
                               arena_format(arena, "%s%s", plain, shared_kinds[kind].drop_options));
            TRY(error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED)
                    ? drop_patiently(scratch, arena, plain)
                    : error);
        }
    }
    return NULL;
}

/* CONFORM-4 */
Error *scratch_remove(Scratch *scratch, Arena *arena, const Script *script)
{
    const Error *error = remove_made(scratch, arena, script);
    if (!error)
        return NULL;
    return error_new(arena, error->sqlstate,
                     "cannot remove the database and role \"%s\", or what %s made: %s",
                     scratch->name, script->path, error->message);
}

/* A file's roles have no passwords, and the server may want one. */
static Error *give_password(Scratch *scratch, Arena *arena, const char *role)
{
    if (texts_include(scratch->before[KIND_ROLE], role))
        return NULL;
    Error *error = keeper_execute(scratch, arena,
                                  arena_format(arena, "ALTER ROLE %s PASSWORD '%s'",
                                               quoted_name(arena, role), scratch->verifier),
                                  NULL);
    return error_is(error, SQLSTATE_UNDEFINED_OBJECT) ? NULL : error;
}

static Error *log_in(Venue *venue, Arena *arena, const char *user, const char *database,
                     PGconn **connection)
{
    Scratch *scratch = (Scratch *)venue;
    Credentials credentials = {.user = venue_disguise(venue, arena, user ? user : FIRST_NAME),
                               .password = scratch->password,
                               .database =
                                   venue_disguise(venue, arena, database ? database : FIRST_NAME)};
    if (user)
        TRY(give_password(scratch, arena, credentials.user));
    return target_connect(arena, scratch->venue.target, credentials, connection);
}
