/* Foreign keys in DDL, and each table's list of those that refer to it. */
#include "sql/bind/coerce.h"
#include "sql/bind/table_edit.h"
#include "sql/catalog/system.h"

static Error *find_columns(const Draft *draft, const TableDescriptor *table, TextList names,
                           IndexList *ids)
{
    EACH(name, names) {
        const ColumnDescriptor *column = table_find_column(table, bytes_of_text(*name));
        if (!column && is_system_column(*name))
            return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                          "system columns cannot be used in foreign keys");
        if (!column)
            return REFUSE(draft, SQLSTATE_UNDEFINED_COLUMN,
                          "column \"%s\" referenced in foreign key constraint does not exist",
                          *name);
        if (ids->count == MAX_INDEX_COLUMNS)
            return REFUSE(draft, SQLSTATE_TOO_MANY_COLUMNS,
                          "cannot have more than %d keys in a foreign key", MAX_INDEX_COLUMNS);
        APPEND(draft->arena, ids, column->id);
    }
    return NULL;
}

static Error *check_persistence(const Draft *draft, Persistence own, Persistence referenced)
{
    static const char *const rules[] = {
        [PERSISTENCE_PERMANENT] = "permanent tables may reference only permanent",
        [PERSISTENCE_UNLOGGED] = "unlogged tables may reference only permanent or unlogged",
        [PERSISTENCE_TEMPORARY] = "temporary tables may reference only temporary",
    };
    if (own == referenced || (own == PERSISTENCE_UNLOGGED && referenced == PERSISTENCE_PERMANENT))
        return NULL;
    return REFUSE(draft, SQLSTATE_INVALID_TABLE_DEFINITION, "constraints on %s tables", rules[own]);
}

static Error *find_referenced(const TableEdit *edit, TableName name, const Object **referenced)
{
    Draft *draft = edit->draft;
    FoundRelation found = {0};
    if (!edit->old)
        TRY(find_beside_new(draft->lookup, name, edit->object, &found));
    if (!found.object)
        TRY(require_relation(draft->lookup, name, &found));
    TRY(check_is_not_system(draft->arena, found.object));
    if (found.kind != OBJECT_TABLE)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE,
                      found.index ? "\"%s\" is an index"
                                  : "referenced relation \"%s\" is not a table",
                      name.name);
    *referenced = found.object;
    return check_persistence(draft, edit->object->persistence, found.object->persistence);
}

static Error *find_cleared_columns(const TableEdit *edit, TextList names, Constraint *key)
{
    TRY(find_columns(edit->draft, edit->table, names, &key->cleared_columns));
    for (size_t i = 0; i < key->cleared_columns.count; i++)
        if (!list_has_index(key->columns, key->cleared_columns.items[i]))
            return REFUSE(edit->draft, SQLSTATE_INVALID_COLUMN_REFERENCE,
                          "column \"%s\" referenced in ON DELETE SET action must be part of "
                          "foreign key",
                          names.items[i]);
    if (names.count == 0)
        key->cleared_columns = key->columns;
    return NULL;
}

static Error *find_referenced_columns(const TableEdit *edit, const TableDescriptor *referenced,
                                      TextList names, IndexList *ids)
{
    const Draft *draft = edit->draft;
    if (names.count == 0) {
        if (referenced == edit->table ? !edit->has_primary_key : table_has_hidden_key(referenced))
            return REFUSE(draft, SQLSTATE_UNDEFINED_OBJECT,
                          "there is no primary key for referenced table \"%s\"", referenced->name);
        EACH(key, table_primary_index(referenced)->keys)
            APPEND(draft->arena, ids, referenced->columns.items[key->column].id);
        return NULL;
    }
    TRY(find_columns(draft, referenced, names, ids));
    for (size_t i = 0; i < ids->count; i++)
        if (list_has_index((IndexList){.items = ids->items, .count = i}, ids->items[i]))
            return REFUSE(draft, SQLSTATE_INVALID_FOREIGN_KEY,
                          "foreign key referenced-columns list must not contain duplicates");
    if (table_index_on(referenced, table_positions(draft->arena, referenced, *ids)))
        return NULL;
    return REFUSE(draft, SQLSTATE_INVALID_FOREIGN_KEY,
                  "there is no unique constraint matching given keys for referenced table \"%s\"",
                  referenced->name);
}

