/* The settings that a client gives at start-up, and those that it is told of. */
#include <string.h>

#include "server/session/command.h"
#include "server/session/portal.h"
#include "server/session/set.h"
#include "server/session/setting_table.h"

static const char *const reported_names[] = {
    "application_name",
    "client_encoding",
    "DateStyle",
    "default_transaction_read_only",
    "in_hot_standby",
    "integer_datetimes",
    "IntervalStyle",
    "is_superuser",
    "server_encoding",
    "server_version",
    "session_authorization",
    "standard_conforming_strings",
    "TimeZone",
};

/* What the client has been told. */
struct Reports {
    Arena *arena; /* of the values */
    const char *values[COUNT_OF(reported_names)];
    bool is_whole; /* every value is known, and follows from `settings` */
    Settings settings;
};

static Error *configure(Execution *execution, void *context)
{
    const ReportedSetting *setting = context;
    return set_starting_value(execution, setting->name, setting->value);
}

/* SETTING-13 */
Error *session_configure(Session *session, Arena *arena, const char *name, const char *value)
{
    Command command = {"SET", ACCESS_NONE, configure, .context = &(ReportedSetting){name, value}};
    return command_run_one(session, arena, command, &(StatementResult){0});
}

/* These two are in the catalog, and so are read only when the role is another. */
static bool is_surely_unchanged(const Reports *reports, const Settings *now, const char *name)
{
    const Identity *before = &reports->settings.identity;
    return (strcmp(name, "is_superuser") == 0 || strcmp(name, "session_authorization") == 0) &&
           reports->is_whole && before->role == now->identity.role &&
           before->session_user == now->identity.session_user;
}

/* SETTING-14 */
ReportedSettingList session_changed_settings(Session *session, Arena *arena)
{
    const Settings *now = &session->block.settings;
    ReportedSettingList changed = {0};
    if (!session->reports)
        session->reports = NEW(session->arena, Reports);
    Reports *reports = session->reports;

    /* Padding can only make equal settings look different, which costs a closer look. */
    Bytes before_bytes = {(const uint8_t *)&reports->settings, sizeof *now};
    if (reports->is_whole && bytes_equal(before_bytes, (Bytes){(const uint8_t *)now, sizeof *now}))
        return changed;

    StatementResult unused = {0};
    Execution execution = execution_create(session, arena, &unused);
    SettingAccess access = setting_access(&execution, false);
    Arena *kept = arena_create_child(session->arena);
    bool is_whole = true;
    for (size_t i = 0; i < COUNT_OF(reported_names); i++) {
        const char *before = reports->values[i];
        const char *value = before;
        if (!is_surely_unchanged(reports, now, reported_names[i]) &&
            access.read(access.context, reported_names[i], &value))
            is_whole = false;
        if (value && (!before || strcmp(before, value) != 0))
            APPEND(arena, &changed, {reported_names[i], value});
        reports->values[i] = value ? arena_copy_text(kept, value) : NULL;
    }
    if (reports->arena)
        arena_destroy(reports->arena);
    reports->arena = kept;
    reports->is_whole = is_whole;
    memcpy(&reports->settings, now, sizeof *now);
    return changed;
}

Nanoseconds session_idle_timeout(const Session *session)
{
    const char *name = session_status(session) == TRANSACTION_IDLE
                           ? "idle_session_timeout"
                           : "idle_in_transaction_session_timeout";
    const char *value = settings_text(&session->block.settings, name);
    return value ? (Nanoseconds)setting_number(setting_find(name), value) * MILLISECONDS : 0;
}
