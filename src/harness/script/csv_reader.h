/* Streams the rows of a CSV file that has a header. An error in the file is 22P04, "line N: ...".
 */
#pragma once

#include "harness/script/csv_values.h"
#include "sql/types/batch.h"

typedef struct CsvReader CsvReader;

/* Reads the header. On success the reader, which lives in `arena`, must be closed. */
Error *csv_reader_open(Arena *arena, const char *path, CsvHabits habits, CsvReader **reader);
void csv_reader_close(CsvReader *reader);

BytesList csv_reader_columns(const CsvReader *reader);

/* A LoadDescriber: until it is called, every field is taken for text. */
void csv_reader_describe(void *context, TypeIdList types);

/* A LoadReader, whose context is the CsvReader. */
Error *csv_reader_next(void *context, Arena *arena, BytesList *fields, size_t *line);

/* Reads a whole file, and adds the size of its values up to any error to `*value_bytes`. */
Error *csv_file_measure(Arena *arena, const char *path, CsvHabits habits, size_t *value_bytes);
