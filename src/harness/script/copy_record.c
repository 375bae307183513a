#include "harness/script/copy_record.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "harness/script/arguments.h"
#include "harness/script/words.h"
#include "runtime/choice.h"
#include "server/session/copy.h"

/* The byte that `<tab>`, `<cr>` or `<xFF>` at the start of the text stands for, and its size. */
static size_t read_named_byte(Bytes text, uint8_t *byte)
{
    if (bytes_start_with(text, bytes_of_text("<tab>"))) {
        *byte = '\t';
        return strlen("<tab>");
    }
    if (bytes_start_with(text, bytes_of_text("<cr>"))) {
        *byte = '\r';
        return strlen("<cr>");
    }
    size_t size = strlen("<xFF>");
    if (text.size < size || !bytes_start_with(text, bytes_of_text("<x")) ||
        !isxdigit(text.data[2]) || !isxdigit(text.data[3]) || text.data[4] != '>')
        return 0;
    *byte = (uint8_t)strtoul((char[]){(char)text.data[2], (char)text.data[3], 0}, NULL, 16);
    return size;
}

/* COPY-16 */
static Error *read_input_line(Buffer *input, Bytes line)
{
    bool is_open = bytes_start_with(line, bytes_of_text(">>"));
    Bytes text = bytes_after(line, is_open ? 2 : 1);
    if (line.data[0] != '>' || (text.size > 0 && text.data[0] != ' '))
        return MALFORMED(input->arena,
                         "each line of COPY's input must start with \"> \" or \">> \"");
    for (text = bytes_after(text, MIN(text.size, 1)); text.size > 0;) {
        uint8_t byte = text.data[0];
        size_t size = read_named_byte(text, &byte);
        buffer_append_byte(input, byte);
        text = bytes_after(text, MAX(size, 1));
    }
    buffer_append_text(input, is_open ? "" : "\n");
    return NULL;
}

Error *copy_record_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "", &arguments));
    record->expectation.kind = EXPECT_OUTPUT;
    return arguments_expect_words(&arguments, 0, "copy");
}

Error *copy_record_finish(Arena *arena, Script *script, Record *record)
{
    const char *start = strstr(record->sql, "\n>");
    Buffer input = {.arena = arena};
    for (Bytes rest = bytes_of_text(start ? start + 1 : ""); rest.size > 0;)
        TRY(read_input_line(&input, take_line(&rest)));
    if (start)
        record->sql = arena_format(arena, "%.*s", (int)(start - record->sql), record->sql);
    Bytes whole = input.size > 0 ? buffer_bytes(&input) : bytes_of_text("");
    record->details = arena_copy(arena, &whole, sizeof whole);
    script->data_bytes += whole.size;
    return NULL;
}

Bytes copy_record_input(const Record *record)
{
    return record->type->finish == copy_record_finish ? *(const Bytes *)record->details
                                                      : (Bytes){0};
}

static void append_output_line(Buffer *out, Bytes line, bool is_open)
{
    bool is_text = !text_validate(out->arena, line);
    buffer_append_text(out, is_open ? ">> " : "> ");
    for (size_t i = 0; i < line.size; i++) {
        uint8_t byte = line.data[i];
        if (byte == '\t' || byte == '\r')
            buffer_append_text(out, byte == '\t' ? "<tab>" : "<cr>");
        else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !is_text) ||
                 (byte == ' ' && i + 1 == line.size) ||
                 read_named_byte(bytes_after(line, i), &(uint8_t){0}))
            buffer_format(out, "<x%02X>", byte);
        else
            buffer_append_byte(out, byte);
    }
    buffer_append_byte(out, '\n');
}

/* How far a COPY TO gets before it fails is open, so those rows are left out. */
Bytes copy_record_output(Arena *arena, Bytes written, const Outcome *outcome)
{
    Buffer out = {.arena = arena};
    if (outcome->error) {
        if (outcome->error->context)
            buffer_format(&out, "context: %s\n", outcome->error->context);
        return buffer_bytes(&out);
    }
    while (written.size > 0) {
        bool is_open = !memchr(written.data, '\n', written.size);
        append_output_line(&out, take_until(&written, '\n'), is_open);
    }
    buffer_format(&out, "COPY %" PRIu64 "\n", outcome->result.rows_written);
    return buffer_bytes(&out);
}

typedef struct Exchanger {
    Recipient recipient;
    Runtime *runtime;
    Bytes input;
    Buffer output;
} Exchanger;

static Error *accept_tag(Recipient *recipient, Arena *arena, const char *tag)
{
    (void)recipient;
    (void)arena;
    (void)tag;
    return NULL;
}

static void accept_notice(Recipient *recipient, const char *severity, const Error *notice)
{
    (void)recipient;
    (void)severity;
    (void)notice;
}

static Error *accept_start(Recipient *recipient, Arena *arena, size_t column_count, bool is_binary)
{
    (void)recipient;
    (void)arena;
    (void)column_count;
    (void)is_binary;
    return NULL;
}

static uint64_t mark(Recipient *recipient)
{
    return ((Exchanger *)recipient)->output.size;
}

static bool retract(Recipient *recipient, uint64_t size)
{
    ((Exchanger *)recipient)->output.size = size;
    return true;
}

/* COPY-17: small pieces as often as large ones. */
static Error *read_copy(Recipient *recipient, Arena *arena, Bytes *piece)
{
    (void)arena;
    Exchanger *exchanger = (Exchanger *)recipient;
    size_t size = (size_t)1 << runtime_choose(exchanger->runtime, "copy-piece", 12);
    *piece = (Bytes){exchanger->input.data, MIN(size, exchanger->input.size)};
    exchanger->input = bytes_after(exchanger->input, piece->size);
    return NULL;
}

static Error *write_copy(Recipient *recipient, Arena *arena, Bytes row)
{
    (void)arena;
    buffer_append(&((Exchanger *)recipient)->output, row);
    return NULL;
}

Error *copy_record_task(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    static const RecipientOperations operations = {
        .complete = accept_tag,
        .notify = accept_notice,
        .mark = mark,
        .retract = retract,
        .start_copy_in = accept_start,
        .read_copy = read_copy,
        .start_copy_out = accept_start,
        .write_copy = write_copy,
    };
    const Record *record = argument;
    Exchanger exchanger = {
        {&operations}, gateway.runtime, copy_record_input(record), {.arena = arena}};
    Error *error =
        session_copy(gateway.session, arena, record->sql, &exchanger.recipient, &outcome->result);
    outcome->output = buffer_bytes(&exchanger.output);
    return error;
}
