/*
 * The relations that bring equal rows together. Which of them stands for the rest is a choice
 * (MODEL-8). A row that is not sure keeps to itself, so that a later filter can still drop it.
 */
#include "harness/model/aggregate.h"

static Runs group_by(Trial *trial, Rows rows, IndexList keys, Rows *aside)
{
    return rows_sort(trial, rows_sift(trial, rows, keys, aside), ordering_of_columns(trial, keys));
}

static Row any_one(Trial *trial, Rows rows, size_t width)
{
    return rows_choose(trial, rows, width, 1).items[0];
}

static Row keys_of_group(Trial *trial, Rows group, IndexList keys)
{
    Rows spellings = {0};
    if (keys.count == 0)
        return (Row){0};
    EACH(row, group)
        rows_add(trial, &spellings, row_narrowed(trial, *row, keys));
    return any_one(trial, spellings, keys.count);
}

static Rows aggregate_groups(Trial *trial, const Relation *relation, Rows input)
{
    IndexList keys = positions_in(trial, relation->input, relation->keys);
    size_t count = relation->aggregates.count;
    Rows aside = {0};
    Runs groups = group_by(trial, input, keys, &aside);
    if (keys.count == 0 && groups.count == 0)
        APPEND(trial->arena, &groups, {0});

    Cell *failure = keys.count == 0 ? rows_doubt(aside) : NULL;
    Rows rows = {0};
    EACH(group, groups) {
        Row results = row_filled(trial, count, NULL);
        for (size_t i = 0; i < count; i++) {
            Cell *result = meaning_of_aggregate(trial, relation->input,
                                                &relation->aggregates.items[i], *group, false);
            results.cells[i] = failure ? failure : result;
        }
        Row group_keys = keys_of_group(trial, *group, keys);
        rows_add(trial, &rows, row_joined(trial, group_keys, keys.count, results, count));
    }
    for (size_t i = 0; keys.count > 0 && i < aside.count; i++) {
        Row row = row_narrowed(trial, aside.items[i], keys);
        rows_add(trial, &rows,
                 row_joined(trial, row, keys.count, row_filled(trial, count, row.doubt), count));
    }
    return rows;
}

Rows meaning_of_group(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    Rows input = meaning_of_relation(environment, relation->input);
    Rows rows = aggregate_groups(trial, relation, input);
    if (!trial->keeps_ghosts)
        return rows;

    /* MODEL-14: a plan may also aggregate first and filter afterwards. */
    Rows unfiltered = {0};
    EACH(row, input) {
        bool is_whole = true;
        for (size_t i = 0; i < relation->input->columns.count; i++)
            is_whole &= row->cells[i] != &absent_cell;
        if (is_whole)
            rows_add(trial, &unfiltered, (Row){.cells = row->cells});
    }
    Rows ghosts = aggregate_groups(trial, relation, unfiltered);
    EACH(ghost, ghosts)
        rows_add(trial, &rows, row_doubted(*ghost, &absent_cell));
    return rows;
}

Rows meaning_of_distinct_on(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    Ordering ordering = ordering_in(trial, relation->input, relation->ordering);
    Rows rows = {0};
    Rows sortable = rows_sift(trial, meaning_of_relation(environment, relation->input),
                              columns_of_ordering(trial, ordering), &rows);
    Runs groups =
        group_by(trial, sortable, positions_in(trial, relation->input, relation->keys), &rows);
    EACH(group, groups) {
        Rows first = rows_sort(trial, *group, ordering).items[0];
        rows_add(trial, &rows, any_one(trial, first, relation->columns.count));
    }
    return rows;
}

static Rows distinct(Trial *trial, Rows input, size_t width)
{
    Rows rows = {0};
    Runs groups = group_by(trial, input, columns_up_to(trial, width), &rows);
    EACH(group, groups)
        rows_add(trial, &rows, any_one(trial, *group, width));
    return rows;
}

static bool may_be_equal(Trial *trial, Row left, Row right, size_t width)
{
    trial_spend(trial, 1);
    for (size_t i = 0; i < width; i++)
        if (!cell_obstacle(left.cells[i], right.cells[i]) &&
            cell_compare(left.cells[i], right.cells[i]) != 0)
            return false;
    return true;
}

