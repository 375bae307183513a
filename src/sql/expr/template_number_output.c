/* to_char of a number (FUNC-53, FUNC-54). */
#include <float.h>
#include <string.h>

#include "sql/expr/strings.h"
#include "sql/expr/template_number.h"
#include "sql/types/numeric_math.h"
#include "sql/types/scan.h"

enum {
    ROMAN_WIDTH = 15,
    LARGEST_ROMAN = 3999,
};

/* The number, laid over the template's digits and point, which are its places. */
typedef struct Layout {
    NumberTemplate template;
    bool is_negative;
    const char *digits; /* with a point if there is a scale; #s if they do not fit */
    int32_t digit_count;
    int32_t padding;   /* the places before the first digit */
    int32_t last_kept; /* under FM, the last of `digits` that is not a needless zero; else -1 */
    bool owes_sign;    /* one that goes beside the digits */
    bool has_trailing_sign;
    int32_t place;
    bool is_after_digit;
    Buffer out;
} Layout;

static bool is_float(TypeId type)
{
    return type_representation(type) == AS_FLOAT;
}

static Numeric as_numeric(TypeId type, Value number)
{
    return type == TYPE_NUMERIC ? number.numeric : numeric_from_integer(number.integer);
}

static const char *numeric_text(Arena *arena, Numeric number)
{
    Buffer text = {.arena = arena};
    numeric_format(&text, number);
    return buffer_text(&text);
}

static const char *hashes(Arena *arena, int32_t before_point, int32_t after_point)
{
    char *text = arena_allocate(arena, (size_t)before_point + (size_t)after_point + 2);
    memset(text, '#', (size_t)before_point + (size_t)after_point + 1);
    text[before_point] = '.';
    return text;
}

/* Times 10^places, exactly. */
static Error *shift_point(Arena *arena, Numeric number, int32_t places, Numeric *result)
{
    if (places <= 0 || !numeric_is_finite(number)) {
        number.scale -= numeric_is_finite(number) ? places : 0;
        *result = number;
        return NULL;
    }
    Numeric factor = {0};
    TRY(numeric_parse(arena, bytes_of_text(arena_format(arena, "1e%d", places)), &factor));
    return numeric_multiply(arena, number, factor, result);
}

static Error *format_scientific(Arena *arena, TypeId type, Value number,
                                const NumberTemplate *template, const char **text)
{
    if (is_float(type) ? !isfinite(number.floating)
                       : !numeric_is_finite(as_numeric(type, number))) {
        *text =
            arena_format(arena, " %s", hashes(arena, template->whole_digits, template->scale + 4));
    } else if (is_float(type) || type == TYPE_INTEGER) {
        *text = arena_format(arena, "% .*e", template->scale,
                             is_float(type) ? number.floating : (double)number.integer);
    } else {
        Numeric mantissa = as_numeric(type, number);
        int32_t exponent = numeric_exponent(arena, mantissa);
        TRY(shift_point(arena, mantissa, -exponent, &mantissa));
        TRY(numeric_round(arena, mantissa, template->scale, &mantissa));
        *text = arena_format(arena, "%s%se%+03d", numeric_sign(mantissa) < 0 ? "" : " ",
                             numeric_text(arena, mantissa), exponent);
    }
    return NULL;
}

/* A float shows no more digits than its type can be trusted with, which may lower the scale. */
static const char *float_text(Arena *arena, TypeId type, double number, NumberTemplate *template)
{
    double factor = 1;
    for (int32_t i = 0; i < template->shift; i++)
        factor *= 10;
    number = type == TYPE_REAL ? (float)number * (float)factor : number * factor;
    const char *word = isnan(number) ? "NaN" : "Infinity";
    const char *whole = isfinite(number) ? arena_format(arena, "%.0f", fabs(number)) : word;
    int32_t trusted = (type == TYPE_REAL ? FLT_DIG : DBL_DIG) - (int32_t)strlen(whole);
    template->scale = trusted < 0 ? 0 : MIN(template->scale, trusted);
    if (!isfinite(number))
        return number < 0 ? "-Infinity" : word;
    return arena_format(arena, "%.*f", template->scale, number);
}

