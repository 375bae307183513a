#include "harness/conform/target.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/script/clock.h"
#include "harness/script/words.h"

#define REFUSAL_MARK "FATAL:  "

enum {
    POLL_MILLISECONDS = 100,
    CANCEL_SECONDS = 2,
};

/* CONFORM-6: what a session of Orrery starts with, whatever the server's configuration says. */
static const char *const first_settings[] = {"TimeZone=UTC", "DateStyle=ISO,MDY",
                                             "IntervalStyle=postgres",
                                             (ISOLATION_SETTING "=serializable")};

static void append_pair(Buffer *out, const char *keyword, const char *value)
{
    buffer_format(out, "%s%s=", out->size > 0 ? " " : "", keyword);
    for (; *value; value++)
        buffer_format(out, "%s%c", strchr(" '\\", *value) ? "\\" : "", *value);
}

/* A / or an @ in a URI's password leaves a piece of it in a part that messages show. */
static bool is_piece_of_password(const char *url, const PQconninfoOption *option)
{
    static const char *const parts[] = {"host", "port", "dbname"};
    return strstr(url, "://") && strchr(option->val, '@') &&
           word_position(bytes_of_text(option->keyword), NAMES_OF(parts)) < COUNT_OF(parts);
}

/* CONFORM-2: libpq's own account of a malformed URL would quote the password. */
Error *target_parse(Arena *arena, const char *url, unsigned timeout_seconds, Target *target)
{
    const char *inherited_options = getenv("PGOPTIONS");
    *target = (Target){.timeout_seconds = timeout_seconds,
                       .own_options = inherited_options ? inherited_options : "",
                       .settings = LIST_COPY(arena, NAMES_OF(first_settings))};
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_malformed = !options;
    bool has_secret = false;
    Buffer public_pairs = {.arena = arena};
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (!option->val)
            continue;
        APPEND(arena, &target->keywords, arena_copy_text(arena, option->keyword));
        APPEND(arena, &target->values, arena_copy_text(arena, option->val));
        if (strcmp(option->keyword, "options") == 0)
            target->own_options = LAST(target->values);
        is_malformed |= is_piece_of_password(url, option);
        if (option->dispchar[0] == '*')
            has_secret = true;
        else if (*option->val)
            append_pair(&public_pairs, option->keyword, option->val);
    }
    PQconninfoFree(options);
    if (is_malformed)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the URL must be like postgresql://USER@HOST:PORT/DATABASE or "
                         "\"host=HOST user=USER\"; in a password, write @ as %%40 and / as %%2F");
    target->printable = has_secret ? buffer_text(&public_pairs) : url;
    if (!*target->printable)
        target->printable = "postgresql://";
    return NULL;
}

static const char *first_line(Arena *arena, const char *text)
{
    return arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text);
}

/* libpq tells of each address that it has tried. A server's refusal counts, or else the last. */
static const char *telling_attempt(Arena *arena, const char *account)
{
    static const char next_attempt[] = "\nconnection to server ";
    const char *line = first_line(arena, account);
    while (!strstr(line, REFUSAL_MARK) && (account = strstr(account, next_attempt)))
        line = first_line(arena, ++account);
    return line;
}

/*
 * libpq gives the SQLSTATE of a refused login only inside a verbose message, and only a connection
 * that exists can be made verbose. Hence the second attempt.
 */
static Error *login_error(Arena *arena, PGconn *connection)
{
    Error *error = error_new(arena, SQLSTATE_CONNECTION_FAILURE, "%s",
                             telling_attempt(arena, PQerrorMessage(connection)));
    if (!strstr(error->message, REFUSAL_MARK))
        return error;

    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    PQreset(connection);
    const char *verbose = strstr(PQerrorMessage(connection), REFUSAL_MARK);
    size_t code_size = sizeof error->sqlstate - 1;
    if (verbose && strspn(verbose + strlen(REFUSAL_MARK), DIGITS CAPITALS) == code_size)
        memcpy(error->sqlstate, verbose + strlen(REFUSAL_MARK), code_size);
    return error;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void add_parameter(Arena *arena, Target *target, const char *keyword, const char *value)
{
    APPEND(arena, &target->keywords, keyword);
    APPEND(arena, &target->values, value);
}

/* Of two values for one setting, the server takes the later. */
static const char *session_options(Arena *arena, const Target *target)
{
    Buffer options = {.arena = arena};
    EACH(setting, target->settings) {
        buffer_append_text(&options, "-c ");
        for (const char *next = *setting; *next; next++)
            buffer_format(&options, "%s%c", *next == ' ' ? "\\" : "", *next);
        buffer_append_byte(&options, ' ');
    }
    buffer_append_text(&options, target->own_options);
    return buffer_text(&options);
}

/* Of a repeated keyword, libpq takes the last value that is neither NULL nor empty. */
Error *target_connect(Arena *arena, const Target *target, Credentials credentials,
                      PGconn **connection)
{
    Target all = {0};
    add_parameter(arena, &all, "connect_timeout",
                  arena_format(arena, "%u", target->timeout_seconds));
    for (size_t i = 0; i < target->keywords.count; i++)
        add_parameter(arena, &all, target->keywords.items[i], target->values.items[i]);
    if (!target->refuses_options)
        add_parameter(arena, &all, "options", session_options(arena, target));
    add_parameter(arena, &all, "client_encoding", "UTF8");
    add_parameter(arena, &all, "user", credentials.user);
    add_parameter(arena, &all, "password", credentials.password);
    add_parameter(arena, &all, "dbname", credentials.database);
    add_parameter(arena, &all, NULL, NULL);

    *connection = PQconnectdbParams(all.keywords.items, all.values.items, false);
    if (PQstatus(*connection) == CONNECTION_OK) {
        PQsetNoticeProcessor(*connection, ignore_notice, NULL);
        PQsetnonblocking(*connection, true); /* or sending would wait for ever on a hung server */
        return NULL;
    }
    Error *error = login_error(arena, *connection);
    PQfinish(*connection);
    *connection = NULL;
    return error;
}

Error *target_error(Arena *arena, const PGconn *connection, const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE)
        return NULL;

    /* CONFORM-10: internal, so that it satisfies no record that expects an error. */
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!sqlstate || !message || strlen(sqlstate) != strlen(SQLSTATE_INTERNAL_ERROR))
        return error_new(arena, SQLSTATE_INTERNAL_ERROR, "the connection failed: %s",
                         first_line(arena, PQerrorMessage(connection)));

    Error *error = error_new(arena, sqlstate, "%s", message);
    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    error->position = position ? (uint32_t)strtoul(position, NULL, 10) : 0;
    const char *context = PQresultErrorField(result, PG_DIAG_CONTEXT);
    error->context = context ? arena_copy_text(arena, context) : NULL;
    return error;
}