/* The first of the rows that may be equal to this one and is no ghost, or NULL. */
static const Row *find_equal(Trial *trial, Rows rows, Row row, size_t width)
{
    EACH(other, rows)
        if (!row_is_ghost(*other) && may_be_equal(trial, *other, row, width))
            return other;
    return NULL;
}

/* QUERY-1: how often a row comes that the two sides have so many times. */
static size_t multiplicity(const Relation *relation, size_t left, size_t right)
{
    if (relation->set_operator == SET_INTERSECT)
        return relation->is_all ? MIN(left, right) : right > 0;
    return relation->is_all ? left - MIN(left, right) : right == 0;
}

/* MODEL-8: an engine that counts equal rows shows one of them so many times. */
static Rows copies_among(Trial *trial, Rows spellings, size_t width, size_t count)
{
    if (count < 2 || rows_are_identical(trial, spellings, width) || trial_choose(trial, 2) == 0)
        return count == spellings.count ? spellings : rows_choose(trial, spellings, width, count);
    Row one = any_one(trial, spellings, width);
    Rows copies = {0};
    while (copies.count < count)
        rows_add(trial, &copies, one);
    return copies;
}

static Rows intersect_or_except(Trial *trial, const Relation *relation, Rows left, Rows right)
{
    size_t width = relation->columns.count;
    IndexList columns = columns_up_to(trial, width);
    Ordering ordering = ordering_of_columns(trial, columns);
    bool intersects = relation->set_operator == SET_INTERSECT;
    Rows left_aside = {0};
    Rows right_aside = {0};
    Runs left_groups = group_by(trial, left, columns, &left_aside);
    Runs right_groups = group_by(trial, right, columns, &right_aside);

    Rows rows = {0};
    EACH(group, left_groups) {
        const Rows *others = runs_find(trial, right_groups, ordering, group->items[0]);
        const Row *doubtful = find_equal(trial, right_aside, group->items[0], width);
        Rows spellings = LIST_COPY(trial->arena, *group);
        if (intersects && others)
            rows_add_all(trial, &spellings, *others);
        size_t count = multiplicity(relation, group->count, others ? others->count : 0);
        rows_add_all(trial, &rows, copies_among(trial, spellings, width, count));
        if (doubtful || trial->keeps_ghosts)
            rows_add(trial, &rows,
                     row_doubted(group->items[0], doubtful ? doubtful->doubt : &absent_cell));
    }
    EACH(row, left_aside)
        if (!intersects || row_is_ghost(*row) || find_equal(trial, right, *row, width))
            rows_add(trial, &rows, *row);
    for (size_t i = 0; trial->keeps_ghosts && i < right.count; i++) /* a filter may meet them too */
        rows_add(trial, &rows, row_doubted(right.items[i], &absent_cell));
    return rows;
}

Rows meaning_of_set_operation(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    Rows rows = {0};
    EACH(branch, relation->branches) {
        Rows more = meaning_of_relation(environment, *branch);
        if (relation->set_operator == SET_UNION || branch == relation->branches.items)
            rows_add_all(trial, &rows, more);
        else
            rows = intersect_or_except(trial, relation, rows, more);
    }
    if (relation->set_operator == SET_UNION && !relation->is_all)
        return distinct(trial, rows, relation->columns.count);
    return rows;
}

/* QUERY-13 */
Rows meaning_of_recursion(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    size_t width = relation->columns.count;
    WorkTable work = {.id = relation->work_table, .enclosing = environment->work_table};
    Environment inner = *environment;
    inner.work_table = &work;

    Rows rows = {0};
    Rows aside = {0};
    for (Rows round = meaning_of_relation(environment, relation->input);;
         round = meaning_of_subquery(&inner, relation->expressions.items[0])) {
        round = relation->is_all ? round : distinct(trial, round, width);
        round = rows_sift(trial, round, (IndexList){0}, &aside);
        work.rows = (Rows){0};
        EACH(row, round)
            if (relation->is_all || !find_equal(trial, rows, *row, width))
                rows_add(trial, &work.rows, *row);
        if (work.rows.count == 0)
            break;
        rows_add_all(trial, &rows, work.rows);
    }
    rows_add_all(trial, &rows, aside);
    return rows;
}
