/*
 * Reads what follows the name on a record's first line. An error gives only the cause: the reader
 * adds the file and the line.
 */
#pragma once

#include "harness/script/script.h"

/* An error for a file that breaks the format. */
#define MALFORMED(arena, ...) error_new(arena, SQLSTATE_SYNTAX_ERROR, __VA_ARGS__)

/* Fills in `record`, given the script as far as it has been read. */
typedef Error *HeaderReader(Arena *arena, const Script *script, Bytes rest, Record *record);

/* sqllogictest's records. */
HeaderReader header_read_statement;
HeaderReader header_read_query;

/* Directives. */
HeaderReader header_read_layout;
HeaderReader header_read_load;
HeaderReader header_read_sql_directive;

Error *header_read_cluster(Arena *arena, Bytes rest, uint32_t *node_count);
