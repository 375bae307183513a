/* CREATE TABLE and CREATE INDEX, and how any statement adds an index. */
#include <string.h>

#include "sql/bind/table_edit.h"
#include "sql/bind/write.h"

Error *check_index_count(const Draft *draft, size_t count)
{
    if (count <= MAX_TABLE_INDEXES)
        return NULL;
    return REFUSE(draft, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "tables can have at most %d indexes",
                  MAX_TABLE_INDEXES);
}

static Error *find_keys(const TableEdit *edit, const IndexDefinition *definition, Ordering *keys)
{
    const Draft *draft = edit->draft;
    if (definition->columns.count > MAX_INDEX_COLUMNS)
        return REFUSE(draft, SQLSTATE_TOO_MANY_COLUMNS,
                      "cannot use more than %d columns in an index", MAX_INDEX_COLUMNS);
    EACH(key, definition->columns) {
        const ColumnDescriptor *column = table_find_column(edit->table, bytes_of_text(key->name));
        if (!column && is_system_column(key->name))
            return error_unsupported(draft->arena, "index creation on system columns");
        if (!column)
            return REFUSE(draft, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
                          key->name);
        if (key->is_collated)
            TRY(type_check_collation(draft->arena, column->type.id));
        ordering_add_key(draft->arena, keys,
                         (SortKey){(uint32_t)(column - edit->table->columns.items),
                                   key->direction.descending, key->direction.nulls_first});
    }
    return NULL;
}

static Error *name_index(const TableEdit *edit, const IndexDefinition *definition,
                         IndexDescriptor *index)
{
    if (definition->name) {
        bool is_taken = false;
        index->name = definition->name;
        TRY(name_is_taken(edit, index->name, &is_taken));
        if (is_taken)
            return REFUSE(edit->draft, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists",
                          index->name);
        return index->is_constraint && table_find_constraint(edit->table, index->name)
                   ? report_taken_constraint(edit->draft, index->name, edit->table->name)
                   : NULL;
    }
    if (definition->is_primary)
        return choose_name(edit, (TextList){0}, "pkey", &index->name);
    TextList columns = {0};
    EACH(key, definition->columns)
        APPEND(edit->draft->arena, &columns, key->name);
    return choose_name(edit, columns, index->is_constraint ? "key" : "idx", &index->name);
}

Error *table_edit_add_index(TableEdit *edit, const IndexDefinition *definition, bool is_constraint)
{
    TableDescriptor *table = edit->table;
    IndexDescriptor index = {.is_unique = definition->is_unique,
                             .nulls_not_distinct = definition->nulls_not_distinct,
                             .is_constraint = is_constraint};
    TRY(find_keys(edit, definition, &index.keys));
    TRY(name_index(edit, definition, &index));
    index.id = table->next_index_id++;
    if (definition->is_primary) {
        EACH(key, index.keys)
            table->columns.items[key->column].not_null = true;
        table_edit_set_primary(edit, index);
    } else {
        APPEND(edit->draft->arena, &table->indexes, index);
    }
    return check_index_count(edit->draft, table->indexes.count);
}

static Error *report_missing_key(const TableEdit *edit, const IndexDefinition *constraint,
                                 const char *name)
{
    if (edit->old && constraint->is_primary)
        return report_missing_column(edit, name);
    return FAIL_AT(edit->draft, edit->old ? 0 : constraint->position, SQLSTATE_UNDEFINED_COLUMN,
                   "column \"%s\" named in key does not exist", name);
}

static Error *check_constraint(const TableEdit *edit, const IndexDefinition *constraint)
{
    Map seen = {.arena = edit->draft->arena};
    EACH(key, constraint->columns) {
        Bytes name = bytes_of_text(key->name);
        if (!table_find_column(edit->table, name))
            return report_missing_key(edit, constraint, key->name);
        if (map_get(&seen, name))
            return FAIL_AT(edit->draft, constraint->position, SQLSTATE_DUPLICATE_COLUMN,
                           "column \"%s\" appears twice in %s constraint", key->name,
                           constraint->is_primary ? "primary key" : "unique");
        map_put(&seen, name, key);
    }
    return NULL;
}

static bool have_same_columns(const IndexDefinition *left, const IndexDefinition *right)
{
    if (left->columns.count != right->columns.count ||
        left->nulls_not_distinct != right->nulls_not_distinct)
        return false;
    for (size_t i = 0; i < left->columns.count; i++)
        if (strcmp(left->columns.items[i].name, right->columns.items[i].name) != 0)
            return false;
    return true;
}

/* A constraint that repeats an earlier one adds nothing but, if that had none, its name. */
static void add_unless_redundant(Arena *arena, IndexDefinitionList *list,
                                 const IndexDefinition *constraint)
{
    EACH(earlier, *list) {
        if (have_same_columns(earlier, constraint)) {
            earlier->name = earlier->name ? earlier->name : constraint->name;
            return;
        }
    }
    APPEND(arena, list, *constraint);
}

static Error *report_second_primary_key(const TableEdit *edit)
{
    return REFUSE(edit->draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                  "multiple primary keys for table \"%s\" are not allowed", edit->table->name);
}

