/* INSERT, UPDATE and DELETE: which rows of their input they write, and what that changes. */
#include "harness/model/constraint.h"

typedef struct Writer {
    Trial *trial;
    const Write *write;
    size_t width; /* of the input */
    IndexList old_row;
    IndexList new_row;
    IndexList proposed_row;
    IndexList conditions;
    Rows stored;
    Map positions; /* from a stored row's identity to that row */
    RowChangeList changes;
    Rows written;
} Writer;

bool relation_is_listed(const Relation *relation)
{
    switch (relation->kind) {
    case RELATION_VALUES:
        return true;
    case RELATION_PROJECT:
    case RELATION_PROJECT_SET:
        return relation_is_listed(relation->input);
    default:
        return false;
    }
}

static Row table_row(const Writer *writer, Row input, IndexList columns)
{
    Trial *trial = writer->trial;
    return row_for_table(trial, writer->write->table, row_narrowed(trial, input, columns),
                         columns.count);
}

/* The stored row that a row of the input was read from, or NULL. */
static const Row *find_old(const Writer *writer, Row input)
{
    return map_get(&writer->positions,
                   identity_bytes(&input.cells[writer->old_row.items[0]]->stored_row));
}

static void add_change(Writer *writer, Row input, const Row *old, Row new)
{
    RowChange change = {.new = new};
    if (old)
        change = (RowChange){*old, new, (size_t)(old - writer->stored.items)};
    APPEND(writer->trial->arena, &writer->changes, change);
    rows_add(writer->trial, &writer->written, input);
}

static bool any_reads(ExprList expressions, ColumnId column)
{
    EACH(expr, expressions) {
        if ((*expr)->kind == EXPR_COLUMN ? (*expr)->index == column
                                         : any_reads((*expr)->arguments, column))
            return true;
    }
    return false;
}

/* Whether anything reads this column of the rows written. Within WITH, it is taken to. */
static bool may_be_returned(const Trial *trial, const Relation *write, ColumnId column)
{
    const BoundQuery *query = &trial->statement->query;
    const Relation *top = query->relation;
    if (top->kind == RELATION_PROJECT && top->input == write)
        return any_reads(top->expressions, column);
    return top != write || query->output.count > 0;
}

/* The columns of the input by which one could tell which of a row's matches was taken. */
static IndexList telling_columns(const Writer *writer, const Relation *write)
{
    Trial *trial = writer->trial;
    IndexList columns = LIST_COPY(trial->arena, writer->new_row);
    for (uint32_t i = 0; i < writer->width; i++)
        if (may_be_returned(trial, write, write->input->columns.items[i]))
            APPEND(trial->arena, &columns, i);
    return columns;
}

/* MODEL-8: choices that nothing shows would multiply the trials for each row. */
static Row choose_match(const Writer *writer, Rows matches, IndexList telling)
{
    Trial *trial = writer->trial;
    Rows told = {0};
    EACH(match, matches)
        rows_add(trial, &told, row_narrowed(trial, *match, telling));
    bool matters = !rows_are_identical(trial, told, telling.count);
    return matches.items[matters ? trial_choose(trial, matches.count) : 0];
}

/* WRITE-6 */
static void update_or_delete(Writer *writer, Rows input, IndexList telling)
{
    Trial *trial = writer->trial;
    Rows *matches = NEW_ARRAY(trial->arena, Rows, writer->stored.count);
    EACH(row, input)
        rows_add(trial, &matches[find_old(writer, *row) - writer->stored.items], *row);
    for (size_t i = 0; i < writer->stored.count; i++) {
        if (matches[i].count == 0)
            continue;
        Row match = choose_match(writer, matches[i], telling);
        add_change(writer, match, &writer->stored.items[i],
                   writer->new_row.count > 0 ? table_row(writer, match, writer->new_row)
                                             : (Row){0});
    }
}

static bool conflicts(const Writer *writer, Row left, Row right)
{
    EACH(arbiter, writer->write->arbiters)
        if (rows_collide(writer->trial, &writer->write->table->indexes.items[*arbiter], left,
                         right))
            return true;
    return false;
}

