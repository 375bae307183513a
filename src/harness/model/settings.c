/* The model follows the settings that change results, and judges no SET or SHOW (MODEL-4). */
#include <string.h>

#include "harness/model/state.h"
#include "server/session/setting_table.h"

static Error *find_role(const Step *step, const char *name, ObjectId *id)
{
    const ModelSession *session = step->session;
    const Object *role = NULL;
    const Database *database = session->own ? session->own : session->model->committed;
    if (name)
        TRY(lookup_name(database_lookup(step->arena, database, NULL), ALL_ROLES, name, &role));
    *id = role ? role->id : *id;
    return NULL;
}

/* A NULL value is the default. */
static Error *store(const Step *step, const Setting *setting, const char *value,
                    ModelSettings *settings)
{
    Arena *arena = step->arena;
    Identity *identity = &settings->identity;
    TextList names = {0};
    bool is_on = value && strcmp(value, "on") == 0;
    switch (setting->home) {
    case HOME_CONVENTIONS:
        return conventions_set(&settings->conventions, arena, setting->name,
                               (TextList){.items = &value, .count = value != NULL});
    case HOME_SEARCH_PATH:
        TRY(setting_split_names(arena, setting, value ? value : setting->default_value, &names));
        APPEND(arena, &names, ""); /* no names at all would mean the default */
        return identity_set_search_path(identity, arena, names);
    case HOME_SESSION_USER:
        identity->session_user = identity->login_user;
        TRY(find_role(step, value, &identity->session_user));
        identity->role = identity->session_user;
        return NULL;
    case HOME_ROLE:
        identity->role = identity->session_user;
        return find_role(step, value, &identity->role);
    default:
        if (strcmp(setting->name, "default_transaction_read_only") == 0)
            settings->starts_read_only = is_on;
        if (strcmp(setting->name, "transaction_read_only") == 0)
            step->session->is_read_only = is_on;
        return NULL;
    }
}

static Error *change_setting(const void *context, const char *name, const char *value,
                             bool is_local)
{
    const Step *step = context;
    const Setting *setting = setting_find(name);
    if (!setting)
        return NULL;
    if (value)
        TRY(setting_normalize(step->arena, setting, value, &value));
    TRY(store(step, setting, value, &step->session->settings));
    return is_local ? NULL : store(step, setting, value, &step->session->settings_after_commit);
}

/* SET ... FROM CURRENT, which matters only after a SET LOCAL. */
static void make_lasting(const Step *step, const Setting *setting)
{
    const ModelSettings *now = &step->session->settings;
    ModelSettings *later = &step->session->settings_after_commit;
    if (setting->home == HOME_CONVENTIONS) {
        const char *value = conventions_show(&now->conventions, step->arena, setting->name);
        const Error *error = store(step, setting, value, later);
        ASSERT(!error);
    }
    if (setting->home == HOME_SEARCH_PATH)
        memcpy(later->identity.search_path, now->identity.search_path, SEARCH_PATH_BYTES);
    if (setting->home == HOME_SESSION_USER)
        later->identity.session_user = now->identity.session_user;
    if (setting->home == HOME_SESSION_USER || setting->home == HOME_ROLE)
        later->identity.role = now->identity.role;
    if (strcmp(setting->name, "default_transaction_read_only") == 0)
        later->starts_read_only = now->starts_read_only;
}

static Error *follow_set(Step *step)
{
    const Statement *statement = step->statement;
    const Setting *setting = setting_find(statement->setting);
    const char *value = NULL;
    if (!setting)
        return NULL;
    if (statement->is_from_current) {
        if (!statement->is_local)
            make_lasting(step, setting);
        return NULL;
    }
    TRY(setting_join(step->arena, setting, statement->values, &value));
    return change_setting(step, statement->setting, value, statement->is_local);
}

Ruling step_set(Step *step)
{
    const Error *error = step->observed.error ? NULL : follow_set(step);
    return error ? judge_sole_outcome(step->arena, error, step->observed)
                 : ruling_undecided(REASON_UNMODELLED);
}

void settings_restore_defaults(ModelSettings *settings)
{
    Identity identity = settings->identity;
    Identity fresh = identity_of(identity.login_user, identity.database);
    memcpy(identity.search_path, fresh.search_path, sizeof identity.search_path);
    *settings = (ModelSettings){.identity = identity};
}

Ruling step_reset_all(Step *step)
{
    settings_restore_defaults(&step->session->settings);
    settings_restore_defaults(&step->session->settings_after_commit);
    return ruling_undecided(REASON_UNMODELLED);
}

static Error *read_setting(const void *step, const char *name, const char **value)
{
    (void)name;
    ((Step *)step)->reason = REASON_UNMODELLED;
    *value = NULL;
    return NULL;
}

static Error *write_setting(const void *step, const char *name, const char *value, bool is_local)
{
    ((Step *)step)->reason = REASON_UNMODELLED;
    return ((const Step *)step)->observed.error ? NULL
                                                : change_setting(step, name, value, is_local);
}

SettingAccess step_setting_access(Step *step)
{
    return (SettingAccess){read_setting, write_setting, step};
}
