#include "harness/model/constraint.h"

#include "base/sort.h"

static void violate(Trial *trial, const char *sqlstate, const char *name)
{
    if (!trial->failure || !trial_has_raised(trial, sqlstate))
        trial_must_raise(trial, error_new(trial->arena, sqlstate, "a row violates \"%s\"", name));
}

/* Whether a constraint can be tested on the cell. One that is unknown is taken to meet it. */
static bool is_testable(Trial *trial, const Cell *obstacle)
{
    if (obstacle && obstacle->kind == CELL_UNKNOWN)
        trial->reservation = obstacle->reason;
    else if (obstacle)
        trial_must_raise(trial, obstacle->error);
    return !obstacle;
}

Row row_for_table(Trial *trial, const TableDescriptor *table, Row row, size_t width)
{
    size_t lacking = table->columns.count - width;
    Cell *hidden_key =
        lacking ? cell_of_integer(trial, TYPE_BIGINT, (int64_t)++trial->after->counters->last_row)
                : NULL;
    return row_joined(trial, row, width, row_filled(trial, lacking, hidden_key), lacking);
}

void row_generate(Trial *trial, const TableDescriptor *table, Row row)
{
    Environment environment = environment_of_row(trial, row);
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].generator)
            row.cells[i] = meaning_of_expression(&environment, table->columns.items[i].generator);
}

void check_cells(Trial *trial, const TableDescriptor *table, Row row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const ColumnDescriptor *column = &table->columns.items[i];
        Cell *cell = row.cells[i];
        if (cell->kind == CELL_FAILED || column->not_null)
            is_testable(trial, cell_obstacle(cell, NULL));
        if (column->not_null && cell_is_null(cell))
            violate(trial, SQLSTATE_NOT_NULL_VIOLATION, column->name);
    }
}

void check_row(Trial *trial, const TableDescriptor *table, Row row)
{
    check_cells(trial, table, row);
    EACH(constraint, table->constraints)
        if (constraint->kind == CONSTRAINT_CHECK)
            check_constraint(trial, table, constraint, (Rows){.items = &row, .count = 1});
}

/* The rows' values in these columns, leaving out those that no other row can be equal to. */
static Rows keys_of(Trial *trial, Rows rows, IndexList columns, bool nulls_are_equal)
{
    Rows keys = {0};
    EACH(row, rows)
        if ((nulls_are_equal || !row_has_null(*row, columns)) &&
            is_testable(trial, row_obstacle(trial, *row, columns)))
            rows_add(trial, &keys, row_narrowed(trial, *row, columns));
    return keys;
}

/* A bag of keys that can be searched. */
typedef struct KeySet {
    Ordering ordering;
    Runs runs;
} KeySet;

static KeySet key_set_of(Trial *trial, Rows keys, size_t width)
{
    Ordering ordering = ordering_of_columns(trial, columns_up_to(trial, width));
    return (KeySet){ordering, rows_sort(trial, keys, ordering)};
}

static bool key_set_has(Trial *trial, KeySet set, Row key)
{
    return runs_find(trial, set.runs, set.ordering, key) != NULL;
}

bool rows_collide(Trial *trial, const IndexDescriptor *index, Row left, Row right)
{
    trial_spend(trial, 1);
    EACH(key, index->keys) {
        const Cell *first = cell_consult(trial, left.cells[key->column]);
        const Cell *second = cell_consult(trial, right.cells[key->column]);
        if (cell_has_no_value(first) || cell_has_no_value(second) ||
            (cell_is_null(first) && !index->nulls_not_distinct) || cell_compare(first, second) != 0)
            return false;
    }
    return true;
}

void check_unique(Trial *trial, const IndexDescriptor *index, Rows fresh, Rows kept)
{
    if (!index->is_unique || fresh.count == 0)
        return;
    IndexList columns = columns_of_ordering(trial, index->keys);
    Rows keys = keys_of(trial, fresh, columns, index->nulls_not_distinct);
    KeySet set = key_set_of(trial, keys, columns.count);
    bool repeats = set.runs.count < keys.count;
    Rows kept_keys = keys_of(trial, kept, columns, index->nulls_not_distinct);
    EACH(key, kept_keys)
        repeats |= key_set_has(trial, set, *key);
    if (repeats)
        violate(trial, SQLSTATE_UNIQUE_VIOLATION, index->name);
}

/* A foreign key, with the positions of its columns at both ends. */
typedef struct Link {
    const Constraint *constraint;
    const TableDescriptor *child;
    const TableDescriptor *parent;
    IndexList child_columns;
    IndexList parent_columns;
} Link;

static const TableDescriptor *table_with_id(const Trial *trial, ObjectId id)
{
    return database_entry(trial->after, id)->object->table;
}

