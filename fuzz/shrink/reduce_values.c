#include "fuzz/shrink/reductions.h"

enum {
    LONGEST_PLAIN_LITERAL = 3,
    LETTERS = 26,
};

static const char long_types[] =
    "double precision | timestamp with time zone | bigint | smallint | integer | numeric () | "
    "numeric | decimal () | decimal | float8 | float4 | real | varchar () | varchar | char () | "
    "timestamptz | timestamp | bigserial | serial";

/* Everywhere at once, so that values that were equal stay so. */
static void replace_literal(Proposals *proposals, SiteList sites, Bytes literal, const char *text)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, literal.size);
    for (size_t i = 0; sketch && i < sites.count; i++) {
        TokenList tokens = tokens_of(arena, sites.items[i].sql);
        LIST(Splice) splices = {0};
        for (size_t position = 0; position < tokens.count; position++) {
            if (bytes_equal(tokens.items[position].text, literal))
                APPEND(arena, &splices, {{position, position + 1}, text});
        }
        if (splices.count > 0)
            sketch_rewrite(arena, sketch, &sites.items[i],
                           tokens_splice(arena, tokens, splices.items, splices.count));
    }
}

static const char *unused_literal(Arena *arena, const Map *literals, LexemeKind kind)
{
    for (unsigned i = 0;; i++) {
        const char *text = kind == LEXEME_NUMBER ? arena_format(arena, "%u", i + 1)
                           : i < LETTERS         ? arena_format(arena, "'%c'", 'a' + i)
                                                 : arena_format(arena, "'%u'", i);
        if (!map_get(literals, bytes_of_text(text)))
            return text;
    }
}

void simplify_values(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    SiteList sites = sketch_sites(arena, proposals->base);
    Map literals = {.arena = arena};
    EACH(site, sites) {
        TokenList tokens = tokens_of(arena, site->sql);
        for (size_t i = 0; i < tokens.count; i++) {
            if (tokens.items[i].kind == LEXEME_NUMBER || tokens.items[i].kind == LEXEME_STRING)
                map_put(&literals, tokens.items[i].text, &tokens.items[i]);
            Stretch type = {i, tokens_match_any(tokens, i, long_types)};
            propose_splice(proposals, site, tokens, (Splice){type, "int"});
            propose_splice(proposals, site, tokens, (Splice){type, "text"});
        }
    }
    const char *number = unused_literal(arena, &literals, LEXEME_NUMBER);
    const char *string = unused_literal(arena, &literals, LEXEME_STRING);
    EACH(entry, literals.entries) {
        const Token *token = entry->value;
        if (token->text.size > LONGEST_PLAIN_LITERAL)
            replace_literal(proposals, sites, token->text,
                            token->kind == LEXEME_NUMBER ? number : string);
    }
}
