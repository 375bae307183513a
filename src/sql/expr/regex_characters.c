/*
 * The parts of a regular expression that stand for one character. Case is spelled out here, since
 * PCRE2 would fold all of Unicode and the C locale folds only ASCII.
 */
#include <string.h>

#include "sql/expr/regex_tree.h"
#include "sql/expr/strings.h"
#include "sql/types/scan.h"

/* Takes up to `most` digits of the base, and stops before passing `limit`. Gives their count. */
static size_t take_number(Bytes *rest, unsigned base, size_t most, uint64_t limit, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    size_t count = 0;
    for (*number = 0; count < most && rest->size > 0; count++) {
        const char *digit = memchr(digits, lower_case(*rest->data), base);
        if (!digit || *number * base + (uint64_t)(digit - digits) > limit)
            break;
        *number = *number * base + (uint64_t)(digit - digits);
        *rest = bytes_from(*rest, 1);
    }
    return count;
}

static bool read_code(Bytes *rest, uint64_t *code)
{
    static const char letters[] = "abBefnrtv";
    static const char meanings[] = "\a\b\\\033\f\n\r\t\v";
    if (rest->size == 0)
        return false;
    if (is_digit(*rest->data))
        return take_number(rest, 8, 3, UINT8_MAX, code) > 0;

    Bytes character = take_character(rest);
    const char *letter = strchr(letters, *character.data);
    *code = letter ? (uint8_t)meanings[letter - letters] : code_point_of(character);
    switch (*character.data) {
    case 'c':
        *code = code_point_of(*rest) & 0x1f;
        return take_character(rest).size > 0;
    case 'u':
        return take_number(rest, 16, 4, UINT32_MAX, code) == 4;
    case 'U':
        return take_number(rest, 16, 8, UINT32_MAX, code) == 8;
    case 'x': { /* PostgreSQL keeps the last eight digits */
        size_t count = take_number(rest, 16, UINT8_MAX, UINT64_MAX, code);
        *code &= UINT32_MAX;
        return count > 0;
    }
    default:
        return letter || !is_letter(*character.data);
    }
}

Error *regex_read_escaped_character(Arena *arena, Bytes *rest, uint32_t *code_point)
{
    uint64_t code = 0;
    if (!read_code(rest, &code) || code >= INT32_MAX)
        return regex_invalid(arena, "invalid escape \\ sequence");
    *code_point = (uint32_t)code;
    return NULL;
}

bool regex_read_class_escape(Arena *arena, Bytes *rest, const char **text)
{
    if (rest->size == 0 || !strchr("dDsSwW", *rest->data))
        return false;
    *text = arena_format(arena, "\\%c", *take_character(rest).data);
    return true;
}

/* The part of a range that is within another, moved by `shift`. */
static void append_overlap(Buffer *set, uint32_t first, uint32_t last, uint32_t low, uint32_t high,
                           int32_t shift)
{
    first = MAX(first, low);
    last = MIN(last, high);
    if (first <= last)
        buffer_format(set, "\\x{%x}-\\x{%x}", first + shift, last + shift);
}

static void append_range(Buffer *set, uint32_t first, uint32_t last, RegexOptions options)
{
    append_overlap(set, first, last, 0, FIRST_SURROGATE - 1, 0);
    append_overlap(set, first, last, LAST_SURROGATE + 1, LAST_CODE_POINT, 0);
    if (options.ignores_case) {
        append_overlap(set, first, last, 'a', 'z', 'A' - 'a');
        append_overlap(set, first, last, 'A', 'Z', 'a' - 'A');
    }
}

/* PCRE2 has no empty set. One of the zero byte serves, since no text holds that. */
static const char *close_set(Buffer *set, bool is_negated)
{
    return arena_format(set->arena, "[%s%s]", is_negated ? "^" : "",
                        set->size > 0 ? buffer_text(set) : "\\x{0}");
}

const char *regex_literal(Arena *arena, uint32_t code_point, RegexOptions options)
{
    bool has_two_cases = options.ignores_case && code_point <= 'z' && is_letter(code_point);
    if (code_point < FIRST_SURROGATE && !has_two_cases)
        return arena_format(arena, "\\x{%x}", code_point);
    Buffer set = {.arena = arena};
    append_range(&set, code_point, code_point, options);
    return close_set(&set, false);
}

