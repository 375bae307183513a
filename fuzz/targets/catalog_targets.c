/* Descriptors and statistics, as they are stored. */
#include "fuzz/targets/target.h"
#include "fuzz/targets/testbed.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/object.h"
#include "sql/catalog/row_format.h"
#include "sql/catalog/statistics.h"

typedef struct Harvest {
    Seeds *seeds;
    KeySpace space;
} Harvest;

static Error *collect_values(const Visit *visit)
{
    const Harvest *harvest = visit->argument;
    Arena *arena = visit->arena;
    Transaction *transaction = NULL;
    TRY(transaction_begin(node_kv(visit->node), arena, &transaction));
    Span all = key_space_span(arena, harvest->space);
    Scan *scan = transaction_scan(transaction, arena, (SpanList){.items = &all, .count = 1});
    KeyValueList page;
    do {
        require_success(scan_next_page(scan, arena, 1, &page));
        EACH(row, page)
            seeds_add(harvest->seeds, row->value);
    } while (page.count > 0);
    transaction_roll_back(transaction);
    return NULL;
}

/* With what the testbed stores there. */
static void sow_key_space(Seeds *seeds, KeySpace space)
{
    require_success(testbed_visit(testbed_get(seeds->arena), seeds->arena, collect_values,
                                  &(Harvest){seeds, space}));
}

static void sow_descriptors(Seeds *seeds)
{
    sow_key_space(seeds, KEY_SPACE_OBJECTS);
}

/* Follows whatever one part of the descriptor says of another. */
static void use_table(Arena *arena, const TableDescriptor *table)
{
    IndexDescriptorList indexes = table_written_indexes(arena, table);
    EACH(index, indexes) {
        row_format_of(arena, table, index);
        index_format_span(&(Buffer){.arena = arena}, table, index, index_span(arena, table, index));
    }
    EACH(column, table->columns)
        column_default(arena, column);
    EACH(constraint, table->constraints)
        table_positions(arena, table, constraint->columns);
    table_key_columns(arena, table);
}

/* TARGET-10 */
static bool run_descriptor(Arena *arena, Bytes input)
{
    const Object *object = NULL;
    if (!accepts_or_fails_with(object_decode(arena, input, &object), SQLSTATE_DATA_CORRUPTED))
        return false;
    object_names(arena, object);
    object_references(arena, object);
    if (object->kind == OBJECT_TABLE)
        use_table(arena, object->table);

    Bytes once = object_encode(arena, object);
    require_success(object_decode(arena, once, &object));
    ASSERT(bytes_equal(object_encode(arena, object_copy(arena, object)), once));
    return true;
}

const FuzzTarget descriptor_target = {"descriptor", FORM_PROTOBUF,   2048,
                                      10000,        sow_descriptors, run_descriptor};

static void sow_statistics(Seeds *seeds)
{
    sow_key_space(seeds, KEY_SPACE_STATISTICS);
}

/* TARGET-10 */
static bool run_statistics(Arena *arena, Bytes input)
{
    const TableStatistics *statistics = NULL;
    if (!accepts_or_fails_with(statistics_decode(arena, input, &statistics),
                               SQLSTATE_DATA_CORRUPTED))
        return false;
    EACH(column, statistics->columns)
        ASSERT(statistics_of_column(statistics, column->id) == column);

    Bytes once = statistics_encode(arena, statistics);
    require_success(statistics_decode(arena, once, &statistics));
    ASSERT(bytes_equal(statistics_encode(arena, statistics), once));
    return true;
}

const FuzzTarget statistics_target = {"statistics", FORM_PROTOBUF,  2048,
                                      5000,         sow_statistics, run_statistics};
