/* Changes of a generated schema. Nearly all are ones that succeed, so that it stays known. */
#include <string.h>

#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_schema.h"
#include "fuzz/generate/sql_value.h"
#include "fuzz/generate/sql_write.h"
#include "harness/script/words.h"

enum {
    MOST_TABLES = 5,
    MOST_COLUMNS = 8,
    MOST_INDEXES = 4,
};

typedef struct Change {
    SqlDraft *sql;
    SqlTable *table;
    SqlColumn *column; /* one of the table's */
    TextList statements;
} Change;

/* Says nothing if it does not suit the table. */
typedef void ChangeWriter(Change *change);

#define SAY(change, ...)                                                                           \
    APPEND((change)->sql->arena, &(change)->statements,                                            \
           draw_format((change)->sql->draft, __VA_ARGS__))

/* Which of them read a column or a table is not known. */
static void drop_views(Change *change)
{
    SqlTableList *views = &change->sql->schema.views;
    for (; views->count > 0; views->count--)
        SAY(change, "DROP VIEW %s", LAST(*views)->name);
}

/* A generated column reads the first, and a foreign key the primary key. */
static bool is_column_free(const Change *change)
{
    const SqlTable *table = change->table;
    return change->column != table->columns.items &&
           !(table->has_primary_key &&
             texts_include(table->indexes.items[0].columns, change->column->name));
}

static void add_index(Change *change)
{
    if (change->table->indexes.count < MOST_INDEXES)
        SAY(change, "%s", sql_draw_index(change->sql, change->table));
}

static void drop_index(Change *change)
{
    SqlTable *table = change->table;
    if (table->indexes.count > table->has_primary_key)
        SAY(change, "DROP INDEX %s", table->indexes.items[--table->indexes.count].name);
}

static void add_column(Change *change)
{
    if (change->table->columns.count < MOST_COLUMNS)
        SAY(change, "ALTER TABLE %s ADD %s", change->table->name,
            sql_draw_new_column(change->sql, change->table));
}

static void drop_column(Change *change)
{
    SqlTable *table = change->table;
    if (!is_column_free(change))
        return;
    drop_views(change);
    SAY(change, "ALTER TABLE %s DROP %s", table->name, change->column->name);
    for (size_t i = table->indexes.count; i-- > 0;) {
        if (texts_include(table->indexes.items[i].columns, change->column->name))
            REMOVE_AT(table->indexes, i);
    }
    REMOVE_AT(table->columns, (size_t)(change->column - table->columns.items));
}

static void rename_column(Change *change)
{
    SqlDraft *sql = change->sql;
    const char *name = sql_new_name(sql, "c");
    SAY(change, "ALTER TABLE %s RENAME %s TO %s", change->table->name, change->column->name, name);
    EACH(index, change->table->indexes) {
        index->columns = LIST_COPY(sql->arena, index->columns);
        EACH(column, index->columns)
            *column = strcmp(*column, change->column->name) == 0 ? name : *column;
    }
    change->column->name = name;
}

static void change_type(Change *change)
{
    SqlColumn *column = change->column;
    if (!is_column_free(change) || column->is_plain || column->is_generated)
        return;
    drop_views(change);
    column->type = sql_draw_type_like(change->sql, column->type);
    SAY(change, "ALTER TABLE %s ALTER %s TYPE %s", change->table->name, column->name,
        sql_type_name(change->sql, column->type));
}

static void change_column(Change *change)
{
    SqlColumn *column = change->column;
    if (column->is_generated || column->spread == SPREAD_UNIQUE)
        return;
    const char *action =
        draw_around(change->sql->draft, "{SET DEFAULT $v;DROP DEFAULT;SET NOT NULL;DROP NOT NULL}",
                    sql_literal_of_rank(change->sql, column->type, 0));
    SAY(change, "ALTER TABLE %s ALTER %s %s", change->table->name, column->name, action);
    if (strcmp(action, "SET NOT NULL") == 0)
        column->null_percent = 0;
}

/* The rows may break it, and it does not stay to get in the way of writes. */
static void try_constraint(Change *change)
{
    SqlDraft *sql = change->sql;
    const char *table = change->table->name;
    const char *name = sql_new_name(sql, "k");
    const SqlTable *parent = DRAW_ITEM(sql->draft, sql->schema.tables);
    SqlScope scope = sql_scope_of_table(sql, change->table, NULL, NULL);
    scope.bars_subqueries = true;
    const char *constraint = NULL;
    if (draw_chance(sql->draft, 25))
        constraint = SQL_FORMAT(sql, "UNIQUE (%s)", change->column->name);
    else if (sql_wants(sql, FEATURE_FOREIGN_KEYS, 30))
        constraint = draw_format(sql->draft, "FOREIGN KEY (%s) REFERENCES %s{; NOT VALID}",
                                 change->column->name, parent->name);
    else
        constraint =
            draw_format(sql->draft, "CHECK (%s){; NOT VALID}", sql_draw_condition(sql, &scope));
    SAY(change, "ALTER TABLE %s ADD CONSTRAINT %s %s", table, name, constraint);
    SAY(change, "%s", sql_draw_write(sql, change->table));
    if (strstr(constraint, "NOT VALID"))
        SAY(change, "ALTER TABLE %s VALIDATE CONSTRAINT %s", table, name);
    SAY(change, "ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s", table, name);
}

