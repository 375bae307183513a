#include "server/session/setting_home.h"

#include <string.h>

#include "server/session/block.h"
#include "server/session/set_role.h"

typedef Error *Store(const SettingChange *change, Settings *settings);
typedef Error *Fetch(const Execution *execution, const Setting *setting, const char **value);

static const Settings *current_settings(const Execution *execution)
{
    return &execution->session->block.settings;
}

static const char *value_or_default(const SettingChange *change)
{
    return change->value ? change->value : change->setting->default_value;
}

static Error *store_text(const SettingChange *change, Settings *settings)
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
static Error *store_fixed(const SettingChange *change, Settings *settings)
{
    (void)settings;
    if (strcmp(value_or_default(change), change->setting->default_value) == 0)
        return NULL;
    return error_unsupported(change->execution->arena, "%s = '%s'", change->setting->name,
                             change->value);
}

static Error *store_read_only(const SettingChange *change, Settings *settings)
{
    (void)settings;
    return error_new(change->execution->arena, SQLSTATE_CANT_CHANGE_RUNTIME_PARAM,
                     "parameter \"%s\" cannot be changed", change->setting->name);
}

static Error *store_convention(const SettingChange *change, Settings *settings)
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

static Error *store_search_path(const SettingChange *change, Settings *settings)
{
    Arena *arena = change->execution->arena;
    TextList names = {0};
    TRY(setting_split_names(arena, change->setting, value_or_default(change), &names));
    APPEND(arena, &names, ""); /* or else an empty path would be taken for the default */
    TRY(identity_set_search_path(&settings->identity, arena, names));
    return store_text(change, settings);
}

static Error *store_distribution(const SettingChange *change, Settings *settings)
{
    settings->has_distribution = change->value != NULL;
    for (DistributionMode mode = 0; mode < DISTRIBUTION_MODE_COUNT; mode++) {
        if (strcmp(value_or_default(change), distribution_mode_name(mode)) == 0)
            settings->distribution = mode;
    }
    return store_text(change, settings);
}

static Error *store_disabled_rules(const SettingChange *change, Settings *settings)
{
    Arena *arena = change->execution->arena;
    TextList names = {0};
    TRY(setting_split_names(arena, change->setting, value_or_default(change), &names));
    TRY(rule_set_of_names(arena, names, &settings->disabled_rules));
    return store_text(change, settings);
}

static Error *store_statement_timeout(const SettingChange *change, Settings *settings)
{
    settings->statement_timeout =
        (Nanoseconds)setting_number(change->setting, value_or_default(change)) * MILLISECONDS;
    return store_text(change, settings);
}

static Error *store_memory(const SettingChange *change, Settings *settings)
{
    bool is_budget = change->setting->home == HOME_MEMORY_BUDGET;
    *(is_budget ? &settings->memory.budget : &settings->memory.limit) =
        (uint64_t)(setting_number(change->setting, value_or_default(change)) *
                   change->setting->unit);
    return store_text(change, settings);
}

static TransactionMode chosen_mode(const SettingChange *change)
{
    TextList choices = setting_choices(change->execution->arena, change->setting);
    size_t position = 0;
    while (strcmp(choices.items[position], value_or_default(change)) != 0)
        position++;
    return change->setting->first_mode + position;
}

static Error *store_default_mode(const SettingChange *change, Settings *settings)
{
    characteristics_set(&settings->characteristics, chosen_mode(change));
    return NULL;
}

static Error *store_mode(const SettingChange *change, Settings *settings)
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

static Error *store_role(const SettingChange *change, Settings *settings)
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

static Error *store_session_user(const SettingChange *change, Settings *settings)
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

Error *setting_store(const SettingChange *change, Settings *settings)
{
    return homes[change->setting->home].store(change, settings);
}

Error *setting_fetch(const Execution *execution, const Setting *setting, const char **value)
{
    return homes[setting->home].fetch(execution, setting, value);
}
