#include "harness/model/answer.h"

#include <inttypes.h>
#include <string.h>

#include "harness/model/constraint.h"

enum {
    MOST_ROWS_SHOWN = 20
};

static bool orderings_equal(Ordering left, Ordering right)
{
    for (size_t i = 0; i < left.count && left.count == right.count; i++) {
        SortKey first = left.items[i];
        SortKey second = right.items[i];
        if (first.column != second.column || first.descending != second.descending ||
            first.nulls_first != second.nulls_first)
            return false;
    }
    return left.count == right.count;
}

/* MODEL-7: the ties under the query's own limit stay open, to be matched and not tried in turn. */
static Excerpt excerpt_of_query(Trial *trial)
{
    const BoundQuery *query = &trial->statement->query;
    const Relation *top = query->relation;
    Environment environment = environment_of_query(trial);
    for (uint32_t i = 0; i < query->subqueries.count; i++) /* WRITE-9 */
        if (query->subqueries.items[i].is_write)
            meaning_of_subquery(&environment, &(Expr){.kind = EXPR_ROWS, .index = i});
    if ((top->kind == RELATION_LIMIT || top->kind == RELATION_FETCH) &&
        orderings_equal(top->ordering, query->ordering))
        return excerpt_of_limit(&environment, top);
    return excerpt_of_all(trial, meaning_of_relation(&environment, top),
                          ordering_in(trial, top, query->ordering));
}

Excerpt answer_compute(Trial *trial)
{
    const BoundQuery *query = &trial->statement->query;
    meaning_of_definition(trial);
    if (!query->relation || (trial->statement->kind == BOUND_DDL && !trial->statement->write))
        return (Excerpt){0};
    if (trial->is_foreign && trial->keeps_ghosts)
        fold_constants(trial);
    Excerpt answer = excerpt_of_query(trial);
    if (answer.failure)
        trial_must_raise(trial, answer.failure->error);
    enforce_foreign_keys(trial);

    IndexList output = positions_in(trial, query->relation, query->output);
    EACH(run, answer.runs) {
        EACH(row, *run) {
            *row = row_narrowed(trial, *row, output);
            for (size_t i = 0; i < output.count; i++) {
                Cell *cell = row->cells[i];
                if (cell->is_shown) /* it must be the same in both places */
                    cell_settle(trial, cell);
                if (cell->kind == CELL_ROUNDED || cell->kind == CELL_COLLECTED)
                    cell->is_shown = true;
            }
        }
    }
    return answer;
}

/* Pairs some of the engine's rows each with its own row of a run. */
typedef struct Matcher {
    Trial *trial;
    const Batch *shown;
    Map exact;      /* from the text of a row of plain values to how many are still free */
    Rows open;      /* the other rows */
    size_t *owners; /* for each of those, the engine's row plus one, or 0 */
    bool *is_tried;
} Matcher;

static void format_shown(Buffer *out, const Batch *rows, size_t row)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        cell_format(out, &(Cell){.value = vector_get(&rows->columns[i], row),
                                 .type = rows->columns[i].type});
    }
}

static bool row_permits(const Matcher *matcher, Row row, size_t shown)
{
    trial_spend(matcher->trial, 1);
    for (size_t i = 0; i < matcher->shown->column_count; i++) {
        Value value = vector_get(&matcher->shown->columns[i], shown);
        if (!cell_permits(matcher->trial, row.cells[i], &value))
            return false;
    }
    return true;
}

/* Takes a free row, or else one whose owner can move to another. */
static bool match_open(Matcher *matcher, size_t shown)
{
    for (int may_displace = 0; may_displace <= 1; may_displace++) {
        for (size_t i = 0; i < matcher->open.count; i++) {
            size_t owner = matcher->owners[i];
            if (matcher->is_tried[i] || (owner > 0) != may_displace ||
                !row_permits(matcher, matcher->open.items[i], shown))
                continue;
            matcher->is_tried[i] = true;
            if (!owner || match_open(matcher, owner - 1)) {
                matcher->owners[i] = shown + 1;
                return true;
            }
        }
    }
    return false;
}

static Matcher matcher_of(Trial *trial, Rows run, const Batch *shown)
{
    Matcher matcher = {trial, shown, .exact = {.arena = trial->arena}};
    Buffer text = {.arena = trial->arena};
    EACH(row, run) {
        bool is_exact = true;
        for (size_t i = 0; i < shown->column_count; i++)
            is_exact &= row->cells[i]->kind == CELL_VALUE;
        if (!is_exact) {
            rows_add(trial, &matcher.open, *row);
            continue;
        }
        text.size = 0;
        row_format(&text, *row, shown->column_count);
        trial_spend(trial, text.size / 2);
        MapEntry *entry = map_entry(&matcher.exact, buffer_bytes(&text));
        entry->value = entry->value ? entry->value : NEW(trial->arena, size_t);
        ++*(size_t *)entry->value;
    }
    matcher.owners = NEW_ARRAY(trial->arena, size_t, matcher.open.count);
    matcher.is_tried = NEW_ARRAY(trial->arena, bool, matcher.open.count);
    return matcher;
}

