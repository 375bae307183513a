#include "harness/conform/site.h"

#include <poll.h>
#include <string.h>

#include "harness/conform/interrupt.h"
#include "harness/script/clock.h"
#include "harness/script/words.h"

enum {
    NAME_LETTERS = 10,
    PASSWORD_LETTERS = 32,
    RETRY_MILLISECONDS = 100,
    MOST_DROP_ATTEMPTS = 3,
    LEAST_DATABASE_SECONDS = 20,

    /* A statement that takes so long is taken to wait, on a server that can say so, or cannot. */
    BLOCKED_UNSEEN_MILLISECONDS = 3000,
    BLOCKED_MILLISECONDS = 300,
};

struct Site {
    Venue venue;
    Arena *arena;
    Target target;
    SiteKind kind;
    const char *name; /* of the database or the schema */
    const char *password;
    const char *version;
    bool is_superuser;
    bool hides_waits;
    PGconn *keeper;       /* in the site, and runs none of a file's SQL; NULL until it is needed */
    TextList setting_sql; /* for a server that takes no notice of options */
    TextList session_sql;
    Arena *expected_arena;
    CaseObjectList expected;
    CaseObjectList leftovers; /* by their names on the target */
};

static Error *connect_to_site(Site *site, Arena *arena, Credentials credentials,
                              PGconn **connection)
{
    if (!credentials.database && site->kind == SITE_DATABASE)
        credentials.database = site->name;
    TRY(target_connect(arena, &site->target, credentials, connection));
    EACH(sql, site->setting_sql)
        (void)target_execute(arena, &site->target, *connection, *sql, NULL);
    return NULL;
}

static void dismiss_keeper(Site *site)
{
    PQfinish(site->keeper);
    site->keeper = NULL;
}

static Error *keeper_execute(Site *site, Arena *arena, const char *sql)
{
    if (PQstatus(site->keeper) != CONNECTION_OK) {
        dismiss_keeper(site);
        TRY(connect_to_site(site, arena, (Credentials){0}, &site->keeper));
    }
    return target_execute(arena, &site->target, site->keeper, sql, NULL);
}

/* A case's roles have no passwords, and the server may want one. */
static Error *log_in(Venue *venue, Arena *arena, const char *user, const char *database,
                     PGconn **connection)
{
    Site *site = (Site *)venue;
    Credentials credentials = {.database =
                                   database ? venue_disguise(venue, arena, database) : NULL};
    if (user) {
        credentials.user = venue_disguise(venue, arena, user);
        credentials.password = site->password;
    }
    if (user && strcmp(user, credentials.user) != 0)
        (void)keeper_execute(site, arena,
                             arena_format(arena, "ALTER ROLE %s PASSWORD '%s'",
                                          quoted_name(arena, credentials.user), site->password));
    TRY(connect_to_site(site, arena, credentials, connection));
    EACH(sql, site->session_sql)
        TRY(target_execute(arena, &site->target, *connection, *sql, NULL));
    return NULL;
}

static bool sees_blocked(Venue *venue, Arena *arena, const PGconn *connection, uint64_t busy_ms)
{
    Site *site = (Site *)venue;
    bool is_blocked = false;
    if (!site->hides_waits && PQstatus(site->keeper) != CONNECTION_OK)
        (void)keeper_execute(site, arena, "SELECT 1");
    if (!site->hides_waits)
        site->hides_waits =
            target_sees_blocked(arena, &site->target, site->keeper, connection, &is_blocked);
    return is_blocked ||
           busy_ms > (site->hides_waits ? BLOCKED_MILLISECONDS : BLOCKED_UNSEEN_MILLISECONDS);
}

/* KIT-3: no hexadecimal number begins like it, and hardly a word. */
static void choose_prefix(Site *site)
{
    Arena *arena = site->arena;
    site->venue.stand_in =
        arena_format(arena, "%s%s%s_", random_text(arena, strchr(SMALL_LETTERS, 'g'), 1),
                     random_text(arena, DIGITS, 1), random_text(arena, SMALL_LETTERS, 2));
}

