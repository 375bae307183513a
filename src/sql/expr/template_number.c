#include "sql/expr/template_number.h"

enum {
    MAX_TEMPLATE_BYTES = 10000 /* which keeps its digits within a numeric's scale */
};

/* A keyword comes before those that start it. */
static const struct {
    const char *keyword;
    SymbolKind kind;
} keywords[] = {
    {"9", SYMBOL_DIGIT},        {"0", SYMBOL_ZERO},   {".", SYMBOL_POINT},
    {"D", SYMBOL_POINT},        {",", SYMBOL_COMMA},  {"G", SYMBOL_COMMA},
    {"SG", SYMBOL_EITHER_SIGN}, {"SP", SYMBOL_IDLE},  {"S", SYMBOL_SIGN},
    {"MI", SYMBOL_MINUS},       {"PL", SYMBOL_PLUS},  {"PR", SYMBOL_BRACKETS},
    {"L", SYMBOL_CURRENCY},     {"RN", SYMBOL_ROMAN}, {"TH", SYMBOL_ORDINAL},
    {"V", SYMBOL_SHIFT},        {"FM", SYMBOL_TRIM},  {"EEEE", SYMBOL_EXPONENT},
    {"B", SYMBOL_IDLE},         {"C", SYMBOL_IDLE},
};

/* The pairs of which the second may not follow the first. */
static const struct {
    SymbolKind first;
    SymbolKind second;
    const char *message;
} conflicts[] = {
    {SYMBOL_BRACKETS, SYMBOL_DIGIT, "\"9\" must be ahead of \"PR\""},
    {SYMBOL_BRACKETS, SYMBOL_ZERO, "\"0\" must be ahead of \"PR\""},
    {SYMBOL_POINT, SYMBOL_POINT, "multiple decimal points"},
    {SYMBOL_SHIFT, SYMBOL_POINT, "cannot use \"V\" and decimal point together"},
    {SYMBOL_POINT, SYMBOL_SHIFT, "cannot use \"V\" and decimal point together"},
    {SYMBOL_SIGN, SYMBOL_SIGN, "cannot use \"S\" twice"},
};

static const char *find_conflict(const NumberTemplate *template, SymbolKind kind)
{
    const bool *has = template->has;
    bool has_fixed_sign = has[SYMBOL_MINUS] || has[SYMBOL_PLUS];
    if (has[SYMBOL_EXPONENT])
        return "\"EEEE\" must be the last pattern used";
    for (size_t i = 0; i < COUNT_OF(conflicts); i++) {
        if (has[conflicts[i].first] && kind == conflicts[i].second)
            return conflicts[i].message;
    }
    if (kind == SYMBOL_SIGN ? has_fixed_sign || has[SYMBOL_BRACKETS]
                            : has[SYMBOL_SIGN] && kind >= SYMBOL_MINUS && kind <= SYMBOL_BRACKETS)
        return "cannot use \"S\" and \"PL\"/\"MI\"/\"SG\"/\"PR\" together";
    if (kind == SYMBOL_BRACKETS && has_fixed_sign)
        return "cannot use \"PR\" and \"S\"/\"PL\"/\"MI\"/\"SG\" together";
    if (kind == SYMBOL_EXPONENT && (has_fixed_sign || has[SYMBOL_SIGN] || has[SYMBOL_BRACKETS] ||
                                    has[SYMBOL_TRIM] || has[SYMBOL_ROMAN] || has[SYMBOL_SHIFT]))
        return "\"EEEE\" is incompatible with other formats";
    return NULL;
}

static void count_digit(NumberTemplate *template, SymbolKind kind)
{
    if (kind == SYMBOL_DIGIT && template->has[SYMBOL_SHIFT]) {
        template->shift++;
        return;
    }
    if (kind == SYMBOL_ZERO && !template->pads_with_zeros && !template->has[SYMBOL_POINT]) {
        template->pads_with_zeros = true;
        template->first_zero = template->whole_digits;
    }
    ++*(template->has[SYMBOL_POINT] ? &template->scale : &template->whole_digits);
    if (kind == SYMBOL_ZERO)
        template->through_zero = template->whole_digits + template->scale;
}

static void note_symbol(NumberTemplate *template, SymbolKind kind)
{
    if (kind == SYMBOL_DIGIT || kind == SYMBOL_ZERO)
        count_digit(template, kind);
    if (kind == SYMBOL_SIGN) {
        template->digits_before_sign = template->whole_digits;
        template->has_sign_after_point = template->has[SYMBOL_POINT];
    }
    if (kind == SYMBOL_EITHER_SIGN)
        template->has[SYMBOL_MINUS] = template->has[SYMBOL_PLUS] = true;
    template->has[kind] = true;
}

static Symbol take_symbol(Arena *arena, Bytes *text)
{
    Symbol symbol = {0};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        symbol.kind = keywords[i].kind;
        if (template_take_keyword(text, keywords[i].keyword, false, &symbol.letter_case))
            return symbol;
    }
    return (Symbol){.kind = SYMBOL_LITERAL, .literal = template_take_literal(arena, text)};
}

Error *number_template_parse(Arena *arena, Bytes text, NumberTemplate *template)
{
    if (text.size > MAX_TEMPLATE_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a template for a number is longer than %d bytes", MAX_TEMPLATE_BYTES);
    *template = (NumberTemplate){0};
    while (text.size > 0) {
        Symbol symbol = take_symbol(arena, &text);
        const char *conflict =
            symbol.kind == SYMBOL_LITERAL ? NULL : find_conflict(template, symbol.kind);
        if (conflict)
            return error_new(arena, SQLSTATE_SYNTAX_ERROR, "%s", conflict);
        note_symbol(template, symbol.kind);
        APPEND(arena, &template->symbols, symbol);
    }
    return NULL;
}
