/* The `load` directive on the target: a CSV file, as Orrery reads it, sent through COPY. */
#pragma once

#include "harness/conform/target.h"
#include "harness/script/csv_values.h"

/* Leaves COPY's result for the caller to fetch, if it got as far as starting that. */
Error *copy_send(Arena *arena, const Target *target, PGconn *connection, const char *table,
                 const char *csv_path, CsvHabits habits);