static void set_table_name(SqlTable *table, const char *name)
{
    table->name = name;
    if (table->has_primary_key)
        table->indexes.items[0].name = name;
}

/* If two tables trade names, a statement that is repeated still finds one. */
static void rename_table(Change *change)
{
    SqlTable *other = DRAW_ITEM(change->sql->draft, change->sql->schema.tables);
    const char *old_name = change->table->name;
    set_table_name(change->table, sql_new_name(change->sql, "t"));
    SAY(change, "ALTER TABLE %s RENAME TO %s", old_name, change->table->name);
    if (other != change->table) {
        SAY(change, "ALTER TABLE %s RENAME TO %s", other->name, old_name);
        set_table_name(other, old_name);
    }
}

static void add_table(Change *change)
{
    if (change->sql->schema.tables.count >= MOST_TABLES)
        return;
    TextList statements = sql_draw_table(change->sql);
    EACH(statement, statements)
        SAY(change, "%s", *statement);
}

/* The new one mostly gets the same name. */
static void replace_table(Change *change)
{
    SqlTableList *tables = &change->sql->schema.tables;
    drop_views(change);
    SAY(change, "DROP TABLE %s CASCADE", change->table->name);
    for (size_t i = tables->count; i-- > 0;) {
        if (tables->items[i] == change->table)
            REMOVE_AT(*tables, i);
    }
    add_table(change);
}

static void refill_table(Change *change)
{
    SqlTable *table = change->table;
    SAY(change, "TRUNCATE %s{; RESTART IDENTITY}", table->name);
    table->next_row = 0;
    SAY(change, "%s", sql_draw_listed_insert(change->sql, table, draw(change->sql->draft, 4, 12)));
}

static void copy_table(Change *change)
{
    SqlDraft *sql = change->sql;
    const char *name = sql_new_name(sql, "t");
    if (draw_chance(sql->draft, 40)) {
        SAY(change, "CREATE TABLE %s (LIKE %s{; INCLUDING INDEXES; INCLUDING CONSTRAINTS})", name,
            change->table->name);
        SAY(change, "INSERT INTO %s TABLE %s", name, change->table->name);
    } else {
        SqlQuery query = sql_draw_query(sql, (SqlRequest){0});
        SAY(change, "CREATE {;UNLOGGED }TABLE %s (%s) AS %s", name,
            sql_column_names(sql, query.types.count), query.text);
    }
    SAY(change, "TABLE %s", name);
    SAY(change, "DROP TABLE IF EXISTS %s", name);
}

static void add_view(Change *change)
{
    if (change->sql->schema.views.count > 1)
        drop_views(change);
    SAY(change, "%s", sql_draw_view(change->sql));
}

static void visit_schema(Change *change)
{
    const char *table = change->table->name;
    const char *schema = sql_new_name(change->sql, "s");
    SAY(change, "CREATE SCHEMA %s", schema);
    SAY(change, "ALTER TABLE %s SET SCHEMA %s", table, schema);
    SAY(change, "SELECT count(*) FROM %s.%s", schema, table);
    SAY(change, "ALTER TABLE %s.%s SET SCHEMA public", schema, table);
    SAY(change, "DROP SCHEMA %s", schema);
}

static void use_sequence(Change *change)
{
    const char *name = sql_new_name(change->sql, "q");
    SAY(change, "CREATE SEQUENCE %s{; AS smallint}{; INCREMENT {2;-1}; MAXVALUE 2{; CYCLE}}", name);
    for (int left = draw(change->sql->draft, 2, 4); left > 0; left--)
        SAY(change, "%s",
            draw_around(change->sql->draft,
                        "{SELECT nextval('$q'){;, currval('$q');, lastval()};SELECT nextval('$q');"
                        "SELECT setval('$q', {1;2}{;, false});ALTER SEQUENCE $q RESTART}",
                        name));
    SAY(change, "DROP SEQUENCE %s", name);
}

static const struct {
    SqlFeature feature;
    int weight;
    ChangeWriter *write;
} changes[] = {
    {FEATURE_BASIC, 8, add_column},    {FEATURE_BASIC, 5, drop_column},
    {FEATURE_BASIC, 2, rename_column}, {FEATURE_BASIC, 3, change_type},
    {FEATURE_BASIC, 2, change_column}, {FEATURE_BASIC, 2, rename_table},
    {FEATURE_BASIC, 1, add_table},     {FEATURE_BASIC, 2, replace_table},
    {FEATURE_BASIC, 1, refill_table},  {FEATURE_BASIC, 1, copy_table},
    {FEATURE_BASIC, 1, visit_schema},  {FEATURE_INDEXES, 4, add_index},
    {FEATURE_INDEXES, 3, drop_index},  {FEATURE_CONSTRAINTS, 2, try_constraint},
    {FEATURE_VIEWS, 2, add_view},      {FEATURE_SEQUENCES, 1, use_sequence},
};

/* STORY-7 */
TextList sql_draw_schema_change(SqlDraft *sql, SqlTable *table)
{
    int weights[COUNT_OF(changes)];
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        weights[i] = sql_weigh(sql, changes[i].feature, changes[i].weight);
    Change change = {.sql = sql, .table = table};
    while (change.statements.count == 0) {
        sql_start_statement(sql, true);
        change.column = &DRAW_ITEM(sql->draft, table->columns);
        changes[draw_weighted(sql->draft, weights, COUNT_OF(weights))].write(&change);
    }
    return change.statements;
}
