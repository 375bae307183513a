#include "harness/script/table.h"

#include <string.h>

#include "base/sort.h"
#include "sql/types/text.h"

enum {
    COLUMN_GAP = 2,
    WIDEST_COLUMN = 40, /* one long value should not push every other row off the screen */
};

TextTable text_table_of(Arena *arena, BytesList cells, size_t width)
{
    ASSERT(width > 0);
    TextTable table = {0};
    for (size_t first = 0; first < cells.count; first += width) {
        BytesList row = {.items = cells.items + first, .count = MIN(width, cells.count - first)};
        APPEND(arena, &table, row);
    }
    return table;
}

static int compare_rows(const void *left_row, const void *right_row, void *context)
{
    (void)context;
    const BytesList *left = left_row;
    const BytesList *right = right_row;
    for (size_t i = 0; i < MIN(left->count, right->count); i++) {
        int order = bytes_compare(left->items[i], right->items[i]);
        if (order != 0)
            return order;
    }
    return THREE_WAY(left->count, right->count);
}

/* Bytewise, column by column. */
static void text_table_sort(Arena *arena, TextTable table)
{
    SORT(arena, table, compare_rows, NULL);
}

static bool rows_tie(BytesList left, BytesList right, IndexList columns)
{
    EACH(column, columns) {
        if (!bytes_equal(left.items[*column], right.items[*column]))
            return false;
    }
    return true;
}

void text_table_sort_ties(Arena *arena, TextTable table, TextTable guide, IndexList columns)
{
    for (size_t start = 0, end = 0; start < table.count; start = end) {
        while (end < table.count &&
               (end >= guide.count || rows_tie(guide.items[start], guide.items[end], columns)))
            end++;
        text_table_sort(arena, (TextTable){.items = table.items + start, .count = end - start});
    }
}

BytesList text_table_cells(Arena *arena, TextTable table)
{
    BytesList cells = {0};
    EACH(row, table) {
        EACH(cell, *row)
            APPEND(arena, &cells, *cell);
    }
    return cells;
}

bool text_tables_equal(TextTable left, TextTable right)
{
    if (left.count != right.count)
        return false;
    for (size_t i = 0; i < left.count; i++) {
        if (compare_rows(&left.items[i], &right.items[i], NULL) != 0)
            return false;
    }
    return true;
}

/* In characters of UTF-8, up to the widest column. */
static uint32_t cell_width(Bytes cell)
{
    uint32_t width = 0;
    for (size_t i = 0; i < cell.size && width < WIDEST_COLUMN; i++)
        width += !continues_character(cell.data[i]);
    return width;
}

static void widen_columns(Arena *arena, IndexList *widths, TextTable table)
{
    EACH(row, table) {
        for (size_t column = 0; column < row->count; column++) {
            if (column == widths->count)
                APPEND(arena, widths, 0);
            uint32_t width = cell_width(row->items[column]);
            widths->items[column] = MAX(widths->items[column], width);
        }
    }
}

static Bytes align_row(Arena *arena, BytesList row, IndexList widths)
{
    ASSERT(row.count <= widths.count);
    Buffer line = {.arena = arena};
    for (size_t column = 0; column < row.count; column++) {
        buffer_append(&line, row.items[column]);
        if (column + 1 < row.count) {
            size_t gap = widths.items[column] - cell_width(row.items[column]) + COLUMN_GAP;
            memset(buffer_extend(&line, gap), ' ', gap);
        }
    }
    return buffer_bytes(&line);
}

BytesList text_table_align(Arena *arena, TextTable table, TextTable other)
{
    IndexList widths = {0};
    widen_columns(arena, &widths, table);
    widen_columns(arena, &widths, other);

    BytesList lines = {0};
    EACH(row, table)
        APPEND(arena, &lines, align_row(arena, *row, widths));
    return lines;
}
