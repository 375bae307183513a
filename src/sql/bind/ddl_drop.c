/* DROP of everything but a role, and TRUNCATE. */
#include "sql/bind/table_edit.h"
#include "sql/catalog/system.h"
#include "sql/expr/function_session.h"

Error *report_dependents(const Draft *draft, const char *description)
{
    if (!description)
        return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                      "cannot drop desired object(s) because other objects depend on them");
    return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                  "cannot drop %s because other objects depend on it", description);
}

/* What a DROP has reached so far. */
typedef struct Drop {
    Draft *draft;
    ObjectList dropped;
    bool has_spread; /* beyond the objects, and the sequences that they own */
} Drop;

/* SEQUENCE-7 */
static Error *mark_dropped(Drop *drop, const Object *object)
{
    ObjectList sequences = {0};
    if (draft_has_dropped(drop->draft, object))
        return NULL;
    APPEND(drop->draft->arena, &drop->dropped, object);
    draft_change(drop->draft, object)->after = NULL;
    if (object->kind == OBJECT_TABLE || object->kind == OBJECT_VIEW)
        TRY(find_owned_sequences(drop->draft->lookup, object->id, &sequences));
    EACH(sequence, sequences)
        TRY(mark_dropped(drop, *sequence));
    return NULL;
}

static bool calls_sequence(Arena *arena, const Expr *expr, ObjectId sequence)
{
    IndexList called = {0};
    expr_add_sequences(arena, expr, &called);
    return list_has_index(called, sequence);
}

/* A table outlives a relation that it depends on, and loses only what refers to that. */
static Error *detach(Draft *draft, const Object *object, ObjectId dropped)
{
    Arena *arena = draft->arena;
    TableDescriptor *table = draft_edit(draft, object)->table;
    EACH(column, table->columns) {
        if (!calls_sequence(arena, column->default_value, dropped))
            continue;
        TRY(note_cascade(
            draft, arena_format(arena, "default value for column %s of ", column->name), object));
        column->default_value = NULL;
    }
    for (size_t i = table->constraints.count; i-- > 0;) {
        const Constraint *constraint = &table->constraints.items[i];
        if (constraint->referenced_table != dropped &&
            !calls_sequence(arena, constraint->condition, dropped))
            continue;
        TRY(note_cascade(draft, arena_format(arena, "constraint %s on ", constraint->name),
                         object));
        REMOVE_AT(table->constraints, i);
    }
    return NULL;
}

static Error *drop_dependents(Drop *drop, const Object *object)
{
    Draft *draft = drop->draft;
    ObjectList dependents = {0};
    TRY(lookup_dependents(draft->lookup, object->id, &dependents));
    EACH(dependent, dependents) {
        if (draft_has_dropped(draft, *dependent) ||
            !list_has_index(object_references(draft->arena, *dependent), object->id))
            continue;
        drop->has_spread = true;
        if ((*dependent)->table && object_kind_is_relation(object->kind)) {
            TRY(detach(draft, *dependent, object->id));
            continue;
        }
        if ((*dependent)->sequence.table == NO_OBJECT) /* or else it goes with its table */
            TRY(note_cascade(draft, "", *dependent));
        TRY(mark_dropped(drop, *dependent));
    }
    return NULL;
}

/* NULL for any number but one. */
static Error *describe_objects(const Draft *draft, ObjectList objects, const char **description)
{
    if (objects.count != 1)
        return NULL;
    const Object *object = objects.items[0];
    const char *name = object->name;
    if (object_kind_is_relation(object->kind))
        TRY(describe_relation(draft->lookup, object, object->name, &name));
    *description = arena_format(draft->arena, "%s %s", object_kind_name(object->kind), name);
    return NULL;
}

/* PORTAL-18 */
Error *note_cascade(Draft *draft, const char *part, const Object *object)
{
    const char *description = NULL;
    const Ddl *ddl = draft->binder ? draft->binder->statement->ddl : NULL;
    if (!ddl || ddl->object == OBJECT_DATABASE)
        return NULL;
    TRY(describe_objects(draft, (ObjectList){.items = &object, .count = 1}, &description));
    APPEND(draft->arena, &draft->cascaded, arena_format(draft->arena, "%s%s", part, description));
    return NULL;
}

