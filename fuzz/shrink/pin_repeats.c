/* The last resort: what fails now and then gets a few more chances. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/pinnings.h"

enum {
    MOST_COPIES = 8,
    MOST_CLIENT_LINES = 40,
};

/* The checkers tell writes apart by these numbers: an element of a list, or a transfer's id. */
static bool is_identity(TokenList tokens, size_t position)
{
    return (position >= 2 && tokens_match(tokens, position - 2, "items || _")) ||
           (position >= 5 && tokens_match(tokens, position - 5, "INSERT INTO ledger VALUES ( _"));
}

static const char *with_new_identities(Arena *arena, const char *sql, uint64_t offset)
{
    TokenList tokens = tokens_of(arena, sql);
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        if (!is_identity(tokens, i))
            continue;
        const char *digits =
            (const char *)token->text.data + (token->kind == LEXEME_STRING ? 2 : 0);
        char *end = NULL;
        uint64_t number = strtoull(digits, &end, 10);
        if (end > digits)
            return arena_format(arena, "%.*s%" PRIu64 "%s", (int)(digits - sql), sql,
                                number + offset, end);
    }
    return sql;
}

/* A power of ten above every number of the sketch's clients. */
static uint64_t identity_stride(const Sketch *sketch)
{
    uint64_t stride = 10;
    EACH(block, sketch->blocks) {
        for (const char *at = block->sql; phrase_is(block->header, "client") && *at; at++) {
            while (stride < UINT32_MAX && *at >= '0' && *at <= '9' &&
                   strtoull(at, NULL, 10) >= stride)
                stride *= 10;
        }
    }
    return stride;
}

static uint64_t last_turn(Arena *arena, const Sketch *sketch)
{
    uint64_t turn = 0;
    EACH(block, sketch->blocks) {
        ClientLineList lines = client_lines_read(arena, block);
        turn = lines.count > 0 ? MAX(turn, LAST(lines).timing.turn) : turn;
    }
    return turn;
}

static void append_copy(Arena *arena, ClientLineList *out, ClientLineList lines, uint64_t offset,
                        uint64_t turns)
{
    EACH(line, lines)
        APPEND(arena, out,
               {with_new_identities(arena, line->statement, offset),
                {line->timing.turn + turns, line->timing.delay}});
}

/* With its directives, and if it is a `check`, its clients. */
static void repeat_scene(Proposals *proposals, size_t last, size_t copies)
{
    Arena *arena = proposals->arena;
    const Sketch *base = proposals->base;
    size_t first = sketch_scene_start(base, last);
    size_t present = 0;
    EACH(block, base->blocks)
        present += !strcmp(block->header, base->blocks.items[last].header) &&
                   !strcmp(block->sql, base->blocks.items[last].sql);
    Sketch *sketch = present + copies <= MOST_COPIES ? propose(proposals, 1) : NULL;
    for (size_t copy = 1, place = last + 1; sketch && copy <= copies; copy++) {
        for (size_t i = first; i <= last; i++) {
            Block block = base->blocks.items[i];
            ClientLineList lines = {0};
            append_copy(arena, &lines, client_lines_read(arena, &block),
                        copy * identity_stride(base), 0);
            if (lines.count > 0)
                client_lines_write(arena, &block, lines);
            sketch_insert(arena, sketch, place++, block);
        }
    }
}

static void repeat_clients(Proposals *proposals, Stretch clients, size_t copies)
{
    Arena *arena = proposals->arena;
    const Sketch *base = proposals->base;
    uint64_t turns = last_turn(arena, base);
    turns += turns > 0;
    Sketch *sketch = clients.start < clients.end ? propose(proposals, 1) : NULL;
    for (size_t i = clients.start; sketch && i < clients.end; i++) {
        ClientLineList lines = client_lines_read(arena, &base->blocks.items[i]);
        ClientLineList longer = LIST_COPY(arena, lines);
        for (size_t copy = 1; copy <= copies && longer.count + lines.count <= MOST_CLIENT_LINES;
             copy++)
            append_copy(arena, &longer, lines, copy * identity_stride(base), copy * turns);
        client_lines_write(arena, &sketch->blocks.items[i], longer);
    }
}

void repeat_race(Proposals *proposals, const Testimony *testimony)
{
    size_t last = story_last_chapter(&testimony->failing.items[0], proposals->failing_block);
    Stretch clients = {sketch_round_start(proposals->base, last), last};
    for (size_t copies = 1; copies < MOST_COPIES; copies = 2 * copies + 1) {
        repeat_clients(proposals, clients, copies);
        for (size_t i = clients.start; i < clients.end; i++)
            repeat_clients(proposals, (Stretch){i, i + 1}, copies);
        repeat_scene(proposals, last, copies);
    }
}
