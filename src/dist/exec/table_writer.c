/* Writes the rows of its input to a table, and passes on those that it has written. */
#include "dist/exec/arbiter.h"
#include "dist/exec/columns.h"
#include "dist/exec/deletion.h"
#include "dist/exec/insertion.h"
#include "dist/exec/sieve.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/table_write.h"
#include "runtime/fault.h"
#include "sql/catalog/row_format.h"

#define KIND(kind) TABLE_WRITER_SPEC__KIND__##kind

typedef struct WriterPlan {
    const TableWriterSpec *spec;
    TableDescriptor *table;
    IndexList old_row;       /* columns of the input */
    IndexList old_positions; /* for each of those, its place in the table */
    IndexList new_row;
    IndexList primary_key; /* of the old row, in the input */
    IndexList proposed_row;
    IndexList conditions;
    IndexList arbiters;
} WriterPlan;

typedef struct WriterState {
    Sieve *sieve; /* if rows may repeat */
    Insertion *insertion;
    TableUpdate *update;
    Deletion *deletion;
    Arbiter *arbiter;
    MemoryAccount *account;
} WriterState;

static IndexList first_positions(Arena *arena, size_t count)
{
    IndexList positions = {0};
    for (uint32_t i = 0; i < count; i++)
        APPEND(arena, &positions, i);
    return positions;
}

/* `columns` of the input must be the table's, at `positions`. */
static Error *check_row(const Processor *processor, uint32_t *columns, size_t count,
                        IndexList positions, IndexList *row)
{
    const TableDescriptor *table = ((const WriterPlan *)processor->plan)->table;
    TypeIdList types = processor->core_types;
    TRY(check_columns(processor, columns, count, types, row));
    bool fits = count == positions.count;
    for (size_t i = 0; fits && i < count; i++)
        fits = types.items[columns[i]] == table->columns.items[positions.items[i]].type.id;
    if (!fits)
        return bad_spec(processor, "its input does not have the columns of \"%s\"", table->name);
    return NULL;
}

static Error *check_rows(const Processor *processor, WriterPlan *plan)
{
    Arena *arena = processor->plan_arena;
    const TableWriterSpec *spec = plan->spec;
    IndexList visible = first_positions(arena, table_visible_column_count(plan->table));
    IndexList all = first_positions(arena, plan->table->columns.count);
    IndexList new_positions = {0};
    IndexList proposed_positions = {0};
    if (spec->kind == KIND(INSERT) && !spec->may_repeat_rows) {
        new_positions = visible;
    } else if (spec->kind == KIND(UPDATE)) {
        new_positions = plan->old_positions = all;
    } else if (spec->kind == KIND(DELETE)) {
        plan->old_positions = table_key_columns(arena, plan->table);
    } else if (spec->kind == KIND(UPSERT) && !spec->may_repeat_rows && spec->n_arbiters == 1) {
        new_positions = proposed_positions = visible;
        plan->old_positions = all;
    } else {
        return bad_spec(processor, "it is of no known kind");
    }
    TRY(check_row(processor, spec->proposed_row, spec->n_proposed_row, proposed_positions,
                  &plan->proposed_row));
    TRY(check_row(processor, spec->old_row, spec->n_old_row, plan->old_positions, &plan->old_row));
    return check_row(processor, spec->new_row, spec->n_new_row, new_positions, &plan->new_row);
}

static Error *check_conflict_clause(const Processor *processor, WriterPlan *plan)
{
    const TableWriterSpec *spec = plan->spec;
    IndexDescriptorList indexes = plan->table->indexes;
    if (spec->n_arbiters > 0 && spec->kind != KIND(INSERT) && spec->kind != KIND(UPSERT))
        return bad_spec(processor, "only an insert has arbiters");
    plan->arbiters = (IndexList){.items = spec->arbiters, .count = spec->n_arbiters};
    EACH(arbiter, plan->arbiters) {
        if (*arbiter >= indexes.count || !indexes.items[*arbiter].is_unique ||
            (*arbiter == 0 && table_has_hidden_key(plan->table)))
            return bad_spec(processor, "an arbiter is not a unique index");
    }
    TRY(check_columns(processor, spec->conditions, spec->n_conditions, processor->core_types,
                      &plan->conditions));
    EACH(condition, plan->conditions) {
        if (processor->core_types.items[*condition] != TYPE_BOOLEAN)
            return bad_spec(processor, "a condition is not boolean");
    }
    return NULL;
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    WriterPlan *plan = processor->plan;
    const TableWriterSpec *spec = plan->spec = core->table_writer;
    processor->core_types = processor->inputs.items[0].types;
    if (!spec->table || table_from_spec(processor->plan_arena, spec->table, &plan->table))
        return bad_spec(processor, "its table is absent or malformed");
    TRY(check_rows(processor, plan));
    TRY(check_conflict_clause(processor, plan));
    for (size_t i = 0; i < plan->old_row.count; i++) {
        if (index_has_key_column(table_primary_index(plan->table), plan->old_positions.items[i]))
            APPEND(processor->plan_arena, &plan->primary_key, plan->old_row.items[i]);
    }
    return NULL;
}

