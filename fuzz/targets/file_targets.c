/* Test files, and the CSV files that they load. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/targets/target.h"
#include "harness/script/csv_reader.h"
#include "harness/script/reader.h"
#include "harness/script/words.h"

#define SCRIPT_PATH "testdata/script/input.test"

/* One record for each first line that there is, and the start of every file. */
static void sow_scripts(Seeds *seeds)
{
    Map headers = {.arena = seeds->arena};
    BytesList files = files_matching(seeds->arena, TESTDATA_FILES);
    EACH(file, files) {
        seeds_add(seeds, (Bytes){file->data, MIN(file->size, seeds->most_bytes)});
        for (Bytes rest = *file; rest.size > 0;) {
            const uint8_t *start = rest.data;
            Bytes header = take_line(&rest);
            while (header.size > 0 && take_line(&rest).size > 0)
                continue;
            if (header.size > 0 && header.data[0] != '#' && !map_get(&headers, header)) {
                map_put(&headers, header, seeds);
                seeds_add(seeds, (Bytes){start, (size_t)(rest.data - start)});
            }
        }
    }
}

/* The reader opens what a file loads, which must not be just any file of the machine. */
static bool may_load_from_elsewhere(BytesList lines)
{
    EACH(line, lines) {
        if (memmem(line->data, line->size, "load", 4) && memchr(line->data, '/', line->size))
            return true;
    }
    return false;
}

static void check_names_a_line(const Error *error, size_t line_count)
{
    Bytes rest = bytes_of_text(error->message);
    require_same_text(take_until(&rest, ':'), bytes_of_text(SCRIPT_PATH));
    uint64_t line = 0;
    if (!word_to_number(take_until(&rest, ':'), &line))
        line = 1;
    if (line < 1 || line > MAX(line_count, 1) || rest.size == 0)
        require_success(error);
}

/* TARGET-3 */
static bool run_script(Arena *arena, Bytes input)
{
    Bytes text = without_byte_order_mark(input);
    BytesList lines = split_lines(arena, text);
    if (may_load_from_elsewhere(lines))
        return false;

    Script script;
    Error *error = script_parse(arena, SCRIPT_PATH, input, DEFAULT_NODE_COUNT, &script);
    if (error) {
        check_names_a_line(error, lines.count);
        return false;
    }
    Buffer respelled = {.arena = arena};
    buffer_append_text(&respelled, "# A comment\r\n");
    join_parts(&respelled, lines, "\r\n");
    Script again;
    require_success(
        script_parse(arena, SCRIPT_PATH, buffer_bytes(&respelled), DEFAULT_NODE_COUNT, &again));
    ASSERT(again.records.count == script.records.count);
    for (size_t i = 0; i < script.records.count; i++) {
        const Record *record = &script.records.items[i];
        const Record *twin = &again.records.items[i];
        ASSERT(twin->line == record->line + 1 && twin->type == record->type);
        ASSERT(twin->label == record->label);
        ASSERT(twin->expectation.lines.count == record->expectation.lines.count);
    }
    return true;
}

const FuzzTarget script_target = {"script", FORM_TEXT, 1024, 10000, sow_scripts, run_script};

static void sow_csv(Seeds *seeds)
{
    BytesList files = files_matching(seeds->arena, "testdata/*/*.csv");
    EACH(file, files)
        seeds_add(seeds, *file);
}

static void write_row(Buffer *out, BytesList fields)
{
    EACH(field, fields) {
        if (field != fields.items)
            buffer_append_byte(out, ',');
        if (field->data)
            buffer_append_quoted(out, *field, '"');
    }
    buffer_append_byte(out, '\n');
}

/* Writes the rows with every value in quotes, under a header that only has as many names. */
static Error *copy_rows(Arena *arena, const char *path, Buffer *out)
{
    CsvReader *reader = NULL;
    TRY(csv_reader_open(arena, path, (CsvHabits){.empty_rows = EMPTY_ROWS_KEPT}, &reader));
    for (size_t i = 0; i < csv_reader_columns(reader).count; i++)
        buffer_append_text(out, i > 0 ? ",name" : "name");
    buffer_append_byte(out, '\n');

    Error *error = NULL;
    BytesList fields = {0};
    size_t line = 0;
    while (!(error = csv_reader_next(reader, arena, &fields, &line)) && fields.count > 0)
        write_row(out, fields);
    csv_reader_close(reader);
    return error;
}

static Error *requote(Arena *arena, Bytes text, Bytes *requoted)
{
    int file = memfd_create("csv", 0);
    bool is_written = file >= 0 && write(file, text.data, text.size) == (ssize_t)text.size;
    ASSERT(is_written);
    Buffer out = {.arena = arena};
    Error *error = copy_rows(arena, arena_format(arena, "/proc/self/fd/%d", file), &out);
    close(file);
    *requoted = buffer_bytes(&out);
    return error;
}

/* TARGET-4 */
static bool run_csv(Arena *arena, Bytes input)
{
    Bytes once;
    if (!accepts_or_fails_with(requote(arena, input, &once), SQLSTATE_BAD_COPY_FILE_FORMAT))
        return false;
    Bytes twice;
    require_success(requote(arena, once, &twice));
    require_same_text(once, twice);
    return true;
}

const FuzzTarget csv_target = {"csv", FORM_TEXT, 256, 5000, sow_csv, run_csv};
