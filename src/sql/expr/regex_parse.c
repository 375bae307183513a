/* The grammar of PostgreSQL's advanced regular expressions. */
#include <string.h>

#include "sql/expr/regex_tree.h"
#include "sql/expr/strings.h"
#include "sql/types/scan.h"

enum {
    MAX_PATTERN_BYTES = 32768,
    MAX_NESTING = 100,
    MAX_BOUND = 255,
};

typedef struct Parser {
    Arena *arena;
    Bytes rest;
    RegexOptions options;
    RegexTree *tree;
    LIST(bool) is_capture_closed;
    size_t depth;
    bool is_in_lookaround;
    bool repeats_unsteady_capture; /* one that a turn may leave unset or empty */
} Parser;

static Error *apply_flag(Arena *arena, uint8_t flag, RegexOptions *options, bool *is_known)
{
    *is_known = strchr("bceimnpqstwx", flag);
    if (flag == 'b' || flag == 'e')
        return error_unsupported(arena, "the regular expression option \"%c\"", flag);
    if (flag == 'c' || flag == 'i')
        options->ignores_case = flag == 'i';
    if (flag == 't' || flag == 'x')
        options->is_expanded = flag == 'x';
    if (strchr("mnpsw", flag)) {
        options->stops_at_newline = strchr("mnp", flag);
        options->anchors_at_lines = strchr("mnw", flag);
    }
    options->is_literal |= flag == 'q';
    return NULL;
}

Error *regex_read_flags(Arena *arena, Bytes flags, RegexOptions *options)
{
    while (flags.size > 0) {
        Bytes flag = take_character(&flags);
        bool is_known = true;
        if (*flag.data == 'g')
            options->is_global = true;
        else
            TRY(apply_flag(arena, *flag.data, options, &is_known));
        if (!is_known)
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "invalid regular expression option: \"%.*s\"", BYTES_ARGUMENTS(flag));
    }
    return NULL;
}

/* A pattern may start with a director, and then with options of its own. */
static Error *read_prefixes(Parser *parser)
{
    RegexOptions *options = &parser->options;
    if (options->is_literal &&
        (options->is_expanded || options->stops_at_newline || options->anchors_at_lines))
        return regex_invalid(parser->arena, "invalid argument to regex function");
    options->is_literal = options->is_literal || take_prefix(&parser->rest, "***=");
    if (options->is_literal)
        return NULL;
    take_prefix(&parser->rest, "***:");

    Bytes rest = parser->rest;
    Bytes flags = take_prefix(&rest, "(?") ? scan_letters(&rest) : (Bytes){0};
    if (flags.size == 0)
        return NULL;
    bool is_known = true;
    for (size_t i = 0; i < flags.size && is_known; i++)
        TRY(apply_flag(parser->arena, flags.data[i], options, &is_known));
    if (!is_known || !scan_byte(&rest, ')'))
        return regex_invalid(parser->arena, "invalid embedded option");
    parser->rest = rest;
    return NULL;
}

static void skip_through(Bytes *text, char last)
{
    while (text->size > 0 && !scan_byte(text, last))
        *text = bytes_from(*text, 1);
}

static void skip_blanks(const Parser *parser, Bytes *text)
{
    while (parser->options.is_expanded) {
        scan_spaces(text);
        if (!scan_byte(text, '#'))
            return;
        skip_through(text, '\n');
    }
}

static void skip_comments(Parser *parser)
{
    skip_blanks(parser, &parser->rest);
    while (take_prefix(&parser->rest, "(?#")) {
        skip_through(&parser->rest, ')');
        skip_blanks(parser, &parser->rest);
    }
}

static RegexNode *new_leaf(const Parser *parser, RegexKind kind, const char *text)
{
    return regex_node_new(parser->arena, (RegexNode){.kind = kind, .text = text});
}

static RegexNode *new_literal(const Parser *parser, uint32_t code_point)
{
    return new_leaf(parser, REGEX_CHARACTER,
                    regex_literal(parser->arena, code_point, parser->options));
}

static Error *read_choice(Parser *parser, RegexNode **node);

static Error *read_enclosed(Parser *parser, RegexNode **node)
{
    if (++parser->depth > MAX_NESTING)
        return error_new(parser->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                         "a regular expression is nested more than %d deep", MAX_NESTING);
    TRY(read_choice(parser, node));
    parser->depth--;
    return scan_byte(&parser->rest, ')')
               ? NULL
               : regex_invalid(parser->arena, "parentheses () not balanced");
}

/* `shape` around what follows, up to the closing parenthesis. */
static Error *read_wrapped(Parser *parser, RegexNode shape, RegexNode **node)
{
    TRY(read_enclosed(parser, node));
    APPEND(parser->arena, &shape.parts, *node);
    *node = regex_node_new(parser->arena, shape);
    return NULL;
}

