/*
 * The set of log files, their syncs and their marks. The library's sync of a log only runs up a
 * debt, which must be paid before anything that rests on it reaches the disk. Only
 * logs_pay_yielding yields.
 */
#pragma once

#include "kv/store/store_formats.h"
#include "kv/store/store_marks.h"

/* Start with `Logs logs = {.runtime = runtime, .arena = arena}`. Errors are in that arena. */
typedef struct Logs {
    Runtime *runtime;
    Arena *arena;
    DiskFile *last_file;
    DiskFile *syncing_file; /* stays open until its sync ends, even if it is no longer the last */

    /* Of the last file. */
    RecordCounter records;
    Mark mark;
    uint32_t owed_bytes;    /* that the library believes to be durable */
    uint32_t secured_bytes; /* that a durable mark covers */
} Logs;

/*
 * Checks the files, which are so numbered, against their marks, cuts off what a crash tore, and
 * makes the rest durable. XX001 if anything that was marked is lost.
 */
Error *logs_open(Logs *logs, uint32_t oldest, uint32_t last);

/* Pays the debt, and creates the next file. */
Error *logs_add(Logs *logs);

/* For recovery, which has no use for a last file with no changes in it. */
Error *logs_remove_last(Logs *logs);

/* Durably changes what the store must have from now on, and removes the logs before the first. */
Error *logs_promise(Logs *logs, uint32_t first_log, uint32_t page_count);

/* To the last file. */
Error *logs_append(Logs *logs, uint64_t offset, Bytes bytes);

/* Notes that the library has asked to sync the last file. */
void logs_owe(Logs *logs);

/*
 * Pays the debt, and sees that a durable mark covers the record. A change to the tree must wait for
 * this, or else damage that passed for a torn tail would leave a change that nothing undoes.
 */
Error *logs_secure(Logs *logs, LogPlace record);

/* Pays the debt. Meanwhile, others may call any of the above. */
Error *logs_pay_yielding(Logs *logs);
