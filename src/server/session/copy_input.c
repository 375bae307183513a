#include "server/session/copy_input.h"

#include "sql/types/text.h"

enum {
    END_OF_INPUT = -1,
    LONGEST_MARKER = sizeof "\\.\r\n" - 1,
};

static Bytes unread(const CopyInput *input)
{
    if (!input->held.data)
        return bytes_of_text("");
    return (Bytes){input->held.data + input->taken, input->held.size - input->taken};
}

/* Until `count` bytes are unread, or the input ends. */
static Error *fill(CopyInput *input, Arena *arena, size_t count)
{
    if (count > (size_t)COPY_MOST_LINE_MEBIBYTES << 20)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a line or a field of COPY may have at most %d MiB",
                         COPY_MOST_LINE_MEBIBYTES);
    while (!input->has_ended && unread(input).size < count) {
        if (input->taken > 0) {
            Bytes rest = unread(input);
            memmove(input->held.data, rest.data, rest.size);
            input->held.size = rest.size;
            input->taken = 0;
        }
        Bytes piece = {0};
        TRY(input->supply(input->context, arena, &piece));
        input->has_ended = piece.size == 0;
        buffer_append(&input->held, piece);
    }
    return NULL;
}

Error *copy_input_bytes(CopyInput *input, Arena *arena, size_t count, Bytes *bytes)
{
    TRY(fill(input, arena, count));
    *bytes = (Bytes){unread(input).data, MIN(count, unread(input).size)};
    input->taken += bytes->size;
    return NULL;
}

/* The search for the end of one line. */
typedef struct LineSearch {
    CopyInput *input;
    Arena *arena;
    size_t size; /* so far */
    bool is_quoted;
    bool is_escaped;
    bool is_over;
    size_t break_size;
    bool is_last;
} LineSearch;

static int byte_ahead(const LineSearch *search, size_t distance)
{
    Bytes rest = unread(search->input);
    return search->size + distance < rest.size ? rest.data[search->size + distance] : END_OF_INPUT;
}

static Error *malformed(const LineSearch *search, const char *message)
{
    return error_new(search->arena, SQLSTATE_BAD_COPY_FILE_FORMAT, "%s", message);
}

/* COPY-6: the first line says how all must end. */
static Error *meet_line_break(LineSearch *search)
{
    CopyInput *input = search->input;
    LineEnd found = LINE_END_LF;
    if (byte_ahead(search, 0) == '\r')
        found = byte_ahead(search, 1) == '\n' && input->line_end != LINE_END_CR ? LINE_END_CRLF
                                                                                : LINE_END_CR;
    if (input->line_end != LINE_END_UNKNOWN && input->line_end != found)
        return error_new(search->arena, SQLSTATE_BAD_COPY_FILE_FORMAT, "%s %s found in data",
                         input->options->format == COPY_CSV ? "unquoted" : "literal",
                         found == LINE_END_LF ? "newline" : "carriage return");
    input->line_end = found;
    search->is_over = true;
    search->break_size = found == LINE_END_CRLF ? 2 : 1;
    return NULL;
}

/* COPY-7: at a backslash and a period. In CSV, what is not quite a marker is data. */
static Error *meet_end_marker(LineSearch *search)
{
    static const char corrupt[] = "end-of-copy marker corrupt";
    static const char mismatched[] = "end-of-copy marker does not match previous newline style";
    LineEnd style = search->input->line_end;
    bool is_csv = search->input->options->format == COPY_CSV;
    int last = byte_ahead(search, 2);
    if (style == LINE_END_CRLF) {
        if (last != '\r')
            return is_csv ? NULL : malformed(search, last == '\n' ? mismatched : corrupt);
        last = byte_ahead(search, 3);
    }
    if (last != '\r' && last != '\n')
        return is_csv ? NULL : malformed(search, corrupt);
    if (style != LINE_END_UNKNOWN && last != (style == LINE_END_CR ? '\r' : '\n'))
        return malformed(search, mismatched);
    search->is_over = search->is_last = true;
    return NULL;
}

static Error *step_in_text(LineSearch *search)
{
    int byte = byte_ahead(search, 0);
    if (byte == '\r' || byte == '\n')
        return meet_line_break(search);
    if (byte == '\\' && byte_ahead(search, 1) == '.')
        return meet_end_marker(search);
    search->size += byte == '\\' && byte_ahead(search, 1) != END_OF_INPUT ? 2 : 1;
    return NULL;
}

static Error *step_in_csv(LineSearch *search)
{
    CopyInput *input = search->input;
    const Copy *options = input->options;
    int byte = byte_ahead(search, 0);
    if (!search->is_quoted && (byte == '\r' || byte == '\n'))
        return meet_line_break(search);
    if (search->size == 0 && byte == '\\' && byte_ahead(search, 1) == '.')
        TRY(meet_end_marker(search));
    if (search->is_over)
        return NULL;

    if (byte == options->quote && !search->is_escaped)
        search->is_quoted = !search->is_quoted;
    search->is_escaped = search->is_quoted && byte == options->escape &&
                         options->escape != options->quote && !search->is_escaped;
    input->line += byte == (input->line_end == LINE_END_LF ? '\n' : '\r');
    search->size++;
    return NULL;
}

static void skip_plain_bytes(LineSearch *search)
{
    const Copy *options = search->input->options;
    Bytes rest = unread(search->input);
    size_t size = search->size;
    while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r' &&
           rest.data[size] != '\\' && rest.data[size] != options->quote &&
           rest.data[size] != options->escape)
        size++;
    search->is_escaped &= size == search->size;
    search->size = size;
}

static Error *find_line_end(LineSearch *search)
{
    CopyInput *input = search->input;
    while (!search->is_over) {
        skip_plain_bytes(search);
        TRY(fill(input, search->arena, search->size + 1));
        /* Only these look ahead, so a bad line is refused without waiting for the next. */
        if (byte_ahead(search, 0) == '\r' || byte_ahead(search, 0) == '\\')
            TRY(fill(input, search->arena, search->size + LONGEST_MARKER));
        if (byte_ahead(search, 0) == END_OF_INPUT)
            search->is_over = search->is_last = true;
        else
            TRY(input->options->format == COPY_CSV ? step_in_csv(search) : step_in_text(search));
    }
    return NULL;
}

/* What follows the end marker is dropped. */
static Error *skip_to_end(CopyInput *input, Arena *arena)
{
    input->taken = input->held.size;
    while (!input->has_ended) {
        Bytes piece = {0};
        TRY(input->supply(input->context, arena, &piece));
        input->has_ended = piece.size == 0;
    }
    return NULL;
}

Error *copy_input_line(CopyInput *input, Arena *arena, Bytes *line)
{
    LineSearch search = {.input = input, .arena = arena};
    input->line++;
    TRY(find_line_end(&search));
    *line = (Bytes){unread(input).data, search.size};
    TRY(text_validate(arena, *line));
    input->taken += search.size + search.break_size;
    if (search.is_last && line->size == 0)
        line->data = NULL;
    return search.is_last ? skip_to_end(input, arena) : NULL;
}