static WriteContext context_of(const Processor *processor)
{
    const FlowContext *flow = processor->scope.flow;
    return (WriteContext){flow->transaction, flow->evaluation, .log = flow->writes};
}

static Error *start(Processor *processor)
{
    const WriterPlan *plan = processor->plan;
    WriterState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    state->account = processor_open_account(processor, arena);
    if (plan->spec->may_repeat_rows) /* WRITE-6 */
        state->sieve = sieve_create(
            processor, processor->scope.memory,
            (SieveOptions){processor->core_types, plan->primary_key, .what = "written-rows"});
    const FlowContext *flow = processor->scope.flow;
    if (plan->spec->kind == KIND(INSERT))
        state->insertion =
            insertion_start(context_of(processor), flow->runtime, processor->scope.memory,
                            flow->budget->settings, plan->table);
    if (plan->spec->kind == KIND(UPDATE) || plan->spec->kind == KIND(UPSERT))
        state->update =
            table_update_start(context_of(processor), flow->runtime, processor->scope.memory,
                               flow->budget->settings, plan->table);
    if (plan->spec->kind == KIND(DELETE))
        state->deletion = deletion_start(processor, context_of(processor), plan->table);
    if (plan->arbiters.count > 0)
        state->arbiter = arbiter_create(context_of(processor), arena, plan->table, plan->arbiters);
    return NULL;
}

static const Batch *old_rows_of(Arena *arena, const WriterPlan *plan, const Batch *rows)
{
    return batch_spread(arena, batch_project(arena, rows, plan->old_row), plan->old_positions,
                        plan->table->columns.count);
}

/* Leaves only the rows that are to be inserted, or that an upsert has written. */
static Error *settle_conflicts(Processor *processor, const Batch **rows)
{
    const WriterPlan *plan = processor->plan;
    const WriterState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    UpsertRows parts = {batch_project(arena, *rows, plan->proposed_row),
                        old_rows_of(arena, plan, *rows), batch_project(arena, *rows, plan->new_row),
                        batch_project(arena, *rows, plan->conditions)};
    IndexList kept = {0};
    TRY(plan->spec->kind == KIND(UPSERT)
            ? arbiter_upsert(state->arbiter, arena, state->update, parts, &kept)
            : arbiter_choose_new(state->arbiter, arena, parts.new, &kept));
    *rows = batch_gather(arena, *rows, (Selection){kept.items, kept.count});
    return NULL;
}

static Error *write_rows(Processor *processor, const Batch *rows)
{
    const WriterPlan *plan = processor->plan;
    const WriterState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    const Batch *new_rows = batch_project(arena, rows, plan->new_row);
    if (plan->spec->kind == KIND(INSERT))
        return insertion_add_rows(state->insertion, arena, new_rows, NULL);
    if (plan->spec->kind == KIND(UPDATE))
        return table_update_rows(state->update, old_rows_of(arena, plan, rows), new_rows);
    return deletion_add_rows(state->deletion, old_rows_of(arena, plan, rows));
}

static Error *finish(const WriterState *state, Arena *arena)
{
    if (state->insertion)
        return insertion_finish(state->insertion, arena);
    if (state->update)
        return table_update_finish(state->update);
    return state->deletion ? deletion_flush(state->deletion) : NULL;
}

/* EXEC-23 */
static Error *next(Processor *processor, const Batch **batch)
{
    const WriterPlan *plan = processor->plan;
    const WriterState *state = processor->run.state;
    TRY(account_require(state->account, arena_size(processor->run_arena),
                        "what a write keeps of its rows"));
    Error *unread =
        state->sieve ? sieve_next(state->sieve, batch) : processor_read(processor, 0, batch);
    if (unread && state->insertion)
        return insertion_break_off(state->insertion, processor->batch_arena, unread);
    TRY(unread);
    if (!*batch)
        return finish(state, processor->batch_arena);
    fault_delay(processor->scope.flow->runtime, "processor/slow-write");
    if (state->arbiter)
        TRY(settle_conflicts(processor, batch));
    return plan->spec->kind == KIND(UPSERT) ? NULL : write_rows(processor, *batch);
}

const Core table_writer_core = {
    .name = "table writer",
    .place = ONLY_IN_FLOWS,
    .input_count = 1,
    .plan_size = sizeof(WriterPlan),
    .state_size = sizeof(WriterState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
