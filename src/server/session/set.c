#include "server/session/set.h"

#include <string.h>
#include <strings.h>

#include "server/session/block.h"
#include "server/session/set_role.h"
#include "server/session/setting_table.h"
#include "sql/types/scan.h"

typedef struct Change {
    const Execution *execution;
    const Setting *setting;
    const char *value; /* in its normal form; NULL for the default */
    ObjectId role;     /* that the value names, if the setting takes one */
} Change;

typedef Error *Store(const Change *change, Settings *settings);
typedef Error *Fetch(const Execution *execution, const Setting *setting, const char **value);

static const Settings *current_settings(const Execution *execution)
{
    return &execution->session->block.settings;
}

static const char *value_or_default(const Change *change)
{
    return change->value ? change->value : change->setting->default_value;
}

static Error *store_text(const Change *change, Settings *settings)
{
    return settings_put_text(
        settings, change->execution->arena, change->setting->name,
        setting_name_is_custom(change->setting->name) ? value_or_default(change) : change->value);
}

static Error *fetch_text(const Execution *execution, const Setting *setting, const char **value)
{
    const char *text = settings_text(current_settings(execution), setting->name);
    *value = text ? arena_copy_text(execution->arena, text) : setting->default_value;
    return NULL;
}

/* SETTING-4 */
static Error *store_fixed(const Change *change, Settings *settings)
{
    (void)settings;
    if (strcmp(value_or_default(change), change->setting->default_value) == 0)
        return NULL;
    return error_unsupported(change->execution->arena, "%s = '%s'", change->setting->name,
                             change->value);
}

static Error *store_read_only(const Change *change, Settings *settings)
{
    (void)settings;
    return error_new(change->execution->arena, SQLSTATE_CANT_CHANGE_RUNTIME_PARAM,
                     "parameter \"%s\" cannot be changed", change->setting->name);
}

static Error *store_convention(const Change *change, Settings *settings)
{
    const char *value = change->value;
    return conventions_set(&settings->conventions, change->execution->arena, change->setting->name,
                           (TextList){.items = &value, .count = value != NULL});
}

static Error *fetch_convention(const Execution *execution, const Setting *setting,
                               const char **value)
{
    Arena *arena = execution->arena;
    *value = arena_copy_text(
        arena, conventions_show(&current_settings(execution)->conventions, arena, setting->name));
    return NULL;
}

static Error *store_search_path(const Change *change, Settings *settings)
{
    Arena *arena = change->execution->arena;
    TextList names = {0};
    TRY(setting_split_names(arena, change->setting, value_or_default(change), &names));
    APPEND(arena, &names, ""); /* or else an empty path would be taken for the default */
    TRY(identity_set_search_path(&settings->identity, arena, names));
    return store_text(change, settings);
}

static Error *store_distribution(const Change *change, Settings *settings)
{
    settings->has_distribution = change->value != NULL;
    for (DistributionMode mode = 0; mode < DISTRIBUTION_MODE_COUNT; mode++) {
        if (strcmp(value_or_default(change), distribution_mode_name(mode)) == 0)
            settings->distribution = mode;
    }
    return store_text(change, settings);
}

static Error *store_disabled_rules(const Change *change, Settings *settings)
{
    Arena *arena = change->execution->arena;
    TextList names = {0};
    TRY(setting_split_names(arena, change->setting, value_or_default(change), &names));
    TRY(rule_set_of_names(arena, names, &settings->disabled_rules));
    return store_text(change, settings);
}

static Error *store_statement_timeout(const Change *change, Settings *settings)
{
    settings->statement_timeout =
        (Nanoseconds)setting_number(change->setting, value_or_default(change)) * MILLISECONDS;
    return store_text(change, settings);
}

static Error *store_memory(const Change *change, Settings *settings)
{
    bool is_budget = change->setting->home == HOME_MEMORY_BUDGET;
    *(is_budget ? &settings->memory.budget : &settings->memory.limit) =
        (uint64_t)(setting_number(change->setting, value_or_default(change)) *
                   change->setting->unit);
    return store_text(change, settings);
}

static TransactionMode chosen_mode(const Change *change)
{
    TextList choices = setting_choices(change->execution->arena, change->setting);
    size_t position = 0;
    while (strcmp(choices.items[position], value_or_default(change)) != 0)
        position++;
    return change->setting->first_mode + position;
}

static Error *store_default_mode(const Change *change, Settings *settings)
{
    characteristics_set(&settings->characteristics, chosen_mode(change));
    return NULL;
}

static Error *store_mode(const Change *change, Settings *settings)
{
    (void)settings;
    return block_set_mode(change->execution, chosen_mode(change));
}

static Error *fetch_mode(const Execution *execution, const Setting *setting, const char **value)
{
    const Block *block = &execution->session->block;
    Characteristics modes =
        setting->home == HOME_MODE ? block->characteristics : block->settings.characteristics;
    size_t position = 0;
    while (!characteristics_have(modes, setting->first_mode + position))
        position++;
    *value = setting_choices(execution->arena, setting).items[position];
    return NULL;
}

static Error *store_role(const Change *change, Settings *settings)
{
    Identity *identity = &settings->identity;
    settings->has_role = change->role != NO_OBJECT;
    identity->role = change->role ? change->role : identity->session_user;
    return NULL;
}