/* What a bracket expression lists: a character, or else a class. */
typedef struct Member {
    uint32_t code_point;
    const char *class_text;
} Member;

static Error *unbalanced_brackets(Arena *arena)
{
    return regex_invalid(arena, "brackets [] not balanced");
}

static Error *find_class(Arena *arena, Bytes name, RegexOptions options, const char **text)
{
    const char *word = bytes_to_text(arena, name);
    if (!bytes_equal(name, text_in_lower_case(arena, name)) ||
        !word_is_among(name, "alnum alpha ascii blank cntrl digit graph lower print punct space "
                             "upper word xdigit"))
        return regex_invalid(arena, "invalid character class");
    if (options.ignores_case && word_is_among(name, "lower upper"))
        word = "alpha";
    *text = word_is(name, "cntrl") ? "\\x{0}-\\x{1f}\\x{7f}-\\x{9f}"
                                   : arena_format(arena, "[:%s:]", word);
    return NULL;
}

/* [:name:], [.x.] or [=x=]. In the C locale a character is equivalent to itself alone. */
static Error *read_named_member(Arena *arena, Bytes *rest, RegexOptions options, Member *member)
{
    uint8_t closing[] = {rest->data[1], ']'};
    size_t size = 0;
    if (!bytes_find(bytes_from(*rest, 2), (Bytes){closing, sizeof closing}, &size))
        return unbalanced_brackets(arena);
    Bytes name = bytes_between(*rest, 2, 2 + size);
    *rest = bytes_from(*rest, size + 4);
    if (closing[0] == ':')
        return find_class(arena, name, options, &member->class_text);
    if (name.size == 0)
        return regex_invalid(arena, "invalid collating element");
    if (text_length(name) > 1)
        return error_unsupported(arena, "a named collating element in a regular expression");
    member->code_point = code_point_of(name);
    if (closing[0] == '=') {
        Buffer class = {.arena = arena};
        append_range(&class, member->code_point, member->code_point, options);
        member->class_text = buffer_text(&class);
    }
    return NULL;
}

static Error *read_member(Arena *arena, Bytes *rest, RegexOptions options, Member *member)
{
    if (rest->size == 0)
        return unbalanced_brackets(arena);
    if (rest->size > 1 && rest->data[0] == '[' && strchr(":.=", rest->data[1]))
        return read_named_member(arena, rest, options, member);
    if (!scan_byte(rest, '\\'))
        member->code_point = code_point_of(take_character(rest));
    else if (!regex_read_class_escape(arena, rest, &member->class_text))
        return regex_read_escaped_character(arena, rest, &member->code_point);
    return NULL;
}

static bool continues_as_range(Bytes rest)
{
    return starts_with_byte(rest, '-') && !starts_with_byte(bytes_from(rest, 1), ']');
}

static Error *read_member_or_range(Buffer *set, Bytes *rest, RegexOptions options)
{
    Member first = {0};
    TRY(read_member(set->arena, rest, options, &first));
    Member last = first;
    bool is_range = continues_as_range(*rest);
    if (is_range && !first.class_text) {
        scan_byte(rest, '-');
        TRY(read_member(set->arena, rest, options, &last));
    }
    if (is_range &&
        (last.class_text || last.code_point < first.code_point || continues_as_range(*rest)))
        return regex_invalid(set->arena, "invalid character range");
    if (first.class_text)
        buffer_append_text(set, first.class_text);
    else
        append_range(set, first.code_point, last.code_point, options);
    return NULL;
}

Error *regex_read_brackets(Arena *arena, Bytes *rest, RegexOptions options, const char **text)
{
    Buffer set = {.arena = arena};
    bool is_negated = scan_byte(rest, '^');
    if (is_negated && options.stops_at_newline)
        buffer_append_text(&set, "\\n");
    do
        TRY(read_member_or_range(&set, rest, options));
    while (!scan_byte(rest, ']'));
    *text = close_set(&set, is_negated);
    return NULL;
}
