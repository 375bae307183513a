#include "server/session/set.h"

#include <string.h>
#include <strings.h>

#include "server/session/block.h"
#include "server/session/set_role.h"
#include "server/session/setting_home.h"
#include "sql/types/scan.h"

/* SETTING-9: words with dots between them. */
static bool is_well_formed(const char *name)
{
    bool starts_word = true;
    for (const uint8_t *byte = (const uint8_t *)name; *byte; byte++) {
        bool can_start = is_letter(*byte) || *byte == '_' || *byte >= 0x80;
        if (!can_start && (starts_word || !(is_digit(*byte) || *byte == '$' || *byte == '.')))
            return false;
        starts_word = *byte == '.';
    }
    return !starts_word;
}

static Error *find_setting(const Execution *execution, const char *name, bool may_create,
                           const Setting **setting)
{
    Arena *arena = execution->arena;
    *setting = setting_find(name);
    if (*setting)
        return NULL;
    Setting custom = {.name = name, .default_value = ""};
    *setting = arena_copy(arena, &custom, sizeof custom);
    if (!setting_name_is_custom(name) ||
        !(may_create || settings_text(&execution->session->block.settings, name)))
        return report_unknown_setting(arena, name);
    if (is_well_formed(name))
        return NULL;
    return error_new(arena, SQLSTATE_INVALID_NAME, "invalid configuration parameter name \"%s\"",
                     name);
}

/* Names ignore case, and only the table's have a spelling of their own. */
static Bytes starting_key(Arena *arena, const Setting *setting)
{
    Buffer key = {.arena = arena};
    for (const char *letter = setting->name; *letter; letter++)
        buffer_append_byte(&key, lower_case((uint8_t)*letter));
    return buffer_bytes(&key);
}

const char *setting_starting_value(const Execution *execution, const Setting *setting)
{
    return map_get(&execution->session->starting_values, starting_key(execution->arena, setting));
}

/* SETTING-9: the value of SET LOCAL ends with the transaction, but a name that it made up stays. */
static Error *outlast_transaction(const Execution *execution, const Setting *setting)
{
    Settings *lasting = &execution->session->block.settings_after_commit;
    if (!setting_name_is_custom(setting->name) || settings_text(lasting, setting->name))
        return NULL;
    return settings_put_text(lasting, execution->arena, setting->name, "");
}

/* SETTING-1, SESSION-11 */
static Error *change_setting(const Execution *execution, const Setting *setting, const char *value,
                             bool is_local)
{
    Block *block = &execution->session->block;
    SettingChange change = {execution, setting, NULL, NO_OBJECT};
    if (!value)
        value = setting_starting_value(execution, setting);
    if (value && setting->home != HOME_READ_ONLY)
        TRY(setting_normalize(execution->arena, setting, value, &change.value));
    if (value && (setting->home == HOME_ROLE || setting->home == HOME_SESSION_USER))
        TRY(find_role_to_become(execution, value, setting->home == HOME_SESSION_USER,
                                &change.role));
    TRY(setting_store(&change, &block->settings));
    if (is_local)
        return outlast_transaction(execution, setting);
    if (value && setting->form == FORM_LIST) /* half a DateStyle takes the rest from the present */
        TRY(setting_fetch(execution, setting, &change.value));
    return setting_store(&change, &block->settings_after_commit);
}

Error *set_run(const Execution *execution, const Statement *statement)
{
    const Setting *setting = NULL;
    const char *value = NULL;
    TRY(find_setting(execution, statement->setting, !statement->is_from_current, &setting));
    TRY(statement->is_from_current
            ? setting_fetch(execution, setting, &value)
            : setting_join(execution->arena, setting, statement->values, &value));
    TRY(change_setting(execution, setting, value, statement->is_local));
    if (statement->is_local)
        block_warn_if_alone(execution, "SET LOCAL");
    if (statement->is_reset)
        execution->result->command = "RESET";
    return NULL;
}

/* SETTING-13 */
Error *set_starting_value(const Execution *execution, const char *name, const char *value)
{
    Map *values = &execution->session->starting_values;
    const Setting *setting = NULL;
    TRY(find_setting(execution, name, true, &setting));
    TRY(change_setting(execution, setting, value, false));
    if (setting_is_listed(setting))
        TRY(setting_fetch(execution, setting, &value));
    map_put(values, starting_key(execution->arena, setting), arena_copy_text(values->arena, value));
    return NULL;
}

