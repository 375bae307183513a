/*
 * A write that holds entries back finds their faults out of order. This keeps the one that is to be
 * reported (ROW-10). Start one with `FirstFault fault = {.duplicate_key.arena = arena}`.
 */
#pragma once

#include "dist/exec/table_write.h"

/* Where an entry comes from. It follows the entry's value until that is written. */
typedef struct __attribute__((packed)) Origin {
    uint64_t label;    /* from 1, and lower for an earlier row */
    uint32_t position; /* of the index, among the table_written_indexes */
} Origin;

/* The value must have been cut short of its origin. */
Origin origin_after(Bytes value);

typedef struct FirstFault {
    Origin origin;        /* of the first found so far; the label is 0 if there is none */
    Buffer duplicate_key; /* empty unless that is a duplicate */
} FirstFault;

/* Copies the key, which is empty for a fault that is no duplicate. */
void first_fault_note(FirstFault *fault, Origin origin, Bytes duplicate_key);

typedef struct EntriesToWrite {
    KeyValueList checked; /* whose keys might be taken; each value has an origin_after it */
    KeyValueList unchecked;
} EntriesToWrite;

/* It only notes a duplicate, since an earlier may yet be found. */
Error *write_noting_duplicates(Transaction *transaction, Arena *arena, EntriesToWrite entries,
                               FirstFault *fault);

/* The 23505 if the first fault is a duplicate, and else NULL. */
Error *first_fault_duplicate_error(const FirstFault *fault, Arena *arena,
                                   const EvaluationContext *evaluation,
                                   const TableDescriptor *table);
