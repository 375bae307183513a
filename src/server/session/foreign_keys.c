#include "server/session/foreign_keys.h"

#include "base/sort.h"
#include "dist/exec/columns.h"
#include "dist/exec/row_check.h"
#include "dist/exec/table_write.h"
#include "dist/exec/violation.h"
#include "server/catalog/reference.h"
#include "server/session/deferral.h"
#include "server/session/definition.h"
#include "sql/expr/evaluate.h"
#include "sql/types/encoding.h"

typedef struct Enforcer {
    const Execution *execution;
    Lookup *lookup;
    WriteLog queue; /* the statement's changes, and then those of each action */
    Map admitted;   /* the ids of the tables that an action may write */
    Map moves;      /* each change of a key that has cascaded, with its foreign key */
} Enforcer;

/* The rows of a RowChanges, with their table's columns. Either batch may be NULL. */
typedef struct Changed {
    const Batch *old;
    const Batch *new;
} Changed;

/* What one foreign key does about some changed parents. */
typedef struct Action {
    const Reference *reference;
    KeyAction kind;
    Changed parents;
    WriteContext writing;
    TableUpdate *update; /* NULL if the children are deleted */
} Action;

static void append_values(Buffer *out, const Batch *rows, IndexList columns, size_t row)
{
    EACH(column, columns) {
        Value value = vector_get(&rows->columns[*column], row);
        value_encode(out, rows->columns[*column].type, &value);
    }
}

/* As in PostgreSQL, 1.0 that becomes 1.00 has changed. */
static bool has_changed(Arena *arena, Changed rows, IndexList columns, size_t row)
{
    if (!rows.old || !rows.new)
        return true;
    Buffer before = {.arena = arena};
    Buffer after = {.arena = arena};
    append_values(&before, rows.old, columns, row);
    append_values(&after, rows.new, columns, row);
    return !bytes_equal(buffer_bytes(&before), buffer_bytes(&after));
}

static Error *refuse_children(void *context, Arena *arena, const Batch *children, IndexList parents)
{
    const Reference *reference = context;
    (void)parents;
    Violation violation = violation_in(reference->child, reference->constraint->name);
    violation.source_id = reference->parent->id;
    Batch *keys = batch_of_fillers(arena, reference->parent->columns.count, children->row_count);
    for (size_t i = 0; i < reference->parent_columns.count; i++)
        keys->columns[reference->parent_columns.items[i]] =
            children->columns[reference->child_columns.items[i]];
    violation.values = arena_format(arena, "%s is still referenced from table \"%s\".",
                                    describe_key(arena, reference->evaluation, reference->parent,
                                                 reference->parent_columns, keys, 0),
                                    reference->child->name);
    Error *error = error_new(
        arena, SQLSTATE_FOREIGN_KEY_VIOLATION,
        "update or delete on table \"%s\" violates foreign key constraint \"%s\" on table \"%s\"",
        reference->parent->name, reference->constraint->name, reference->child->name);
    return error_with_violation(arena, violation, error);
}

/* FOREIGN-4: another row may have taken over a key. */
static Error *check_no_action(const Reference *reference, Arena *arena, const Batch *parents,
                              IndexList gone)
{
    BytesList keys = {0};
    bool *is_present = NULL;
    EACH(row, gone)
        APPEND(arena, &keys, reference_parent_key(reference, arena, parents, *row));
    TRY(reference_find_parents(reference, arena, keys.items, keys.count, &is_present));
    IndexList absent = {0};
    for (size_t i = 0; i < gone.count; i++) {
        if (!is_present[i])
            APPEND(arena, &absent, gone.items[i]);
    }
    return reference_visit_children(reference, arena, parents, absent, refuse_children,
                                    (void *)reference);
}

/* What a column of the key becomes, from a parent's new row if there is one. */
static const Expr *replacement(const Action *action, Arena *arena, size_t pair)
{
    const Reference *reference = action->reference;
    const ColumnDescriptor *column =
        &reference->child->columns.items[reference->child_columns.items[pair]];
    if (action->kind == KEY_SET_NULL)
        return expr_constant(arena, column->type, NULL_VALUE);
    if (action->kind == KEY_SET_DEFAULT)
        return column_default(arena, column);
    uint32_t source = reference->parent_columns.items[pair];
    const Expr *value = expr_column(arena, reference->parent->columns.items[source].type, source);
    return type_equal(value->type, column->type) ? value
                                                 : expr_cast(arena, value, column->type, false);
}

