#include "server/catalog/schema_change.h"

#include "dist/exec/backlog.h"
#include "dist/exec/columns.h"
#include "dist/exec/row_check.h"
#include "dist/exec/table_write.h"
#include "dist/exec/violation.h"
#include "server/catalog/reference.h"
#include "server/catalog/row_reader.h"
#include "sql/catalog/keys.h"
#include "sql/expr/evaluate.h"

/* What one pass over a table's old rows has to do. */
typedef struct Pass {
    Transaction *transaction;
    const TableDescriptor *table; /* as it will be */
    ExprList values;
    IndexList unproven_columns; /* NOT NULL, and not known to be so */
    IndexDescriptorList new_indexes;
    bool rewrites_in_place;
    const EvaluationContext *evaluation;
    Backlog *backlog; /* of the new indexes */
} Pass;

static bool is_known_not_null(const CatalogChange *change, uint32_t position)
{
    if (change->values.count > 0) {
        const Expr *value = change->values.items[position];
        if (!value || value->kind != EXPR_COLUMN)
            return !value;
        position = value->index;
    }
    return change->before->table->columns.items[position].not_null;
}

static Pass plan_pass(Arena *arena, const CatalogChange *change)
{
    if (!change->before || !change->after || !change->after->table)
        return (Pass){0};
    const TableDescriptor *old = change->before->table;
    Pass pass = {.table = change->after->table, .values = change->values};
    for (uint32_t i = 0; i < pass.table->columns.count; i++)
        if (pass.table->columns.items[i].not_null && !is_known_not_null(change, i))
            APPEND(arena, &pass.unproven_columns, i);
    IndexDescriptorList filled = table_written_indexes(arena, old);
    EACH(index, pass.table->indexes)
        if (!index_with_id(filled, index->id))
            APPEND(arena, &pass.new_indexes, *index);
    pass.rewrites_in_place = pass.values.count > 0 &&
                             table_primary_index(pass.table)->id == table_primary_index(old)->id;
    return pass;
}

static bool pass_is_needed(const Pass *pass)
{
    return pass->unproven_columns.count > 0 || pass->new_indexes.count > 0 ||
           pass->rewrites_in_place;
}

static SpanList spans_to_empty(Arena *arena, const CatalogChange *change)
{
    SpanList spans = {0};
    const TableDescriptor *old = change->before ? change->before->table : NULL;
    if (old && (!change->after || change->truncates)) {
        APPEND(arena, &spans, table_span(arena, old));
    } else if (old) {
        IndexDescriptorList before = table_written_indexes(arena, old);
        IndexDescriptorList after = table_written_indexes(arena, change->after->table);
        EACH(index, before)
            if (!index_with_id(after, index->id))
                APPEND(arena, &spans, index_span(arena, old, index));
    }
    return spans;
}

bool change_reads_rows(Arena *arena, const CatalogChange *change)
{
    Pass pass = plan_pass(arena, change);
    return change->is_consulted || change->unproven.count > 0 || pass_is_needed(&pass) ||
           spans_to_empty(arena, change).count > 0;
}

static Error *convert_rows(const Pass *pass, Arena *arena, const Batch **rows)
{
    size_t count = LAST(pass->values) ? pass->values.count : pass->values.count - 1;
    Batch *converted = batch_of_unset_columns(arena, count, (*rows)->row_count);
    for (size_t i = 0; i < count; i++)
        TRY(evaluate(&(Evaluator){.arena = arena, .context = pass->evaluation},
                     pass->values.items[i], *rows, &converted->columns[i]));
    TRY(rows_generate(arena, pass->table, converted));
    *rows = converted;
    return LAST(pass->values) ? NULL
                              : table_add_hidden_keys(pass->transaction, arena, pass->table, rows);
}

static Error *report_null(Arena *arena, const TableDescriptor *table, const char *column)
{
    Violation violation = violation_in(table, NULL);
    violation.column = column;
    return error_with_violation(arena, violation,
                                error_new(arena, SQLSTATE_NOT_NULL_VIOLATION,
                                          "column \"%s\" of relation \"%s\" contains null values",
                                          column, table->name));
}

static Error *check_nulls(const Pass *pass, Arena *arena, const Batch *rows)
{
    for (size_t row = 0; row < rows->row_count; row++)
        EACH(column, pass->unproven_columns)
            if (rows->columns[*column].nulls[row])
                return report_null(arena, pass->table, pass->table->columns.items[*column].name);
    return NULL;
}

/* ROW-12 */
Error *fill_index(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                  const IndexDescriptor *index, KeyValueList entries)
{
    if (entries.count == 0)
        return NULL;
    if (!index->is_unique)
        return transaction_put(transaction, arena, entries);
    size_t conflict = 0;
    Error *error = transaction_insert(transaction, arena, entries, &conflict);
    if (!error_is(error, SQLSTATE_UNIQUE_VIOLATION))
        return error;
    return error_with_violation(arena, violation_in(table, index->name),
                                error_new(arena, SQLSTATE_UNIQUE_VIOLATION,
                                          "could not create unique index \"%s\"", index->name));
}

