/* ORDER BY with LIMIT, OFFSET and FETCH FIRST (MODEL-7). */
#include "harness/model/meaning.h"

/* Whether the row would not be wanted even if it were there. */
static bool comes_too_late(Trial *trial, Row row, Ordering ordering, Row last, bool with_ties)
{
    if (row_obstacle(trial, row, columns_of_ordering(trial, ordering)))
        return false;
    int order = row_compare(trial, ordering, row, last);
    return with_ties ? order > 0 : order >= 0;
}

/* MODEL-13: a sort key that fails is not needed if those before it leave no ties. */
static Ordering needed_keys(Trial *trial, Rows rows, Ordering ordering)
{
    Rows sure = rows_sift(trial, rows, (IndexList){0}, &(Rows){0});
    for (Ordering prefix = {.items = ordering.items}; prefix.count < ordering.count;
         prefix.count++) {
        IndexList next = {.items = &ordering.items[prefix.count].column, .count = 1};
        if (rows_sift(trial, sure, next, &(Rows){0}).count < sure.count)
            return rows_sort(trial, sure, prefix).count == sure.count ? prefix : ordering;
    }
    return ordering;
}

static Excerpt excerpt_of(Trial *trial, Rows rows, Ordering ordering, uint64_t offset,
                          uint64_t limit, bool with_ties)
{
    Excerpt excerpt = {0};
    Rows aside = {0};
    if (limit == 0 || offset >= rows.count)
        return excerpt;
    ordering = needed_keys(trial, rows, ordering);
    Rows sure = rows_sift(trial, rows, columns_of_ordering(trial, ordering), &aside);
    excerpt.runs = rows_sort(trial, sure, ordering);
    excerpt.first = MIN(offset, sure.count);
    excerpt.end = MIN(offset + limit, sure.count);
    bool is_full = offset + limit <= sure.count;
    while (with_ties && excerpt.end < sure.count &&
           row_compare(trial, ordering, sure.items[excerpt.end - 1], sure.items[excerpt.end]) == 0)
        excerpt.end++;
    EACH(row, aside) {
        if (!row_is_ghost(*row) &&
            !(is_full &&
              comes_too_late(trial, *row, ordering, sure.items[excerpt.end - 1], with_ties)))
            excerpt.failure = row->doubt;
    }
    return excerpt;
}

Excerpt excerpt_of_all(Trial *trial, Rows rows, Ordering ordering)
{
    return excerpt_of(trial, rows, ordering, 0, NO_LIMIT, false);
}

/* A null leaves the count as it is. Returns the failure, or NULL. */
static Cell *compute_count(const Environment *environment, const Expr *expr,
                           const char *negative_sqlstate, int64_t *count)
{
    Trial *trial = environment->trial;
    Cell *cell = cell_consult(trial, meaning_of_expression(environment, expr));
    if (cell_has_no_value(cell) || cell_is_null(cell))
        return cell_obstacle(cell, NULL);
    if (cell->value.integer < 0)
        return cell_failed(trial, error_new(trial->arena, negative_sqlstate, "a negative count"));
    *count = cell->value.integer;
    return NULL;
}

static Excerpt excerpt_of_input(const Environment *environment, const Relation *relation,
                                Rows input)
{
    Trial *trial = environment->trial;
    int64_t offset = relation->offset;
    int64_t limit = relation->limit;
    if (relation->kind == RELATION_FETCH) {
        offset = 0;
        limit = NO_LIMIT;
        Cell *failure = compute_count(environment, relation->expressions.items[0],
                                      SQLSTATE_INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE, &offset);
        failure = cell_obstacle(failure,
                                compute_count(environment, relation->expressions.items[1],
                                              SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE, &limit));
        if (failure)
            return (Excerpt){.failure = failure};
    }
    return excerpt_of(trial, input, ordering_in(trial, relation->input, relation->ordering),
                      (uint64_t)offset, (uint64_t)limit, relation->keys.count > 0);
}

Excerpt excerpt_of_limit(const Environment *environment, const Relation *relation)
{
    return excerpt_of_input(environment, relation,
                            meaning_of_relation(environment, relation->input));
}

size_t excerpt_share(const Excerpt *excerpt, size_t start, Rows run)
{
    size_t from = MAX(start, excerpt->first);
    size_t to = MIN(start + run.count, excerpt->end);
    return to > from ? to - from : 0;
}

Rows meaning_of_limit(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    size_t width = relation->columns.count;
    Rows input = meaning_of_relation(environment, relation->input);
    if (relation->kind == RELATION_LIMIT && relation->offset == 0 && relation->limit == NO_LIMIT)
        return input; /* a bag has no order */
    Excerpt excerpt = excerpt_of_input(environment, relation, input);
    Rows rows = {0};
    if (excerpt.failure) {
        rows_add(trial, &rows,
                 row_doubted(row_filled(trial, width, excerpt.failure), excerpt.failure));
        return rows;
    }
    size_t start = 0;
    EACH(run, excerpt.runs) {
        size_t share = excerpt_share(&excerpt, start, *run);
        rows_add_all(trial, &rows,
                     share == run->count ? *run : rows_choose(trial, *run, width, share));
        start += run->count;
    }

    /* MODEL-14: a plan may do without a limit that cuts nothing off. */
    Rows ghosts = {0};
    EACH(row, input)
        if (row_is_ghost(*row))
            rows_add(trial, &ghosts, *row);
    if (rows.count + ghosts.count == input.count)
        rows_add_all(trial, &rows, ghosts);
    return rows;
}