static Error *change_children(void *context, Arena *arena, const Batch *children, IndexList parents)
{
    const Action *action = context;
    const Reference *reference = action->reference;
    const Constraint *constraint = reference->constraint;
    if (!action->update)
        return table_delete(action->writing, arena, reference->child, children);

    Batch *sources = batch_of_fillers(arena, reference->parent->columns.count, parents.count);
    if (action->parents.new) {
        EACH(column, reference->parent_columns)
            sources->columns[*column] = vector_gather(arena, &action->parents.new->columns[*column],
                                                      (Selection){parents.items, parents.count});
    }
    Batch *changed = batch_slice(arena, children, 0, children->row_count);
    for (size_t i = 0; i < constraint->columns.count; i++) {
        if (action->parents.new ||
            list_has_index(constraint->cleared_columns, constraint->columns.items[i]))
            TRY(evaluate(&(Evaluator){.arena = arena, .context = reference->evaluation},
                         replacement(action, arena, i), sources,
                         &changed->columns[reference->child_columns.items[i]]));
    }
    TRY(rows_generate(arena, reference->child, changed));
    return table_update_rows(action->update, children, changed);
}

/* FOREIGN-6: keys that refer to each other could otherwise be swapped for ever. */
static Error *check_ends(Enforcer *enforcer, const Action *action, Arena *arena, IndexList moved)
{
    const Reference *reference = action->reference;
    EACH(row, moved) {
        Buffer move = {.arena = arena};
        buffer_append_big_endian(&move, reference->constraint->birth, sizeof(uint32_t));
        append_values(&move, action->parents.old, reference->parent_columns, *row);
        append_values(&move, action->parents.new, reference->parent_columns, *row);
        if (map_get(&enforcer->moves, buffer_bytes(&move)))
            return error_new(arena, SQLSTATE_TRIGGERED_DATA_CHANGE_VIOLATION,
                             "the updates that foreign key constraint \"%s\" cascades do not end",
                             reference->constraint->name);
        map_put(&enforcer->moves, buffer_bytes(&move), enforcer);
    }
    return NULL;
}

/* FOREIGN-5 */
static Error *act(Enforcer *enforcer, Action *action, Arena *arena, IndexList gone)
{
    const Reference *reference = action->reference;
    WriteLog log = {.arena = enforcer->queue.arena};
    action->writing = (WriteContext){reference->transaction, reference->evaluation, .log = &log};
    if (action->kind != KEY_CASCADE || action->parents.new)
        action->update = table_update_start(action->writing, arena, reference->child);
    if (action->kind == KEY_CASCADE && action->parents.new)
        TRY(check_ends(enforcer, action, arena, gone));
    TRY(reference_visit_children(reference, arena, action->parents.old, gone, change_children,
                                 action));
    if (action->update)
        TRY(table_update_finish(action->update));
    transaction_next_statement(reference->transaction);
    EACH(changes, log.changes)
        APPEND(log.arena, &enforcer->queue.changes, *changes);
    return action->kind == KEY_SET_DEFAULT
               ? check_no_action(reference, arena, action->parents.old, gone)
               : NULL;
}

/* Gives the table as it is to be written. */
static Error *admit(Enforcer *enforcer, const TableDescriptor **table)
{
    const Object *object = NULL;
    TRY(lookup_reference(enforcer->lookup, (*table)->id, &object));
    if (!map_get(&enforcer->admitted, object_id_bytes(&object->id))) {
        bool has_changed = false;
        map_put(&enforcer->admitted, object_id_bytes(&object->id), enforcer);
        TRY(definition_admit_writer(enforcer->execution, object, &has_changed));
        if (has_changed)
            enforcer->lookup = execution_lookup(enforcer->execution);
        TRY(lookup_reference(enforcer->lookup, object->id, &object));
    }
    *table = object->table;
    return NULL;
}