/* One statement in a session of its own, in the URL's database. A database takes a while. */
static Error *execute_outside(Site *site, Arena *arena, const char *sql)
{
    PGconn *connection = NULL;
    Target patient = site->target;
    patient.timeout_seconds = MAX(patient.timeout_seconds, LEAST_DATABASE_SECONDS);
    TRY(target_connect(arena, &site->target, (Credentials){0}, &connection));
    Error *error = target_execute(arena, &patient, connection, sql, NULL);
    PQfinish(connection);
    return error;
}

/* Tries the verb on the room with each ending in turn. The error is the last one's. */
static Error *try_outside(Site *site, Arena *arena, const char *verb, TextList endings)
{
    Error *error = NULL;
    EACH(ending, endings) {
        error =
            execute_outside(site, arena, arena_format(arena, "%s %s%s", verb, site->name, *ending));
        if (!error || error_is(error, SQLSTATE_CONNECTION_FAILURE))
            break;
    }
    return error;
}

static Error *create_room(Site *site, Arena *arena)
{
    static const char *const database_endings[] = {" TEMPLATE template0 ENCODING UTF8 LOCALE 'C'",
                                                   ""};
    static const char *const plain[] = {""};
    if (site->kind == SITE_DATABASE)
        return try_outside(site, arena, "CREATE DATABASE", NAMES_OF(database_endings));
    if (site->kind == SITE_PREFIX)
        return NULL;
    TRY(try_outside(site, arena, "CREATE SCHEMA", NAMES_OF(plain)));
    (void)execute_outside(site, arena,
                          arena_format(arena, "GRANT USAGE ON SCHEMA %s TO PUBLIC", site->name));
    return NULL;
}

static Error *drop_room(Site *site, Arena *arena)
{
    static const char *const database_endings[] = {" WITH (FORCE)", ""};
    static const char *const schema_endings[] = {" CASCADE", ""};
    dismiss_keeper(site);
    Error *error = NULL;
    for (int attempt = 0; attempt < MOST_DROP_ATTEMPTS && site->kind != SITE_PREFIX; attempt++) {
        error = site->kind == SITE_DATABASE
                    ? try_outside(site, arena, "DROP DATABASE", NAMES_OF(database_endings))
                    : try_outside(site, arena, "DROP SCHEMA", NAMES_OF(schema_endings));
        if (!error_is(error, SQLSTATE_OBJECT_IN_USE))
            break;
    }
    return error;
}

/* Whether sessions can work in the room that has just been made. */
static bool can_enter(Site *site, Arena *arena)
{
    if (site->kind == SITE_DATABASE)
        return !keeper_execute(site, arena, "SELECT 1");
    const char *sql = arena_format(site->arena, "SET search_path = %s", site->name);
    if (keeper_execute(site, arena, sql))
        return false;
    APPEND(site->arena, &site->setting_sql, sql);
    APPEND(site->arena, &site->target.settings,
           arena_format(site->arena, "search_path=%s", site->name));
    return true;
}

/* KIT-3 */
static Error *choose_room(Site *site, Arena *arena)
{
    for (site->kind = SITE_DATABASE; site->kind < SITE_PREFIX; site->kind++) {
        dismiss_keeper(site);
        if (create_room(site, arena))
            continue;
        if (can_enter(site, arena))
            break;
        const Error *error = drop_room(site, arena);
        if (error)
            return error_new(arena, error->sqlstate, "cannot use or remove \"%s\": %s", site->name,
                             error->message);
    }
    return NULL;
}

/* CONFORM-6: SET does it on a server that shows another value, unless the user asked for that. */
static void find_setting_sql(Site *site, Arena *arena)
{
    EACH(setting, site->target.settings) {
        const char *value = strchr(*setting, '=') + 1;
        const char *name = arena_format(arena, "%.*s", (int)(value - 1 - *setting), *setting);
        const char *sql = arena_format(site->arena, "SET %s = '%s'", name, value);
        const char *show = arena_format(arena, "SHOW %s", name);
        TextList shown = {0};
        if (text_has_word(site->target.own_options, name) ||
            text_has_word(site->target.own_options, arena_format(arena, "-c%s", name)))
            continue;
        (void)target_execute(arena, &site->target, site->keeper, show, &shown);
        if (keeper_execute(site, arena, sql))
            continue;
        (void)target_execute(arena, &site->target, site->keeper, show, &shown);
        if (shown.count != 2 || strcmp(shown.items[0], shown.items[1]) != 0)
            APPEND(site->arena, &site->setting_sql, sql);
    }
}