static Error *check_actions(const TableEdit *edit, const Constraint *key)
{
    bool update_sets = key->on_update >= KEY_CASCADE;
    IndexList positions = table_positions(edit->draft->arena, edit->table, key->columns);
    EACH(position, positions)
        if (edit->table->columns.items[*position].generation == GENERATED_STORED &&
            (update_sets || key->on_delete >= KEY_SET_NULL))
            return REFUSE(
                edit->draft, SQLSTATE_SYNTAX_ERROR,
                "invalid %s action for foreign key constraint containing generated column",
                update_sets ? "ON UPDATE" : "ON DELETE");
    return NULL;
}

static bool is_moment(TypeId type)
{
    return type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
}

/* FOREIGN-2 */
static bool can_refer(TypeId own, TypeId referenced)
{
    if (type_is_array(own))
        return own == referenced;
    return types_are_comparable(own, referenced) || (is_moment(own) && is_moment(referenced)) ||
           can_coerce(own, referenced, CAST_IMPLICIT);
}

Error *draft_prove_foreign_key(Draft *draft, const Object *table, const Constraint *key)
{
    const Object *referenced = NULL;
    TRY(lookup_reference(draft->lookup, key->referenced_table, &referenced));
    IndexList own = table_positions(draft->arena, table->table, key->columns);
    IndexList other = table_positions(draft->arena, referenced->table, key->referenced_columns);
    for (size_t i = 0; i < own.count; i++)
        if (!can_refer(table->table->columns.items[own.items[i]].type.id,
                       referenced->table->columns.items[other.items[i]].type.id))
            return REFUSE(draft, SQLSTATE_DATATYPE_MISMATCH,
                          "foreign key constraint \"%s\" cannot be implemented", key->name);
    return draft_prove(draft, table, key);
}

/* FOREIGN-1 */
Error *table_edit_add_foreign_key(TableEdit *edit, const ConstraintDefinition *definition)
{
    Draft *draft = edit->draft;
    const Object *referenced = NULL;
    Constraint key = {.kind = CONSTRAINT_FOREIGN_KEY,
                      .name = definition->name,
                      .is_valid = !definition->is_not_valid || !edit->old,
                      .matches_full = definition->matches_full,
                      .deferral = definition->deferral,
                      .on_delete = definition->on_delete,
                      .on_update = definition->on_update};
    if (!key.is_valid && key.deferral != NOT_DEFERRABLE)
        return error_unsupported(draft->arena, "a deferrable foreign key that is NOT VALID");
    if (!key.name)
        TRY(choose_name(edit, definition->columns, "fkey", &key.name));
    if (has_constraint_named(edit->table, key.name))
        return report_taken_constraint(draft, key.name, edit->table->name);
    TRY(find_referenced(edit, definition->referenced, &referenced));
    ASSERT(referenced);
    key.referenced_table = referenced->id;
    TRY(find_columns(draft, edit->table, definition->columns, &key.columns));
    TRY(find_cleared_columns(edit, definition->cleared_columns, &key));
    TRY(find_referenced_columns(edit, referenced->table, definition->referenced_columns,
                                &key.referenced_columns));
    TRY(check_privileges(draft->lookup, draft->role, referenced, PRIVILEGE_REFERENCES));
    TRY(check_actions(edit, &key));
    if (key.columns.count != key.referenced_columns.count)
        return REFUSE(draft, SQLSTATE_INVALID_FOREIGN_KEY,
                      "number of referencing and referenced columns for foreign key disagree");
    TRY(draft_take_id(draft, &key.birth));
    TRY(table_insert_constraint(draft, edit->table, key));
    return draft_prove_foreign_key(draft, edit->object, &key);
}

