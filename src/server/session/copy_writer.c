#include "server/session/copy_writer.h"

#include "server/session/copy_fields.h"
#include "server/session/copy_reader.h"
#include "sql/types/value_binary.h"

static Error *send_line(CopyWriter *writer, Arena *arena)
{
    if (writer->options->format != COPY_BINARY)
        buffer_append_byte(&writer->line, '\n');
    Bytes line = buffer_bytes(&writer->line);
    writer->line.size = 0;
    return writer->client ? writer->client->operations->write_copy(writer->client, arena, line)
                          : NULL;
}

static void find_forced_columns(CopyWriter *writer, ColumnInfoList columns)
{
    writer->forces_quote = NEW_ARRAY(writer->line.arena, bool, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        writer->forces_quote[i] = writer->options->quotes_all;
    EACH(name, writer->options->force_quote) {
        size_t position = 0;
        while (strcmp(columns.items[position].name, *name) != 0)
            position++;
        writer->forces_quote[position] = true;
    }
}

/* COPY-10, COPY-12: the binary format's header goes out with what follows it. */
static Error *start_rows(Recipient *recipient, Arena *arena, ColumnInfoList columns,
                         const Conventions *conventions)
{
    CopyWriter *writer = (CopyWriter *)recipient;
    const Copy *options = writer->options;
    writer->conventions = conventions;
    find_forced_columns(writer, columns);
    if (writer->client)
        TRY(writer->client->operations->start_copy_out(writer->client, arena, columns.count,
                                                       options->format == COPY_BINARY));
    if (options->format == COPY_BINARY) {
        buffer_append(&writer->line, COPY_SIGNATURE);
        buffer_append_big_endian(&writer->line, 0, 2 * sizeof(int32_t));
    }
    if (options->header == HEADER_NONE)
        return NULL;
    for (size_t i = 0; i < columns.count; i++) {
        if (i > 0)
            buffer_append_byte(&writer->line, options->delimiter);
        copy_append_field(&writer->line, options, bytes_of_text(columns.items[i].name), false,
                          columns.count == 1);
    }
    return send_line(writer, arena);
}

static void append_textual_row(CopyWriter *writer, const Batch *rows, size_t row)
{
    const Copy *options = writer->options;
    for (size_t i = 0; i < rows->column_count; i++) {
        Value value = vector_get(&rows->columns[i], row);
        if (i > 0)
            buffer_append_byte(&writer->line, options->delimiter);
        if (value.is_null) {
            buffer_append(&writer->line, options->null);
            continue;
        }
        writer->field.size = 0;
        value_output(&writer->field, writer->conventions, rows->columns[i].type, &value);
        copy_append_field(&writer->line, options, buffer_bytes(&writer->field),
                          writer->forces_quote[i], rows->column_count == 1);
    }
}

static void append_binary_row(Buffer *line, const Batch *rows, size_t row)
{
    buffer_append_big_endian(line, rows->column_count, sizeof(int16_t));
    for (size_t i = 0; i < rows->column_count; i++) {
        Value value = vector_get(&rows->columns[i], row);
        if (value.is_null) {
            buffer_append_big_endian(line, UINT32_MAX, sizeof(int32_t));
            continue;
        }
        size_t start = sized_field_begin(line);
        value_send(line, rows->columns[i].type, &value);
        sized_field_end(line, start);
    }
}

static Error *take_rows(Recipient *recipient, Arena *arena, const Batch *rows)
{
    CopyWriter *writer = (CopyWriter *)recipient;
    for (size_t row = 0; row < rows->row_count; row++) {
        if (writer->options->format == COPY_BINARY)
            append_binary_row(&writer->line, rows, row);
        else
            append_textual_row(writer, rows, row);
        TRY(send_line(writer, arena));
    }
    writer->row_count += rows->row_count;
    return NULL;
}

CopyWriter copy_writer_create(Arena *arena, Recipient *client, const Copy *options)
{
    static const RecipientOperations operations = {.start_rows = start_rows,
                                                   .take_rows = take_rows};
    return (CopyWriter){
        {&operations}, client, options, .line = {.arena = arena}, .field = {.arena = arena}};
}

Error *copy_writer_finish(CopyWriter *writer, Arena *arena)
{
    if (writer->options->format != COPY_BINARY)
        return NULL;
    buffer_append_big_endian(&writer->line, UINT16_MAX, sizeof(int16_t));
    return send_line(writer, arena);
}
