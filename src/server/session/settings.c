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
Error *settings_set(Settings *settings, Arena *arena, const char *name, const char *value)
{
    if (strcasecmp(name, "distsql") == 0)
        return set_distribution(settings, arena, value);
    return error_unsupported(arena, "the setting \"%s\"", name);
}

/* DEFERRABLE asks for a snapshot at which reading cannot fail, and every snapshot is one. */
void characteristics_set(Characteristics *characteristics, TransactionMode mode)
{
    if (mode_is_isolation_level(mode))
        characteristics->isolation = mode;
    else if (mode == MODE_READ_ONLY || mode == MODE_READ_WRITE)
        characteristics->is_read_only = mode == MODE_READ_ONLY;
}