/* DDL-4 */
Error *drop_objects(Draft *draft, ObjectList objects, bool cascades, const char *description)
{
    Drop drop = {.draft = draft};
    EACH(object, objects)
        TRY(mark_dropped(&drop, *object));
    for (size_t i = 0; i < drop.dropped.count && (cascades || !drop.has_spread); i++)
        TRY(drop_dependents(&drop, drop.dropped.items[i]));
    if (cascades || !drop.has_spread)
        return NULL;
    if (!description)
        TRY(describe_objects(draft, objects, &description));
    return report_dependents(draft, description);
}

Error *drop_with_dependents(Draft *draft, ObjectList objects)
{
    return drop_objects(draft, objects, true, NULL);
}

/* The owner of a schema may drop what is in it. */
static Error *find_dropped_relation(const Draft *draft, const Ddl *ddl, TableName name,
                                    FoundRelation *found)
{
    TRY(find_relation(draft->lookup, name, found));
    if (found->lacks_schema)
        return draft_excuse(draft, ddl->is_conditional,
                            REFUSE(draft, SQLSTATE_INVALID_SCHEMA_NAME,
                                   "schema \"%s\" does not exist", name.schema));
    if (!found->object)
        return draft_excuse(draft, ddl->is_conditional,
                            REFUSE(draft,
                                   ddl->object == OBJECT_INDEX ? SQLSTATE_UNDEFINED_OBJECT
                                                               : SQLSTATE_UNDEFINED_TABLE,
                                   "%s \"%s\" does not exist", object_kind_name(ddl->object),
                                   name.name));
    TRY(check_is_not_system(draft->arena, found->object));
    if (found->kind != ddl->object)
        return report_other_kind(draft->arena, name.name, ddl->object);

    const Object *schema = NULL;
    bool owns_schema = false;
    TRY(lookup_reference(draft->lookup, found->object->parent, &schema));
    TRY(current_role_owns(draft->lookup, schema, &owns_schema));
    return owns_schema ? NULL : check_relation_ownership(draft, found);
}

static Error *drop_index(Draft *draft, const Ddl *ddl, const FoundRelation *found)
{
    const char *name = NULL;
    TRY(describe_relation(draft->lookup, found->object, found->index->name, &name));
    if (found->index->is_constraint) {
        const char *table = NULL;
        TRY(describe_relation(draft->lookup, found->object, found->object->name, &table));
        return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                      "cannot drop index %s because constraint %s on table %s requires it", name,
                      found->index->name, table);
    }
    Object *object = draft_edit(draft, found->object);
    IndexDescriptorList *indexes = &object->table->indexes;
    const IndexDescriptor *index = index_with_id(*indexes, found->index->id);
    if (!index) /* it was named twice */
        return NULL;
    TRY(drop_keys_on_index(draft, object, index, ddl->cascades,
                           ddl->names.count == 1 ? arena_format(draft->arena, "index %s", name)
                                                 : NULL));
    REMOVE_AT(*indexes, (size_t)(index - indexes->items));
    return NULL;
}

static Error *report_identity_sequence(const Draft *draft, const Object *sequence)
{
    const Object *owner = NULL;
    const char *name = NULL;
    const char *table = NULL;
    TRY(lookup_reference(draft->lookup, sequence->sequence.table, &owner));
    TRY(describe_relation(draft->lookup, sequence, sequence->name, &name));
    TRY(describe_relation(draft->lookup, owner, owner->name, &table));
    const ColumnDescriptor *column = owner->table->columns.items;
    while (column->id != sequence->sequence.column)
        column++;
    return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                  "cannot drop sequence %s because column %s of table %s requires it", name,
                  column->name, table);
}