static Error *fetch_role(const Execution *execution, const Setting *setting, const char **value)
{
    const Settings *settings = current_settings(execution);
    const Object *role = NULL;
    *value = setting->default_value;
    if (setting->home == HOME_ROLE && !settings->has_role)
        return NULL;
    TRY(read_role(execution,
                  setting->home == HOME_SESSION_USER ? settings->identity.session_user
                                                     : settings->identity.role,
                  &role));
    const char *is_superuser = role->attributes & ROLE_SUPERUSER ? "on" : "off";
    *value = setting->home == HOME_SUPERUSER ? is_superuser : role->name;
    return NULL;
}

static Error *store_session_user(const Change *change, Settings *settings)
{
    Identity *identity = &settings->identity;
    settings->has_role = false;
    identity->role = identity->session_user = change->role ? change->role : identity->login_user;
    return NULL;
}

static const struct {
    Store *store;
    Fetch *fetch;
} homes[] = {
    [HOME_TEXT] = {store_text, fetch_text},
    [HOME_FIXED] = {store_fixed, fetch_text},
    [HOME_READ_ONLY] = {store_read_only, fetch_text},
    [HOME_CONVENTIONS] = {store_convention, fetch_convention},
    [HOME_SEARCH_PATH] = {store_search_path, fetch_text},
    [HOME_DISTRIBUTION] = {store_distribution, fetch_text},
    [HOME_DISABLED_RULES] = {store_disabled_rules, fetch_text},
    [HOME_MEMORY_BUDGET] = {store_memory, fetch_text},
    [HOME_MEMORY_LIMIT] = {store_memory, fetch_text},
    [HOME_STATEMENT_TIMEOUT] = {store_statement_timeout, fetch_text},
    [HOME_DEFAULT_MODE] = {store_default_mode, fetch_mode},
    [HOME_MODE] = {store_mode, fetch_mode},
    [HOME_ROLE] = {store_role, fetch_role},
    [HOME_SESSION_USER] = {store_session_user, fetch_role},
    [HOME_SUPERUSER] = {store_read_only, fetch_role},
};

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
        !(may_create || settings_text(current_settings(execution), name)))
        return report_unknown_setting(arena, name);
    if (is_well_formed(name))
        return NULL;
    return error_new(arena, SQLSTATE_INVALID_NAME, "invalid configuration parameter name \"%s\"",
                     name);
}

/* SETTING-1, SESSION-11 */
static Error *change_setting(const Execution *execution, const Setting *setting, const char *value,
                             bool is_local)
{
    Block *block = &execution->session->block;
    Change change = {execution, setting, NULL, NO_OBJECT};
    if (!value)
        value = map_get(&execution->session->starting_values, bytes_of_text(setting->name));
    if (value)
        TRY(setting_normalize(execution->arena, setting, value, &change.value));
    if (value && (setting->home == HOME_ROLE || setting->home == HOME_SESSION_USER))
        TRY(find_role_to_become(execution, value, setting->home == HOME_SESSION_USER,
                                &change.role));
    TRY(homes[setting->home].store(&change, &block->settings));
    return is_local ? NULL : homes[setting->home].store(&change, &block->settings_after_commit);
}

Error *set_run(const Execution *execution, const Statement *statement)
{
    const Setting *setting = NULL;
    const char *value = NULL;
    TRY(find_setting(execution, statement->setting, !statement->is_from_current, &setting));
    TRY(statement->is_from_current
            ? homes[setting->home].fetch(execution, setting, &value)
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
    map_put(values, bytes_of_text(setting->name), arena_copy_text(values->arena, value));
    return NULL;
}

Error *set_reset_all(const Execution *execution, Settings *settings)
{
    Arena *arena = execution->arena;
    settings_reset(settings, arena);
    EACH(entry, execution->session->starting_values.entries) {
        Change change = {.execution = execution};
        TRY(find_setting(execution, bytes_to_text(arena, entry->key), true, &change.setting));
        if (change.setting->home >= HOME_MODE)
            continue;
        TRY(setting_normalize(arena, change.setting, entry->value, &change.value));
        TRY(homes[change.setting->home].store(&change, settings));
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

/* These three belong to the login, and PostgreSQL does not list them either. */
static bool is_listed(const Setting *setting)
{
    return setting->home < HOME_ROLE;
}

static Error *show_all(const Execution *execution, TextList names)
{
    SettingList settings = setting_list();
    Batch *rows = start_result(execution, names, settings.count);
    rows->row_count = 0;
    EACH(setting, settings) {
        const char *row[] = {setting->name, NULL, setting->description};
        if (!is_listed(setting))
            continue;
        TRY(homes[setting->home].fetch(execution, setting, &row[1]));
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
    TRY(homes[setting->home].fetch(execution, setting, &value));
    Batch *rows = start_result(execution, names, 1);
    rows->columns[0].strings[0] = bytes_of_text(value);
    return NULL;
}

static Error *read_by_name(const void *execution, const char *name, const char **value)
{
    const Setting *setting = NULL;
    TRY(find_setting(execution, name, false, &setting));
    return homes[setting->home].fetch(execution, setting, value);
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
