#include "dist/plan/lookup_forms.h"

#include "sql/catalog/keys.h"
#include "sql/opt/estimate.h"

/* The column in which the reader gives that of its table at `position`; if need be, a new one. */
static ColumnId fetch_column(PhysicalPlan *plan, PlanNode *reader, uint32_t position)
{
    for (size_t i = 0; i < reader->fetched.count; i++) {
        if (reader->table_columns.items[i] == position)
            return reader->fetched.items[i];
    }
    ColumnId column = plan_new_column(plan, reader->table->columns.items[position].name,
                                      reader->table->columns.items[position].type);
    APPEND(plan->arena, &reader->table_columns, position);
    APPEND(plan->arena, &reader->fetched, column);
    return column;
}

static void show_columns(Arena *arena, PlanNode *join, ColumnList right)
{
    join->columns = LIST_COPY(arena, join->input->columns);
    for (size_t i = 0; join_traits[join->join].shows[RIGHT_SIDE] && i < right.count; i++)
        APPEND(arena, &join->columns, right.items[i]);
}

/* PLAN-92 */
const PlanNode *lookup_as_hash_join(PhysicalPlan *plan, const PlanNode *join)
{
    Arena *arena = plan->arena;
    PlanNode *scan = NEW(arena, PlanNode);
    *scan = (PlanNode){.kind = PLAN_SCAN,
                       .estimated_rows = estimate_table_rows(plan->query.memo, join->table),
                       .table = join->table,
                       .index = join->index,
                       .fetched = LIST_COPY(arena, join->fetched),
                       .table_columns = LIST_COPY(arena, join->table_columns)};
    PlanNode *hashed = NEW(arena, PlanNode);
    *hashed = (PlanNode){.kind = PLAN_HASH_JOIN,
                         .estimated_rows = join->estimated_rows,
                         .input = join->input,
                         .right = scan,
                         .condition = join->condition,
                         .join = join->join,
                         .keys = join->keys};
    for (size_t i = 0; i < join->keys.count; i++)
        APPEND(arena, &hashed->right_keys,
               fetch_column(plan, scan, join->index->keys.items[i].column));

    if (!index_holds_columns(scan->table, scan->index, scan->table_columns))
        scan->index = table_primary_index(scan->table);
    APPEND(arena, &scan->spans, index_span(arena, scan->table, scan->index));
    scan->columns = scan->fetched;
    show_columns(arena, hashed, scan->columns);
    return hashed;
}

/* PLAN-94 */
const PlanNode *lookup_in_two_steps(PhysicalPlan *plan, const PlanNode *join)
{
    Arena *arena = plan->arena;
    PlanNode *first = NEW(arena, PlanNode);
    *first = (PlanNode){.kind = PLAN_LOOKUP_JOIN,
                        .estimated_rows = MAX(join->estimated_rows, join->input->estimated_rows),
                        .input = join->input,
                        .table = join->table,
                        .index = join->index,
                        .join = JOIN_INNER,
                        .keys = join->keys};
    const IndexDescriptor *primary = table_primary_index(join->table);
    EACH(key, primary->keys)
        fetch_column(plan, first, key->column);
    show_columns(arena, first, first->fetched);

    PlanNode *second = arena_copy(arena, join, sizeof *join);
    second->input = first;
    second->index = primary;
    second->keys = first->fetched;
    show_columns(arena, second, second->fetched);
    return second;
}
