#include "harness/script/words.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_MISTYPED_WORD = 48,
};

bool byte_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

Bytes bytes_after(Bytes bytes, size_t count)
{
    ASSERT(count <= bytes.size);
    return count > 0 ? (Bytes){bytes.data + count, bytes.size - count} : bytes;
}

bool bytes_are_text(Bytes bytes, const char *text)
{
    return bytes_equal(bytes, bytes_of_text(text));
}

bool bytes_hold(Bytes bytes, uint8_t byte)
{
    return bytes.size > 0 && memchr(bytes.data, byte, bytes.size);
}

Bytes without_leading_blanks(Bytes text)
{
    while (text.size > 0 && byte_is_blank(text.data[0]))
        text = bytes_after(text, 1);
    return text;
}

Bytes without_trailing_blanks(Bytes text)
{
    while (text.size > 0 && byte_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

Bytes without_byte_order_mark(Bytes text)
{
    Bytes mark = bytes_of_text("\xef\xbb\xbf");
    return bytes_start_with(text, mark) ? bytes_after(text, mark.size) : text;
}

/* TEST-92 */
const char *why_not_text(Bytes start)
{
    if (bytes_start_with(start, bytes_of_text("\xff\xfe")) ||
        bytes_start_with(start, bytes_of_text("\xfe\xff")))
        return "the file is in UTF-16; save it in UTF-8";
    if (bytes_start_with(start, bytes_of_text("PK\3\4")))
        return "the file is a workbook or a zip archive; save it as text in UTF-8";
    return bytes_hold(take_line(&start), 0) ? ZERO_BYTE_CAUSE : NULL;
}

Bytes take_line(Bytes *text)
{
    Bytes line = {.data = text->data};
    while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;

    Bytes rest = bytes_after(*text, line.size);
    size_t break_size = bytes_start_with(rest, bytes_of_text("\r\n")) ? 2 : MIN(rest.size, 1);
    *text = bytes_after(rest, break_size);
    return line;
}

Bytes take_word(Bytes *text)
{
    Bytes rest = without_leading_blanks(*text);
    Bytes word = {.data = rest.data};
    while (word.size < rest.size && !byte_is_blank(word.data[word.size]))
        word.size++;
    *text = without_leading_blanks(bytes_after(rest, word.size));
    return word;
}

Bytes take_until(Bytes *text, uint8_t separator)
{
    Bytes part = {.data = text->data};
    while (part.size < text->size && part.data[part.size] != separator)
        part.size++;
    *text = bytes_after(*text, MIN(part.size + 1, text->size));
    return part;
}

BytesList split_lines(Arena *arena, Bytes text)
{
    BytesList lines = {0};
    while (text.size > 0)
        APPEND(arena, &lines, take_line(&text));
    return lines;
}

BytesList split_words(Arena *arena, Bytes text)
{
    BytesList words = {0};
    for (Bytes word = take_word(&text); word.size > 0; word = take_word(&text))
        APPEND(arena, &words, word);
    return words;
}

void join_parts(Buffer *out, BytesList parts, const char *separator)
{
    EACH(part, parts) {
        if (part != parts.items)
            buffer_append_text(out, separator);
        buffer_append(out, *part);
    }
}

bool word_to_number(Bytes word, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit(word.data[i]) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, word.data[i] - '0', number))
            return false;
    }
    return word.size > 0;
}

static bool are_alike(uint8_t typed, char meant)
{
    return tolower(typed) == tolower((unsigned char)meant);
}

/* Levenshtein's distance, ignoring case, with a swap of two neighbours as one edit. */
static size_t edit_distance(Bytes word, const char *name, size_t too_far)
{
    size_t length = strlen(name);
    if (word.size > LONGEST_MISTYPED_WORD || length > LONGEST_MISTYPED_WORD ||
        MAX(length, word.size) - MIN(length, word.size) >= too_far)
        return too_far;

    uint8_t edits[LONGEST_MISTYPED_WORD + 1][LONGEST_MISTYPED_WORD + 1] = {{0}};
    for (size_t i = 0; i <= word.size; i++) {
        for (size_t j = 0; j <= length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = (uint8_t)(i + j);
                continue;
            }
            int least = edits[i - 1][j - 1] + !are_alike(word.data[i - 1], name[j - 1]);
            least = MIN(least, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && are_alike(word.data[i - 1], name[j - 2]) &&
                are_alike(word.data[i - 2], name[j - 1]))
                least = MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)least;
        }
    }
    return edits[word.size][length];
}

static size_t too_far_from(Bytes word)
{
    return word.size > 4 ? 3 : 2;
}

bool word_is_near(Bytes word, const char *name)
{
    return edit_distance(word, name, too_far_from(word)) < too_far_from(word);
}

const char *word_suggestion(Arena *arena, Bytes word, TextList names)
{
    const char *nearest = NULL;
    size_t too_far = too_far_from(word);
    EACH(name, names) {
        size_t distance = edit_distance(word, *name, too_far);
        if (distance < too_far) {
            nearest = *name;
            too_far = distance;
        }
    }
    return nearest ? arena_format(arena, "; did you mean \"%s\"?", nearest) : "";
}

const char *names_as_choice(Arena *arena, TextList names)
{
    Buffer text = {.arena = arena};
    EACH(name, names) {
        if (name != names.items)
            buffer_append_text(&text, name == &LAST(names) ? " or " : ", ");
        buffer_append_text(&text, *name);
    }
    return buffer_text(&text);
}

size_t word_position(Bytes word, TextList names)
{
    size_t position = 0;
    while (position < names.count && !bytes_are_text(word, names.items[position]))
        position++;
    return position;
}

bool texts_include(TextList texts, const char *text)
{
    return word_position(bytes_of_text(text), texts) < texts.count;
}

void append_shell_word(Buffer *command, const char *word)
{
    static const char plain[] = DIGITS CAPITALS "abcdefghijklmnopqrstuvwxyz_-+.,/:@";
    bool needs_quotes = word[strspn(word, plain)] != 0;
    buffer_append_text(command, needs_quotes ? "'" : "");
    for (const char *next = word; *next; next++) {
        if (*next == '\'')
            buffer_append_text(command, "'\\''");
        else
            buffer_append_byte(command, (uint8_t)*next);
    }
    buffer_append_text(command, needs_quotes ? "'" : "");
}
