/*
 * One statement's insertion of many rows into a table. Where the keys of an index come out of
 * order, it holds their entries back and sorts them. A block of that index is then written once,
 * and not once for each entry.
 */
#pragma once

#include "dist/exec/table_write.h"

typedef struct Insertion Insertion;

/* It lives in `arena`, which is of the node's heap, and keeps there what it holds back. */
Insertion *insertion_start(WriteContext context, Runtime *runtime, Arena *arena,
                           MemorySettings memory, const TableDescriptor *table);

/*
 * The rows have the table's visible columns. `labels` has a number for each, and they rise from
 * call to call; with NULL, the rows are counted from 1. After any failure, roll back.
 */
Error *insertion_add_rows(Insertion *insertion, Arena *arena, const Batch *rows,
                          const uint64_t *labels);
Error *insertion_finish(Insertion *insertion, Arena *arena);

/* In place of that, if the next row cannot be had. Gives `reason`, or an earlier row's error. */
Error *insertion_break_off(Insertion *insertion, Arena *arena, Error *reason);

/*
 * After a failure: the label of the first row that breaks a constraint or the limit on keys, if the
 * error is about one, or else 0. Only a duplicate can be a row of an earlier call.
 */
uint64_t insertion_bad_label(const Insertion *insertion);