/* BIND-27 */
static Error *drop_relations(Draft *draft, const Ddl *ddl)
{
    LIST(FoundRelation) indexes = {0};
    ObjectList objects = {0};
    EACH(name, ddl->names) {
        FoundRelation found = {0};
        TRY(find_dropped_relation(draft, ddl, *name, &found));
        if (found.index)
            APPEND(draft->arena, &indexes, found);
        else if (found.object && found.object->sequence.is_identity)
            return report_identity_sequence(draft, found.object);
        else if (found.object)
            APPEND(draft->arena, &objects, found.object);
    }
    EACH(found, indexes)
        TRY(drop_index(draft, ddl, found));
    return drop_objects(draft, objects, ddl->cascades, NULL);
}

Error *bind_drop(Draft *draft, const Ddl *ddl)
{
    if (object_kind_is_relation(ddl->object))
        return drop_relations(draft, ddl);
    ObjectList objects = {0};
    EACH(name, ddl->names) {
        const Object *object = NULL;
        TRY(find_named(draft, ddl->object, name->name, ddl->is_conditional, &object));
        if (!object)
            continue;
        TRY(check_ownership(draft->lookup, object));
        if (object->id == draft->lookup->identity->database)
            return REFUSE(draft, SQLSTATE_OBJECT_IN_USE, "cannot drop the currently open database");
        APPEND(draft->arena, &objects, object);
    }
    return drop_objects(draft, objects, ddl->cascades || ddl->object == OBJECT_DATABASE, NULL);
}

static Error *mark_truncated(Draft *draft, const Object *table, ObjectList *tables)
{
    CatalogChange *change = draft_change(draft, table);
    if (!change->truncates)
        APPEND(draft->arena, tables, table);
    change->truncates = true;
    if (table->table->write_only_indexes.count > 0) /* BUILD-8 */
        draft_edit(draft, table)->table->write_only_indexes.count = 0;
    return check_privileges(draft->lookup, draft->role, table, PRIVILEGE_TRUNCATE);
}

/* FOREIGN-9 */
static Error *truncate_referrers(Draft *draft, const Object *table, bool cascades,
                                 ObjectList *tables)
{
    EACH(id, table->table->referrers) {
        const Object *referrer = NULL;
        TRY(lookup_reference(draft->lookup, *id, &referrer));
        if (!cascades && !draft_change(draft, referrer)->truncates)
            return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                          "cannot truncate a table referenced in a foreign key constraint");
        if (!draft_change(draft, referrer)->truncates)
            draft_notify(draft, arena_format(draft->arena, "truncate cascades to table \"%s\"",
                                             referrer->name));
        TRY(mark_truncated(draft, referrer, tables));
    }
    return NULL;
}

static Error *restart_sequences(Draft *draft, const Object *table)
{
    static const SequenceOptions restart = {.has[SEQUENCE_RESTART] = true,
                                            .numbers[SEQUENCE_RESTART].is_null = true};
    ObjectList sequences = {0};
    TRY(find_owned_sequences(draft->lookup, table->id, &sequences));
    EACH(sequence, sequences) {
        TRY(check_ownership(draft->lookup, *sequence));
        TRY(draft_set_sequence_options(draft, *sequence, &restart));
    }
    return NULL;
}

/* DDL-13 */
Error *bind_truncate(Draft *draft, const Ddl *ddl)
{
    ObjectList tables = {0};
    EACH(name, ddl->names) {
        FoundRelation found = {0};
        TRY(require_relation(draft->lookup, *name, &found));
        TRY(check_is_not_system(draft->arena, found.object));
        if (found.kind != OBJECT_TABLE)
            return report_other_kind(draft->arena, name->name, OBJECT_TABLE);
        TRY(mark_truncated(draft, found.object, &tables));
    }
    for (size_t i = 0; i < tables.count; i++)
        TRY(truncate_referrers(draft, tables.items[i], ddl->cascades, &tables));
    if (ddl->restarts_identity)
        EACH(table, tables)
            TRY(restart_sequences(draft, *table));
    return NULL;
}
