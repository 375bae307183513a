#include "dist/exec/post_process.h"

#include "dist/exec/columns.h"
#include "dist/exec/spec_check.h"
#include "sql/expr/function_session.h"

static Error *prepare_renders(Processor *processor, const PostProcessSpec *spec)
{
    Arena *arena = processor->plan_arena;
    PostProcess *post = &processor->post;
    post->has_renders = true;
    post->types = (TypeIdList){0};
    for (size_t i = 0; i < spec->n_renders; i++) {
        const Expr *render = NULL;
        TRY(check_expression(processor, spec->renders[i], processor->core_types, &render));
        APPEND(arena, &post->renders, render);
        APPEND(arena, &post->types, render->type.id);
        post->used_columns = bitset_union(arena, post->used_columns, expr_columns(arena, render));
    }
    return NULL;
}

Error *post_process_prepare(Processor *processor, const PostProcessSpec *spec)
{
    PostProcess *post = &processor->post;
    *post = (PostProcess){.end = ALL_ROWS, .types = processor->core_types};
    if (!spec)
        return NULL;
    if ((spec->limit > 0 && !spec->has_limit) || (spec->n_renders > 0 && !spec->has_renders))
        return bad_spec(processor, "a limit or renders are given without their flag");

    post->offset = spec->has_limit && spec->limit == 0 ? 0 : spec->offset; /* EXEC-5 */
    if (spec->has_limit && spec->limit < ALL_ROWS - post->offset)
        post->end = post->offset + spec->limit;
    TRY(check_condition(processor, spec->filter, processor->core_types, &post->filter));
    if (spec->has_renders)
        TRY(prepare_renders(processor, spec));
    /* SEQUENCE-3: a batch is evaluated by columns, and these calls must go by rows. */
    if (exprs_share_sequence(processor->plan_arena, post->renders) ||
        (expr_needs_session(post->filter) && post->filter->volatility == VOLATILE))
        processor->batch_rows = 1;
    return NULL;
}

bool post_process_is_satisfied(const Processor *processor)
{
    return processor->run.passed_rows >= processor->post.end;
}

IndexList post_process_columns_needed(const Processor *processor, Arena *arena)
{
    const PostProcess *post = &processor->post;
    Bitset filtered = post->filter ? expr_columns(arena, post->filter) : (Bitset){0};
    IndexList needed = {0};
    for (uint32_t column = 0; column < processor->core_types.count; column++) {
        if (!post->has_renders || bitset_contains(post->used_columns, column) ||
            bitset_contains(filtered, column))
            APPEND(arena, &needed, column);
    }
    return needed;
}

uint64_t post_process_rows_needed(const PostProcess *post)
{
    return post->filter ? ALL_ROWS : post->end;
}

typedef struct Window {
    size_t first;
    size_t count;
} Window;

/* Counts the next rows that passed the filter, and says which the offset and the limit keep. */
static Window advance_window(Processor *processor, size_t row_count)
{
    const PostProcess *post = &processor->post;
    uint64_t before = processor->run.passed_rows;
    processor->run.passed_rows += row_count;
    size_t first = MIN(post->offset - MIN(post->offset, before), row_count);
    size_t end = MIN(post->end - before, row_count);
    return (Window){first, end - first};
}

static const Batch *gather_used(const Processor *processor, const Batch *rows, Selection selection)
{
    Arena *arena = processor->output_arena;
    if (!processor->post.has_renders)
        return batch_gather(arena, rows, selection);

    Batch *used = batch_of_fillers(arena, rows->column_count, selection.count);
    EACH_BIT(column, processor->post.used_columns)
        used->columns[column] = vector_gather(arena, &rows->columns[column], selection);
    return used;
}

static Error *render(const Evaluator *evaluator, ExprList renders, const Batch *rows,
                     const Batch **output)
{
    Batch *rendered = batch_of_unset_columns(evaluator->arena, renders.count, rows->row_count);
    for (size_t i = 0; i < renders.count; i++) {
        const Expr *expr = renders.items[i];
        if (expr->kind == EXPR_COLUMN)
            rendered->columns[i] = rows->columns[expr->index];
        else
            TRY(evaluate(evaluator, expr, rows, &rendered->columns[i]));
    }
    *output = rendered;
    return NULL;
}

/* EXEC-3, EXEC-4 */
Error *post_process_apply(Processor *processor, const Batch *rows, const Batch **output)
{
    const PostProcess *post = &processor->post;
    Evaluator evaluator = processor_evaluator(processor, processor->output_arena);
    Selection passed = {.count = rows->row_count};
    if (post->filter)
        TRY(evaluate_filter(&evaluator, post->filter, rows, &passed));

    Window kept = advance_window(processor, passed.count);
    if (kept.count == 0)
        return NULL;
    if (passed.count < rows->row_count)
        rows = gather_used(processor, rows, (Selection){passed.rows + kept.first, kept.count});
    else if (kept.count < rows->row_count)
        rows = batch_slice(evaluator.arena, rows, kept.first, kept.count);

    if (post->has_renders)
        return render(&evaluator, post->renders, rows, output);
    *output = rows;
    return NULL;
}