static Error *read_capture(Parser *parser, RegexNode **node)
{
    size_t number = ++parser->tree->capture_count;
    APPEND(parser->arena, &parser->is_capture_closed, false);
    TRY(read_wrapped(parser, (RegexNode){.kind = REGEX_CAPTURE, .text = "(", .number = number},
                     node));
    parser->is_capture_closed.items[number - 1] = true;
    return NULL;
}

/* Sets `*node` only if a constraint comes next. */
static Error *read_constraint(Parser *parser, RegexNode **node)
{
    static const char *const lookarounds[] = {"(?=", "(?!", "(?<=", "(?<!"};
    bool by_line = parser->options.anchors_at_lines;
    const char *const translations[][2] = {
        {"^", by_line ? "(?<![^\\n])" : "\\A"},
        {"$", by_line ? "(?![^\\n])" : "\\z"},
        {"\\A", "\\A"},
        {"\\Z", "\\z"},
        {"\\m", "\\b(?=\\w)"},
        {"[[:<:]]", "\\b(?=\\w)"},
        {"\\M", "\\b(?!\\w)"},
        {"[[:>:]]", "\\b(?!\\w)"},
        {"\\y", "\\b"},
        {"\\Y", "\\B"},
    };
    for (size_t i = 0; i < COUNT_OF(translations) && !*node; i++) {
        if (take_prefix(&parser->rest, translations[i][0]))
            *node = new_leaf(parser, REGEX_CONSTRAINT, translations[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(lookarounds) && !*node; i++) {
        if (!take_prefix(&parser->rest, lookarounds[i]))
            continue;
        bool was_in_lookaround = parser->is_in_lookaround;
        parser->is_in_lookaround = parser->tree->has_lookaround = true;
        TRY(read_wrapped(parser, (RegexNode){.kind = REGEX_LOOKAROUND, .text = lookarounds[i]},
                         node));
        parser->is_in_lookaround = was_in_lookaround;
    }
    return NULL;
}

static Error *make_reference(Parser *parser, uint64_t number, RegexNode **node)
{
    if (parser->is_in_lookaround || number > parser->is_capture_closed.count ||
        !parser->is_capture_closed.items[number - 1])
        return regex_invalid(parser->arena, "invalid backreference number");
    parser->tree->has_reference = true;
    *node = new_leaf(parser, REGEX_REFERENCE,
                     arena_format(parser->arena, "(?%s:\\g{%d})",
                                  parser->options.ignores_case ? "i" : "", (int)number));
    return NULL;
}

/* Several digits are a character in octal, unless there are that many captures. */
static Error *read_escape(Parser *parser, RegexNode **node)
{
    Bytes after = parser->rest;
    Bytes digits = starts_with_byte(after, '0') ? (Bytes){0} : scan_digits(&after);
    if (digits.size == 1 ||
        (digits.size > 1 && digits_value(digits) <= parser->tree->capture_count)) {
        parser->rest = after;
        return make_reference(parser, digits_value(digits), node);
    }
    const char *class_text = NULL;
    if (regex_read_class_escape(parser->arena, &parser->rest, &class_text)) {
        *node = new_leaf(parser, REGEX_CHARACTER, class_text);
        return NULL;
    }
    uint32_t code_point = 0;
    TRY(regex_read_escaped_character(parser->arena, &parser->rest, &code_point));
    *node = new_literal(parser, code_point);
    return NULL;
}

/* A brace is an ordinary character unless a digit follows. */
static bool starts_quantifier(const Parser *parser)
{
    Bytes rest = parser->rest;
    if (!scan_byte(&rest, '{'))
        return rest.size > 0 && strchr("*+?", *rest.data);
    skip_blanks(parser, &rest);
    return scan_digits(&rest).size > 0;
}

static Error *read_atom(Parser *parser, RegexNode **node)
{
    Bytes *rest = &parser->rest;
    if (starts_quantifier(parser))
        return regex_invalid(parser->arena, "quantifier operand invalid");
    if (take_prefix(rest, "(?:"))
        return read_enclosed(parser, node);
    if (scan_byte(rest, '('))
        return parser->is_in_lookaround ? read_enclosed(parser, node) : read_capture(parser, node);
    if (scan_byte(rest, '\\'))
        return read_escape(parser, node);

    const char *text = parser->options.stops_at_newline ? "[^\\n]" : ".";
    if (scan_byte(rest, '['))
        TRY(regex_read_brackets(parser->arena, rest, parser->options, &text));
    else if (!scan_byte(rest, '.'))
        text = regex_literal(parser->arena, code_point_of(take_character(rest)), parser->options);
    *node = new_leaf(parser, REGEX_CHARACTER, text);
    return NULL;
}

/* Leaves `*count` alone if there are no digits. */
static void read_count(Parser *parser, int32_t *count)
{
    skip_blanks(parser, &parser->rest);
    Bytes digits = scan_digits(&parser->rest);
    if (digits.size > 0)
        *count = (int32_t)MIN(digits_value(digits), MAX_BOUND + 1);
    skip_blanks(parser, &parser->rest);
}

/* After the brace. `is_exact` is for a single count, which states no preference. */
static Error *read_bounds(Parser *parser, int32_t *least, int32_t *most, bool *is_exact)
{
    read_count(parser, least);
    *is_exact = !scan_byte(&parser->rest, ',');
    *most = *is_exact ? *least : REPEAT_WITHOUT_END;
    if (!*is_exact)
        read_count(parser, most);
    if (parser->rest.size == 0)
        return regex_invalid(parser->arena, "braces {} not balanced");
    if (!scan_byte(&parser->rest, '}') || *least > *most || *least > MAX_BOUND ||
        *most == MAX_BOUND + 1)
        return regex_invalid(parser->arena, "invalid repetition count(s)");
    return NULL;
}

static Error *read_quantifier(Parser *parser, RegexNode **node)
{
    uint8_t sign = *take_character(&parser->rest).data;
    int32_t least = sign == '+';
    int32_t most = sign == '?' ? 1 : REPEAT_WITHOUT_END;
    bool is_exact = false;
    if (sign == '{')
        TRY(read_bounds(parser, &least, &most, &is_exact));
    Preference preference = scan_byte(&parser->rest, '?') ? PREFERS_SHORTEST : PREFERS_LONGEST;

    const RegexNode *operand = *node;
    parser->repeats_unsteady_capture |= (most > 1 && operand->has_optional_capture) ||
                                        (operand->has_capture && operand->may_be_empty);
    *node = regex_repeat_new(parser->arena, *node, least, most,
                             is_exact ? PREFERS_NOTHING : preference);
    return NULL;
}

static Error *read_item(Parser *parser, RegexNode **node)
{
    TRY(read_constraint(parser, node));
    if (*node)
        return NULL;
    TRY(read_atom(parser, node));
    skip_comments(parser);
    return starts_quantifier(parser) ? read_quantifier(parser, node) : NULL;
}

static Error *read_sequence(Parser *parser, RegexNode **node)
{
    RegexNode shape = {.kind = REGEX_SEQUENCE};
    for (skip_comments(parser); parser->rest.size > 0 && !strchr("|)", *parser->rest.data);
         skip_comments(parser)) {
        RegexNode *item = NULL;
        TRY(read_item(parser, &item));
        APPEND(parser->arena, &shape.parts, item);
    }
    *node = regex_node_new(parser->arena, shape);
    return NULL;
}

static Error *read_choice(Parser *parser, RegexNode **node)
{
    RegexNode shape = {.kind = REGEX_CHOICE, .text = "(?:", .preference = PREFERS_LONGEST};
    do {
        TRY(read_sequence(parser, node));
        APPEND(parser->arena, &shape.parts, *node);
    } while (scan_byte(&parser->rest, '|'));
    if (shape.parts.count > 1)
        *node = regex_node_new(parser->arena, shape);
    return NULL;
}

static RegexNode *read_literally(Parser *parser)
{
    RegexNode shape = {.kind = REGEX_SEQUENCE};
    while (parser->rest.size > 0)
        APPEND(parser->arena, &shape.parts,
               new_literal(parser, code_point_of(take_character(&parser->rest))));
    return regex_node_new(parser->arena, shape);
}

Error *regex_parse(Arena *arena, Bytes pattern, RegexOptions options, RegexTree *tree)
{
    if (pattern.size > MAX_PATTERN_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a regular expression is longer than %d bytes", MAX_PATTERN_BYTES);
    Parser parser = {.arena = arena, .rest = pattern, .options = options, .tree = tree};
    TRY(read_prefixes(&parser));
    tree->ignores_case = parser.options.ignores_case;
    if (parser.options.is_literal)
        tree->root = read_literally(&parser);
    else
        TRY(read_choice(&parser, &tree->root));
    if (parser.rest.size > 0)
        return regex_invalid(arena, "parentheses () not balanced");

    /* PostgreSQL forgets the captures at each turn, and shuns empty turns. PCRE2 does neither. */
    if (tree->has_reference && parser.repeats_unsteady_capture)
        return error_unsupported(arena, "a back reference beside a repeated capture that may be "
                                        "empty or left out");
    return NULL;
}
