#include "harness/script/csv_reader.h"

#include <csv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/files.h"
#include "harness/script/words.h"
#include "sql/types/text.h"

enum {
    FIELD_GROWTH_BYTES = 64 * 1024,
};

/* libcsv is fed one line at a time, so that a row or an error is known by its line. */
struct CsvReader {
    const char *path;
    FILE *file;
    struct csv_parser parser;
    char *chunk; /* getline's buffer */
    size_t chunk_capacity;
    Bytes unread; /* of the chunk, which holds many lines if they end in CR alone */
    size_t line;
    BytesList columns;
    TypeIdList types; /* of the columns; none until they are described */
    CsvHabits habits;
    uint8_t delimiter; /* 0 until a line has said */

    Arena *row_arena;
    BytesList fields;
    size_t row_line; /* 0 until the row has begun */
    bool row_is_complete;
};

static void add_field(void *data, size_t size, void *context)
{
    CsvReader *reader = context;
    Bytes field = {data ? arena_copy(reader->row_arena, data, size) : NULL, size};
    APPEND(reader->row_arena, &reader->fields, field);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    CsvReader *reader = context;
    reader->row_is_complete = true;
}

/* COPY keeps the spaces around a value, which libcsv would trim. */
static int is_never_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

static Error *malformed(Arena *arena, size_t line, const char *cause)
{
    return error_new(arena, SQLSTATE_BAD_COPY_FILE_FORMAT, "line %zu: %s", line, cause);
}

static void use_delimiter(CsvReader *reader, uint8_t delimiter)
{
    reader->delimiter = delimiter;
    csv_set_delim(&reader->parser, delimiter);
}

/* Excel's `sep=;`, above the header. */
static bool names_delimiter(Bytes line)
{
    Bytes key = bytes_of_text("sep=");
    return line.size == key.size + 1 && bytes_start_with(line, key) && line.data[key.size] != '"';
}

/* The first of these that stands outside quotes. */
static uint8_t delimiter_of_header(Bytes line)
{
    for (const char *candidate = ",;\t|"; *candidate; candidate++) {
        bool is_quoted = false;
        for (size_t i = 0; i < line.size; i++) {
            is_quoted ^= line.data[i] == '"';
            if (!is_quoted && line.data[i] == (uint8_t)*candidate)
                return line.data[i];
        }
    }
    return ',';
}

/* TEST-92 */
static Error *check_encoding(const CsvReader *reader, Arena *arena, Bytes line)
{
    const char *cause = reader->line == 1 ? why_not_text(line) : NULL;
    if (!cause && text_validate(arena, line))
        cause = bytes_hold(line, 0) ? ZERO_BYTE_CAUSE
                                    : "the text is not UTF-8, but perhaps Windows-1252; save the "
                                      "file as \"CSV UTF-8\"";
    return cause ? malformed(arena, reader->line, cause) : NULL;
}

static Error *parse_line(CsvReader *reader, Arena *arena)
{
    const uint8_t *start = reader->unread.data;
    Bytes line = take_line(&reader->unread);
    reader->line++;
    TRY(check_encoding(reader, arena, line));

    if (!reader->delimiter && names_delimiter(line)) {
        use_delimiter(reader, line.data[line.size - 1]);
        return NULL;
    }
    if (reader->row_line == 0) {
        /* With one column, a blank line is how COPY and spreadsheets write a null. */
        bool has_fields = reader->columns.count > 0 && bytes_hold(line, reader->delimiter);
        if (without_leading_blanks(line).size == 0 && reader->columns.count != 1 && !has_fields)
            return NULL;
        reader->row_line = reader->line;
        if (line.size == 0) {
            add_field(NULL, 0, reader);
            end_row(CSV_LF, reader);
            return NULL;
        }
        if (!reader->delimiter)
            use_delimiter(reader, delimiter_of_header(line));
    }

    size_t size = (size_t)(reader->unread.data - start);
    if (csv_parse(&reader->parser, start, size, add_field, end_row, reader) == size)
        return NULL;
    const char *cause = "a stray quote; put the whole field in quotes and double those inside it";
    if (reader->row_line != reader->line)
        cause = arena_format(arena, "a quoted field runs on to a stray quote on line %zu",
                             reader->line);
    return malformed(arena, reader->row_line, cause);
}

/* False at the end of the file. */
static bool has_unread_text(CsvReader *reader)
{
    while (reader->unread.size == 0) {
        ssize_t size = getline(&reader->chunk, &reader->chunk_capacity, reader->file);
        if (size < 0)
            return false;
        reader->unread = (Bytes){(const uint8_t *)reader->chunk, (size_t)size};
        if (reader->line == 0)
            reader->unread = without_byte_order_mark(reader->unread);
    }
    return true;
}

/* Leaves no fields at the end of the file. */
static Error *read_row(CsvReader *reader, Arena *arena)
{
    arena_reset(reader->row_arena);
    reader->fields = (BytesList){0};
    reader->row_line = 0;
    reader->row_is_complete = false;

    while (!reader->row_is_complete && has_unread_text(reader))
        TRY(parse_line(reader, arena));
    if (reader->row_is_complete)
        return NULL;
    if (!feof(reader->file))
        return file_error(arena, reader->path, "read");
    if (csv_fini(&reader->parser, add_field, end_row, reader) != 0)
        return malformed(arena, reader->row_line, "a quoted field is never closed");
    return NULL;
}

