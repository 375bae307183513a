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
    WriteLog *log; /* the statement's changes, and then those of each action */
    Map admitted;  /* the ids of the tables that an action may write */
    Map moves; /* each change of a key that has cascaded, with its foreign key; has its own arena */
} Enforcer;

/* What one end of a foreign key does about some changes, a part of them at a time. */
typedef struct Duty {
    Enforcer *enforcer;
    Reference reference;
    bool is_of_parent;

    /* The rest is for a parent. */
    KeyAction action;
    Changed parents;     /* the present part */
    Arena *action_arena; /* NULL until it has to write children */
    TableUpdate *update; /* NULL if they are deleted */
} Duty;

typedef LIST(Duty) DutyList;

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

/* The rows whose key is no longer what children may have. */
static IndexList gone_parents(const Reference *reference, Arena *arena, Changed parents)
{
    IndexList gone = {0};
    ASSERT(parents.old);
    for (uint32_t row = 0; row < parents.old->row_count; row++) {
        if (has_changed(arena, parents, reference->parent_columns, row) &&
            reference_parent_key(reference, arena, parents.old, row).data)
            APPEND(arena, &gone, row);
    }
    return gone;
}

/* FOREIGN-4 */
static Error *check_restrict(void *reference, Arena *arena, Changed parents)
{
    return reference_visit_children(reference, arena, parents.old,
                                    gone_parents(reference, arena, parents), refuse_children,
                                    reference);
}

/* FOREIGN-4: another row may have taken over a key. */
static Error *check_no_action(void *reference, Arena *arena, Changed parents)
{
    IndexList gone = gone_parents(reference, arena, parents);
    BytesList keys = {0};
    bool *is_present = NULL;
    EACH(row, gone)
        APPEND(arena, &keys, reference_parent_key(reference, arena, parents.old, *row));
    TRY(reference_find_parents(reference, arena, keys.items, keys.count, &is_present));
    IndexList absent = {0};
    for (size_t i = 0; i < gone.count; i++) {
        if (!is_present[i])
            APPEND(arena, &absent, gone.items[i]);
    }
    return reference_visit_children(reference, arena, parents.old, absent, refuse_children,
                                    reference);
}

/* What a column of the key becomes, from a parent's new row if there is one. */
static const Expr *replacement(const Duty *duty, Arena *arena, size_t pair)
{
    const Reference *reference = &duty->reference;
    const ColumnDescriptor *column =
        &reference->child->columns.items[reference->child_columns.items[pair]];
    if (duty->action == KEY_SET_NULL)
        return expr_constant(arena, column->type, NULL_VALUE);
    if (duty->action == KEY_SET_DEFAULT)
        return column_default(arena, column);
    uint32_t source = reference->parent_columns.items[pair];
    const Expr *value = expr_column(arena, reference->parent->columns.items[source].type, source);
    return type_equal(value->type, column->type) ? value
                                                 : expr_cast(arena, value, column->type, false);
}

static WriteContext context_of(const Duty *duty)
{
    return (WriteContext){duty->reference.transaction, duty->reference.evaluation,
                          .log = duty->enforcer->log};
}

static Error *change_children(void *context, Arena *arena, const Batch *children, IndexList parents)
{
    const Duty *duty = context;
    const Reference *reference = &duty->reference;
    const Constraint *constraint = reference->constraint;
    if (!duty->update)
        return table_delete(context_of(duty), arena, reference->child, children);

    Batch *sources = batch_of_fillers(arena, reference->parent->columns.count, parents.count);
    if (duty->parents.new) {
        EACH(column, reference->parent_columns)
            sources->columns[*column] = vector_gather(arena, &duty->parents.new->columns[*column],
                                                      (Selection){parents.items, parents.count});
    }
    Batch *changed = batch_slice(arena, children, 0, children->row_count);
    for (size_t i = 0; i < constraint->columns.count; i++) {
        if (duty->parents.new ||
            list_has_index(constraint->cleared_columns, constraint->columns.items[i]))
            TRY(evaluate(&(Evaluator){.arena = arena, .context = reference->evaluation},
                         replacement(duty, arena, i), sources,
                         &changed->columns[reference->child_columns.items[i]]));
    }
    TRY(rows_generate(arena, reference->child, changed));
    return table_update_rows(duty->update, children, changed);
}

