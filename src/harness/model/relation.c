/* The relations that take their input one row at a time. */
#include "harness/model/meaning.h"
#include "sql/expr/set_function.h"

Rows rows_of_table(Trial *trial, const Database *database, ObjectId table)
{
    const DatabaseEntry *entry = database_entry(database, table);
    if (entry->is_open)
        trial_give_up(trial, REASON_TABLE);
    return entry->rows;
}

static Rows meaning_of_scan(const Environment *environment, const Relation *scan)
{
    return rows_of_table(environment->trial, environment->trial->before, scan->table->id);
}

static Row row_of_expressions(const Environment *environment, ExprList expressions)
{
    Row row = row_filled(environment->trial, expressions.count, NULL);
    for (size_t i = 0; i < expressions.count; i++)
        row.cells[i] = meaning_of_expression(environment, expressions.items[i]);
    return row;
}

static Rows meaning_of_values(const Environment *environment, const Relation *values)
{
    Rows rows = {0};
    EACH(expressions, values->rows)
        rows_add(environment->trial, &rows, row_of_expressions(environment, *expressions));
    return rows;
}

static Rows meaning_of_project(const Environment *environment, const Relation *project)
{
    Rows input = meaning_of_relation(environment, project->input);
    Rows rows = {0};
    EACH(row, input) {
        environment_enter(environment, project->input->columns, *row);
        rows_add(environment->trial, &rows,
                 row_doubted(row_of_expressions(environment, project->expressions), row->doubt));
    }
    return rows;
}

/* What the current row's meeting the condition does to it: NULL, a doubt, or `absent_cell`. */
static Cell *doubt_under(const Environment *environment, const Expr *condition)
{
    Cell *truth = meaning_of_condition(environment, condition);
    return cell_is_truth(truth, false) ? &absent_cell : cell_obstacle(truth, NULL);
}

static bool is_kept(const Trial *trial, const Cell *doubt)
{
    return doubt != &absent_cell || trial->keeps_ghosts;
}

static Rows meaning_of_filter(const Environment *environment, const Relation *filter)
{
    Rows input = meaning_of_relation(environment, filter->input);
    Rows rows = {0};
    EACH(row, input) {
        environment_enter(environment, filter->input->columns, *row);
        Cell *doubt = doubt_under(environment, filter->condition);
        if (is_kept(environment->trial, doubt))
            rows_add(environment->trial, &rows, row_doubted(*row, doubt));
    }
    return rows;
}

/* What is known of whether a row of a join's input has a match. */
typedef struct Matching {
    bool is_matched;
    size_t doubtful_count;
    size_t doubtful_pair; /* the position of the last, among the join's rows */
} Matching;

/* Of the pair that was last added to the rows. */
static void note_pair(Matching *matching, Rows rows)
{
    matching->is_matched |= !LAST(rows).doubt;
    if (LAST(rows).doubt && !row_is_ghost(LAST(rows))) {
        matching->doubtful_count++;
        matching->doubtful_pair = rows.count - 1;
    }
}

typedef struct Join {
    const Environment *environment;
    const Relation *relation;
    ColumnList columns[SIDE_COUNT];
    Rows rows;
} Join;

static Row pair_up(const Join *join, Row left, Row right)
{
    return row_joined(join->environment->trial, left, join->columns[LEFT_SIDE].count, right,
                      join->columns[RIGHT_SIDE].count);
}

static void pad_if_unmatched(Join *join, JoinSide side, Row row, Matching matching)
{
    Trial *trial = join->environment->trial;
    JoinKind kind = join->relation->join;
    if (matching.is_matched ||
        (kind != JOIN_FULL && kind != (side == LEFT_SIDE ? JOIN_LEFT : JOIN_RIGHT)))
        return;
    Row *pair = matching.doubtful_count > 0 ? &join->rows.items[matching.doubtful_pair] : NULL;

    /* MODEL-13: with one doubtful match the row comes once either way, and a plan may know that. */
    bool is_sure = matching.doubtful_count == 1 && kind != JOIN_FULL && !row.doubt &&
                   trial_choose(trial, 2) == 1;
    Row padding = row_filled(trial, join->columns[!side].count, is_sure ? pair->doubt : &null_cell);
    Row padded = side == LEFT_SIDE ? pair_up(join, row, padding) : pair_up(join, padding, row);
    if (is_sure)
        *pair = padded;
    else
        rows_add(trial, &join->rows, row_doubted(padded, pair ? pair->doubt : NULL));
}

static void join_row(Join *join, Row left, Rows right, Matching *right_matchings)
{
    const Environment *environment = join->environment;
    Matching matching = {0};
    for (size_t i = 0; i < right.count; i++) {
        environment_enter(environment, join->columns[RIGHT_SIDE], right.items[i]);
        Cell *doubt = doubt_under(environment, join->relation->condition);
        if (!is_kept(environment->trial, doubt))
            continue;
        Row pair = row_doubted(pair_up(join, left, right.items[i]), doubt);
        rows_add(environment->trial, &join->rows, pair);
        note_pair(&matching, join->rows);
        if (right_matchings)
            note_pair(&right_matchings[i], join->rows);
    }
    pad_if_unmatched(join, LEFT_SIDE, left, matching);
}

