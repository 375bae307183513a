/* ANALYZE and VACUUM (BIND-28). */
#include "sql/bind/relation_name.h"
#include "sql/bind/tables.h"
#include "sql/catalog/privileges.h"

static Error *list_relations(Lookup *lookup, ObjectList *relations)
{
    ObjectList schemas = {0};
    TRY(lookup_dependents(lookup, lookup->identity->database, &schemas));
    EACH(schema, schemas) {
        ObjectList within = {0};
        TRY(lookup_dependents(lookup, (*schema)->id, &within));
        EACH(relation, within)
            APPEND(lookup->arena, relations, *relation);
    }
    return NULL;
}

static Error *find_relations(Lookup *lookup, const Statement *statement, ObjectList *relations)
{
    if (statement->tables.count == 0)
        return list_relations(lookup, relations);
    Map seen = {.arena = lookup->arena};
    EACH(name, statement->tables) {
        FoundRelation found = {0};
        TRY(require_relation(lookup, *name, &found));
        if (!found.index)
            map_put(&seen, object_id_bytes(&found.object->id), (void *)found.object);
    }
    EACH(entry, seen.entries)
        APPEND(lookup->arena, relations, entry->value);
    return NULL;
}

Error *bind_analyze(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Lookup *lookup = binder->lookup;
    const Object *database = NULL;
    bool owns_database = false;
    ObjectList relations = {0};
    TRY(lookup_database(lookup, &database));
    TRY(current_role_owns(lookup, database, &owns_database));
    TRY(find_relations(lookup, statement, &relations));
    EACH(relation, relations) {
        bool owns_table = false;
        TRY(current_role_owns(lookup, *relation, &owns_table));
        if (!owns_table && !owns_database)
            bound->warning = error_new(binder->arena, SQLSTATE_WARNING,
                                       "skipping \"%s\" --- only table or database owner can "
                                       "%s it",
                                       (*relation)->name,
                                       statement->kind == STATEMENT_VACUUM ? "vacuum" : "analyze");
        else if ((*relation)->table)
            APPEND(binder->arena, &bound->tables, *relation);
    }
    bound->kind = bound->tables.count > 0 ? BOUND_ANALYZE : BOUND_NOTHING;
    return NULL;
}