static Link link_of(Trial *trial, const TableDescriptor *child, const Constraint *constraint)
{
    const TableDescriptor *parent = table_with_id(trial, constraint->referenced_table);
    return (Link){constraint, child, parent,
                  table_positions(trial->arena, child, constraint->columns),
                  table_positions(trial->arena, parent, constraint->referenced_columns)};
}

/* The column of the row, cast to the type of another. */
static Cell *convert(Trial *trial, Row row, const TableDescriptor *table, uint32_t column,
                     Type type)
{
    Environment environment = environment_of_row(trial, row);
    const Expr *value = expr_column(trial->arena, table->columns.items[column].type, column);
    return meaning_of_expression(&environment, type_equal(value->type, type)
                                                   ? value
                                                   : expr_cast(trial->arena, value, type, false));
}

/* Whether the child's key is the parent's. Keys of different types meet in the wider one. */
static bool refers_to(Trial *trial, const Link *link, Row child, Row parent)
{
    for (size_t i = 0; i < link->child_columns.count; i++) {
        uint32_t own = link->child_columns.items[i];
        uint32_t other = link->parent_columns.items[i];
        TypeId own_type = link->child->columns.items[own].type.id;
        TypeId other_type = link->parent->columns.items[other].type.id;
        Cell *left = child.cells[own];
        Cell *right = parent.cells[other];
        trial_spend(trial, 1);
        if (!types_are_comparable(own_type, other_type)) {
            bool widens = cast_context(own_type, other_type) == CAST_IMPLICIT;
            Type common = type_of(widens ? other_type : own_type);
            left = convert(trial, child, link->child, own, common);
            right = convert(trial, parent, link->parent, other, common);
        }
        if (cell_obstacle(cell_consult(trial, left), cell_consult(trial, right)) ||
            cell_is_null(left) || cell_compare(left, right) != 0)
            return false;
    }
    return true;
}

static bool has_parent(Trial *trial, const Link *link, Row child)
{
    Rows parents = rows_of_table(trial, trial->after, link->parent->id);
    EACH(parent, parents)
        if (refers_to(trial, link, child, *parent))
            return true;
    return false;
}

static bool meets_foreign_key(Trial *trial, const Link *link, Row child)
{
    size_t null_count = 0;
    EACH(column, link->child_columns)
        null_count += cell_is_null(child.cells[*column]);
    if (null_count > 0)
        return !link->constraint->matches_full || null_count == link->child_columns.count;
    return has_parent(trial, link, child);
}

void check_constraint(Trial *trial, const TableDescriptor *table, const Constraint *constraint,
                      Rows rows)
{
    if (constraint->kind == CONSTRAINT_FOREIGN_KEY) {
        Link link = link_of(trial, table, constraint);
        EACH(row, rows)
            if (!meets_foreign_key(trial, &link, *row))
                violate(trial, SQLSTATE_FOREIGN_KEY_VIOLATION, constraint->name);
        return;
    }
    EACH(row, rows) {
        Environment environment = environment_of_row(trial, *row);
        Cell *truth = meaning_of_expression(&environment, constraint->condition);
        if (is_testable(trial, cell_obstacle(truth, NULL)) && cell_is_truth(truth, false))
            violate(trial, SQLSTATE_CHECK_VIOLATION, constraint->name);
    }
}

/* MODEL-34: an engine that checks row by row meets keys that are yet to move away. */
static void check_on_the_way(Trial *trial, const IndexDescriptor *index, RowChangeList changes)
{
    EACH(mover, changes) {
        EACH(other, changes) {
            if (other != mover && mover->new.cells &&
                other->old.cells &&rows_collide(trial, index, mover->new, other->old))
                trial_may_raise(trial, error_new(trial->arena, SQLSTATE_UNIQUE_VIOLATION,
                                                 "keys collide on the way"));
        }
    }
}

/* WRITE-4 */
void change_rows(Trial *trial, const TableDescriptor *table, RowChangeList changes)
{
    if (changes.count == 0)
        return;
    Rows before = rows_of_table(trial, trial->after, table->id);
    bool *is_gone = NEW_ARRAY(trial->arena, bool, before.count);
    Rows fresh = {0};
    EACH(change, changes) {
        if (change->old.cells)
            is_gone[change->position] = true;
        if (change->new.cells) {
            check_row(trial, table, change->new);
            rows_add(trial, &fresh, change->new);
        }
    }
    Rows rows = {0};
    for (size_t i = 0; i < before.count; i++)
        if (!is_gone[i])
            rows_add(trial, &rows, before.items[i]);
    for (size_t i = table_has_hidden_key(table) ? 1 : 0; i < table->indexes.count; i++) {
        const IndexDescriptor *index = &table->indexes.items[i];
        check_unique(trial, index, fresh, rows);
        if (trial->is_foreign && index->is_unique && rows.count < before.count)
            check_on_the_way(trial, index, changes);
    }
    rows_add_all(trial, &rows, fresh);
    database_entry(trial->after, table->id)->rows = rows;
    APPEND(trial->arena, &trial->log, {table, changes});
}

