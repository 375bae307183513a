#include "server/session/copy_reader.h"

#include "server/session/copy_fields.h"
#include "sql/bind/bind.h"
#include "sql/types/text.h"
#include "sql/types/value_binary.h"

enum {
    EXCERPT_BYTES = 100,
    FLAG_OF_OIDS = 1 << 16,
    CRITICAL_FLAGS_SHIFT = 16,
};

#define MALFORMED(arena, ...) error_new(arena, SQLSTATE_BAD_COPY_FILE_FORMAT, __VA_ARGS__)

/* One byte more than is shown tells that there was more. */
static Bytes excerpt_of(Bytes text)
{
    return (Bytes){text.data, MIN(text.size, EXCERPT_BYTES + 1)};
}

/* COPY-11. `column` and the data of `text` may be NULL. So may the error, which is returned. */
static Error *locate(const CopyReader *reader, Arena *arena, Error *error, size_t line,
                     const ColumnDescriptor *column, Bytes text)
{
    if (!error)
        return NULL;
    Buffer context = {.arena = arena};
    buffer_format(&context, "COPY %s, line %zu", reader->copy->table->name, line);
    if (column)
        buffer_format(&context, ", column %s", column->name);
    Bytes shown = text_clip(text, EXCERPT_BYTES);
    if (text.data)
        buffer_format(&context, ": \"%.*s%s\"", BYTES_ARGUMENTS(shown),
                      shown.size < text.size ? "..." : "");
    error = error_copy(arena, error);
    error->context = buffer_text(&context);
    return error;
}

static Error *in_line(const CopyReader *reader, Arena *arena, Error *error, Bytes line)
{
    return locate(reader, arena, error, reader->input.line, NULL, line);
}

static Error *locate_row(void *context, Arena *arena, Error *error, const RowOrigin *origin)
{
    bool is_duplicate = error_is(error, SQLSTATE_UNIQUE_VIOLATION);
    return locate(context, arena, error, origin->line, NULL,
                  is_duplicate ? (Bytes){0} : origin->excerpt);
}

/* COPY-10 */
static Error *match_header(const CopyReader *reader, Arena *arena, Bytes line)
{
    const Copy *options = reader->input.options;
    size_t count = reader->copy->fields.count;
    BytesList names = {0};
    TRY(copy_split_line(arena, options, line, MAX_STATEMENT_COLUMNS, &names));
    if (names.count != count)
        return MALFORMED(arena, "wrong number of fields in header line: got %zu, expected %zu",
                         names.count, count);
    for (size_t i = 0; i < count; i++) {
        const char *expected = reader->copy->fields.items[i].column->name;
        Bytes name = names.items[i];
        if (name.data && bytes_equal(name, bytes_of_text(expected)))
            continue;
        const char *found = name.data ? arena_format(arena, "\"%.*s\"", BYTES_ARGUMENTS(name))
                                      : arena_format(arena, "null value (\"%.*s\")",
                                                     BYTES_ARGUMENTS(options->null));
        return MALFORMED(arena,
                         "column name mismatch in header line field %zu: got %s, expected \"%s\"",
                         i + 1, found, expected);
    }
    return NULL;
}

static Error *read_header(CopyReader *reader, Arena *arena)
{
    Bytes line = {0};
    TRY(in_line(reader, arena, copy_input_line(&reader->input, arena, &line), (Bytes){0}));
    if (reader->input.options->header != HEADER_MATCH)
        return NULL;
    line = line.data ? line : bytes_of_text("");
    return in_line(reader, arena, match_header(reader, arena, line), line);
}

static Error *convert_field(const CopyReader *reader, Arena *arena, const CopyField *field,
                            Bytes text, Value *value)
{
    Bytes null = reader->input.options->null;
    if (!text.data && field->forces_not_null)
        text = null;
    else if (text.data && field->forces_null && bytes_equal(text, null))
        text.data = NULL;
    *value = NULL_VALUE;
    if (!text.data)
        return NULL;
    const EvaluationContext *evaluation = reader->evaluation;
    Error *error = value_input(arena, &evaluation->conventions, evaluation->transaction_start,
                               field->column->type, text, value);
    return locate(reader, arena, error, reader->input.line, field->column, text);
}

static Error *read_line(void *context, Arena *arena, Value *values, RowOrigin *origin)
{
    CopyReader *reader = context;
    if (!reader->has_started && reader->input.options->header != HEADER_NONE)
        TRY(read_header(reader, arena));
    reader->has_started = true;
    Bytes line = {0};
    TRY(in_line(reader, arena, copy_input_line(&reader->input, arena, &line), (Bytes){0}));
    if (!line.data)
        return NULL;

    size_t count = reader->copy->fields.count;
    BytesList fields = {arena_allocate_uninitialized(arena, (count + 1) * sizeof(Bytes)),
                        .capacity = count + 1};
    Error *error = copy_split_line(arena, reader->input.options, line, count + 1, &fields);
    if (!error && fields.count > count && line.size > 0)
        error = MALFORMED(arena, "extra data after last expected column");
    TRY(in_line(reader, arena, error, line));
    for (size_t i = 0; i < count; i++) {
        const CopyField *field = &reader->copy->fields.items[i];
        if (i == fields.count)
            return in_line(reader, arena,
                           MALFORMED(arena, "missing data for column \"%s\"", field->column->name),
                           line);
        TRY(convert_field(reader, arena, field, fields.items[i], &values[i]));
    }
    *origin = (RowOrigin){reader->input.line, bytes_copy(arena, excerpt_of(line)), line.size};
    return NULL;
}

