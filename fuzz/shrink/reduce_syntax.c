/*
 * Cuts SQL at its loosest separators first, as a parser would, but knows no grammar: the real
 * parser throws out what an edit has broken. So it copes with every statement, and with new ones.
 */
#include "fuzz/shrink/reductions.h"

enum {
    DEEPEST_BRACKET = 100,
};

typedef enum Rank {
    RANK_STATEMENTS,
    RANK_SET_OPERATIONS,
    RANK_CLAUSES,
    RANK_ITEMS,
    RANK_JOINS,
    RANK_QUALIFIERS,
    RANK_OR, /* the first of an expression */
    RANK_AND,
    RANK_COMPARISONS,
    RANK_OPERATORS,
    RANK_SUFFIXES,
    RANK_ATOMS,
} Rank;

static const char *const separators[RANK_ATOMS] = {
    [RANK_STATEMENTS] = ";",
    [RANK_SET_OPERATIONS] = "UNION ALL | UNION | INTERSECT ALL | INTERSECT | EXCEPT ALL | EXCEPT",
    [RANK_CLAUSES] = "SELECT DISTINCT ON () | SELECT DISTINCT | SELECT | FROM | WHERE | GROUP BY | "
                     "HAVING | WINDOW | ORDER BY | LIMIT | OFFSET | FETCH | FOR | RETURNING | "
                     "VALUES | ON CONFLICT | SET | WITH RECURSIVE | WITH | PARTITION BY | ROWS | "
                     "RANGE | GROUPS | INCLUDE | WHEN | ELSE",
    [RANK_ITEMS] = ",",
    [RANK_JOINS] = "JOIN | INNER JOIN | CROSS JOIN | NATURAL JOIN | _ OUTER JOIN | LEFT JOIN | "
                   "RIGHT JOIN | FULL JOIN",
    [RANK_QUALIFIERS] = "ON | USING | AS | THEN | DEFAULT | DESC | ASC | NULLS _",
    [RANK_OR] = "OR",
    [RANK_AND] = "AND",
    [RANK_COMPARISONS] =
        "= | <> | != | < | <= | > | >= | IS DISTINCT FROM | IS NOT DISTINCT FROM | "
        "IS | NOT IN | IN | NOT LIKE | LIKE | ILIKE | NOT BETWEEN | BETWEEN",
    [RANK_OPERATORS] = "+ | - | * | / | % | || | ^ | & | -> | ->> | ~",
    [RANK_SUFFIXES] = ":: | OVER | FILTER | COLLATE | AT TIME ZONE",
};

/* Phrases that hold a separator's word, and part nothing above the rank of comparisons. */
static const char unbroken[] = "IS DISTINCT FROM | IS NOT DISTINCT FROM | DELETE FROM | WITH TIME";

/* What a statement can often do without. */
static const char frills[] =
    "DISTINCT ON () | DISTINCT | ALL | NOT NULL | NOT | UNIQUE | PRIMARY KEY | LEFT OUTER | "
    "RIGHT OUTER | FULL OUTER | LEFT | RIGHT | FULL | INNER | OUTER | LATERAL | MATERIALIZED | "
    "IF NOT EXISTS | IF EXISTS | CASCADE | CONCURRENTLY | READ ONLY | ISOLATION LEVEL _ | "
    "CHECK () | CONSTRAINT _ | REFERENCES _ () | REFERENCES _ | DESC | ASC | NULLS _ | "
    "GENERATED ALWAYS AS () STORED | GENERATED ALWAYS AS IDENTITY | EXPLAIN ANALYZE | _ .";

typedef struct Walk {
    Proposals *proposals;
    const Site *site;
    TokenList tokens;
} Walk;

/* What a part could be hoisted into the place of. */
typedef struct Surroundings {
    Stretch bracket; /* the innermost, with the name of its function */
    Stretch query;
    size_t depth;
} Surroundings;

static void walk_stretch(const Walk *walk, Stretch stretch, Rank rank, Surroundings around);

static void replace(const Walk *walk, Stretch stretch, const char *text)
{
    propose_splice(walk->proposals, walk->site, walk->tokens, (Splice){stretch, text});
}

static void hoist(const Walk *walk, Stretch part, Stretch place)
{
    if (place.end > place.start)
        replace(walk, place, tokens_text(walk->proposals->arena, walk->tokens, part));
}