static bool changes_columns(const RowChange *change, IndexList columns)
{
    if (!change->old.cells || !change->new.cells)
        return true;
    EACH(column, columns)
        if (!cell_is_identical(change->old.cells[*column], change->new.cells[*column]))
            return true;
    return false;
}

/* What an action makes of a child of the changed row. */
static Row follow_parent(Trial *trial, const Link *link, KeyAction action, Row child, Row parent)
{
    if (action == KEY_CASCADE && !parent.cells)
        return (Row){0};
    const TableDescriptor *table = link->child;
    Row changed = row_for_table(trial, table, child, table->columns.count);
    Environment environment = environment_of_row(trial, child);
    for (size_t i = 0; i < link->child_columns.count; i++) {
        const ColumnDescriptor *column = &table->columns.items[link->child_columns.items[i]];
        Cell **cell = &changed.cells[link->child_columns.items[i]];
        if (!parent.cells && !list_has_index(link->constraint->cleared_columns, column->id))
            continue;
        if (action == KEY_CASCADE)
            *cell =
                convert(trial, parent, link->parent, link->parent_columns.items[i], column->type);
        else if (action == KEY_SET_DEFAULT)
            *cell = meaning_of_expression(&environment, column_default(trial->arena, column));
        else
            *cell = &null_cell;
    }
    row_generate(trial, table, changed);
    return changed;
}

static void act_on_children(Trial *trial, const Link *link, RowChangeList changes)
{
    RowChangeList moves = {0};
    EACH(change, changes)
        if (change->old.cells && changes_columns(change, link->parent_columns))
            APPEND(trial->arena, &moves, *change);
    Rows children =
        moves.count > 0 ? rows_of_table(trial, trial->after, link->child->id) : (Rows){0};
    RowChangeList effects = {0};
    Rows to_check = {0};
    for (size_t i = 0; i < children.count; i++) {
        Row child = children.items[i];
        EACH(move, moves) {
            KeyAction action =
                move->new.cells ? link->constraint->on_update : link->constraint->on_delete;
            if (!refers_to(trial, link, child, move->old))
                continue;
            if (action == KEY_RESTRICT)
                violate(trial, SQLSTATE_FOREIGN_KEY_VIOLATION, link->constraint->name);
            else if (action != KEY_NO_ACTION)
                APPEND(trial->arena, &effects,
                       {child, follow_parent(trial, link, action, child, move->new), i});
            if (action == KEY_NO_ACTION || action == KEY_SET_DEFAULT)
                rows_add(trial, &to_check, action == KEY_NO_ACTION ? child : LAST(effects).new);
        }
    }
    change_rows(trial, link->child, effects);
    check_constraint(trial, link->child, link->constraint, to_check);
}

static int compare_births(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(((const Link *)left)->constraint->birth,
                     ((const Link *)right)->constraint->birth);
}

/* FOREIGN-3: whether actions have since changed or deleted every child with this key. */
static bool is_undone(Trial *trial, const Link *link, Row child)
{
    Rows stored = rows_of_table(trial, trial->after, link->child->id);
    trial_spend(trial, stored.count);
    EACH(row, stored)
        if (!changes_columns(&(RowChange){.old = child, .new = *row}, link->child_columns))
            return false;
    return !row_has_null(child, link->child_columns);
}

static void enforce_keys_after(Trial *trial, TableChange made)
{
    LIST(Link) links = {0};
    EACH(entry, trial->after->entries) {
        const TableDescriptor *table = entry->object->table;
        for (size_t i = 0; table && i < table->constraints.count; i++) {
            const Constraint *key = &table->constraints.items[i];
            if (key->kind == CONSTRAINT_FOREIGN_KEY &&
                (table->id == made.table->id || key->referenced_table == made.table->id))
                APPEND(trial->arena, &links, link_of(trial, table, key));
        }
    }
    SORT(trial->arena, links, compare_births, NULL);
    EACH(link, links) {
        if (link->parent->id == made.table->id)
            act_on_children(trial, link, made.changes);
        for (size_t i = 0; link->child->id == made.table->id && i < made.changes.count; i++) {
            const RowChange *change = &made.changes.items[i];
            if (change->new.cells != NULL && changes_columns(change, link->child_columns) &&
                !meets_foreign_key(trial, link, change->new) &&
                !is_undone(trial, link, change->new))
                violate(trial, SQLSTATE_FOREIGN_KEY_VIOLATION, link->constraint->name);
        }
    }
}

/* FOREIGN-6: an action adds to the log. */
void enforce_foreign_keys(Trial *trial)
{
    for (size_t i = 0; i < trial->log.count && !trial->failure; i++)
        enforce_keys_after(trial, trial->log.items[i]);
}
