/*
 * Perl takes the first way to match that works. PostgreSQL fixes the whole match first, and then
 * shares it out among the parts, each as long or as short as it prefers. So PCRE2 is asked only
 * where a part can end, and the choices are made here.
 */
#include "sql/expr/regex_program.h"
#include "sql/expr/strings.h"

enum {
    STEPS_FOR_ANY_TEXT = 10 * 1000 * 1000,
    STEPS_PER_BYTE = 32,
    SHORT_TEXT_BYTES = 64,
};

Error *regex_compile(Arena *arena, Bytes pattern, RegexOptions options, Regex **regex)
{
    Regex *compiled = NEW(arena, Regex);
    compiled->arena = arena;
    TRY(regex_parse(arena, pattern, options, &compiled->tree));
    compiled->captures = NEW_ARRAY(arena, Extent, compiled->tree.capture_count + 1);
    TRY(regex_prepare(compiled));
    *regex = compiled;
    return NULL;
}

size_t regex_capture_count(const Regex *regex)
{
    return regex->tree.capture_count;
}

RegexSearch regex_search(Regex *regex, Bytes text, size_t start)
{
    bool is_past_end = start > 0 && start > text_length(text);
    return (RegexSearch){
        .regex = regex,
        .text = text,
        .next_start = is_past_end ? text.size + 1 : text_offset(text, start),
        .steps_left = STEPS_FOR_ANY_TEXT + (uint64_t)STEPS_PER_BYTE * text.size,
    };
}

static Error *find_with_references(RegexSearch *search, Preference preference, Extent *match)
{
    /* PCRE2 would fold the case of the other letters too. */
    if (search->regex->tree.ignores_case && !search->match.is_set &&
        text_length(search->text) < search->text.size)
        return error_unsupported(search->regex->arena,
                                 "a back reference that ignores case, on text that is not ASCII");
    return regex_run_backtracking(search, preference, match);
}

/* With no preference, only `is_set` means anything. */
static Error *find(RegexSearch *search, Preference preference, Extent *match)
{
    const RegexTree *tree = &search->regex->tree;
    *match = (Extent){0};
    if (search->next_start > search->text.size)
        return NULL;
    if (tree->has_reference)
        return find_with_references(search, preference, match);

    /* The finder starts afresh at each character, which is quadratic where loops fail late. */
    if (tree->root->has_loop && search->text.size - search->next_start > SHORT_TEXT_BYTES) {
        TRY(regex_run_sweep(search, &match->is_set));
        if (!match->is_set || preference == PREFERS_NOTHING)
            return NULL;
    }
    return regex_run_finder(search, preference, match);
}

Error *regex_test(RegexSearch *search, bool *is_found)
{
    Extent match = {0};
    TRY(find(search, PREFERS_NOTHING, &match));
    *is_found = match.is_set;
    return NULL;
}

Error *regex_find_next(RegexSearch *search)
{
    bool is_lazy = search->regex->tree.root->preference == PREFERS_SHORTEST;
    Extent match = {0};
    TRY(find(search, is_lazy ? PREFERS_SHORTEST : PREFERS_LONGEST, &match));
    search->match = match;
    search->next_start = match.is_set ? match.end : search->text.size + 1;
    if (match.is_set && match.start == match.end) {
        Bytes rest = bytes_from(search->text, match.end);
        search->next_start += rest.size > 0 ? take_character(&rest).size : 1;
    }
    return NULL;
}

static Error *matches_exactly(RegexSearch *search, RegexNode *node, size_t start, size_t end,
                              bool *is_match)
{
    IndexList *ends = &search->regex->ends;
    size_t base = ends->count;
    TRY(regex_push_ends(search, node, start, end));
    *is_match = ends->count > base && LAST(*ends) == end;
    ends->count = base;
    return NULL;
}

/* Pushes the ends so that the one that the node prefers is on top. */
static Error *push_candidates(RegexSearch *search, RegexNode *node, size_t start, size_t limit)
{
    IndexList *ends = &search->regex->ends;
    size_t low = ends->count;
    TRY(regex_push_ends(search, node, start, limit));
    for (size_t high = ends->count; node->preference == PREFERS_SHORTEST && low + 1 < high;) {
        uint32_t end = ends->items[low];
        ends->items[low++] = ends->items[--high];
        ends->items[high] = end;
    }
    return NULL;
}

/* Where `head` should end, so that `tail` matches from there to `end`. */
static Error *find_boundary(RegexSearch *search, RegexNode *head, RegexNode *tail, size_t start,
                            size_t end, size_t *boundary)
{
    IndexList *ends = &search->regex->ends;
    size_t base = ends->count;
    TRY(push_candidates(search, head, start, end));
    for (bool fits = false; !fits;) {
        ASSERT(ends->count > base);
        *boundary = ends->items[--ends->count];
        fits = ends->count == base;
        if (!fits)
            TRY(matches_exactly(search, tail, *boundary, end, &fits));
    }
    ends->count = base;
    return NULL;
}

static RegexNode *slice_of(Arena *arena, const RegexNode *sequence, size_t first, size_t end)
{
    RegexNodeList parts = {.items = sequence->parts.items + first, .count = end - first};
    return regex_node_new(arena, (RegexNode){.kind = REGEX_SEQUENCE, .parts = parts});
}

/* Appends a piece, and what follows it. */
static void add_piece(Arena *arena, RegexNode *sequence, size_t first, size_t end)
{
    RegexNode *piece =
        end - first == 1 ? sequence->parts.items[first] : slice_of(arena, sequence, first, end);
    APPEND(arena, &sequence->pieces, piece);
    APPEND(arena, &sequence->pieces, slice_of(arena, sequence, end, sequence->parts.count));
}

