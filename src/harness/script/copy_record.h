/* The `copy` directive: a COPY with its input, and its output as text. See spec/copy.md. */
#pragma once

#include "harness/script/client.h"
#include "harness/script/script.h"

HeaderReader copy_record_read;

/* Moves the lines of input out of the record's SQL. */
RecordFinisher copy_record_finish;

/* NULL data for a record of another type. */
Bytes copy_record_input(const Record *record);

/* Its argument is the record. */
ClientTask copy_record_task;

/* What the directive prints of an outcome, given all that COPY has written. */
Bytes copy_record_output(Arena *arena, Bytes written, const Outcome *outcome);
