/* The directives that place, change and show the ranges of a table or an index. */
#pragma once

#include "harness/script/client.h"
#include "harness/script/script.h"

HeaderReader layout_read; /* the record's details are a Layout */
Performer layout_perform;

typedef enum RangeChangeKind {
    RANGE_SPLIT,
    RANGE_MERGE,
    RANGE_MOVE,
} RangeChangeKind;

/* The type's variant is a RangeChangeKind. */
HeaderReader range_change_read;
Performer range_change_perform;

/* A split, merge or move that has been set off, and runs beside the file's statements. */
typedef struct RangeChange RangeChange;
typedef LIST(RangeChange *) RangeChangeList;

/* Runs the cluster until all of them are complete. */
Error *range_changes_finish(Driver *driver, Arena *arena);

/*
 * If the pattern, which may be NULL, names a range by its table, replaces it by one that has the
 * range's id and lasts for the run. Runs the cluster to look the table up.
 */
Error *event_name_ranges(Driver *driver, Arena *arena, const Record *record,
                         const EventPattern **pattern);

HeaderReader ranges_read;
Performer ranges_perform;