/* The constraints that need an index, with the primary key first. */
static Error *gather_constraints(const TableEdit *edit, IndexDefinitionList written,
                                 IndexDefinitionList *distinct)
{
    const Draft *draft = edit->draft;
    TRY(check_index_count(draft, written.count));
    EACH(constraint, written) {
        if (constraint->is_primary && distinct->count > 0)
            return error_at(constraint->position, report_second_primary_key(edit));
        TRY(check_constraint(edit, constraint));
        if (constraint->is_primary && edit->has_primary_key)
            return report_second_primary_key(edit);
        if (constraint->is_primary)
            APPEND(draft->arena, distinct, *constraint);
    }
    EACH(constraint, written)
        add_unless_redundant(draft->arena, distinct, constraint);
    return NULL;
}

Error *table_edit_add_keys(TableEdit *edit, IndexDefinitionList constraints)
{
    IndexDefinitionList distinct = {0};
    TRY(gather_constraints(edit, constraints, &distinct));
    EACH(constraint, distinct)
        TRY(table_edit_add_index(edit, constraint, true));
    return NULL;
}

static Error *add_columns(TableEdit *edit, ColumnDefinitionList columns, LikenessList *likenesses)
{
    TRY(check_column_count(edit->draft, columns.count));
    EACH(column, columns) {
        if (!column->name)
            TRY(table_edit_add_like_columns(edit, column, likenesses));
        else if (table_find_column(edit->table, bytes_of_text(column->name)))
            return report_repeated_column(edit->draft, column->name);
        else
            TRY(table_edit_add_column(edit, column));
    }
    EACH(column, columns)
        TRY(table_edit_set_generator(edit, column));
    return NULL;
}

/* BIND-24 */
Error *bind_create_table(Draft *draft, const Ddl *ddl)
{
    Object *object = NULL;
    Error *taken = NULL;
    TRY(error_at(ddl->names.items[0].position, draft_create_relation(draft, ddl, &object, &taken)));
    if (!object)
        return NULL;
    TableEdit edit = table_edit_start(draft, object);
    LikenessList likenesses = {0};
    TRY(add_columns(&edit, ddl->columns, &likenesses));
    if (taken) { /* as in PostgreSQL, a fault of the definition itself comes first */
        TRY(gather_constraints(&edit, ddl->additions.indexes, &(IndexDefinitionList){0}));
        return taken;
    }
    TRY(table_edit_add_constraints(&edit, &ddl->additions, CONSTRAINT_CHECK));
    TRY(table_edit_add_keys(&edit, ddl->additions.indexes));
    EACH(likeness, likenesses)
        TRY(table_edit_add_like_constraints(&edit, likeness));
    TRY(table_edit_add_constraints(&edit, &ddl->additions, CONSTRAINT_FOREIGN_KEY));
    return table_edit_finish(&edit);
}

/* DDL-14. The query is bound first, so the new table hides nothing from it. */
Error *bind_create_table_as(Draft *draft, const Ddl *ddl)
{
    Binder *binder = draft->binder;
    Scope scope = {.binder = binder};
    BoundSelect select = {0};
    Object *object = NULL;
    Error *taken = NULL;
    TRY(bind_select(&scope, ddl->select, (TypeIdList){0}, &select));
    TRY(draft_create_relation(draft, ddl, &object, &taken));
    if (!object || ddl->has_no_data)
        binder->requirements.count = 0;
    if (!object || taken)
        return taken;
    if (ddl->column_names.count > select.output.count)
        return REFUSE(draft, SQLSTATE_SYNTAX_ERROR, "too many column names were specified");

    ColumnDefinitionList columns = {0};
    for (size_t i = 0; i < select.output.count; i++) {
        TextList names = i < ddl->column_names.count ? ddl->column_names : select.names;
        APPEND(draft->arena, &columns,
               {.name = names.items[i], .type = select.output.items[i].expr->type});
    }
    TableEdit edit = table_edit_start(draft, object);
    TRY(add_columns(&edit, columns, &(LikenessList){0}));
    TRY(table_edit_finish(&edit));
    if (ddl->has_no_data)
        return NULL;
    const Relation *rows = bound_select_relation(binder, &select);
    Write write = {WRITE_INSERT, edit.table, .new_row = rows->columns};
    return finish_write(binder, write, NULL, rows, &(TargetList){0}, draft->bound);
}

/* BIND-26 */
Error *bind_create_index(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    const Object *schema = NULL;
    TRY(require_relation(draft->lookup, ddl->names.items[0], &found));
    TRY(check_relation_ownership(draft, &found));
    if (found.kind != OBJECT_TABLE)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE,
                      found.index ? "\"%s\" is an index" : "cannot create index on relation \"%s\"",
                      ddl->names.items[0].name);
    TRY(lookup_reference(draft->lookup, found.object->parent, &schema));
    TRY(check_privileges(draft->lookup, draft->role, schema, PRIVILEGE_CREATE));

    TableEdit edit = table_edit_start(draft, found.object);
    Error *error = table_edit_add_index(&edit, &ddl->additions.indexes.items[0], false);
    if (ddl->is_conditional && error_is(error, SQLSTATE_DUPLICATE_TABLE)) {
        draft_change(draft, found.object)->after = found.object;
        return draft_excuse(draft, true, error);
    }
    return error ? error : table_edit_finish(&edit);
}
