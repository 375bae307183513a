/* SYSTEM-11: the information schema's views of constraints. */
#include <string.h>

#include "server/system/definition_text.h"
#include "server/system/families.h"

/* clang-format off */

/* The three cells that name something in the table's schema, in columns that start with `prefix`. */
#define NAME_CELLS(prefix, class, its_name) \
    {prefix "_catalog", text_value(scan->inventory->database->name)}, \
    {prefix "_schema", text_value((class)->schema->name)}, \
    {prefix "_name", text_value(its_name)}

/* clang-format on */

#define CONSTRAINT_CELLS(constraint)                                                               \
    NAME_CELLS("constraint", (constraint)->table, (constraint)->name)
#define TABLE_CELLS(table) NAME_CELLS("table", table, (table)->name)

static bool may_do_more_than_read(const SystemScan *scan, const Class *table)
{
    return information_shows(scan->inventory, table,
                             privileges_of_kind(OBJECT_TABLE) & ~PRIVILEGE_SELECT);
}

static bool owns(const SystemScan *scan, const Class *table)
{
    return information_shows(scan->inventory, table, 0);
}

static bool is_check(const TableConstraint *constraint)
{
    return constraint->definition && !constraint->referenced;
}

static const char *column_name(const Class *table, uint32_t position)
{
    return table->object->table->columns.items[position].name;
}

typedef struct NotNull {
    const Class *table;
    const char *name;
    const char *column;
} NotNull;

typedef LIST(NotNull) NotNullList;

/* The standard counts each NOT NULL as a CHECK, for which PostgreSQL makes up a name. */
static NotNullList list_not_nulls(const SystemScan *scan)
{
    NotNullList list = {0};
    EACH(each, scan->inventory->classes) {
        const Class *table = *each;
        if (table->kind != OBJECT_TABLE)
            continue;
        ColumnDescriptorList columns = class_columns(scan->arena, table);
        for (uint32_t i = 0; i < columns.count; i++) {
            if (columns.items[i].not_null)
                APPEND(scan->arena, &list,
                       {table,
                        arena_format(scan->arena, "%u_%u_%u_not_null", oid_of(table->schema->id),
                                     table->oid, i + 1),
                        columns.items[i].name});
        }
    }
    return list;
}

static const char *constraint_type(const TableConstraint *constraint)
{
    if (constraint->definition)
        return constraint->referenced ? "FOREIGN KEY" : "CHECK";
    return class_is_primary_index(constraint->index) ? "PRIMARY KEY" : "UNIQUE";
}

static Error *list_table_constraints(SystemScan *scan)
{
    EACH(each, scan->inventory->constraints) {
        const TableConstraint *constraint = *each;
        if (!may_do_more_than_read(scan, constraint->table))
            continue;
        Deferral deferral =
            constraint->definition ? constraint->definition->deferral : NOT_DEFERRABLE;
        bool is_unique = !constraint->definition && !class_is_primary_index(constraint->index);
        ADD_ROW(scan, CONSTRAINT_CELLS(constraint), TABLE_CELLS(constraint->table),
                {"constraint_type", text_value(constraint_type(constraint))},
                {"is_deferrable", yes_or_no(deferral != NOT_DEFERRABLE)},
                {"initially_deferred", yes_or_no(deferral == INITIALLY_DEFERRED)},
                {"nulls_distinct", is_unique
                                       ? yes_or_no(!constraint->index->index->nulls_not_distinct)
                                       : NULL_VALUE});
    }
    NotNullList not_nulls = list_not_nulls(scan);
    EACH(not_null, not_nulls) {
        if (may_do_more_than_read(scan, not_null->table))
            ADD_ROW(scan, CONSTRAINT_CELLS(not_null), TABLE_CELLS(not_null->table),
                    {"constraint_type", text_value("CHECK")}, {"is_deferrable", yes_or_no(false)},
                    {"initially_deferred", yes_or_no(false)});
    }
    return NULL;
}

static Error *list_checks(SystemScan *scan)
{
    EACH(check, scan->inventory->constraints) {
        if (is_check(*check) && owns(scan, (*check)->table))
            ADD_ROW(scan, CONSTRAINT_CELLS(*check),
                    {"check_clause", text_value(constraint_text(scan->inventory, *check, false) +
                                                strlen("CHECK "))});
    }
    NotNullList not_nulls = list_not_nulls(scan);
    EACH(not_null, not_nulls) {
        if (owns(scan, not_null->table))
            ADD_ROW(scan, CONSTRAINT_CELLS(not_null),
                    {"check_clause",
                     text_value(arena_format(scan->arena, "%s IS NOT NULL", not_null->column))});
    }
    return NULL;
}

