/* The system relations that show the reader's own session. */
#include <inttypes.h>
#include <string.h>

#include "server/session/set.h"
#include "server/session/setting_table.h"
#include "server/session/system_access.h"
#include "sql/types/array.h"

static bool is_boolean(const Setting *setting)
{
    return setting->form == FORM_CHOICE && strcmp(setting->choices, "on,off") == 0;
}

static bool has_unit(const Setting *setting)
{
    return setting->form == FORM_MEMORY || setting->form == FORM_DURATION;
}

static bool is_number(const Setting *setting)
{
    return has_unit(setting) || setting->form == FORM_INTEGER || setting->form == FORM_REAL;
}

static const char *kind_of(const Setting *setting)
{
    if (setting->form == FORM_CHOICE)
        return is_boolean(setting) ? "bool" : "enum";
    if (!is_number(setting))
        return "string";
    return setting->form == FORM_REAL ? "real" : "integer";
}

static const char *unit_of(Arena *arena, const Setting *setting)
{
    if (setting->form == FORM_DURATION)
        return setting->unit == 1000 ? "ms" : "s";
    if (setting->form != FORM_MEMORY)
        return NULL;
    if (setting->unit <= 1024)
        return setting->unit == 1 ? "B" : "kB";
    return arena_format(arena, "%" PRId64 "kB", setting->unit / 1024);
}

static Value number_text(Arena *arena, const Setting *setting, double number)
{
    if (!is_number(setting))
        return NULL_VALUE;
    return text_value(arena_format(arena, setting->form == FORM_REAL ? "%g" : "%.0f", number));
}

/* SHOW picks a unit for each value, where this view has one for each setting. */
static Value in_own_unit(Arena *arena, const Setting *setting, const char *shown)
{
    return has_unit(setting) ? number_text(arena, setting, setting_number(setting, shown))
                             : text_value(shown);
}

static Error *list_choices(Arena *arena, const Setting *setting, Value *array)
{
    *array = NULL_VALUE;
    if (setting->form != FORM_CHOICE || is_boolean(setting))
        return NULL;
    TextList choices = setting_choices(arena, setting);
    ArrayBuilder builder = array_builder_create(arena, TYPE_TEXT);
    EACH(choice, choices)
        TRY(array_builder_append(&builder, text_value(*choice)));
    *array = (Value){.bytes = array_builder_finish(&builder)};
    return NULL;
}

/* SYSTEM-7 */
static Error *list_settings(SystemScan *scan)
{
    Arena *arena = scan->arena;
    Execution execution = execution_create(scan->session, arena, &(StatementResult){0});
    execution.transaction = execution.session->transaction;
    SettingAccess access = setting_access(&execution, false);
    SettingList settings = setting_list();
    EACH(setting, settings) {
        const char *shown = NULL;
        Value choices = {0};
        if (!setting_is_listed(setting))
            continue;
        TRY(access.read(access.context, setting->name, &shown));
        TRY(list_choices(arena, setting, &choices));
        const char *starting = setting_starting_value(&execution, setting);
        const char *reset = starting ? starting : setting->default_value;
        const char *source = starting ? "client" : "default";
        ADD_ROW(scan, {"name", text_value(setting->name)},
                {"setting", in_own_unit(arena, setting, shown)},
                {"unit", text_value(unit_of(arena, setting))},
                {"short_desc", text_value(setting->description)},
                {"context", text_value(setting->home == HOME_READ_ONLY ? "internal" : "user")},
                {"vartype", text_value(kind_of(setting))},
                {"source", text_value(strcmp(shown, reset) == 0 ? source : "session")},
                {"min_val", number_text(arena, setting, setting->least)},
                {"max_val", number_text(arena, setting, setting->most)}, {"enumvals", choices},
                {"boot_val", in_own_unit(arena, setting, setting->default_value)},
                {"reset_val", in_own_unit(arena, setting, reset)});
    }
    return NULL;
}

static Error *list_prepared(SystemScan *scan)
{
    const Session *session = scan->session;
    Arena *arena = scan->arena;
    PreparedList list = prepared_list(session->prepared, arena);
    EACH(prepared, list) {
        ArrayBuilder types = array_builder_create(arena, TYPE_REGTYPE);
        EACH(type, (*prepared)->parameter_types)
            TRY(array_builder_append(&types, number_value(type_traits[*type].oid)));
        ADD_ROW(scan, {"name", text_value(arena_copy_text(arena, (*prepared)->name))},
                {"statement", {.bytes = bytes_copy(arena, (*prepared)->text)}},
                {"parameter_types", {.bytes = array_builder_finish(&types)}},
                {"from_sql", number_value((*prepared)->is_from_sql)});
    }
    return NULL;
}

static const SystemRelation relations[] = {
    {"pg_prepared_statements", 12095,
     "name text, statement text, prepare_time timestamptz, parameter_types regtype[], "
     "from_sql bool, generic_plans int8, custom_plans int8",
     list_prepared},
    {"pg_settings", 12104,
     "name text, setting text, unit text, category text, short_desc text, extra_desc text, "
     "context text, vartype text, source text, min_val text, max_val text, enumvals text[], "
     "boot_val text, reset_val text, sourcefile text, sourceline int4, "
     "pending_restart bool = false",
     list_settings},
};

const SystemFamily session_views = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