/* Neighbours that capture nothing and agree in their preference take their share as one. */
static void cut_sequence(Arena *arena, RegexNode *sequence)
{
    size_t first = 0;
    Preference preferences = PREFERS_NOTHING;
    for (size_t i = 0; i < sequence->parts.count; i++) {
        const RegexNode *part = sequence->parts.items[i];
        preferences |= part->preferences;
        if (!part->has_capture && preferences != PREFERS_BOTH)
            continue;
        if (first < i)
            add_piece(arena, sequence, first, i);
        add_piece(arena, sequence, i, i + 1);
        first = i + 1;
        preferences = PREFERS_NOTHING;
    }
}

static Error *share_out(RegexSearch *search, RegexNode *node, size_t start, size_t end);

static Error *share_sequence(RegexSearch *search, RegexNode *node, size_t start, size_t end)
{
    if (node->pieces.count == 0)
        cut_sequence(search->regex->arena, node);
    for (size_t i = 0; i < node->pieces.count; i += 2) {
        RegexNode *piece = node->pieces.items[i];
        RegexNode *rest = node->pieces.items[i + 1];
        size_t boundary = end;
        if (rest->parts.count > 0)
            TRY(find_boundary(search, piece, rest, start, end, &boundary));
        TRY(share_out(search, piece, start, boundary));
        start = boundary;
    }
    return NULL;
}

static Error *share_choice(RegexSearch *search, const RegexNode *node, size_t start, size_t end)
{
    EACH(part, node->parts) {
        bool fits = false;
        TRY(matches_exactly(search, *part, start, end, &fits));
        if (fits)
            return share_out(search, *part, start, end);
    }
    UNREACHABLE();
}

/* The last turn of a repetition that must happen gets what the others, taken as one, leave. */
static Error *share_required_turns(RegexSearch *search, RegexNode *node, size_t start, size_t end)
{
    Arena *arena = search->regex->arena;
    RegexNode *operand = node->parts.items[0];
    if (node->pieces.count == 0)
        APPEND(arena, &node->pieces,
               regex_repeat_new(arena, operand, node->least - 1,
                                node->most - (node->most != REPEAT_WITHOUT_END), node->preference));
    TRY(find_boundary(search, node->pieces.items[0], operand, start, end, &start));
    return share_out(search, operand, start, end);
}

/*
 * Each turn takes what the operand prefers, but never nothing, and gives way if the later turns
 * cannot reach the end. The stack holds each turn's start below the ends that it has yet to try.
 */
static Error *find_last_turn(RegexSearch *search, const RegexNode *node, size_t end, size_t *start)
{
    const uint32_t start_mark = UINT32_C(1) << 31;
    Regex *regex = search->regex;
    size_t base = regex->ends.count;
    int32_t turns = 0;
    for (size_t next = *start; next != end; next = regex->ends.items[--regex->ends.count]) {
        if (next & start_mark) {
            turns--;
        } else if (turns < node->most) {
            turns++;
            APPEND(regex->arena, &regex->ends, (uint32_t)next | start_mark);
            size_t first = regex->ends.count;
            TRY(push_candidates(search, node->parts.items[0], next, end));
            if (regex->ends.count > first && LAST(regex->ends) == next)
                regex->ends.count--;
            else if (regex->ends.count > first && regex->ends.items[first] == next)
                REMOVE_AT(regex->ends, first);
        }
        ASSERT(regex->ends.count > base);
    }
    while (!(LAST(regex->ends) & start_mark))
        regex->ends.count--;
    *start = LAST(regex->ends) & ~start_mark;
    regex->ends.count = base;
    return NULL;
}

static Error *share_optional_turns(RegexSearch *search, RegexNode *node, size_t start, size_t end)
{
    RegexNode *operand = node->parts.items[0];
    bool takes_turn = start < end;
    if (takes_turn)
        TRY(find_last_turn(search, node, end, &start));
    else if (operand->preference != PREFERS_SHORTEST)
        TRY(matches_exactly(search, operand, start, end, &takes_turn));
    return takes_turn ? share_out(search, operand, start, end) : NULL;
}

/* Sets the captures within a node that is known to match from `start` to `end`. */
static Error *share_out(RegexSearch *search, RegexNode *node, size_t start, size_t end)
{
    if (!node->has_capture)
        return NULL;
    switch (node->kind) {
    case REGEX_CAPTURE:
        search->regex->captures[node->number] = (Extent){start, end, true};
        return share_out(search, node->parts.items[0], start, end);
    case REGEX_SEQUENCE:
        return share_sequence(search, node, start, end);
    case REGEX_CHOICE:
        return share_choice(search, node, start, end);
    default:
        return node->least > 0 ? share_required_turns(search, node, start, end)
                               : share_optional_turns(search, node, start, end);
    }
}

Error *regex_find_captures(RegexSearch *search, const Extent **captures)
{
    Regex *regex = search->regex;
    ASSERT(search->match.is_set);
    *captures = regex->captures;
    regex->captures[0] = search->match;
    if (regex->has_doubtful_captures)
        return error_unsupported(regex->arena, "a capture of a pattern with a back reference that "
                                               "matches in several ways");
    if (regex->tree.has_reference)
        return NULL;
    for (size_t i = 1; i <= regex->tree.capture_count; i++)
        regex->captures[i] = (Extent){0};
    return share_out(search, regex->tree.root, search->match.start, search->match.end);
}
