#include "fuzz/shrink/tokens.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "harness/script/words.h"
#include "sql/types/scan.h"

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

TokenList tokens_of(Arena *arena, const char *sql)
{
    TokenList tokens = {0};
    LIST(size_t) open = {0};
    for (Bytes rest = bytes_of_text(sql);;) {
        const uint8_t *gap = rest.data;
        Lexeme next = take_lexeme(&rest);
        if (next.kind == LEXEME_END)
            break;
        APPEND(arena, &tokens, {next.kind, next.text, next.text.data > gap, tokens.count + 1});
        size_t position = tokens.count - 1;
        if (tokens_match_any(tokens, position, "( | [ | CASE"))
            APPEND(arena, &open, position);
        else if (open.count > 0 && tokens_match_any(tokens, position, ") | ] | END"))
            tokens.items[open.items[--open.count]].next = tokens.count;
    }
    return tokens;
}

static size_t match_part(TokenList tokens, size_t position, Bytes part)
{
    if (position >= tokens.count)
        return 0;
    const Token *token = &tokens.items[position];
    if (bytes_are_text(part, "()"))
        return bytes_are_text(token->text, "(") && token->next > position + 1 ? token->next : 0;
    if (bytes_are_text(part, "_"))
        return token->kind <= LEXEME_STRING ? position + 1 : 0;
    bool is_same = part.size == token->text.size &&
                   !strncasecmp((const char *)part.data, (const char *)token->text.data, part.size);
    return is_same ? position + 1 : 0;
}

static size_t match_parts(TokenList tokens, size_t position, Bytes pattern)
{
    while (pattern.size > 0 && (position = match_part(tokens, position, take_word(&pattern))))
        continue;
    return position;
}

size_t tokens_match(TokenList tokens, size_t start, const char *pattern)
{
    return match_parts(tokens, start, bytes_of_text(pattern));
}

size_t tokens_match_any(TokenList tokens, size_t start, const char *patterns)
{
    for (const char *bar; (bar = strstr(patterns, " | ")); patterns = bar + strlen(" | ")) {
        Bytes pattern = {(const uint8_t *)patterns, (size_t)(bar - patterns)};
        size_t end = match_parts(tokens, start, pattern);
        if (end)
            return end;
    }
    return tokens_match(tokens, start, patterns);
}

size_t tokens_find(TokenList tokens, Stretch stretch, const char *patterns)
{
    size_t position = stretch.start;
    while (position < stretch.end && !tokens_match_any(tokens, position, patterns))
        position = tokens.items[position].next;
    return MIN(position, stretch.end);
}

StretchList tokens_items(Arena *arena, TokenList tokens, Stretch stretch)
{
    StretchList items = {0};
    while (stretch.start < stretch.end) {
        size_t comma = tokens_find(tokens, stretch, ",");
        APPEND(arena, &items, {stretch.start, comma});
        stretch.start = comma + 1;
    }
    return items;
}

Stretch stretch_of_pieces(StretchList pieces, size_t first, size_t count)
{
    size_t end = MIN(first + count, pieces.count);
    if (first > 0)
        return (Stretch){pieces.items[first - 1].end, pieces.items[end - 1].end};
    return (Stretch){pieces.items[0].start,
                     end < pieces.count ? pieces.items[end].start : LAST(pieces).end};
}

Stretch tokens_inside(TokenList tokens, size_t position)
{
    return (Stretch){position + 1, MAX(tokens.items[position].next - 1, position + 1)};
}

StretchList tokens_rows(Arena *arena, TokenList tokens)
{
    size_t values = tokens_find(tokens, (Stretch){0, tokens.count}, "VALUES");
    if (!tokens_match(tokens, 0, "INSERT") || values == tokens.count)
        return (StretchList){0};
    size_t end = tokens_find(tokens, (Stretch){values, tokens.count}, "ON | RETURNING | ;");
    return tokens_items(arena, tokens, (Stretch){values + 1, end});
}

bool sql_opens_transaction(const char *sql)
{
    Bytes rest = bytes_of_text(sql);
    return word_is_among(take_lexeme(&rest).text, "begin start");
}

bool sql_closes_transaction(const char *sql)
{
    Bytes rest = bytes_of_text(sql);
    if (!word_is_among(take_lexeme(&rest).text, "commit end rollback abort"))
        return false;
    Bytes word = take_lexeme(&rest).text;
    while (word_is_among(word, "work transaction and"))
        word = take_lexeme(&rest).text;
    return !word_is_among(word, "to chain");
}

/* A blank stays where there was one, and comes where two tokens would otherwise fuse. */
static void append_spaced(Buffer *out, Bytes text, bool follows_blank, bool is_at_seam)
{
    if (text.size == 0)
        return;
    char last = out->size > 0 ? (char)out->data[out->size - 1] : '(';
    char first = (char)text.data[0];
    bool would_fuse =
        is_at_seam && ((is_word_byte(last) && (is_word_byte(first) || first == '\'')) ||
                       (last == '-' && first == '-'));
    if ((follows_blank || would_fuse) && last != '(' && first != ',' && first != ')')
        buffer_append_byte(out, ' ');
    buffer_append(out, text);
}

static void append_tokens(Buffer *out, TokenList tokens, Stretch stretch, bool owes_blank)
{
    for (size_t i = stretch.start; i < stretch.end; i++) {
        bool is_first = i == stretch.start;
        append_spaced(out, tokens.items[i].text,
                      tokens.items[i].follows_blank || (is_first && owes_blank), is_first);
    }
}

const char *tokens_text(Arena *arena, TokenList tokens, Stretch stretch)
{
    Buffer text = {.arena = arena};
    append_tokens(&text, tokens, stretch, false);
    return buffer_text(&text);
}

const char *tokens_splice(Arena *arena, TokenList tokens, const Splice *splices, size_t count)
{
    Buffer text = {.arena = arena};
    size_t position = 0;
    bool owes_blank = false;
    for (const Splice *splice = splices; splice < splices + count; splice++) {
        append_tokens(&text, tokens, (Stretch){position, splice->stretch.start}, owes_blank);
        bool follows_blank = tokens.items[splice->stretch.start].follows_blank;
        append_spaced(&text, bytes_of_text(splice->text), follows_blank, true);
        owes_blank = follows_blank && !*splice->text;
        position = splice->stretch.end;
    }
    append_tokens(&text, tokens, (Stretch){position, tokens.count}, owes_blank);
    return buffer_text(&text);
}
