#include "sql/types/batch.h"

#include <string.h>

#include "sql/types/batch_assembly.h"

static size_t item_size(TypeId type)
{
    static const size_t sizes[] = {
        [AS_INTEGER] = sizeof(int64_t),   [AS_FLOAT] = sizeof(double),
        [AS_NUMERIC] = sizeof(Numeric),   [AS_BYTES] = sizeof(Bytes),
        [AS_INTERVAL] = sizeof(Interval),
    };
    return sizes[type_representation(type)];
}

Selection selection_of_range(Arena *arena, size_t first, size_t count)
{
    ASSERT(first + count <= NULL_ROW);
    uint32_t *rows = arena_allocate_uninitialized(arena, count * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(first + i);
    return (Selection){rows, count};
}

Vector vector_create(Arena *arena, TypeId type, size_t row_count)
{
    Vector vector = {.type = type};
    vector.nulls = NEW_ARRAY(arena, bool, row_count);
    vector.values = arena_allocate_array(arena, row_count, item_size(type));
    return vector;
}

static Vector vector_uninitialized(Arena *arena, TypeId type, size_t row_count)
{
    Vector vector = {.type = type};
    vector.nulls = arena_allocate_uninitialized(arena, row_count * sizeof(bool));
    vector.values = arena_allocate_uninitialized(arena, row_count * item_size(type));
    return vector;
}

static Vector vector_from_row(const Vector *vector, size_t first)
{
    return (Vector){
        .type = vector->type,
        .nulls = vector->nulls + first,
        .values = (uint8_t *)vector->values + first * item_size(vector->type),
    };
}

void vector_prefetch(const Vector *vector, size_t first, size_t count)
{
    enum {
        LINE_BYTES = 64
    };
    Vector rows = vector_from_row(vector, first);
    for (size_t row = 0; row < count; row += LINE_BYTES)
        __builtin_prefetch(rows.nulls + row);
    for (size_t byte = 0; byte < count * item_size(rows.type); byte += LINE_BYTES)
        __builtin_prefetch((uint8_t *)rows.values + byte);
}

/* Inlined with a constant `size`, each copy is a few moves. */
static inline void gather_items(Vector to, Vector from, Selection selection, size_t size)
{
    for (size_t i = 0; i < selection.count; i++) {
        uint32_t row = selection.rows[i];
        uint8_t *item = (uint8_t *)to.values + i * size;
        if (row == NULL_ROW) {
            to.nulls[i] = true;
            memset(item, 0, size);
        } else {
            to.nulls[i] = from.nulls[row];
            memcpy(item, (const uint8_t *)from.values + row * size, size);
        }
    }
}

Vector vector_gather(Arena *arena, const Vector *vector, Selection selection)
{
    Vector gathered = vector_uninitialized(arena, vector->type, selection.count);
    size_t size = item_size(vector->type);
    if (size == sizeof(int64_t))
        gather_items(gathered, *vector, selection, sizeof(int64_t));
    else if (size == sizeof(Bytes))
        gather_items(gathered, *vector, selection, sizeof(Bytes));
    else
        gather_items(gathered, *vector, selection, sizeof(Numeric));
    return gathered;
}

static inline void gather_values(Vector to, Vector from, Selection selection, size_t size)
{
    for (size_t i = 0; i < selection.count; i++)
        memcpy((uint8_t *)to.values + i * size,
               (const uint8_t *)from.values + selection.rows[i] * size, size);
}

Vector vector_gather_values(Arena *arena, const Vector *vector, Selection selection)
{
    Vector gathered = vector_uninitialized(arena, vector->type, selection.count);
    memset(gathered.nulls, false, selection.count);
    size_t size = item_size(vector->type);
    if (size == sizeof(int64_t))
        gather_values(gathered, *vector, selection, sizeof(int64_t));
    else if (size == sizeof(Bytes))
        gather_values(gathered, *vector, selection, sizeof(Bytes));
    else
        gather_values(gathered, *vector, selection, sizeof(Numeric));
    return gathered;
}
_Static_assert(sizeof(Interval) == sizeof(Bytes), "gathering knows three sizes");

/* One allocation serves all the rows. */
static void own_strings(Arena *arena, Vector vector, size_t count)
{
    size_t total = 0;
    for (size_t row = 0; row < count; row++) {
        if (vector.nulls[row])
            vector.strings[row].size = 0;
        total += vector.strings[row].size;
    }

    uint8_t *data = arena_allocate_uninitialized(arena, total);
    for (Bytes *string = vector.strings; string < vector.strings + count; string++) {
        if (string->size > 0)
            memcpy(data, string->data, string->size);
        string->data = data;
        data += string->size;
    }
}

static void own_numerics(Arena *arena, Vector vector, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        if (vector.nulls[row])
            vector.numerics[row] = (Numeric){0};
        else if (vector.numerics[row].large)
            vector.numerics[row] = numeric_copy(arena, vector.numerics[row]);
    }
}

