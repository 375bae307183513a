#include "server/catalog/change_count.h"

#include "base/map.h"

enum {
    LEAST_STALE_ROWS = 500,
    STALE_FRACTION = 5,
    MOST_TABLES = 4096, /* dropped ones among them, so all are forgotten at this many */
};

typedef struct ChangeCount {
    uint64_t rows;
    uint64_t enough; /* by the statistics that were last seen */
    uint64_t resets;
} ChangeCount;

struct ChangeCounts {
    Map tables;
};

ChangeCounts *change_counts_start(Arena *arena)
{
    ChangeCounts *counts = NEW(arena, ChangeCounts);
    counts->tables.arena = arena_create_child(arena);
    return counts;
}

static ChangeCount *count_of(ChangeCounts *counts, uint32_t table)
{
    Arena *arena = counts->tables.arena;
    if (counts->tables.entries.count > MOST_TABLES) {
        arena_reset(arena);
        counts->tables = (Map){.arena = arena};
    }
    MapEntry *entry = map_entry(&counts->tables, (Bytes){(const uint8_t *)&table, sizeof table});
    if (!entry->value)
        entry->value =
            arena_copy(arena, &(ChangeCount){.enough = LEAST_STALE_ROWS}, sizeof(ChangeCount));
    return entry->value;
}

bool change_counts_add(ChangeCounts *counts, uint32_t table, uint64_t rows)
{
    ChangeCount *count = count_of(counts, table);
    count->rows += rows;
    return count->rows >= count->enough;
}

/* STATS-6 */
bool change_counts_outdate(ChangeCounts *counts, uint32_t table, const TableStatistics *statistics)
{
    ChangeCount *count = count_of(counts, table);
    count->enough = LEAST_STALE_ROWS + (statistics ? statistics->row_count / STALE_FRACTION : 0);
    return count->rows >= count->enough;
}

uint64_t change_counts_of(ChangeCounts *counts, uint32_t table)
{
    return count_of(counts, table)->rows;
}

void change_counts_reset(ChangeCounts *counts, uint32_t table)
{
    ChangeCount *count = count_of(counts, table);
    *count = (ChangeCount){.enough = LEAST_STALE_ROWS, .resets = count->resets + 1};
}

uint64_t change_counts_resets(ChangeCounts *counts, uint32_t table)
{
    return count_of(counts, table)->resets;
}
