#include "harness/conform/scratch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/wire_directive.h"
#include "harness/script/words.h"

#define FIRST_NAME "orrery"

enum {
    PASSWORD_LENGTH = 32,
    MOST_DROP_ATTEMPTS = 12,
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
    const Target *target;
    PGconn *keeper;   /* the URL's own session, which runs none of a file's SQL */
    const char *name; /* as long as FIRST_NAME, so that the positions of errors hold */
    const char *password;
    const char *verifier;        /* what the server is told of the password */
    TextList before[KIND_COUNT]; /* the server's own, in the arena of the file at hand */
};

static const char *random_letters(Arena *arena, size_t count)
{
    char *letters = arena_allocate(arena, count + 1);
    for (size_t i = 0; i < count; i++)
        letters[i] = (char)('a' + arc4random_uniform('z' - 'a' + 1));
    return letters;
}

static bool is_part_of_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* The first place at or after `from` where `word` stands alone, in any case; or NULL. */
static const char *find_word(const char *text, const char *from, const char *word)
{
    for (; *word && (from = strcasestr(from, word)); from++) {
        if ((from == text || !is_part_of_word(from[-1])) && !is_part_of_word(from[strlen(word)]))
            return from;
    }
    return NULL;
}

static bool has_word(const char *text, const char *word)
{
    return text && find_word(text, text, word);
}

/* Each letter keeps its case, since SQL folds some words and not others. */
static const char *replace_word(Arena *arena, const char *text, const char *old, const char *new)
{
    char *copy = arena_copy_text(arena, text);
    for (const char *found = text; (found = find_word(text, found, old)); found++) {
        for (size_t i = 0; new[i]; i++)
            copy[found - text + i] =
                isupper((unsigned char)found[i]) ? (char)toupper(new[i]) : new[i];
    }
    return copy;
}

const char *scratch_disguise(const Scratch *scratch, Arena *arena, const char *text)
{
    return replace_word(arena, text, FIRST_NAME, scratch->name);
}

const char *scratch_reveal(const Scratch *scratch, Arena *arena, const char *text)
{
    return replace_word(arena, text, scratch->name, FIRST_NAME);
}

/* Two runs on one server take turns, since their files would make roles of the same names. */
static Error *connect_keeper(Scratch *scratch, Arena *arena)
{
    TRY(target_connect(arena, scratch->target, (Credentials){0}, &scratch->keeper));
    return target_execute(arena, scratch->keeper,
                          "SELECT pg_advisory_lock(hashtext('orrery conform'))", NULL);
}

Error *scratch_open(Arena *arena, const Target *target, Scratch **scratch)
{
    Scratch *opened = NEW(arena, Scratch);
    *opened = (Scratch){
        .target = target,
        .name = arena_format(arena, "oq%s", random_letters(arena, strlen(FIRST_NAME) - 2)),
        .password = random_letters(arena, PASSWORD_LENGTH)};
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

static bool could_act_on(const Record *record, const char *name)
{
    static const char *const keywords[] = {"database", "role",   "user",  "group",
                                           "grant",    "revoke", "owned", "authorization"};
    const NamedSession *session = record->session;
    if (session && (has_word(session->user, name) || has_word(session->database, name)))
        return true;
    const WireExchange *exchange = record->type->perform == wire_perform ? record->details : NULL;
    if (exchange && (has_word(exchange->connection->user, name) ||
                     has_word(exchange->connection->database, name)))
        return true;
    const char *sql = exchange ? exchange->sent_text : record->sql;
    if (!has_word(sql, name))
        return false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (has_word(sql, keywords[i]))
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
        TRY(target_execute(arena, scratch->keeper, shared_kinds[kind].listing, names));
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

/* CONFORM-3 */
Error *scratch_create(Scratch *scratch, Arena *arena)
{
    const char *name = scratch->name;
    const char *statements[] = {
        arena_format(arena, "CREATE ROLE %s LOGIN SUPERUSER CREATEDB CREATEROLE PASSWORD '%s'",
                     name, scratch->verifier),
        arena_format(arena,
                     "CREATE DATABASE %s OWNER %s TEMPLATE template0 ENCODING UTF8 LOCALE 'C'",
                     name, name),
    };
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        const Error *error = target_execute(arena, scratch->keeper, statements[i], NULL);
        if (error)
            return error_new(arena, error->sqlstate, "cannot make a scratch database and role: %s",
                             error->message);
    }
    return NULL;
}

/* What somebody else has made meanwhile is new too, but the file does not name it. */
static Error *list_made(Scratch *scratch, Arena *arena, const Script *script, size_t kind,
                        TextList *made)
{
    TextList names = {0};
    TRY(target_execute(arena, scratch->keeper, shared_kinds[kind].listing, &names));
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
        Error *error = target_execute(arena, scratch->keeper, sql, NULL);
        if (!error_is(error, SQLSTATE_OBJECT_IN_USE) || attempt == MOST_DROP_ATTEMPTS)
            return error;
    }
}

static Error *remove_made(Scratch *scratch, Arena *arena, const Script *script)
{
    if (target_execute(arena, scratch->keeper, "", NULL)) {
        PQfinish(scratch->keeper); /* the server may have restarted */
        TRY(connect_keeper(scratch, arena));
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        TextList made = {0};
        TRY(list_made(scratch, arena, script, kind, &made));
        EACH(name, made) {
            const char *sql =
                arena_format(arena, "DROP %s %s%s", shared_kinds[kind].noun,
                             quoted_name(arena, *name), shared_kinds[kind].drop_options);
            TRY(drop_patiently(scratch, arena, sql));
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
    Error *error = target_execute(arena, scratch->keeper,
                                  arena_format(arena, "ALTER ROLE %s PASSWORD '%s'",
                                               quoted_name(arena, role), scratch->verifier),
                                  NULL);
    return error_is(error, SQLSTATE_UNDEFINED_OBJECT) ? NULL : error;
}

Error *scratch_log_in(Scratch *scratch, Arena *arena, const char *user, const char *database,
                      PGconn **connection)
{
    Credentials credentials = {
        .user = scratch_disguise(scratch, arena, user ? user : FIRST_NAME),
        .password = scratch->password,
        .database = scratch_disguise(scratch, arena, database ? database : FIRST_NAME)};
    if (user)
        TRY(give_password(scratch, arena, credentials.user));
    return target_connect(arena, scratch->target, credentials, connection);
}

bool scratch_sees_blocked(Scratch *scratch, Arena *arena, const PGconn *connection)
{
    int process = PQbackendPID(connection);
    const char *sql = arena_format(
        arena, "SELECT 1 WHERE pg_blocking_pids(%d) || pg_safe_snapshot_blocking_pids(%d) <> '{}'",
        process, process);
    TextList rows = {0};
    return !target_execute(arena, scratch->keeper, sql, &rows) && rows.count > 0;
}
