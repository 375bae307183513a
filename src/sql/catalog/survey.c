#include "sql/catalog/survey.h"

#include <string.h>

#include "base/random.h"
#include "base/sort.h"
#include "sql/types/encoding.h"

enum {
    SKETCH_SLOTS = 4096, /* of which at most half are used */
    MOST_SAMPLED_ROWS = 3000,
    MOST_SAMPLED_VALUES = 200000, /* so a wide table has a smaller sample, */
    MOST_STEPS = 100,
    MOST_STEPS_IN_ALL = 4000, /* and coarser histograms */
};

/*
 * Counts distinct values by keeping the hashes whose lowest `level` bits are zero. Whenever there
 * are too many of those, the level rises and about half of them go.
 */
typedef struct Sketch {
    uint64_t *slots; /* 0 is free */
    size_t count;
    unsigned level;
} Sketch;

typedef struct SampledKey {
    uint8_t size; /* 0 for a null */
    uint8_t data[MAX_HISTOGRAM_KEY_BYTES];
} SampledKey;

typedef struct ColumnSurvey {
    uint64_t null_count;
    Sketch sketch;
    SampledKey *sample;
} ColumnSurvey;

struct Survey {
    Arena *arena;
    const TableDescriptor *table;
    ColumnSurvey *columns;
    size_t column_count; /* a hidden key needs no statistics */
    size_t sample_size;
    uint64_t row_count;
};

Survey *survey_start(Arena *arena, const TableDescriptor *table)
{
    size_t count = table_visible_column_count(table);
    Survey *survey = NEW(arena, Survey);
    *survey = (Survey){
        .arena = arena,
        .table = table,
        .columns = NEW_ARRAY(arena, ColumnSurvey, count),
        .column_count = count,
        .sample_size = MIN(MOST_SAMPLED_ROWS, MOST_SAMPLED_VALUES / MAX(count, 1)),
    };
    for (size_t i = 0; i < count; i++) {
        survey->columns[i].sketch.slots = NEW_ARRAY(arena, uint64_t, SKETCH_SLOTS);
        survey->columns[i].sample =
            arena_allocate_uninitialized(arena, survey->sample_size * sizeof(SampledKey));
    }
    return survey;
}

static void sketch_keep(Sketch *sketch, uint64_t hash)
{
    if (hash == 0 || (hash & ((UINT64_C(1) << sketch->level) - 1)) != 0)
        return;
    size_t slot = hash / (UINT64_MAX / SKETCH_SLOTS + 1);
    while (sketch->slots[slot] != 0 && sketch->slots[slot] != hash)
        slot = (slot + 1) % SKETCH_SLOTS;
    sketch->count += sketch->slots[slot] == 0;
    sketch->slots[slot] = hash;
}

/* STATS-2 */
static void sketch_add(Sketch *sketch, Arena *scratch, uint64_t hash)
{
    sketch_keep(sketch, hash);
    while (sketch->count > SKETCH_SLOTS / 2) {
        const uint64_t *kept = arena_copy(scratch, sketch->slots, SKETCH_SLOTS * sizeof *kept);
        memset(sketch->slots, 0, SKETCH_SLOTS * sizeof *kept);
        sketch->count = 0;
        sketch->level++;
        for (size_t i = 0; i < SKETCH_SLOTS; i++)
            sketch_keep(sketch, kept[i]);
    }
}

static void count_values(ColumnSurvey *column, Arena *scratch, const Batch *rows, uint32_t position)
{
    const uint64_t *hashes =
        batch_hash_rows(scratch, rows, (IndexList){.items = &position, .count = 1});
    for (size_t row = 0; row < rows->row_count; row++) {
        if (rows->columns[position].nulls[row])
            column->null_count++;
        else
            sketch_add(&column->sketch, scratch, random_mix(hashes[row], 1));
    }
}

static void sample_row(Survey *survey, Buffer *key, const Batch *rows, size_t row, size_t place)
{
    for (size_t i = 0; i < survey->column_count; i++) {
        Value value = vector_get(&rows->columns[i], row);
        SampledKey *sampled = &survey->columns[i].sample[place];
        key->size = 0;
        key_encode(key, rows->columns[i].type, &value, false, false);
        sampled->size = value.is_null ? 0 : (uint8_t)MIN(key->size, MAX_HISTOGRAM_KEY_BYTES);
        memcpy(sampled->data, key->data, sampled->size);
    }
}

/* STATS-3: a reservoir, whose chance is a function of the row's number and not of the seed. */
void survey_add(Survey *survey, Arena *scratch, const Batch *rows)
{
    for (uint32_t i = 0; i < survey->column_count; i++)
        count_values(&survey->columns[i], scratch, rows, i);
    Buffer key = {.arena = scratch};
    for (size_t row = 0; row < rows->row_count; row++) {
        uint64_t number = survey->row_count++;
        uint64_t place =
            number < survey->sample_size ? number : random_mix(0, number) % (number + 1);
        if (place < survey->sample_size)
            sample_row(survey, &key, rows, row, place);
    }
}

static int compare_keys(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(*(const Bytes *)left, *(const Bytes *)right);
}

/* Each step is the value in the middle of an equal part of the sorted sample. */
static BytesList histogram_of(const Survey *survey, const ColumnSurvey *column)
{
    BytesList sorted = {0};
    for (size_t i = 0; i < MIN(survey->sample_size, survey->row_count); i++) {
        if (column->sample[i].size > 0)
            APPEND(survey->arena, &sorted, {column->sample[i].data, column->sample[i].size});
    }
    SORT(survey->arena, sorted, compare_keys, NULL);
    size_t count = MIN(sorted.count, MIN(MOST_STEPS, MOST_STEPS_IN_ALL / survey->column_count));
    BytesList steps = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(survey->arena, &steps, sorted.items[(2 * i + 1) * sorted.count / (2 * count)]);
    return steps;
}

static int compare_ids(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(((const ColumnStatistics *)left)->id, ((const ColumnStatistics *)right)->id);
}

const TableStatistics *survey_finish(Survey *survey)
{
    TableStatistics *statistics = NEW(survey->arena, TableStatistics);
    statistics->row_count = survey->row_count;
    for (size_t i = 0; i < survey->column_count; i++) {
        const ColumnSurvey *column = &survey->columns[i];
        uint64_t distinct_count = (uint64_t)column->sketch.count << column->sketch.level;
        ColumnStatistics result = {
            .id = survey->table->columns.items[i].id,
            .distinct_count = MIN(distinct_count, survey->row_count - column->null_count),
            .null_count = column->null_count,
            .histogram = histogram_of(survey, column),
        };
        APPEND(survey->arena, &statistics->columns, result);
    }
    SORT(survey->arena, statistics->columns, compare_ids, NULL);
    return statistics;
}