static Error *enforce_on_parents(Enforcer *enforcer, Reference *reference, Arena *arena,
                                 Changed parents)
{
    const Constraint *constraint = reference->constraint;
    Action action = {reference, parents.new ? constraint->on_update : constraint->on_delete,
                     .parents = parents};
    IndexList gone = {0};
    ASSERT(parents.old);
    for (uint32_t row = 0; row < parents.old->row_count; row++) {
        if (has_changed(arena, parents, reference->parent_columns, row) &&
            reference_parent_key(reference, arena, parents.old, row).data)
            APPEND(arena, &gone, row);
    }
    if (gone.count == 0)
        return NULL;
    if (action.kind == KEY_NO_ACTION)
        return deferral_excuse(enforcer->execution, reference->child->id, constraint,
                               check_no_action(reference, arena, parents.old, gone));
    if (action.kind == KEY_RESTRICT)
        return reference_visit_children(reference, arena, parents.old, gone, refuse_children,
                                        reference);
    TRY(admit(enforcer, &reference->child));
    return act(enforcer, &action, arena, gone);
}

static Error *enforce_on_children(const Enforcer *enforcer, const Reference *reference,
                                  Arena *arena, Changed children)
{
    IndexList changed = {0};
    ASSERT(children.new);
    for (uint32_t row = 0; row < children.new->row_count; row++) {
        if (has_changed(arena, children, reference->child_columns, row))
            APPEND(arena, &changed, row);
    }
    const Batch *rows =
        batch_gather(arena, children.new, (Selection){changed.items, changed.count});
    return deferral_excuse(enforcer->execution, reference->child->id, reference->constraint,
                           reference_check_children(reference, arena, rows));
}

/* One end of a foreign key. */
typedef struct Duty {
    Reference reference;
    bool is_of_parent;
} Duty;

typedef LIST(Duty) DutyList;

static int compare_duties(const void *left, const void *right, void *context)
{
    (void)context;
    uint32_t first = ((const Duty *)left)->reference.constraint->birth;
    uint32_t second = ((const Duty *)right)->reference.constraint->birth;
    return (first > second) - (first < second);
}

static Error *find_duties(const Enforcer *enforcer, Arena *arena, const TableDescriptor *table,
                          Changed rows, DutyList *duties)
{
    const Execution *execution = enforcer->execution;
    const Object *other = NULL;
    for (size_t i = 0; rows.old && i < table->referrers.count; i++) {
        TRY(lookup_reference(enforcer->lookup, table->referrers.items[i], &other));
        EACH(key, other->table->constraints) {
            if (key->referenced_table == table->id)
                APPEND(arena, duties,
                       {reference_of(execution->transaction, &execution->evaluation, arena,
                                     other->table, key, table),
                        true});
        }
    }
    EACH(key, table->constraints) {
        if (!rows.new || key->kind != CONSTRAINT_FOREIGN_KEY)
            continue;
        TRY(lookup_reference(enforcer->lookup, key->referenced_table, &other));
        APPEND(arena, duties,
               {reference_of(execution->transaction, &execution->evaluation, arena, table, key,
                             other->table),
                false});
    }
    SORT(arena, *duties, compare_duties, NULL);
    return NULL;
}

static Error *enforce_changes(Enforcer *enforcer, Arena *arena, const RowChanges *changes)
{
    const Object *object = NULL;
    TRY(lookup_reference(enforcer->lookup, changes->table, &object));
    size_t width = object->table->columns.count;
    Changed rows = {0};
    if (changes->has_old_rows)
        rows.old = batch_spread(arena, &changes->old_rows.batch, changes->columns, width);
    if (changes->has_new_rows)
        rows.new = batch_spread(arena, &changes->new_rows.batch, changes->columns, width);
    DutyList duties = {0};
    TRY(find_duties(enforcer, arena, object->table, rows, &duties));
    EACH(duty, duties)
        TRY(duty->is_of_parent ? enforce_on_parents(enforcer, &duty->reference, arena, rows)
                               : enforce_on_children(enforcer, &duty->reference, arena, rows));
    return NULL;
}

/* FOREIGN-6 */
Error *foreign_keys_enforce(const Execution *execution, const WriteLog *log)
{
    if (log->changes.count == 0)
        return NULL;
    Arena *arena = execution->arena;
    Enforcer enforcer = {execution,
                         execution_lookup(execution),
                         {.arena = arena},
                         {.arena = arena},
                         {.arena = arena}};
    EACH(changes, log->changes)
        APPEND(arena, &enforcer.queue.changes, *changes);
    transaction_next_statement(execution->transaction);
    Arena *scratch = arena_create_child(arena);
    for (size_t i = 0; i < enforcer.queue.changes.count; i++) {
        TRY(enforce_changes(&enforcer, scratch, enforcer.queue.changes.items[i]));
        arena_reset(scratch);
    }
    return NULL;
}