static Error *write_digits(Arena *arena, TypeId type, Value number, Layout *layout)
{
    NumberTemplate *template = &layout->template;
    if (is_float(type)) {
        layout->digits = float_text(arena, type, number.floating, template);
    } else {
        Numeric shifted = {0};
        int64_t fitted = 0;
        TRY(shift_point(arena, as_numeric(type, number), template->shift, &shifted));
        if (type != TYPE_NUMERIC)
            TRY(numeric_to_integer(arena, type, shifted, &fitted));
        TRY(numeric_round(arena, shifted, template->scale, &shifted));
        layout->digits = numeric_text(arena, shifted);
    }
    layout->is_negative = *layout->digits == '-';
    layout->digits += layout->is_negative;
    template->whole_digits += template->shift;
    layout->padding = template->whole_digits - (int32_t)strcspn(layout->digits, ".");
    if (layout->padding < 0) {
        layout->digits = hashes(arena, template->whole_digits, template->scale);
        layout->padding = 0;
    }
    layout->digit_count = (int32_t)strlen(layout->digits);
    return NULL;
}

static int32_t find_last_kept(const Layout *layout)
{
    const NumberTemplate *template = &layout->template;
    if (!template->has[SYMBOL_TRIM] || !template->has[SYMBOL_POINT] || !strchr(layout->digits, '.'))
        return -1;
    int32_t last = layout->digit_count - 1;
    while (layout->digits[last] == '0' && last > template->through_zero - layout->padding)
        last--;
    return last;
}

static void plan_signs(Layout *layout)
{
    NumberTemplate *template = &layout->template;
    bool *has = template->has;
    bool drops_plus = has[SYMBOL_TRIM] && !layout->is_negative;
    if (drops_plus)
        has[SYMBOL_BRACKETS] = false;
    layout->owes_sign = !has[SYMBOL_MINUS] && (!drops_plus || has[SYMBOL_PLUS] || has[SYMBOL_SIGN]);
    layout->has_trailing_sign =
        has[SYMBOL_SIGN] && template->digits_before_sign == template->whole_digits;
}

static void append_blank(Layout *layout)
{
    if (!layout->template.has[SYMBOL_TRIM])
        buffer_append_byte(&layout->out, ' ');
}

static void append_sign(Layout *layout)
{
    buffer_append_byte(&layout->out, layout->is_negative ? '-' : '+');
}

static void append_leading_sign(Layout *layout)
{
    const bool *has = layout->template.has;
    if (has[SYMBOL_SIGN] && !layout->has_trailing_sign)
        append_sign(layout);
    else if (!has[SYMBOL_SIGN] && layout->is_negative)
        buffer_append_byte(&layout->out, has[SYMBOL_BRACKETS] ? '<' : '-');
    else if (!has[SYMBOL_SIGN])
        append_blank(layout);
    layout->owes_sign = false;
}

/* It follows the last place. Where a float has lost its scale, that is the point. */
static void append_trailing_sign(Layout *layout, int32_t next_digit)
{
    const NumberTemplate *template = &layout->template;
    int32_t places = template->whole_digits + template->scale + template->has[SYMBOL_POINT];
    if (layout->place + 1 != places || (layout->last_kept >= 0 && layout->last_kept == next_digit))
        return;
    if (template->has[SYMBOL_BRACKETS] && !layout->owes_sign)
        buffer_append_byte(&layout->out, layout->is_negative ? '>' : ' ');
    else if (layout->has_trailing_sign)
        append_sign(layout);
}

/* Gives false if the digits have run out, which in PostgreSQL ends the result. */
static bool append_place(Layout *layout, SymbolKind kind)
{
    const NumberTemplate *template = &layout->template;
    int32_t index = layout->place - layout->padding;
    bool is_zero_padded = template->pads_with_zeros && layout->place >= template->first_zero;
    bool ends_at_point = layout->last_kept >= 0 && layout->digits[layout->last_kept] == '.';
    bool is_lone_zero =
        index == 0 && *layout->digits == '0' && template->scale > 0 && !template->pads_with_zeros;
    if (layout->owes_sign && (index >= 0 || is_zero_padded) && (!is_lone_zero || ends_at_point))
        append_leading_sign(layout);

    uint8_t digit = index < 0 ? '0' : (uint8_t)layout->digits[MIN(index, layout->digit_count)];
    bool is_dropped = layout->last_kept >= 0 && index > layout->last_kept && kind != SYMBOL_ZERO;
    bool is_blank = index < 0 ? !is_zero_padded : is_lone_zero && !ends_at_point;
    if (!digit && !is_dropped)
        return false;
    if (is_blank)
        append_blank(layout);
    else if (!is_dropped)
        buffer_append_byte(&layout->out, digit);
    layout->is_after_digit = !is_blank && !is_dropped && !is_lone_zero && digit != '.';
    append_trailing_sign(layout, index < 0 ? 0 : MIN(index + 1, layout->digit_count));
    layout->place++;
    return true;
}

