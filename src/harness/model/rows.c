#include "harness/model/rows.h"

#include "base/sort.h"

enum {
    STEPS_FOR_A_ROW = 3
};

static Row new_row(Trial *trial, size_t width, Cell *doubt)
{
    trial_spend(trial, 1 + width / 2);
    return (Row){.cells = NEW_ARRAY(trial->arena, Cell *, width), .doubt = doubt};
}

Row row_filled(Trial *trial, size_t width, Cell *cell)
{
    Row row = new_row(trial, width, NULL);
    for (size_t i = 0; i < width; i++)
        row.cells[i] = cell;
    return row;
}

Row row_joined(Trial *trial, Row left, size_t left_width, Row right, size_t right_width)
{
    Row row = new_row(trial, left_width + right_width, cell_obstacle(left.doubt, right.doubt));
    for (size_t i = 0; i < left_width + right_width; i++)
        row.cells[i] = i < left_width ? left.cells[i] : right.cells[i - left_width];
    return row;
}

Row row_narrowed(Trial *trial, Row row, IndexList columns)
{
    Row narrow = new_row(trial, columns.count, row.doubt);
    for (size_t i = 0; i < columns.count; i++)
        narrow.cells[i] = row.cells[columns.items[i]];
    return narrow;
}

Row row_doubted(Row row, Cell *doubt)
{
    row.doubt = cell_obstacle(row.doubt, doubt);
    return row;
}

Cell *row_obstacle(Trial *trial, Row row, IndexList columns)
{
    Cell *obstacle = NULL;
    EACH(column, columns)
        obstacle = cell_obstacle(obstacle, cell_settle(trial, row.cells[*column]));
    return obstacle;
}

bool row_has_null(Row row, IndexList columns)
{
    EACH(column, columns)
        if (cell_is_null(row.cells[*column]))
            return true;
    return false;
}

static int compare_by(Ordering ordering, Row left, Row right)
{
    EACH(key, ordering) {
        const Cell *first = left.cells[key->column];
        const Cell *second = right.cells[key->column];
        int order = cell_compare(first, second);
        bool is_reversed =
            cell_is_null(first) || cell_is_null(second) ? key->nulls_first : key->descending;
        if (order != 0)
            return is_reversed ? -order : order;
    }
    return 0;
}

int row_compare(Trial *trial, Ordering ordering, Row left, Row right)
{
    trial_spend(trial, 1);
    return compare_by(ordering, left, right);
}

void row_format(Buffer *out, Row row, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        cell_format(out, row.cells[i]);
    }
}

IndexList columns_up_to(Trial *trial, size_t width)
{
    IndexList columns = {0};
    for (uint32_t column = 0; column < width; column++)
        APPEND(trial->arena, &columns, column);
    return columns;
}

IndexList columns_of_ordering(Trial *trial, Ordering ordering)
{
    IndexList columns = {0};
    EACH(key, ordering)
        APPEND(trial->arena, &columns, key->column);
    return columns;
}

Ordering ordering_of_columns(Trial *trial, IndexList columns)
{
    Ordering ordering = {0};
    EACH(column, columns)
        APPEND(trial->arena, &ordering, {.column = *column});
    return ordering;
}

void rows_add(Trial *trial, Rows *rows, Row row)
{
    trial_spend(trial, STEPS_FOR_A_ROW);
    APPEND(trial->arena, rows, row);
}

void rows_add_all(Trial *trial, Rows *rows, Rows more)
{
    EACH(row, more)
        rows_add(trial, rows, *row);
}

Rows rows_sift(Trial *trial, Rows rows, IndexList columns, Rows *aside)
{
    Rows sure = {0};
    EACH(row, rows) {
        Row sifted = row_doubted(*row, row_obstacle(trial, *row, columns));
        if (sifted.doubt)
            cell_consult(trial, sifted.doubt);
        rows_add(trial, sifted.doubt ? aside : &sure, sifted);
    }
    return sure;
}

Cell *rows_doubt(Rows rows)
{
    EACH(row, rows)
        if (row->doubt && !row_is_ghost(*row))
            return row->doubt;
    return NULL;
}

static int compare_for_sorting(const void *left, const void *right, void *ordering)
{
    return compare_by(*(const Ordering *)ordering, *(const Row *)left, *(const Row *)right);
}

Runs rows_sort(Trial *trial, Rows rows, Ordering ordering)
{
    for (size_t half = rows.count; half > 1 && ordering.count > 0; half /= 2)
        trial_spend(trial, rows.count); /* beforehand, since the sort must not be left midway */
    SORT(trial->arena, rows, compare_for_sorting, &ordering);
    Runs runs = {0};
    EACH(row, rows) {
        if (runs.count == 0 || row_compare(trial, ordering, row[-1], *row) != 0)
            APPEND(trial->arena, &runs, {.items = row});
        LAST(runs).count++;
    }
    return runs;
}

const Rows *runs_find(Trial *trial, Runs runs, Ordering ordering, Row row)
{
    for (size_t low = 0, high = runs.count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = row_compare(trial, ordering, row, runs.items[middle].items[0]);
        if (order == 0)
            return &runs.items[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

bool rows_are_identical(Trial *trial, Rows rows, size_t width)
{
    trial_spend(trial, rows.count);
    EACH(row, rows) {
        for (size_t i = 0; i < width; i++)
            if (!cell_is_identical(rows.items[0].cells[i], row->cells[i]))
                return false;
    }
    return true;
}

void rows_exchange(Row *first, Row *second)
{
    Row kept = *first;
    *first = *second;
    *second = kept;
}

/* Choosing again for one place adds no order, but lets a search get to any by helpful steps. */
Rows rows_choose(Trial *trial, Rows rows, size_t width, size_t count)
{
    ASSERT(count <= rows.count);
    bool matters = !rows_are_identical(trial, rows, width);
    for (size_t i = 0; matters && i < count; i++) {
        size_t distance = 0;
        do {
            distance = trial_choose(trial, rows.count - i);
            rows_exchange(&rows.items[i], &rows.items[i + distance]);
        } while (distance > 0 && trial->may_choose_again);
    }
    return (Rows){.items = rows.items, .count = count};
}