/* Where the column that a foreign key's own refers to stands in the referenced key. */
static Value place_in_referenced_key(const TableConstraint *key, size_t position)
{
    if (!key->referenced)
        return NULL_VALUE;
    Ordering keys = key->index->index->keys;
    size_t place = 0;
    while (keys.items[place].column != key->referenced_columns.items[position])
        place++;
    return number_value((int64_t)place + 1);
}

static Error *list_key_columns(SystemScan *scan)
{
    EACH(each, scan->inventory->constraints) {
        const TableConstraint *key = *each;
        if (is_check(key) || !information_shows(scan->inventory, key->table, PRIVILEGES_ON_COLUMNS))
            continue;
        for (size_t i = 0; i < key->columns.count; i++)
            ADD_ROW(scan, CONSTRAINT_CELLS(key), TABLE_CELLS(key->table),
                    {"column_name", text_value(column_name(key->table, key->columns.items[i]))},
                    {"ordinal_position", number_value((int64_t)i + 1)},
                    {"position_in_unique_constraint", place_in_referenced_key(key, i)});
    }
    return NULL;
}

static Error *list_foreign_keys(SystemScan *scan)
{
    EACH(each, scan->inventory->constraints) {
        const TableConstraint *key = *each;
        if (!key->referenced || !may_do_more_than_read(scan, key->table))
            continue;
        bool is_named = key->index->index->is_constraint; /* and not a mere unique index */
        ADD_ROW(
            scan, CONSTRAINT_CELLS(key),
            {"unique_constraint_catalog",
             text_value(is_named ? scan->inventory->database->name : NULL)},
            {"unique_constraint_schema", text_value(is_named ? key->index->schema->name : NULL)},
            {"unique_constraint_name", text_value(is_named ? key->index->name : NULL)},
            {"match_option", text_value(key->definition->matches_full ? "FULL" : "NONE")},
            {"update_rule", text_value(key_action_keywords(key->definition->on_update))},
            {"delete_rule", text_value(key_action_keywords(key->definition->on_delete))});
    }
    return NULL;
}

/* A foreign key counts as using the columns that it refers to. */
static Error *list_used_columns(SystemScan *scan)
{
    EACH(each, scan->inventory->constraints) {
        const TableConstraint *constraint = *each;
        const Class *table = constraint->referenced ? constraint->referenced : constraint->table;
        IndexList positions =
            constraint->referenced ? constraint->referenced_columns : constraint->columns;
        if (!owns(scan, table))
            continue;
        EACH(position, positions)
            ADD_ROW(scan, TABLE_CELLS(table),
                    {"column_name", text_value(column_name(table, *position))},
                    CONSTRAINT_CELLS(constraint));
    }
    return NULL;
}

#define CONSTRAINT_COLUMNS "constraint_catalog name, constraint_schema name, constraint_name name"
#define TABLE_COLUMNS "table_catalog name, table_schema name, table_name name"

static const SystemRelation relations[] = {
    {"check_constraints", 13260, CONSTRAINT_COLUMNS ", check_clause varchar", list_checks},
    {"constraint_column_usage", 13300, TABLE_COLUMNS ", column_name name, " CONSTRAINT_COLUMNS,
     list_used_columns},
    {"key_column_usage", 13329,
     CONSTRAINT_COLUMNS ", " TABLE_COLUMNS ", column_name name, ordinal_position int4, "
                        "position_in_unique_constraint int4",
     list_key_columns},
    {"referential_constraints", 13339,
     CONSTRAINT_COLUMNS ", unique_constraint_catalog name, unique_constraint_schema name, "
                        "unique_constraint_name name, match_option varchar, update_rule varchar, "
                        "delete_rule varchar",
     list_foreign_keys},
    {"table_constraints", 13411,
     CONSTRAINT_COLUMNS ", " TABLE_COLUMNS ", constraint_type varchar, is_deferrable varchar, "
                        "initially_deferred varchar, enforced varchar = YES, "
                        "nulls_distinct varchar",
     list_table_constraints},
};

const SystemFamily information_constraints = {SCHEMA_INFORMATION, relations, COUNT_OF(relations)};