static Error *append_ordinal(Layout *layout, const Symbol *symbol)
{
    const bool *has = layout->template.has;
    if (has[SYMBOL_ROMAN] || has[SYMBOL_POINT] || layout->is_negative || *layout->digits == '#')
        return NULL;
    if (!is_digit((uint8_t)layout->digits[layout->digit_count - 1]))
        return error_new(layout->out.arena, SQLSTATE_INVALID_TEXT_REPRESENTATION,
                         "\"%s\" is not a number", layout->digits);
    append_in_case(&layout->out, ordinal_suffix(bytes_of_text(layout->digits)),
                   symbol->letter_case);
    return NULL;
}

/* For all but the places. The C locale's currency is a blank. */
static Error *append_symbol(Layout *layout, const Symbol *symbol)
{
    SymbolKind kind = symbol->kind;
    if (kind == SYMBOL_ORDINAL)
        return append_ordinal(layout, symbol);
    if (kind == SYMBOL_ROMAN) {
        for (size_t i = strlen(layout->digits); i < ROMAN_WIDTH; i++)
            append_blank(layout);
        append_in_case(&layout->out, layout->digits, symbol->letter_case);
    } else if (kind == SYMBOL_COMMA && layout->is_after_digit) {
        buffer_append_byte(&layout->out, ',');
    } else if (kind == SYMBOL_EITHER_SIGN ||
               kind == (layout->is_negative ? SYMBOL_MINUS : SYMBOL_PLUS)) {
        append_sign(layout);
    } else if (kind == SYMBOL_COMMA || kind == SYMBOL_MINUS || kind == SYMBOL_PLUS) {
        append_blank(layout);
    } else {
        buffer_append(&layout->out, kind == SYMBOL_CURRENCY ? bytes_of_text(" ") : symbol->literal);
    }
    return NULL;
}

static Error *write_numeral(Arena *arena, TypeId type, Value number, Layout *layout)
{
    int64_t whole = 0;
    Error *error = is_float(type)
                       ? floating_to_integer(arena, TYPE_INTEGER, number.floating, &whole)
                       : numeric_to_integer(arena, TYPE_INTEGER, as_numeric(type, number), &whole);
    if (error && !is_float(type))
        return error;
    bool has_numeral = !error && whole >= 1 && whole <= LARGEST_ROMAN;
    layout->digits = has_numeral ? roman_numeral(arena, whole) : "###############";
    return NULL;
}

Error *number_to_text(Arena *arena, TypeId type, Value number, Bytes template, Bytes *text)
{
    Layout layout = {.out = {.arena = arena}};
    TRY(number_template_parse(arena, template, &layout.template));
    const bool *has = layout.template.has;
    if ((has[SYMBOL_MINUS] || has[SYMBOL_PLUS]) && (has[SYMBOL_ROMAN] || has[SYMBOL_BRACKETS]))
        return error_unsupported(arena, "MI, PL or SG with RN or PR");
    if (has[SYMBOL_EXPONENT]) {
        TRY(format_scientific(arena, type, number, &layout.template, &layout.digits));
        *text = bytes_of_text(layout.digits);
        return NULL;
    }
    TRY((has[SYMBOL_ROMAN] ? write_numeral : write_digits)(arena, type, number, &layout));
    layout.last_kept = find_last_kept(&layout);
    plan_signs(&layout);
    EACH(symbol, layout.template.symbols) {
        if (symbol->kind > SYMBOL_POINT)
            TRY(append_symbol(&layout, symbol));
        else if (!has[SYMBOL_ROMAN] && !append_place(&layout, symbol->kind))
            break;
    }
    *text = buffer_bytes(&layout.out);
    return NULL;
}
