#include "harness/conform/copy.h"

#include <strings.h>

#include "harness/script/csv_reader.h"
#include "harness/script/words.h"
#include "sql/types/catalog_types.h"

enum {
    PIECE_BYTES = 64 * 1024
};

/* TEST-21: a header may spell a column in any case. */
static const char *column_named(Arena *arena, TextList columns, Bytes heading)
{
    const char *name = bytes_to_text(arena, heading);
    if (word_position(heading, columns) < columns.count)
        return name;
    EACH(column, columns) {
        if (strcasecmp(*column, name) == 0)
            return *column;
    }
    return name;
}

static Error *start_copy(Arena *arena, const Target *target, PGconn *connection, const char *table,
                         CsvReader *csv)
{
    PGresult *shape = NULL;
    target_send(target, connection, arena_format(arena, "SELECT * FROM %s LIMIT 0", table));
    TRY(target_await(arena, target, connection, &shape));
    TextList columns = {0};
    TypeIdList table_types = {0};
    for (int column = 0; column < PQnfields(shape); column++) {
        APPEND(arena, &columns, arena_copy_text(arena, PQfname(shape, column)));
        APPEND(arena, &table_types, type_with_oid(PQftype(shape, column)));
    }
    PQclear(shape);

    Buffer sql = {.arena = arena};
    buffer_format(&sql, "COPY %s (", table);
    BytesList header = csv_reader_columns(csv);
    TypeIdList types = {0};
    EACH(heading, header) {
        const char *name = column_named(arena, columns, *heading);
        size_t position = word_position(bytes_of_text(name), columns);
        APPEND(arena, &types,
               position < table_types.count ? table_types.items[position] : TYPE_UNKNOWN);
        buffer_format(&sql, "%s%s", heading == header.items ? "" : ", ", quoted_name(arena, name));
    }
    csv_reader_describe(csv, types);
    buffer_append_text(&sql, ") FROM STDIN (FORMAT csv)");
    return target_execute(arena, target, connection, buffer_text(&sql), NULL);
}

static void append_row(Buffer *rows, BytesList fields)
{
    EACH(field, fields) {
        if (field->data)
            buffer_append_quoted(rows, *field, '"');
        buffer_append_byte(rows, field == &LAST(fields) ? '\n' : ',');
    }
}

static Error *send_rows(Arena *arena, const Target *target, PGconn *connection, CsvReader *csv)
{
    Buffer rows = {.arena = arena};
    BytesList fields = {0};
    do {
        TRY(csv_reader_next(csv, arena, &fields, &(size_t){0}));
        append_row(&rows, fields);
        if (fields.count == 0 || rows.size >= PIECE_BYTES) {
            TRY(target_send_copy_data(arena, target, connection, buffer_bytes(&rows)));
            rows.size = 0;
        }
    } while (fields.count > 0);
    return NULL;
}

Error *copy_send(Arena *arena, const Target *target, PGconn *connection, const char *table,
                 const char *csv_path, CsvHabits habits)
{
    CsvReader *csv = NULL;
    TRY(csv_reader_open(arena, csv_path, habits, &csv));
    Error *error = start_copy(arena, target, connection, quoted_name(arena, table), csv);
    if (!error) {
        error = send_rows(arena, target, connection, csv);
        PQputCopyEnd(connection, error ? error->message : NULL);
    }
    csv_reader_close(csv);
    return error;
}