/* FOREIGN-6: keys that refer to each other could otherwise be swapped for ever. */
static Error *check_ends(const Duty *duty, Arena *arena, IndexList moved)
{
    const Reference *reference = &duty->reference;
    Enforcer *enforcer = duty->enforcer;
    EACH(row, moved) {
        Buffer move = {.arena = arena};
        buffer_append_big_endian(&move, reference->constraint->birth, sizeof(uint32_t));
        append_values(&move, duty->parents.old, reference->parent_columns, *row);
        append_values(&move, duty->parents.new, reference->parent_columns, *row);
        if (map_get(&enforcer->moves, buffer_bytes(&move)))
            return error_new(arena, SQLSTATE_TRIGGERED_DATA_CHANGE_VIOLATION,
                             "the updates that foreign key constraint \"%s\" cascades do not end",
                             reference->constraint->name);
        map_put(&enforcer->moves, buffer_bytes(&move), enforcer);
    }
    /* MEMORY-20 */
    return memory_check_limit(arena, enforcer->log->memory, arena_size(enforcer->moves.arena),
                              "what a foreign key's action keeps of its rows");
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

static Error *start_action(Duty *duty, bool has_new_parents)
{
    TRY(admit(duty->enforcer, &duty->reference.child));
    const WriteLog *log = duty->enforcer->log;
    duty->action_arena = arena_create_child(log->arena);
    if (duty->action != KEY_CASCADE || has_new_parents)
        duty->update = table_update_start(context_of(duty), log->runtime, duty->action_arena,
                                          log->memory, duty->reference.child);
    return NULL;
}

static Error *act_on_part(void *context, Arena *arena, Changed parents)
{
    Duty *duty = context;
    IndexList gone = gone_parents(&duty->reference, arena, parents);
    if (gone.count == 0)
        return NULL;
    if (!duty->action_arena)
        TRY(start_action(duty, parents.new != NULL));
    duty->parents = parents;
    if (duty->action == KEY_CASCADE && parents.new)
        TRY(check_ends(duty, arena, gone));
    return reference_visit_children(&duty->reference, arena, parents.old, gone, change_children,
                                    duty);
}

/* FOREIGN-5, FOREIGN-6: no part sees what was written for another, so each child changes once. */
static Error *act(Duty *duty, const RowChanges *changes)
{
    WriteLog *log = duty->enforcer->log;
    TRY(write_log_visit(log, changes, act_on_part, duty));
    if (!duty->action_arena)
        return NULL;
    if (duty->update)
        TRY(table_update_finish(duty->update));
    arena_destroy(duty->action_arena);
    transaction_next_statement(duty->reference.transaction);
    write_log_seal(log);
    return duty->action == KEY_SET_DEFAULT
               ? write_log_visit(log, changes, check_no_action, &duty->reference)
               : NULL;
}

static Error *check_children(void *context, Arena *arena, Changed children)
{
    const Reference *reference = context;
    IndexList changed = {0};
    ASSERT(children.new);
    for (uint32_t row = 0; row < children.new->row_count; row++) {
        if (has_changed(arena, children, reference->child_columns, row))
            APPEND(arena, &changed, row);
    }
    const Batch *rows =
        batch_gather(arena, children.new, (Selection){changed.items, changed.count});
    return reference_check_children(reference, arena, rows);
}

static Error *fulfil(Duty *duty, const RowChanges *changes)
{
    Reference *reference = &duty->reference;
    const WriteLog *log = duty->enforcer->log;
    if (duty->is_of_parent && duty->action == KEY_RESTRICT)
        return write_log_visit(log, changes, check_restrict, reference);
    if (duty->is_of_parent && duty->action != KEY_NO_ACTION)
        return act(duty, changes);
    PartVisitor *check = duty->is_of_parent ? check_no_action : check_children;
    return deferral_excuse(duty->enforcer->execution, reference->child->id, reference->constraint,
                           write_log_visit(log, changes, check, reference));
}

static int compare_duties(const void *left, const void *right, void *context)
{
    (void)context;
    uint32_t first = ((const Duty *)left)->reference.constraint->birth;
    uint32_t second = ((const Duty *)right)->reference.constraint->birth;
    return (first > second) - (first < second);
}

static Error *find_duties(Enforcer *enforcer, Arena *arena, const TableDescriptor *table,
                          const RowChanges *changes, DutyList *duties)
{
    const Execution *execution = enforcer->execution;
    const Object *other = NULL;
    for (size_t i = 0; changes->has_old_rows && i < table->referrers.count; i++) {
        TRY(lookup_reference(enforcer->lookup, table->referrers.items[i], &other));
        EACH(key, other->table->constraints) {
            if (key->referenced_table == table->id)
                APPEND(arena, duties,
                       {enforcer,
                        reference_of(execution->transaction, &execution->evaluation, arena,
                                     other->table, key, table),
                        .is_of_parent = true,
                        .action = changes->has_new_rows ? key->on_update : key->on_delete});
        }
    }
    EACH(key, table->constraints) {
        if (!changes->has_new_rows || key->kind != CONSTRAINT_FOREIGN_KEY)
            continue;
        TRY(lookup_reference(enforcer->lookup, key->referenced_table, &other));
        APPEND(arena, duties,
               {enforcer,
                reference_of(execution->transaction, &execution->evaluation, arena, table, key,
                             other->table),
                .is_of_parent = false});
    }
    SORT(arena, *duties, compare_duties, NULL);
    return NULL;
}

static Error *enforce_changes(Enforcer *enforcer, Arena *arena, const RowChanges *changes)
{
    const Object *object = NULL;
    TRY(lookup_reference(enforcer->lookup, changes->table, &object));
    DutyList duties = {0};
    TRY(find_duties(enforcer, arena, object->table, changes, &duties));
    EACH(duty, duties)
        TRY(fulfil(duty, changes));
    return NULL;
}

/* FOREIGN-6 */
Error *foreign_keys_enforce(const Execution *execution, WriteLog *log)
{
    if (log->changes.count == 0)
        return NULL;
    Arena *arena = execution->arena;
    Enforcer enforcer = {execution, execution_lookup(execution), log, .admitted = {.arena = arena},
                         .moves = {.arena = arena_create_child(arena)}};
    transaction_next_statement(execution->transaction);
    write_log_seal(log);
    Arena *scratch = arena_create_child(arena);
    for (size_t i = 0; i < log->changes.count; i++, arena_reset(scratch)) {
        TRY(enforce_changes(&enforcer, scratch, log->changes.items[i]));
        write_log_release(log, log->changes.items[i]);
    }
    return NULL;
}
