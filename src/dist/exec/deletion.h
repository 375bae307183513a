/*
 * A table writer's deletion of many rows. Their entries lie all over each index, so it sorts the
 * keys first. A block of an index is then rewritten once, and not once for each batch.
 */
#pragma once

#include "dist/exec/core.h"
#include "dist/exec/table_write.h"

/* It lives as long as the processor, and its errors at least as long as a batch. */
typedef struct Deletion Deletion;

Deletion *deletion_start(Processor *processor, WriteContext context, const TableDescriptor *table);

/* The rows are as for table_delete. They may wait until the next flush. */
Error *deletion_add_rows(Deletion *deletion, const Batch *rows);
Error *deletion_flush(Deletion *deletion);
