#include "server/session/settings.h"

#include <strings.h>

static Error *set_distribution(Settings *settings, Arena *arena, const char *value)
{
    if (!value) {
        settings->has_distribution = false;
        return NULL;
    }
    for (DistributionMode mode = 0; mode < DISTRIBUTION_MODE_COUNT; mode++) {
        if (strcasecmp(value, distribution_mode_name(mode)) == 0) {
            settings->distribution = mode;
            settings->has_distribution = true;
            return NULL;
        }
    }
    return error_new(
        arena, SQLSTATE_INVALID_PARAMETER_VALUE,
        "invalid value for parameter \"distsql\": \"%s\" (use off, auto, on or always)", value);
}

/* SESSION-3 */
Error *settings_set(Settings *settings, Arena *arena, const Statement *set, ObjectId role)
{
    const char *name = set->setting;
    Identity *identity = &settings->identity;
    if (strcasecmp(name, "search_path") == 0)
        return identity_set_search_path(identity, arena, set->values);
    if (conventions_have_setting(name))
        return conventions_set(&settings->conventions, arena, name, set->values);

    if (strcasecmp(name, "distsql") == 0)
        TRY(set_distribution(settings, arena, set->values.count > 0 ? set->values.items[0] : NULL));
    else if (strcasecmp(name, "role") == 0)
        identity->role = role ? role : identity->session_user;
    else if (strcasecmp(name, "session_authorization") == 0)
        identity->role = identity->session_user = role ? role : identity->login_user;
    else
        return error_unsupported(arena, "the setting \"%s\"", name);
    if (set->values.count <= 1)
        return NULL;
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "SET %s takes only one argument",
                     name);
}

/* DEFERRABLE asks for a snapshot at which reading cannot fail, and every snapshot is one. */
void characteristics_set(Characteristics *characteristics, TransactionMode mode)
{
    if (mode_is_isolation_level(mode))
        characteristics->isolation = mode;
    else if (mode == MODE_READ_ONLY || mode == MODE_READ_WRITE)
        characteristics->is_read_only = mode == MODE_READ_ONLY;
}