/* KIT-4: finds the least that the target must be spared before it answers at all. */
static Error *make_contact(Site *site, Arena *arena)
{
    Error *error = connect_to_site(site, arena, (Credentials){0}, &site->keeper);
    site->target.refuses_options = error;
    if (error && strncmp(error->sqlstate, "28", 2) != 0)
        error = connect_to_site(site, arena, (Credentials){0}, &site->keeper);
    if (error)
        return error_new(arena, error->sqlstate, "cannot connect: %s", error->message);

    const char *version = PQparameterStatus(site->keeper, "server_version");
    const char *is_superuser = PQparameterStatus(site->keeper, "is_superuser");
    site->version = arena_copy_text(site->arena, version ? version : "");
    site->is_superuser = is_superuser && strcmp(is_superuser, "on") == 0;

    error = keeper_execute(site, arena, "SELECT 1");
    site->target.refuses_simple = error;
    if (error && keeper_execute(site, arena, "SELECT 1"))
        return error_new(arena, error->sqlstate, "the target cannot run SELECT 1: %s",
                         error->message);
    find_setting_sql(site, arena);
    return NULL;
}

Error *site_open(Arena *arena, const Target *target, Site **site)
{
    Site *opened = NEW(arena, Site);
    *opened = (Site){
        .venue = {&opened->target, CASE_PREFIX, NULL, true, log_in, sees_blocked},
        .arena = arena,
        .target = *target,
        .kind = SITE_PREFIX,
        .name = arena_format(arena, "orrery_conform_%s",
                             random_text(arena, SMALL_LETTERS, NAME_LETTERS)),
        .password = random_text(arena, SMALL_LETTERS, PASSWORD_LETTERS),
        .expected_arena = arena_create_child(arena),
    };
    opened->target.settings = LIST_COPY(arena, target->settings);
    choose_prefix(opened);
    Error *error = make_contact(opened, arena);
    if (!error)
        error = choose_room(opened, arena);
    if (error)
        dismiss_keeper(opened);
    *site = opened;
    return error;
}

Venue *site_venue(Site *site)
{
    return &site->venue;
}

SiteKind site_kind(const Site *site)
{
    return site->kind;
}

const char *site_description(const Site *site)
{
    static const char *const descriptions[] = {"a scratch database", "a scratch schema",
                                               "tables with a random prefix"};
    return descriptions[site->kind];
}

const char *site_version(const Site *site)
{
    return site->version;
}

bool site_is_superuser(const Site *site)
{
    return site->is_superuser;
}

void site_set_session_sql(Site *site, TextList statements)
{
    site->session_sql = statements;
}

void site_expect(Site *site, CaseObject object)
{
    object.name = venue_disguise(&site->venue, site->expected_arena, object.name);
    APPEND(site->expected_arena, &site->expected, object);
}

/* The object is not there, or the target has no such kind, or the name is no name. */
static bool says_absent(const Error *error)
{
    return !error || error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED) ||
           (strchr("34", error->sqlstate[0]) && !error_is(error, SQLSTATE_INSUFFICIENT_PRIVILEGE) &&
            strncmp(error->sqlstate, "40", 2) != 0);
}

static bool has_keeper(const Site *site)
{
    return PQstatus(site->keeper) == CONNECTION_OK;
}

/* False if it may still be there. A hang or a crash leaves the site without its keeper. */
static bool drop_object(Site *site, Arena *arena, CaseObject object)
{
    const Error *error = keeper_execute(site, arena, case_object_removal(arena, object));
    if (!error || !has_keeper(site))
        return !error;
    if (object.kind == CASE_ROLE)
        (void)keeper_execute(site, arena, arena_format(arena, "DROP OWNED BY %s", object.name));
    error = keeper_execute(site, arena, case_object_plain_removal(arena, object));
    if (object.kind != CASE_TABLE || !error || !has_keeper(site))
        return says_absent(error);
    return keeper_execute(site, arena, arena_format(arena, "SELECT 1 FROM %s", object.name)) &&
           has_keeper(site);
}