static bool conflicts_with_written(const Writer *writer, Row row)
{
    for (size_t i = 0; writer->write->arbiters.count > 0 && i < writer->changes.count; i++)
        if (conflicts(writer, writer->changes.items[i].new, row))
            return true;
    return false;
}

static bool conflicts_with_stored(const Writer *writer, Row row)
{
    for (size_t i = 0; writer->write->arbiters.count > 0 && i < writer->stored.count; i++)
        if (conflicts(writer, writer->stored.items[i], row))
            return true;
    return false;
}

/* Of proposed rows that conflict with each other, any may come first. */
static void choose_order(const Writer *writer, Rows input, IndexList proposed)
{
    Rows earlier = {0};
    EACH(row, input) {
        Row candidate = row_narrowed(writer->trial, *row, proposed);
        EACH(rival, earlier) {
            if (conflicts(writer, *rival, candidate)) {
                rows_choose(writer->trial, input, writer->width, input.count);
                return;
            }
        }
        rows_add(writer->trial, &earlier, candidate);
    }
}

static void insert(Writer *writer, Rows input)
{
    EACH(row, input) {
        Row new = table_row(writer, *row, writer->new_row);
        if (conflicts_with_stored(writer, new) || conflicts_with_written(writer, new))
            check_row(writer->trial, writer->write->table, new);
        else
            add_change(writer, *row, NULL, new);
    }
}

static bool is_updated(const Writer *writer, Row input)
{
    EACH(column, writer->conditions) {
        const Cell *truth = cell_consult(writer->trial, input.cells[*column]);
        if (truth->kind == CELL_FAILED)
            trial_must_raise(writer->trial, truth->error);
        if (!cell_is_truth(truth, true))
            return false;
    }
    return true;
}

static void upsert(Writer *writer, Rows input)
{
    Trial *trial = writer->trial;
    const TableDescriptor *table = writer->write->table;
    bool *is_rewritten = NEW_ARRAY(trial->arena, bool, writer->stored.count);
    EACH(row, input) {
        Row proposed = table_row(writer, *row, writer->proposed_row);
        const Row *old = find_old(writer, *row);
        check_row(trial, table, proposed);
        if (conflicts_with_written(writer, proposed) ||
            (old && is_rewritten[old - writer->stored.items])) { /* UPSERT-4 */
            trial_must_raise(trial, error_new(trial->arena, SQLSTATE_CARDINALITY_VIOLATION,
                                              "ON CONFLICT meets a row that it has written"));
        } else if (!old || is_updated(writer, *row)) {
            if (old)
                is_rewritten[old - writer->stored.items] = true;
            add_change(writer, *row, old, table_row(writer, *row, writer->new_row));
        }
    }
}

Rows meaning_of_write(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    const Write *write = relation->write;
    const Relation *source = relation->input;
    Writer writer = {.trial = trial,
                     .write = write,
                     .width = source->columns.count,
                     .old_row = positions_in(trial, source, write->old_row),
                     .new_row = positions_in(trial, source, write->new_row),
                     .proposed_row = positions_in(trial, source, write->proposed_row),
                     .conditions = positions_in(trial, source, write->conditions),
                     .positions = {.arena = trial->arena}};
    Rows aside = {0};
    Rows input = rows_sift(trial, meaning_of_relation(environment, source), (IndexList){0}, &aside);
    if (rows_doubt(aside))
        trial_must_raise(trial, rows_doubt(aside)->error);
    writer.stored = rows_of_table(trial, trial->after, write->table->id);
    trial_spend(trial, writer.stored.count);
    EACH(row, writer.stored)
        if (row->identity && write->kind != WRITE_INSERT)
            map_put(&writer.positions, identity_bytes(&row->identity), row);

    if (write->arbiters.count > 0 && !relation_is_listed(source))
        choose_order(&writer, input,
                     write->kind == WRITE_UPSERT ? writer.proposed_row : writer.new_row);
    if (write->kind == WRITE_INSERT)
        insert(&writer, input);
    else if (write->kind == WRITE_UPSERT)
        upsert(&writer, input);
    else
        update_or_delete(&writer, input, telling_columns(&writer, relation));
    change_rows(trial, write->table, writer.changes);
    return writer.written;
}