Error *target_silence_error(Arena *arena, const Target *target)
{
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "no answer within %u s",
                     target->timeout_seconds);
}

/* libpq would wait for ever on a server that hangs, so a process that can be given up asks. */
void target_cancel(PGconn *connection)
{
    PGcancel *request = PQgetCancel(connection);
    pid_t asker = request ? fork() : -1;
    if (asker == 0) {
        char complaint[256];
        alarm(CANCEL_SECONDS);
        _exit(!PQcancel(request, complaint, sizeof complaint));
    }
    if (asker > 0)
        waitpid(asker, NULL, 0);
    PQfreeCancel(request);
}

bool target_send(const Target *target, PGconn *connection, const char *sql)
{
    return target->refuses_simple ? PQsendQueryParams(connection, sql, 0, NULL, NULL, NULL, NULL, 0)
                                  : PQsendQuery(connection, sql);
}

void target_transfer(PGconn *connection, int milliseconds)
{
    bool has_unsent = PQflush(connection) > 0;
    poll(&(struct pollfd){PQsocket(connection), .events = POLLIN | (has_unsent ? POLLOUT : 0)}, 1,
         milliseconds);
    PQconsumeInput(connection); /* which sends too; a failure comes back as a result */
}

static uint64_t deadline_from_now(const Target *target)
{
    return clock_real_milliseconds() + target->timeout_seconds * UINT64_C(1000);
}

static bool await_result(PGconn *connection, uint64_t deadline_ms)
{
    while (PQisBusy(connection)) {
        if (clock_real_milliseconds() > deadline_ms)
            return false;
        target_transfer(connection, POLL_MILLISECONDS);
    }
    return true;
}

static void abandon(PGconn *connection)
{
    target_cancel(connection);
    shutdown(PQsocket(connection), SHUT_RDWR);
    while (PQstatus(connection) == CONNECTION_OK && PQconsumeInput(connection))
        continue;
}

Error *target_send_copy_data(Arena *arena, const Target *target, PGconn *connection, Bytes data)
{
    uint64_t deadline_ms = deadline_from_now(target);
    PQputCopyData(connection, (const char *)data.data, (int)data.size);
    while (PQstatus(connection) == CONNECTION_OK && PQflush(connection) > 0) {
        if (clock_real_milliseconds() > deadline_ms) {
            abandon(connection);
            return target_silence_error(arena, target);
        }
        target_transfer(connection, POLL_MILLISECONDS);
    }
    return NULL;
}

static bool starts_copy(const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    return status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH;
}

Error *target_await(Arena *arena, const Target *target, PGconn *connection, PGresult **result)
{
    uint64_t deadline_ms = deadline_from_now(target);
    Error *error = NULL;
    *result = NULL;
    while (!starts_copy(*result)) {
        if (!await_result(connection, deadline_ms)) {
            abandon(connection);
            error = target_silence_error(arena, target);
            break;
        }
        PGresult *next = PQgetResult(connection);
        if (!next && *result)
            break;
        PQclear(*result);
        *result = next;
        error = error ? error : target_error(arena, connection, next);
        if (!next)
            break;
    }
    if (error) {
        PQclear(*result);
        *result = NULL;
    }
    return error;
}

Error *target_execute(Arena *arena, const Target *target, PGconn *connection, const char *sql,
                      TextList *values)
{
    PGresult *result = NULL;
    if (!target_send(target, connection, sql))
        return target_error(arena, connection, NULL);
    TRY(target_await(arena, target, connection, &result));
    for (int row = 0; values && PQnfields(result) > 0 && row < PQntuples(result); row++)
        APPEND(arena, values, arena_copy_text(arena, PQgetvalue(result, row, 0)));
    PQclear(result);
    return NULL;
}

Error *target_sees_blocked(Arena *arena, const Target *target, PGconn *watcher,
                           const PGconn *connection, bool *is_blocked)
{
    int process = PQbackendPID(connection);
    const char *sql = arena_format(
        arena, "SELECT 1 WHERE pg_blocking_pids(%d) || pg_safe_snapshot_blocking_pids(%d) <> '{}'",
        process, process);
    TextList rows = {0};
    Error *error = target_execute(arena, target, watcher, sql, &rows);
    *is_blocked = rows.count > 0;
    return error;
}

const char *quoted_name(Arena *arena, const char *name)
{
    Buffer quoted = {.arena = arena};
    buffer_append_quoted(&quoted, bytes_of_text(name), '"');
    return buffer_text(&quoted);
}