static void copy_rows_borrowing(Vector to, Vector from, size_t count)
{
    if (count == 0)
        return;
    memcpy(to.nulls, from.nulls, count * sizeof(bool));
    memcpy(to.values, from.values, count * item_size(to.type));
}

static void copy_rows(Arena *arena, Vector to, Vector from, size_t count)
{
    Representation representation = type_representation(to.type);
    ASSERT(representation == type_representation(from.type));
    copy_rows_borrowing(to, from, count);
    if (representation == AS_BYTES)
        own_strings(arena, to, count);
    else if (representation == AS_NUMERIC)
        own_numerics(arena, to, count);
}

/* The caller fills in every column. */
static Batch *batch_of_shape(Arena *arena, size_t row_count, size_t column_count)
{
    Batch *batch = NEW(arena, Batch);
    batch->row_count = row_count;
    batch->column_count = column_count;
    batch->columns = arena_allocate_uninitialized(arena, column_count * sizeof(Vector));
    return batch;
}

Batch *batch_create(Arena *arena, TypeIdList types, size_t row_count)
{
    Batch *batch = batch_of_shape(arena, row_count, types.count);
    for (size_t i = 0; i < types.count; i++)
        batch->columns[i] = vector_create(arena, types.items[i], row_count);
    return batch;
}

Batch *batch_gather(Arena *arena, const Batch *batch, Selection selection)
{
    Batch *gathered = batch_of_shape(arena, selection.count, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        gathered->columns[i] = vector_gather(arena, &batch->columns[i], selection);
    return gathered;
}

Batch *batch_slice(Arena *arena, const Batch *batch, size_t first, size_t count)
{
    ASSERT(first <= batch->row_count && count <= batch->row_count - first);
    Batch *slice = batch_of_shape(arena, count, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        slice->columns[i] = vector_from_row(&batch->columns[i], first);
    return slice;
}

Batch *batch_copy(Arena *arena, const Batch *batch)
{
    Batch *copy = batch_of_shape(arena, batch->row_count, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++) {
        copy->columns[i] = vector_uninitialized(arena, batch->columns[i].type, batch->row_count);
        copy_rows(arena, copy->columns[i], batch->columns[i], batch->row_count);
    }
    return copy;
}

const Batch *batch_end_to_end(Arena *arena, const Batch *const *batches, size_t count)
{
    if (count == 1)
        return batches[0];
    size_t row_count = 0;
    for (size_t i = 0; i < count; i++)
        row_count += batches[i]->row_count;
    Batch *all = batch_of_shape(arena, row_count, batches[0]->column_count);
    for (size_t column = 0; column < all->column_count; column++) {
        Vector *to = &all->columns[column];
        *to = vector_uninitialized(arena, batches[0]->columns[column].type, row_count);
        for (size_t i = 0, first = 0; i < count; first += batches[i++]->row_count)
            copy_rows_borrowing(vector_from_row(to, first), batches[i]->columns[column],
                                batches[i]->row_count);
    }
    return all;
}

BatchBuilder batch_builder_create(Arena *arena, TypeIdList types)
{
    return (BatchBuilder){.arena = arena, .batch = *batch_create(arena, types, 0)};
}

void batch_builder_reserve(BatchBuilder *builder, size_t count)
{
    enum {
        SMALLEST_CAPACITY = 8
    };
    Batch *built = &builder->batch;
    if (built->row_count + count <= builder->capacity)
        return;

    size_t doubled = MAX(2 * builder->capacity, SMALLEST_CAPACITY);
    builder->capacity = MAX(doubled, built->row_count + count);
    for (size_t i = 0; i < built->column_count; i++) {
        Vector old = built->columns[i];
        built->columns[i] = vector_uninitialized(builder->arena, old.type, builder->capacity);
        copy_rows_borrowing(built->columns[i], old, built->row_count);
    }
}

void batch_builder_append(BatchBuilder *builder, const Batch *batch)
{
    Batch *built = &builder->batch;
    ASSERT(batch->column_count == built->column_count);
    batch_builder_reserve(builder, batch->row_count);
    for (size_t i = 0; i < built->column_count; i++)
        copy_rows(builder->arena, vector_from_row(&built->columns[i], built->row_count),
                  batch->columns[i], batch->row_count);
    built->row_count += batch->row_count;
}

void batch_builder_append_row(BatchBuilder *builder, const Batch *batch, size_t row)
{
    Batch *built = &builder->batch;
    ASSERT(row < batch->row_count && batch->column_count == built->column_count);
    if (built->row_count == builder->capacity)
        batch_builder_reserve(builder, 1);
    size_t place = built->row_count++;
    for (size_t i = 0; i < built->column_count; i++) {
        const Vector *from = &batch->columns[i];
        Vector *to = &built->columns[i];
        if (type_representation(to->type) == AS_INTEGER &&
            type_representation(from->type) == AS_INTEGER) {
            to->nulls[place] = from->nulls[row];
            to->integers[place] = from->integers[row];
        } else {
            copy_rows(builder->arena, vector_from_row(to, place), vector_from_row(from, row), 1);
        }
    }
}