static Rows meaning_of_join(const Environment *environment, const Relation *relation)
{
    Join join = {environment, relation,
                 .columns = {relation->input->columns, relation->right->columns}};
    Rows left = meaning_of_relation(environment, relation->input);
    Rows right = meaning_of_relation(environment, relation->right);
    Matching *matchings = NEW_ARRAY(environment->trial->arena, Matching, right.count);
    EACH(row, left) {
        environment_enter(environment, join.columns[LEFT_SIDE], *row);
        join_row(&join, *row, right, matchings);
    }
    for (size_t i = 0; i < right.count; i++)
        pad_if_unmatched(&join, RIGHT_SIDE, right.items[i], matchings[i]);
    return join.rows;
}

static Rows meaning_of_lateral(const Environment *environment, const Relation *relation)
{
    ColumnList own = relation->input->columns;
    ColumnList added = {.items = relation->columns.items + own.count,
                        .count = relation->columns.count - own.count};
    Join join = {environment, relation, .columns = {own, added}};
    Rows left = meaning_of_relation(environment, relation->input);
    EACH(row, left) {
        environment_enter(environment, own, *row);
        join_row(&join, *row, meaning_of_subquery(environment, relation->expressions.items[0]),
                 NULL);
    }
    return join.rows;
}

/* Starts a generator for each call on the current row. Returns the failure of an argument. */
static Cell *start_calls(const Environment *environment, SetCallList calls, Generator *generators)
{
    const ColumnInfo *columns = environment->trial->statement->query.columns.items;
    Generator *generator = generators;
    EACH(call, calls) {
        *generator = (Generator){.function = &set_functions[call->function],
                                 .type = columns[call->result].type.id};
        for (size_t i = 0; i < call->arguments.count; i++) {
            Cell *argument =
                cell_consult(environment->trial, environment->columns[call->arguments.items[i]]);
            if (cell_has_no_value(argument))
                return argument;
            generator->arguments[i] = argument->value;
        }
        generator_restart(generator++);
    }
    return NULL;
}

/* The next value of each call, or a doubt. False once all have ended. */
static bool step_calls(Trial *trial, Generator *generators, size_t count, Row *values)
{
    EvaluationContext context = context_at_any_time(trial->conventions, false);
    Evaluator evaluator = {.arena = trial->arena, .context = &context};
    bool goes_on = false;
    *values = row_filled(trial, count, NULL);
    for (size_t i = 0; i < count; i++) {
        Value value = {0};
        const Error *error = generator_next(&evaluator, &generators[i], &value);
        values->cells[i] = cell_or_failure(trial, generators[i].type, &value, error);
        generators[i].has_ended |= error != NULL;
        *values = row_doubted(*values, values->cells[i]);
        goes_on |= error || !(generators[i].has_ended || generators[i].function->is_endless);
    }
    return goes_on;
}

static Rows meaning_of_project_set(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    size_t width = relation->input->columns.count;
    size_t count = relation->set_calls.count;
    Generator *generators = NEW_ARRAY(trial->arena, Generator, count);
    Rows input = meaning_of_relation(environment, relation->input);
    Rows rows = {0};
    EACH(row, input) {
        environment_enter(environment, relation->input->columns, *row);
        Cell *failure = start_calls(environment, relation->set_calls, generators);
        Row values = row_doubted(row_filled(trial, count, failure), failure);
        if (failure)
            rows_add(trial, &rows, row_joined(trial, *row, width, values, count));
        while (!values.doubt && step_calls(trial, generators, count, &values))
            rows_add(trial, &rows, row_joined(trial, *row, width, values, count));
        if (trial->keeps_ghosts) { /* MODEL-14: a filter may meet a row whose calls give nothing */
            values = row_doubted(row_filled(trial, count, &absent_cell), &absent_cell);
            rows_add(trial, &rows, row_joined(trial, *row, width, values, count));
        }
    }
    return rows;
}

static Rows meaning_of_work_table(const Environment *environment, const Relation *relation)
{
    const WorkTable *table = environment->work_table;
    while (table->id != relation->work_table)
        table = table->enclosing;
    return table->rows;
}

static Meaning *const meanings[] = {
    [RELATION_SCAN] = meaning_of_scan,
    [RELATION_VALUES] = meaning_of_values,
    [RELATION_FILTER] = meaning_of_filter,
    [RELATION_PROJECT] = meaning_of_project,
    [RELATION_JOIN] = meaning_of_join,
    [RELATION_GROUP] = meaning_of_group,
    [RELATION_WINDOW] = meaning_of_window,
    [RELATION_LIMIT] = meaning_of_limit,
    [RELATION_WRITE] = meaning_of_write,
    [RELATION_SET_OPERATION] = meaning_of_set_operation,
    [RELATION_DISTINCT_ON] = meaning_of_distinct_on,
    [RELATION_FETCH] = meaning_of_limit,
    [RELATION_PROJECT_SET] = meaning_of_project_set,
    [RELATION_LATERAL] = meaning_of_lateral,
    [RELATION_RECURSION] = meaning_of_recursion,
    [RELATION_WORK_TABLE] = meaning_of_work_table,
};

/* MODEL-14: with a ghost in every input, constants are evaluated even where there is no row. */
Rows meaning_of_relation(const Environment *environment, const Relation *relation)
{
    Trial *trial = environment->trial;
    ASSERT(relation->kind < COUNT_OF(meanings) && meanings[relation->kind]);
    trial_spend(trial, 1);
    Rows rows = meanings[relation->kind](environment, relation);
    if (!trial->keeps_ghosts || rows.count > 0)
        return rows;
    Row ghost = row_filled(trial, relation->columns.count, &absent_cell);
    rows = (Rows){0};
    rows_add(trial, &rows, row_doubted(ghost, &absent_cell));
    return rows;
}
