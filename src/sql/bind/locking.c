/* FOR UPDATE and FOR SHARE (QUERY-9), which are checked as in PostgreSQL but lock nothing. */
#include <string.h>

#include "sql/bind/select.h"
#include "sql/bind/tables.h"

const Lock *lock_on_table(const Scope *scope, const char *name)
{
    if (scope->outer_lock || !scope->select)
        return scope->outer_lock;
    EACH(lock, scope->select->locks) {
        if (lock->tables.count == 0)
            return lock;
        EACH(table, lock->tables)
            if (strcmp(table->text, name) == 0)
                return lock;
    }
    return NULL;
}

/* What keeps the query's rows from being those of its tables, or NULL. */
static const char *obstacle(const Scope *scope, const Select *select)
{
    if (select->operands.count > 0 || scope->keeps_unknown)
        return "UNION/INTERSECT/EXCEPT";
    if (select->is_distinct || select->distinct_on.count > 0)
        return "DISTINCT clause";
    if (select->group_by.count > 0)
        return "GROUP BY clause";
    if (select->having)
        return "HAVING clause";
    if (scope->grouping.aggregates.count > 0)
        return "aggregate functions";
    if (scope->windowing.call_count > 0)
        return "window functions";
    return scope->sets.calls.count > 0 ? "set-returning functions in the target list" : NULL;
}

static Error *check_locked_name(const Scope *scope, const Lock *lock, Name name)
{
    EACH(table, scope->all_tables) {
        if (strcmp((*table)->name, name.text) != 0)
            continue;
        if (!(*table)->unlockable)
            return NULL;
        return FAIL_AT(scope->binder, name.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "%s cannot be applied to %s", lock->keywords, (*table)->unlockable);
    }
    return FAIL_AT(scope->binder, name.position, SQLSTATE_UNDEFINED_TABLE,
                   "relation \"%s\" in %s clause not found in FROM clause", name.text,
                   lock->keywords);
}

static Error *require_update(Binder *binder, const NamedTable *table, const Lock *lock)
{
    const Object *object = NULL;
    TRY(lookup_reference(binder->lookup, table->source->id, &object));
    require_of_reader(binder, object, PRIVILEGE_UPDATE);
    binder->lock = lock->keywords;
    return NULL;
}

Error *bind_locks(Scope *scope, const Select *select)
{
    Binder *binder = scope->binder;
    const Lock *first = select->locks.count > 0 ? select->locks.items : scope->outer_lock;
    if (!first)
        return NULL;
    if (select->rows.count > 0 && select->locks.count > 0)
        return error_new(binder->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "%s cannot be applied to VALUES", first->keywords);
    if (obstacle(scope, select))
        return error_new(binder->arena, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not allowed with %s",
                         first->keywords, obstacle(scope, select));
    EACH(lock, select->locks)
        EACH(name, lock->tables)
            TRY(check_locked_name(scope, lock, *name));
    EACH(table, scope->all_tables) {
        const Lock *lock = lock_on_table(scope, (*table)->name);
        if (lock && (*table)->source && !binder->defines_view)
            TRY(require_update(binder, *table, lock));
    }
    return NULL;
}
