#include "harness/conform/target.h"

#include <stdlib.h>
#include <string.h>

#include "harness/script/words.h"

/* CONFORM-6: what a session of Orrery starts with, whatever the server's configuration says. */
#define SESSION_OPTIONS                                                                            \
    "-c TimeZone=UTC -c DateStyle=ISO,MDY -c IntervalStyle=postgres "                              \
    "-c default_transaction_isolation=serializable"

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
    *target = (Target){.timeout_seconds = timeout_seconds};
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_malformed = !options;
    bool has_secret = false;
    Buffer public_pairs = {.arena = arena};
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (!option->val)
            continue;
        APPEND(arena, &target->keywords, arena_copy_text(arena, option->keyword));
        APPEND(arena, &target->values, arena_copy_text(arena, option->val));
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

/*
 * libpq gives the SQLSTATE of a refused login only inside a verbose message, and only a connection
 * that exists can be made verbose. Hence the second attempt.
 */
static Error *login_error(Arena *arena, PGconn *connection)
{
    static const char severity[] = "FATAL:  ";
    Error *error = error_new(arena, SQLSTATE_CONNECTION_FAILURE, "%s",
                             first_line(arena, PQerrorMessage(connection)));
    if (!strstr(error->message, severity))
        return error;

    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    PQreset(connection);
    const char *verbose = strstr(PQerrorMessage(connection), severity);
    size_t code_size = sizeof error->sqlstate - 1;
    if (verbose && strspn(verbose + strlen(severity), DIGITS CAPITALS) == code_size)
        memcpy(error->sqlstate, verbose + strlen(severity), code_size);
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

/* Of a repeated keyword, libpq takes the last value that is not NULL. */
Error *target_connect(Arena *arena, const Target *target, Credentials credentials,
                      PGconn **connection)
{
    Target all = {0};
    add_parameter(arena, &all, "connect_timeout",
                  arena_format(arena, "%u", target->timeout_seconds));
    add_parameter(arena, &all, "options", SESSION_OPTIONS);
    for (size_t i = 0; i < target->keywords.count; i++)
        add_parameter(arena, &all, target->keywords.items[i], target->values.items[i]);
    add_parameter(arena, &all, "client_encoding", "UTF8");
    add_parameter(arena, &all, "user", credentials.user);
    add_parameter(arena, &all, "password", credentials.password);
    add_parameter(arena, &all, "dbname", credentials.database);
    add_parameter(arena, &all, NULL, NULL);

    *connection = PQconnectdbParams(all.keywords.items, all.values.items, false);
    if (PQstatus(*connection) == CONNECTION_OK) {
        PQsetNoticeProcessor(*connection, ignore_notice, NULL);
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

Error *target_execute(Arena *arena, PGconn *connection, const char *sql, TextList *values)
{
    PGresult *result = PQexec(connection, sql);
    Error *error = target_error(arena, connection, result);
    for (int row = 0; values && row < PQntuples(result); row++)
        APPEND(arena, values, arena_copy_text(arena, PQgetvalue(result, row, 0)));
    PQclear(result);
    return error;
}

const char *quoted_name(Arena *arena, const char *name)
{
    Buffer quoted = {.arena = arena};
    buffer_append_quoted(&quoted, bytes_of_text(name), '"');
    return buffer_text(&quoted);
}
