/* COPY FROM is an INSERT of literals. The engine's reader cuts the input: PostgreSQL checks that.
 */
#include "harness/model/meaning.h"
#include "harness/model/state.h"
#include "server/session/copy_reader.h"

static Error *supply_all(void *rest, Arena *arena, Bytes *piece)
{
    (void)arena;
    *piece = *(Bytes *)rest;
    *(Bytes *)rest = (Bytes){0};
    return NULL;
}

static Error *read_rows(const Step *step, const BoundCopy *copy, bool is_later, ExprRows *rows)
{
    Arena *arena = step->arena;
    const TableDescriptor *table = copy->table;
    Bytes rest = step->copy_input;
    EvaluationContext context = context_at_any_time(&step->session->settings.conventions, is_later);
    CopyReader reader = {{step->statement->copy, supply_all, &rest, .held = {.arena = arena}},
                         copy,
                         .evaluation = &context};
    RowFeed feed = copy_reader_feed(arena, &reader);
    Value *values = NEW_ARRAY(arena, Value, feed.targets.count);
    for (;;) {
        RowOrigin origin = {0};
        TRY(feed.read(feed.context, arena, values, &origin));
        if (origin.line == 0)
            return NULL;
        size_t width = table_visible_column_count(table);
        ExprList row = {NEW_ARRAY(arena, const Expr *, width), .count = width};
        for (size_t i = 0; i < width; i++)
            row.items[i] = column_default(arena, &table->columns.items[i]);
        for (size_t i = 0; i < feed.targets.count; i++)
            row.items[feed.targets.items[i]] =
                expr_constant(arena, copy->fields.items[i].column->type, values[i]);
        APPEND(arena, rows, row);
    }
}

static bool are_same(ExprRows left, ExprRows right)
{
    for (size_t row = 0; row < left.count && left.count == right.count; row++)
        for (size_t i = 0; i < left.items[row].count; i++)
            if (!expr_equal(left.items[row].items[i], right.items[row].items[i]))
                return false;
    return left.count == right.count;
}

/* COPY-18 */
Ruling step_copy_from(Step *step, const BoundStatement *bound)
{
    ExprRows now = {0};
    ExprRows later = {0};
    bool is_known = !step->observed.error && !read_rows(step, bound->copy, false, &now) &&
                    !read_rows(step, bound->copy, true, &later) && are_same(now, later);
    if (!is_known && !step->reason)
        step->reason = REASON_UNMODELLED;
    return step_insert(step, bound->targets.items[0], is_known ? &now : NULL, bound->copy->filter);
}