Error *site_clear(Site *site, Arena *arena)
{
    CaseObjectList objects = case_objects_in_removal_order(arena, site->expected);
    size_t leftover_count = site->leftovers.count;
    Error *error = NULL;
    EACH(object, objects) {
        if (!error && drop_object(site, arena, *object))
            continue;
        APPEND(site->arena, &site->leftovers,
               {object->kind, arena_copy_text(site->arena, object->name)});
        if (!error && !has_keeper(site))
            error =
                error_new(arena, SQLSTATE_CONNECTION_FAILURE, "%s",
                          venue_reveal(&site->venue, arena, case_object_removal(arena, *object)));
    }
    if (site->leftovers.count > leftover_count)
        choose_prefix(site);
    site->expected = (CaseObjectList){0};
    arena_reset(site->expected_arena);
    return error;
}

void site_abandon(Site *site)
{
    EACH(object, site->expected)
        APPEND(site->arena, &site->leftovers,
               {object->kind, arena_copy_text(site->arena, object->name)});
    if (site->expected.count > 0)
        choose_prefix(site);
    site->expected = (CaseObjectList){0};
    arena_reset(site->expected_arena);
}

void site_hang_up(Site *site)
{
    dismiss_keeper(site);
}

/* KIT-5: a target that keeps its data in memory comes back without the room. */
Error *site_recover(Site *site, Arena *arena)
{
    uint64_t deadline_ms =
        clock_real_milliseconds() + site->target.timeout_seconds * UINT64_C(1000);
    for (;;) {
        dismiss_keeper(site);
        Error *error = keeper_execute(site, arena, "SELECT 1");
        if (error_is(error, SQLSTATE_INVALID_CATALOG_NAME) || (!error && site->kind == SITE_SCHEMA))
            (void)create_room(site, arena);
        if (!error || clock_real_milliseconds() > deadline_ms || interrupt_is_pending())
            return error;
        poll(NULL, 0, RETRY_MILLISECONDS);
    }
}

/* Keeps those that are still left. */
static void drop_leftovers(Site *site, Arena *arena)
{
    CaseObjectList objects = case_objects_in_removal_order(arena, site->leftovers);
    bool is_reachable = objects.count > 0 && !keeper_execute(site, arena, "SELECT 1");
    site->leftovers.count = 0;
    EACH(object, objects) {
        if (!is_reachable || !drop_object(site, arena, *object))
            APPEND(site->arena, &site->leftovers, *object);
        is_reachable &= has_keeper(site);
    }
}

static void forget_contents_of_database(Site *site)
{
    for (size_t i = site->leftovers.count; i-- > 0;) {
        CaseObjectKind kind = site->leftovers.items[i].kind;
        if (kind != CASE_DATABASE && kind != CASE_ROLE)
            REMOVE_AT(site->leftovers, i);
    }
}

/* KIT-3: a room takes its contents with it, which frees the roles that they refer to. */
Error *site_close(Site *site, Arena *arena)
{
    EACH(object, site->expected)
        APPEND(site->arena, &site->leftovers, *object);
    if (site->kind == SITE_DATABASE)
        forget_contents_of_database(site);
    if (site->kind == SITE_SCHEMA) /* the target may lack CASCADE */
        drop_leftovers(site, arena);

    Buffer remedy = {.arena = arena};
    const Error *error = drop_room(site, arena);
    if (error)
        buffer_format(&remedy, "\n  DROP %s %s%s; -- %s",
                      site->kind == SITE_DATABASE ? "DATABASE" : "SCHEMA", site->name,
                      site->kind == SITE_DATABASE ? "" : " CASCADE", error->message);
    site->kind = SITE_PREFIX;
    drop_leftovers(site, arena);
    dismiss_keeper(site);
    EACH(object, site->leftovers)
        buffer_format(&remedy, "\n  %s;", case_object_removal(arena, *object));
    if (remedy.size == 0)
        return NULL;
    return error_new(arena, SQLSTATE_OBJECT_IN_USE,
                     "some of what the run made may be left on the target; to remove it:%s",
                     buffer_text(&remedy));
}