/* A blank after a comma is not trimmed, since the rows' values would silently keep theirs. */
static Error *check_column_name(const CsvReader *reader, Arena *arena, Bytes name)
{
    if (name.size > 0 && !byte_is_blank(name.data[0]))
        return NULL;
    const char *cause = name.size == 0 ? "has no name; the first line must name every column"
                                       : "starts with a blank; remove the blanks between fields";
    return malformed(
        arena, reader->row_line,
        arena_format(arena, "column %zu of the header %s", reader->columns.count + 1, cause));
}

static Error *read_header(CsvReader *reader, Arena *arena)
{
    TRY(read_row(reader, arena));
    if (reader->fields.count == 0)
        return malformed(arena, 1, "the file is empty, but needs a header that names the columns");

    EACH(field, reader->fields) {
        Bytes name = without_trailing_blanks(*field);
        TRY(check_column_name(reader, arena, name));
        APPEND(arena, &reader->columns, bytes_copy(arena, name));
    }
    return NULL;
}

Error *csv_reader_open(Arena *arena, const char *path, CsvHabits habits, CsvReader **reader)
{
    CsvReader *opened = NEW(arena, CsvReader);
    opened->path = path;
    opened->habits = habits;
    opened->file = fopen(path, "rb");
    if (!opened->file)
        return file_error(arena, path, "read");

    opened->row_arena = arena_create_child(arena);
    (void)csv_init(&opened->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    csv_set_space_func(&opened->parser, is_never_space);
    csv_set_blk_size(&opened->parser, FIELD_GROWTH_BYTES);

    Error *error = read_header(opened, arena);
    if (error)
        csv_reader_close(opened);
    else
        *reader = opened;
    return error;
}

void csv_reader_close(CsvReader *reader)
{
    arena_destroy(reader->row_arena);
    csv_free(&reader->parser);
    free(reader->chunk);
    (void)fclose(reader->file);
}

BytesList csv_reader_columns(const CsvReader *reader)
{
    return reader->columns;
}

void csv_reader_describe(void *context, TypeIdList types)
{
    CsvReader *reader = context;
    ASSERT(types.count == reader->columns.count);
    reader->types = types;
}

static bool row_is_empty(const CsvReader *reader)
{
    EACH(field, reader->fields) {
        if (field->data)
            return false;
    }
    return reader->fields.count > 0;
}

/* TEST-99: a spreadsheet writes a row that was cleared just as COPY writes one of nulls. */
static Error *read_wanted_row(CsvReader *reader, Arena *arena)
{
    do {
        TRY(read_row(reader, arena));
    } while (row_is_empty(reader) && reader->habits.empty_rows == EMPTY_ROWS_SKIPPED);
    if (row_is_empty(reader) && reader->habits.empty_rows == EMPTY_ROWS_UNSTATED)
        return malformed(arena, reader->row_line,
                         "the row has no value; give the load empty-rows=skip, or empty-rows=keep "
                         "for a row of nulls");
    return NULL;
}

static Error *respell_fields(CsvReader *reader, Arena *arena)
{
    for (size_t i = 0; i < MIN(reader->types.count, reader->fields.count); i++) {
        Bytes *field = &reader->fields.items[i];
        const char *doubt =
            field->data ? csv_value_respell(reader->row_arena, reader->habits, reader->delimiter,
                                            reader->types.items[i], field)
                        : NULL;
        if (doubt)
            return error_new(arena, SQLSTATE_BAD_COPY_FILE_FORMAT,
                             "line %zu, column %.*s: \"%.*s\" %s", reader->row_line,
                             BYTES_ARGUMENTS(reader->columns.items[i]), BYTES_ARGUMENTS(*field),
                             doubt);
    }
    return NULL;
}

/* TEST-21, TEST-22 */
Error *csv_reader_next(void *context, Arena *arena, BytesList *fields, size_t *line)
{
    CsvReader *reader = context;
    TRY(read_wanted_row(reader, arena));

    size_t count = reader->fields.count;
    if (count > 0 && count != reader->columns.count)
        return malformed(arena, reader->row_line,
                         arena_format(arena, "the row has %zu field%s, but the header has %zu",
                                      count, plural(count), reader->columns.count));
    TRY(respell_fields(reader, arena));
    *fields = reader->fields;
    *line = reader->row_line;
    return NULL;
}

Error *csv_file_measure(Arena *arena, const char *path, CsvHabits habits, size_t *value_bytes)
{
    CsvReader *reader = NULL;
    TRY(csv_reader_open(arena, path, habits, &reader));
    ASSERT(reader);

    Error *error = NULL;
    BytesList fields = {0};
    size_t line = 0;
    while (!(error = csv_reader_next(reader, arena, &fields, &line)) && fields.count > 0) {
        EACH(field, fields)
            *value_bytes += field->size + 1;
    }
    csv_reader_close(reader);
    return error;
}