/* What stands between the separators. A piece may be empty. */
static StretchList split(const Walk *walk, Stretch stretch, Rank rank)
{
    TokenList tokens = walk->tokens;
    StretchList pieces = {0};
    size_t start = stretch.start;
    bool is_in_between = false;
    for (size_t i = stretch.start; i < stretch.end;) {
        size_t end = rank < RANK_COMPARISONS ? tokens_match_any(tokens, i, unbroken) : 0;
        if (!end && (end = tokens_match_any(tokens, i, separators[rank])) && end <= stretch.end) {
            if (!is_in_between) {
                APPEND(walk->proposals->arena, &pieces, {start, i});
                start = end;
            }
            is_in_between = false;
        } else if (rank == RANK_AND && tokens_match(tokens, i, "BETWEEN")) {
            is_in_between = true;
        }
        i = MAX(end, tokens.items[i].next);
    }
    APPEND(walk->proposals->arena, &pieces, {start, stretch.end});
    return pieces;
}

static void walk_brackets(const Walk *walk, Stretch stretch, Surroundings around)
{
    TokenList tokens = walk->tokens;
    around.depth++;
    for (size_t i = stretch.start; i < stretch.end; i = tokens.items[i].next) {
        const Token *token = &tokens.items[i];
        if (token->next == i + 1 || around.depth > DEEPEST_BRACKET)
            continue;
        bool is_call = i > stretch.start && !token->follows_blank && token[-1].kind == LEXEME_WORD;
        around.bracket = (Stretch){i - is_call, token->next};
        if (i > stretch.start && !is_call)
            replace(walk, around.bracket, ""); /* such as a list of columns */
        walk_stretch(walk, tokens_inside(tokens, i), RANK_SET_OPERATIONS, around);
    }
}

/* Names that only say where rows come from or go to, and statements without rows, take none. */
static bool may_be_constant(const Walk *walk, Stretch stretch)
{
    TokenList tokens = walk->tokens;
    return stretch.start > 0 &&
           !tokens_match_any(tokens, stretch.start - 1, "AS | :: | JOIN | IS") &&
           (stretch.end - stretch.start > 1 ||
            tokens.items[stretch.start].kind <= LEXEME_PARAMETER);
}

static void simplify_expression(const Walk *walk, Stretch stretch, Surroundings around)
{
    hoist(walk, stretch, around.bracket);
    if (!may_be_constant(walk, stretch))
        return;
    replace(walk, stretch, "1");
    replace(walk, stretch, "true");
    replace(walk, stretch, "NULL");
}

static void drop_pieces(const Walk *walk, StretchList pieces, Rank rank)
{
    bool is_list = rank == RANK_ITEMS || rank == RANK_OR || rank == RANK_AND;
    EACH_CHUNK(first, size, pieces.count)
    {
        if (size < pieces.count && (size == 1 || is_list) && (first > 0 || rank != RANK_CLAUSES))
            replace(walk, stretch_of_pieces(pieces, first, size), "");
    }
    if (rank == RANK_JOINS) { /* the first table goes with the condition of the second */
        size_t condition = tokens_find(walk->tokens, pieces.items[1], "ON | USING");
        hoist(walk, (Stretch){pieces.items[1].start, condition},
              (Stretch){pieces.items[0].start, pieces.items[1].end});
    }
}

static void walk_stretch(const Walk *walk, Stretch stretch, Rank rank, Surroundings around)
{
    if (stretch.start == stretch.end)
        return;
    if (rank == RANK_ATOMS) {
        walk_brackets(walk, stretch, around);
        return;
    }
    if (rank == RANK_SET_OPERATIONS) {
        bool is_query = tokens_match_any(walk->tokens, stretch.start, "SELECT | WITH | VALUES");
        if (is_query)
            hoist(walk, stretch, around.query);
        if (is_query || around.depth == 0)
            around.query = stretch;
    }
    if (rank == RANK_OR)
        simplify_expression(walk, stretch, around);

    StretchList pieces = split(walk, stretch, rank);
    if (pieces.count > 1)
        drop_pieces(walk, pieces, rank);
    EACH(piece, pieces) {
        if (rank >= RANK_OR && pieces.count > 1 && piece->start < piece->end)
            simplify_expression(walk, *piece, (Surroundings){0});
        walk_stretch(walk, *piece, rank + 1, around);
    }
}

void drop_syntax(Proposals *proposals)
{
    SiteList sites = sketch_sites(proposals->arena, proposals->base);
    EACH(site, sites) {
        Walk walk = {proposals, site, tokens_of(proposals->arena, site->sql)};
        Stretch whole = {0, walk.tokens.count};
        if (tokens_rows(proposals->arena, walk.tokens).count > 2) /* other passes see to rows */
            whole.start = LAST(tokens_rows(proposals->arena, walk.tokens)).end;
        walk_stretch(&walk, whole, RANK_STATEMENTS, (Surroundings){0});

        size_t select = tokens_find(walk.tokens, whole, "SELECT");
        if (select < whole.end)
            replace(&walk, (Stretch){0, select}, "");
        for (size_t i = 0; i < walk.tokens.count; i++)
            replace(&walk, (Stretch){i, tokens_match_any(walk.tokens, i, frills)}, "");
    }
}