Error *set_reset_all(const Execution *execution, Settings *settings)
{
    Arena *arena = execution->arena;
    settings_reset(settings, arena);
    EACH(entry, execution->session->starting_values.entries) {
        SettingChange change = {.execution = execution};
        TRY(find_setting(execution, bytes_to_text(arena, entry->key), true, &change.setting));
        if (change.setting->home >= HOME_MODE)
            continue;
        TRY(setting_normalize(arena, change.setting, entry->value, &change.value));
        TRY(setting_store(&change, settings));
    }
    return NULL;
}

/* SETTING-7 */
Error *set_run_reset_all(const Execution *execution, const Statement *statement)
{
    (void)statement;
    Block *block = &execution->session->block;
    TRY(set_reset_all(execution, &block->settings));
    return set_reset_all(execution, &block->settings_after_commit);
}

TextList show_column_names(Arena *arena, const Statement *show)
{
    const char *names[] = {"name", "setting", "description"};
    if (strcasecmp(show->setting, "all") == 0)
        return (TextList){.items = arena_copy(arena, names, sizeof names),
                          .count = COUNT_OF(names)};
    const Setting *setting = setting_find(show->setting);
    TextList one = {0};
    APPEND(arena, &one, setting ? setting->name : show->setting);
    return one;
}

/* Gives the result these columns of text. */
static Batch *start_result(const Execution *execution, TextList names, size_t row_count)
{
    Arena *arena = execution->arena;
    TypeIdList types = {0};
    for (size_t i = 0; i < names.count; i++)
        APPEND(arena, &types, TYPE_TEXT);
    Batch *rows = batch_create(arena, types, row_count);
    execution->result->column_names = LIST_COPY(arena, names);
    execution->result->rows = rows;
    return rows;
}

static Error *show_all(const Execution *execution, TextList names)
{
    SettingList settings = setting_list();
    Batch *rows = start_result(execution, names, settings.count);
    rows->row_count = 0;
    EACH(setting, settings) {
        const char *row[] = {setting->name, NULL, setting->description};
        if (!setting_is_listed(setting))
            continue;
        TRY(setting_fetch(execution, setting, &row[1]));
        for (size_t i = 0; i < COUNT_OF(row); i++)
            rows->columns[i].strings[rows->row_count] = bytes_of_text(row[i]);
        rows->row_count++;
    }
    return NULL;
}

/* SETTING-8 */
Error *set_run_show(const Execution *execution, const Statement *statement)
{
    TextList names = show_column_names(execution->arena, statement);
    if (strcasecmp(statement->setting, "all") == 0)
        return show_all(execution, names);
    const Setting *setting = NULL;
    const char *value = NULL;
    TRY(find_setting(execution, statement->setting, false, &setting));
    TRY(setting_fetch(execution, setting, &value));
    Batch *rows = start_result(execution, names, 1);
    rows->columns[0].strings[0] = bytes_of_text(value);
    return NULL;
}

static Error *read_by_name(const void *execution, const char *name, const char **value)
{
    const Setting *setting = NULL;
    TRY(find_setting(execution, name, false, &setting));
    return setting_fetch(execution, setting, value);
}

static Error *write_by_name(const void *execution, const char *name, const char *value,
                            bool is_local)
{
    const Setting *setting = NULL;
    TRY(find_setting(execution, name, true, &setting));
    return change_setting(execution, setting, value, is_local);
}

SettingAccess setting_access(const Execution *execution, bool may_write)
{
    return (SettingAccess){read_by_name, may_write ? write_by_name : NULL, execution};
}

/* SETTING-6 */
bool settings_hide_warnings(const Settings *settings)
{
    const char *level = settings_text(settings, "client_min_messages");
    return level && strcmp(level, "error") == 0;
}

bool settings_hide_notices(const Settings *settings)
{
    const char *level = settings_text(settings, "client_min_messages");
    return settings_hide_warnings(settings) || (level && strcmp(level, "warning") == 0);
}