static Error *take_exactly(CopyReader *reader, Arena *arena, size_t count, const char *complaint,
                           Bytes *bytes)
{
    TRY(copy_input_bytes(&reader->input, arena, count, bytes));
    return bytes->size == count ? NULL : MALFORMED(arena, "%s", complaint);
}

static Error *take_integer(CopyReader *reader, Arena *arena, const char *complaint, int32_t *number)
{
    Bytes bytes;
    TRY(take_exactly(reader, arena, sizeof *number, complaint, &bytes));
    *number = (int32_t)big_endian_read(bytes.data, bytes.size);
    return NULL;
}

static Error *read_binary_header(CopyReader *reader, Arena *arena)
{
    static const char no_length[] = "invalid COPY file header (missing length)";
    Bytes bytes;
    int32_t number = 0;
    TRY(copy_input_bytes(&reader->input, arena, COPY_SIGNATURE.size, &bytes));
    if (!bytes_equal(bytes, COPY_SIGNATURE))
        return MALFORMED(arena, "COPY file signature not recognized");
    TRY(take_integer(reader, arena, "invalid COPY file header (missing flags)", &number));
    if (number & FLAG_OF_OIDS)
        return MALFORMED(arena, "invalid COPY file header (WITH OIDS)");
    if ((uint32_t)number >> CRITICAL_FLAGS_SHIFT)
        return MALFORMED(arena, "unrecognized critical flags in COPY file header");
    TRY(take_integer(reader, arena, no_length, &number));
    if (number < 0)
        return MALFORMED(arena, no_length);
    return take_exactly(reader, arena, (size_t)number, "invalid COPY file header (wrong length)",
                        &bytes);
}

static Error *read_binary_field(CopyReader *reader, Arena *arena, Type type, Value *value,
                                RowOrigin *origin)
{
    static const char cut_short[] = "unexpected EOF in COPY data";
    int32_t size = 0;
    TRY(take_integer(reader, arena, cut_short, &size));
    *value = NULL_VALUE;
    if (size < 0)
        return size == -1 ? NULL : MALFORMED(arena, "invalid field size");
    Bytes bytes;
    TRY(take_exactly(reader, arena, (size_t)size, cut_short, &bytes));
    origin->size += bytes.size;
    return value_receive(arena, type, bytes_copy(arena, bytes), value);
}

static Error *read_field_count(CopyReader *reader, Arena *arena, bool *has_row)
{
    Bytes bytes;
    TRY(copy_input_bytes(&reader->input, arena, sizeof(int16_t), &bytes));
    int count =
        bytes.size == sizeof(int16_t) ? (int16_t)big_endian_read(bytes.data, bytes.size) : -1;
    *has_row = count != -1;
    if (*has_row && (size_t)count != reader->copy->fields.count)
        return MALFORMED(arena, "row field count is %d, expected %zu", count,
                         reader->copy->fields.count);
    if (*has_row)
        return NULL;
    TRY(copy_input_bytes(&reader->input, arena, 1, &bytes));
    return bytes.size == 0 ? NULL : MALFORMED(arena, "received copy data after EOF marker");
}

/* COPY-12 */
static Error *read_binary_row(void *context, Arena *arena, Value *values, RowOrigin *origin)
{
    CopyReader *reader = context;
    if (!reader->has_started)
        TRY(read_binary_header(reader, arena));
    reader->has_started = true;
    size_t line = ++reader->input.line;
    bool has_row = false;
    TRY(in_line(reader, arena, read_field_count(reader, arena, &has_row), (Bytes){0}));
    for (size_t i = 0; has_row && i < reader->copy->fields.count; i++) {
        const ColumnDescriptor *column = reader->copy->fields.items[i].column;
        TRY(locate(reader, arena,
                   read_binary_field(reader, arena, column->type, &values[i], origin), line, column,
                   (Bytes){0}));
    }
    origin->line = has_row ? line : 0;
    return NULL;
}

RowFeed copy_reader_feed(Arena *arena, CopyReader *reader)
{
    const BoundCopy *copy = reader->copy;
    return (RowFeed){
        .table = copy->table,
        .targets = copy_targets(arena, copy),
        .filter = copy->filter,
        .read = reader->input.options->format == COPY_BINARY ? read_binary_row : read_line,
        .locate = locate_row,
        .context = reader,
    };
}
