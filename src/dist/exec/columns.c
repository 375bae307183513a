#include "dist/exec/columns.h"

Batch *batch_of_unset_columns(Arena *arena, size_t column_count, size_t row_count)
{
    Batch *batch = NEW(arena, Batch);
    batch->row_count = row_count;
    batch->column_count = column_count;
    batch->columns = NEW_ARRAY(arena, Vector, column_count);
    return batch;
}

Batch *batch_of_fillers(Arena *arena, size_t column_count, size_t row_count)
{
    Batch *batch = batch_of_unset_columns(arena, column_count, row_count);
    Vector filler = vector_create(arena, TYPE_BOOLEAN, row_count);
    for (size_t i = 0; i < column_count; i++)
        batch->columns[i] = filler;
    return batch;
}

Batch *batch_project(Arena *arena, const Batch *batch, IndexList columns)
{
    Batch *view = batch_of_unset_columns(arena, columns.count, batch->row_count);
    for (size_t i = 0; i < columns.count; i++)
        view->columns[i] = batch->columns[columns.items[i]];
    return view;
}

TypeIdList types_project(Arena *arena, TypeIdList types, IndexList columns)
{
    TypeIdList projected = {0};
    EACH(column, columns)
        APPEND(arena, &projected, types.items[*column]);
    return projected;
}

Batch *batch_side_by_side(Arena *arena, const Batch *left, const Batch *right)
{
    Batch *both =
        batch_of_unset_columns(arena, left->column_count + right->column_count, left->row_count);
    for (size_t i = 0; i < both->column_count; i++)
        both->columns[i] =
            i < left->column_count ? left->columns[i] : right->columns[i - left->column_count];
    return both;
}

Batch *batch_spread(Arena *arena, const Batch *batch, IndexList places, size_t column_count)
{
    Batch *spread = batch_of_fillers(arena, column_count, batch->row_count);
    for (size_t i = 0; i < places.count; i++)
        spread->columns[places.items[i]] = batch->columns[i];
    return spread;
}

Batch *batch_widen(Arena *arena, const Batch *batch, IndexList places, TypeIdList types)
{
    Batch *wide = batch_of_unset_columns(arena, types.count, batch->row_count);
    for (size_t i = 0; i < places.count; i++)
        wide->columns[places.items[i]] = batch->columns[i];
    for (size_t i = 0; i < types.count; i++) {
        if (!wide->columns[i].nulls)
            wide->columns[i] = vector_create(arena, types.items[i], batch->row_count);
    }
    return wide;
}

TypeIdList types_with_number(Arena *arena, TypeIdList types)
{
    TypeIdList numbered = LIST_COPY(arena, types);
    APPEND(arena, &numbered, TYPE_BIGINT);
    return numbered;
}

Batch *batch_with_number(Arena *arena, const Batch *batch, int64_t *numbers)
{
    Vector column = {TYPE_BIGINT, NEW_ARRAY(arena, bool, batch->row_count), .integers = numbers};
    return batch_side_by_side(arena, batch, &(Batch){batch->row_count, 1, &column});
}

const int64_t *batch_numbers(const Batch *batch)
{
    return batch->columns[batch->column_count - 1].integers;
}

Batch *batch_without_number(Arena *arena, const Batch *batch)
{
    Batch *view = arena_copy(arena, batch, sizeof *batch);
    view->column_count--;
    return view;
}