static size_t match_run(Trial *trial, Rows run, const Batch *shown, size_t first, size_t end)
{
    Matcher matcher = matcher_of(trial, run, shown);
    Buffer text = {.arena = trial->arena};
    size_t matched = 0;
    for (size_t row = first; row < end; row++) {
        text.size = 0;
        format_shown(&text, shown, row);
        size_t *free_count = map_get(&matcher.exact, buffer_bytes(&text));
        if (free_count && *free_count > 0) {
            --*free_count;
            matched++;
            continue;
        }
        trial_spend(trial, matcher.open.count / 4);
        memset(matcher.is_tried, 0, matcher.open.count);
        matched += match_open(&matcher, row);
    }
    return matched;
}

static bool has_output_types(const BoundQuery *query, const Batch *rows)
{
    for (size_t i = 0; i < MIN(rows->column_count, query->output.count); i++)
        if (rows->columns[i].type != query->columns.items[query->output.items[i]].type.id)
            return false;
    return rows->column_count == query->output.count;
}

static bool returns_rows(const BoundStatement *bound)
{
    return bound->kind == BOUND_QUERY ||
           (bound->kind == BOUND_WRITE && bound->query.output.count > 0);
}

/* MODEL-5 */
bool answer_permits(Trial *trial, const Excerpt *answer, Observed observed, size_t *agreement)
{
    size_t count = answer->end - answer->first;
    const Batch *shown = observed.rows;
    *agreement = 0;
    if (trial->failure || returns_rows(trial->statement) != (shown != NULL) ||
        (trial->statement->write && observed.rows_written != count))
        return false;
    if (!shown)
        return true;
    if (!has_output_types(&trial->statement->query, shown))
        return false;

    size_t start = 0;
    size_t next = 0;
    EACH(run, answer->runs) {
        size_t end = MIN(next + excerpt_share(answer, start, *run), shown->row_count);
        if (end > next)
            *agreement += match_run(trial, *run, shown, next, end);
        start += run->count;
        next = end;
    }
    return *agreement == count && shown->row_count == count;
}

static bool has_open_collection(Rows rows, size_t width)
{
    EACH(row, rows) {
        for (size_t i = 0; i < width; i++)
            if (row->cells[i]->kind == CELL_COLLECTED)
                return true;
    }
    return false;
}

Leeway answer_leeway(Trial *trial, const Excerpt *answer)
{
    size_t width = trial->statement->query.output.count;
    Leeway leeway = LEEWAY_NONE;
    size_t start = 0;
    EACH(run, answer->runs) {
        size_t share = excerpt_share(answer, start, *run);
        start += run->count;
        if (share > 0 && has_open_collection(*run, width))
            return LEEWAY_ROWS;
        if (share > 0 && !rows_are_identical(trial, *run, width))
            leeway = MAX(leeway, share < run->count ? LEEWAY_ROWS : LEEWAY_ORDER);
    }
    return leeway;
}

static void format_excess(Buffer *out, size_t count)
{
    if (count > MOST_ROWS_SHOWN)
        buffer_format(out, "  and %zu more\n", count - MOST_ROWS_SHOWN);
}

void answer_format(Buffer *out, const Trial *trial, const Excerpt *answer)
{
    if (trial->failure) {
        buffer_format(out, "error %s: %s\n", trial->failure->sqlstate, trial->failure->message);
        return;
    }
    bool has_rows = returns_rows(trial->statement);
    buffer_format(out, has_rows ? "rows: %zu\n" : "rows written: %zu\n",
                  answer->end - answer->first);
    size_t start = 0;
    size_t listed = 0;
    EACH(run, answer->runs) {
        size_t share = has_rows ? excerpt_share(answer, start, *run) : 0;
        start += run->count;
        if (share > 0 && run->count > 1 && listed < MOST_ROWS_SHOWN)
            buffer_format(out, "  %zu of these %zu, in any order:\n", share, run->count);
        for (size_t i = 0; share > 0 && i < run->count; i++) {
            if (listed++ >= MOST_ROWS_SHOWN)
                continue;
            buffer_indent(out, run->count > 1 ? 2 : 1);
            row_format(out, run->items[i], trial->statement->query.output.count);
            buffer_append_byte(out, '\n');
        }
    }
    format_excess(out, listed);
}

void observed_format(Buffer *out, Observed observed)
{
    if (observed.error) {
        buffer_format(out, "error %s: %s\n", observed.error->sqlstate, observed.error->message);
    } else if (!observed.rows) {
        buffer_format(out, "rows written: %" PRIu64 "\n", observed.rows_written);
    } else {
        buffer_format(out, "rows: %zu\n", observed.rows->row_count);
        for (size_t row = 0; row < MIN(observed.rows->row_count, MOST_ROWS_SHOWN); row++) {
            buffer_indent(out, 1);
            format_shown(out, observed.rows, row);
            buffer_append_byte(out, '\n');
        }
        format_excess(out, observed.rows->row_count);
    }
}
