/* Streams the rows of a CSV file that has a header. An error in the file is 22P04, "line N: ...".
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct CsvReader CsvReader;

/* Reads the header. On success the reader, which lives in `arena`, must be closed. */
Error *csv_reader_open(Arena *arena, const char *path, CsvReader **reader);
void csv_reader_close(CsvReader *reader);

BytesList csv_reader_columns(const CsvReader *reader);

/* A LoadReader, whose context is the CsvReader. */
Error *csv_reader_next(void *context, Arena *arena, BytesList *fields, size_t *line);

/* Reads a whole file, and adds the size of its values up to any error to `*value_bytes`. */
Error *csv_file_measure(Arena *arena, const char *path, size_t *value_bytes);