/* DDL-12. The scan does not see what this statement writes. */
static Error *pass_over_page(void *context, Arena *arena, const RowPage *page)
{
    const Pass *pass = context;
    const Batch *rows = page->rows;
    KeyValueList entries = {0};
    if (pass->values.count > 0)
        TRY(convert_rows(pass, arena, &rows));
    TRY(check_nulls(pass, arena, rows));
    if (pass->rewrites_in_place) {
        TRY(entries_of_rows(arena, pass->table, table_primary_index(pass->table), rows, &entries));
        TRY(transaction_put(pass->transaction, arena, entries));
    }
    EACH(index, pass->new_indexes) {
        TRY(entries_of_rows(arena, pass->table, index, rows, &entries));
        TRY(backlog_add(pass->backlog, arena, entries));
    }
    BacklogSize held = backlog_size(pass->backlog);
    return transaction_check_room(pass->transaction, arena, held.count, held.bytes);
}

static Error *fill_new_indexes(void *context, Arena *scratch, KeyValueList entries)
{
    const Pass *pass = context;
    EACH(index, pass->new_indexes)
        TRY(fill_index(pass->transaction, scratch, pass->table, index,
                       entries_in_index(scratch, pass->table, index, entries)));
    return NULL;
}

/* BUILD-7 */
static Error *run_pass(Pass *pass, ChangeContext context, Arena *arena, const TableDescriptor *old)
{
    Arena *held = arena_create_child(arena);
    pass->transaction = context.transaction;
    pass->evaluation = context.evaluation;
    pass->backlog = backlog_create(context.runtime, held, context.memory);
    TRY(visit_rows(pass->transaction, arena, old, pass_over_page, pass));
    TRY(backlog_drain(pass->backlog, arena, fill_new_indexes, pass));
    arena_destroy(held);
    return NULL;
}

/* A constraint that a table's rows are checked against. */
typedef struct Proof {
    const TableDescriptor *table;
    const Constraint *constraint;
    const EvaluationContext *evaluation;
    Reference reference; /* of a foreign key */
} Proof;

static Error *prove_page(void *context, Arena *arena, const RowPage *page)
{
    const Proof *proof = context;
    size_t breach = 0;
    if (proof->constraint->kind == CONSTRAINT_FOREIGN_KEY)
        return reference_check_children(&proof->reference, arena, page->rows);
    TRY(rows_find_breach(arena, proof->evaluation, proof->constraint, page->rows, &breach));
    if (breach == page->rows->row_count)
        return NULL;
    return error_with_violation(
        arena, violation_in(proof->table, proof->constraint->name),
        error_new(arena, SQLSTATE_CHECK_VIOLATION,
                  "check constraint \"%s\" of relation \"%s\" is violated by some row",
                  proof->constraint->name, proof->table->name));
}

/* DDL-16 */
Error *schema_prove(Catalog *catalog, Transaction *transaction, const EvaluationContext *evaluation,
                    Arena *arena, const TableDescriptor *table, const Constraint *constraint)
{
    Proof proof = {table, constraint, .evaluation = evaluation};
    transaction_next_statement(transaction);
    if (constraint->kind == CONSTRAINT_FOREIGN_KEY) {
        const Object *parent = NULL;
        Lookup *lookup = lookup_create(arena, catalog_resolver(catalog, transaction, arena), NULL);
        TRY(lookup_reference(lookup, constraint->referenced_table, &parent));
        proof.reference =
            reference_of(transaction, evaluation, arena, table, constraint, parent->table);
    }
    return visit_rows(transaction, arena, table, prove_page, &proof);
}

/* The descriptors go first, so that two changes of one table queue there before any long work. */
Error *schema_apply(ChangeContext context, Arena *arena, CatalogChangeList changes)
{
    Transaction *transaction = context.transaction;
    TRY(catalog_store(context.catalog, transaction, arena, changes));
    transaction_next_statement(transaction); /* a new column may draw on a new sequence */
    EACH(change, changes) {
        Pass pass = plan_pass(arena, change);
        if (pass_is_needed(&pass))
            TRY(run_pass(&pass, context, arena, change->before->table));
        SpanList spans = spans_to_empty(arena, change);
        EACH(span, spans)
            TRY(transaction_delete_span(transaction, arena, *span));
    }
    EACH(change, changes) {
        EACH(name, change->unproven)
            TRY(schema_prove(context.catalog, transaction, context.evaluation, arena,
                             change->after->table,
                             table_find_constraint(change->after->table, *name)));
    }
    return NULL;
}
