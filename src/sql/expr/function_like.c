/* LIKE and ILIKE (FUNC-20). */
#include "sql/expr/function_table.h"
#include "sql/expr/strings.h"

/* What is left to match. */
typedef struct Match {
    Bytes text;
    Bytes pattern;
} Match;

/* Takes a _ or a literal byte from the pattern, if the text, which is not empty, starts with it. */
static bool match_step(TypeId type, Match *match)
{
    if (starts_with_byte(match->pattern, '_')) {
        take_unit(type, &match->text);
        match->pattern = bytes_from(match->pattern, 1);
        return true;
    }
    Bytes literal = bytes_from(match->pattern, starts_with_byte(match->pattern, '\\'));
    if (!starts_with_byte(literal, match->text.data[0]))
        return false;
    *match = (Match){bytes_from(match->text, 1), bytes_from(literal, 1)};
    return true;
}

/* After a %, moves the text to where the pattern could match, if that goes on with a literal. */
static void skip_to_literal(Match *match)
{
    uint8_t next = match->pattern.size > 0 ? match->pattern.data[0] : '%';
    if (next == '%' || next == '_' || next == '\\' || match->text.size == 0)
        return;
    const uint8_t *found = memchr(match->text.data, next, match->text.size);
    match->text =
        bytes_from(match->text, found ? (size_t)(found - match->text.data) : match->text.size);
}

/*
 * On a mismatch only the latest % takes one more character: whatever an earlier one could gain by
 * taking more, the latest can too. So the time is at most the product of the two lengths.
 */
static Error *like(const KernelCall *call, TypeId type, Match match, int64_t *is_match)
{
    Match retry = {0};
    while (match.text.size > 0) {
        if (match.pattern.size == 1 && starts_with_byte(match.pattern, '\\'))
            return error_new(call->arena, SQLSTATE_INVALID_ESCAPE_SEQUENCE,
                             "LIKE pattern must not end with escape character");
        if (starts_with_byte(match.pattern, '%')) {
            match.pattern = bytes_from(match.pattern, 1);
            if (match.pattern.size == 0)
                match.text.size = 0;
            skip_to_literal(&match);
            retry = match;
        } else if (!match_step(type, &match)) {
            if (retry.text.size == 0)
                break;
            TRY(kernel_checkpoint(call));
            take_unit(type, &retry.text);
            skip_to_literal(&retry);
            match = retry;
        }
    }
    while (starts_with_byte(match.pattern, '%'))
        match.pattern = bytes_from(match.pattern, 1);
    *is_match = match.text.size == 0 && match.pattern.size == 0;
    return NULL;
}

LOCAL_KERNEL(match_like)
{
    Match match = {ARGUMENT(0, strings), ARGUMENT(1, strings)};
    return like(call, argument_type(call, 0), match, &RESULT(integers));
}

LOCAL_KERNEL(match_ilike)
{
    Match match = {0};
    match.text = text_in_lower_case(call->arena, ARGUMENT(0, strings));
    match.pattern = text_in_lower_case(call->arena, ARGUMENT(1, strings));
    return like(call, TYPE_TEXT, match, &RESULT(integers));
}

static Error *match_not_like(const KernelCall *call)
{
    return run_negated(match_like, call);
}

static Error *match_not_ilike(const KernelCall *call)
{
    return run_negated(match_ilike, call);
}

/* Rewrites a pattern that has its own ESCAPE character, or none, to use the backslash. */
LOCAL_KERNEL(convert_escape)
{
    Bytes pattern = ARGUMENT(0, strings);
    Bytes escape = ARGUMENT(1, strings);
    if (string_length(call->type.id, escape) > 1)
        return error_new(call->arena, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid escape string");

    Buffer converted = {.arena = call->arena};
    bool follows_escape = false;
    while (pattern.size > 0) {
        Bytes unit = take_unit(call->type.id, &pattern);
        bool is_escape = !follows_escape && bytes_equal(unit, escape);
        if (is_escape || (!follows_escape && starts_with_byte(unit, '\\')))
            buffer_append_byte(&converted, '\\');
        TRY(result_append(&converted, is_escape ? (Bytes){0} : unit));
        follows_escape = is_escape;
    }
    RESULT(strings) = buffer_bytes(&converted);
    return NULL;
}

static const Function functions[] = {
    MATCH_OPERATOR("!~~", match_not_like),
    BINARY("!~~", BYTEA, BYTEA, BOOLEAN, match_not_like),
    MATCH_OPERATOR("!~~*", match_not_ilike),
    BINARY("like_escape", TEXT, TEXT, TEXT, convert_escape),
    BINARY("like_escape", BYTEA, BYTEA, BYTEA, convert_escape),
    MATCH_OPERATOR("~~", match_like),
    BINARY("~~", BYTEA, BYTEA, BOOLEAN, match_like),
    MATCH_OPERATOR("~~*", match_ilike),
};

const FunctionFamily like_family = {functions, COUNT_OF(functions)};