/* FOREIGN-9 */
Error *drop_keys_on_index(Draft *draft, const Object *table, const IndexDescriptor *index,
                          bool cascades, const char *description)
{
    const TableDescriptor *referenced = table->table;
    EACH(id, referenced->referrers) {
        const Object *referrer = NULL;
        TRY(lookup_reference(draft->lookup, *id, &referrer));
        for (size_t i = referrer->table->constraints.count; i-- > 0;) {
            const Constraint *key = &referrer->table->constraints.items[i];
            if (key->referenced_table != table->id ||
                table_index_on(referenced, table_positions(draft->arena, referenced,
                                                           key->referenced_columns)) != index)
                continue;
            if (!cascades)
                return report_dependents(draft, description);
            TRY(note_cascade(draft, arena_format(draft->arena, "constraint %s on ", key->name),
                             referrer));
            REMOVE_AT(draft_edit(draft, referrer)->table->constraints, i);
        }
    }
    return NULL;
}

/* Accepts NULL. */
static ObjectIdList referenced_tables(Arena *arena, const Object *object)
{
    ObjectIdList ids = {0};
    if (object && object->table)
        EACH(key, object->table->constraints)
            if (key->kind == CONSTRAINT_FOREIGN_KEY && !list_has_index(ids, key->referenced_table))
                APPEND(arena, &ids, key->referenced_table);
    return ids;
}

static Error *set_referrer(Draft *draft, ObjectId table, ObjectId referrer, bool refers)
{
    const Object *referenced = NULL;
    TRY(lookup_reference(draft->lookup, table, &referenced));
    if (draft_has_dropped(draft, referenced))
        return NULL;
    IndexList *referrers = &draft_edit(draft, referenced)->table->referrers;
    for (size_t i = referrers->count; i-- > 0;)
        if (referrers->items[i] == referrer)
            REMOVE_AT(*referrers, i);
    if (refers)
        APPEND(draft->arena, referrers, referrer);
    return NULL;
}

/* FOREIGN-8: so a writer of the referenced table that does not know of a key cannot commit. */
Error *draft_update_referrers(Draft *draft)
{
    for (size_t i = 0; i < draft->changes.entries.count; i++) {
        const CatalogChange *change = draft->changes.entries.items[i].value;
        ObjectIdList before = referenced_tables(draft->arena, change->before);
        ObjectIdList after = referenced_tables(draft->arena, change->after);
        EACH(table, before)
            if (!list_has_index(after, *table))
                TRY(set_referrer(draft, *table, change->before->id, false));
        EACH(table, after)
            if (!list_has_index(before, *table))
                TRY(set_referrer(draft, *table, change->after->id, true));
    }
    return NULL;
}

Error *bind_constraint_name(Lookup *lookup, TableName name, bool defers, IndexList *births)
{
    ObjectList schemas = {0};
    bool is_found = false;
    if (name.schema)
        TRY(require_schema(lookup, name.schema, &(const Object *){0}));
    TRY(find_schemas_to_search(lookup, name, &schemas));
    for (size_t i = 0; i < schemas.count && !is_found; i++) {
        ObjectList relations = {0};
        TRY(lookup_dependents(lookup, schemas.items[i]->id, &relations));
        EACH(relation, relations) {
            const TableDescriptor *table = (*relation)->table;
            if (!table || !has_constraint_named(table, name.name))
                continue;
            const Constraint *key = table_find_constraint(table, name.name);
            is_found = true;
            if (key && key->deferral != NOT_DEFERRABLE)
                APPEND(lookup->arena, births, key->birth);
            else if (defers)
                return error_new(lookup->arena, SQLSTATE_WRONG_OBJECT_TYPE,
                                 "constraint \"%s\" is not deferrable", name.name);
        }
    }
    return is_found ? NULL
                    : error_new(lookup->arena, SQLSTATE_UNDEFINED_OBJECT,
                                "constraint \"%s\" does not exist", name.name);
}
