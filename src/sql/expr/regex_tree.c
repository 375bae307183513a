#include "sql/expr/regex_tree.h"

static void absorb_part(RegexNode *node, const RegexNode *part)
{
    node->has_loop |= part->has_loop;
    if (node->kind == REGEX_LOOKAROUND)
        return;
    if (node->preference == PREFERS_NOTHING)
        node->preference = part->preference;
    node->preferences |= part->preferences;
    node->has_capture |= part->has_capture;
    node->has_optional_capture |= part->has_optional_capture;
    if (node->kind == REGEX_CHOICE)
        node->may_be_empty |= part->may_be_empty;
    else
        node->may_be_empty &= part->may_be_empty;
}

RegexNode *regex_node_new(Arena *arena, RegexNode shape)
{
    RegexNode *node = arena_copy(arena, &shape, sizeof shape);
    node->preferences = node->preference;
    node->has_capture = node->kind == REGEX_CAPTURE;
    node->has_loop = node->most == REPEAT_WITHOUT_END;
    node->may_be_empty = node->kind != REGEX_CHARACTER && node->kind != REGEX_CHOICE;
    EACH(part, node->parts)
        absorb_part(node, *part);

    bool may_skip = node->kind == REGEX_REPEAT && node->least == 0;
    node->may_be_empty |= may_skip;
    node->has_optional_capture |= node->has_capture && (may_skip || node->kind == REGEX_CHOICE);
    return node;
}

RegexNode *regex_repeat_new(Arena *arena, RegexNode *operand, int32_t least, int32_t most,
                            Preference preference)
{
    RegexNode shape = {
        .kind = REGEX_REPEAT, .least = least, .most = most, .preference = preference};
    APPEND(arena, &shape.parts, operand);
    RegexNode *node = regex_node_new(arena, shape);
    if (most == 0) {
        node->preference = node->preferences = PREFERS_NOTHING;
        node->has_capture = false;
    }
    return node;
}

static void format_parts(Buffer *out, const char *opening, const RegexNode *node)
{
    buffer_append_text(out, opening);
    EACH(part, node->parts) {
        if (node->kind == REGEX_CHOICE && part != node->parts.items)
            buffer_append_byte(out, '|');
        regex_node_format(out, *part);
    }
}

/* Greed is left out, since the matcher looks at every length. */
static void format_repeat(Buffer *out, const RegexNode *node)
{
    if (node->most == REPEAT_WITHOUT_END) {
        format_parts(out, "(?:", node);
        buffer_format(out, "(?C)){%d,}", node->least);
        return;
    }
    bool is_bare = node->parts.items[0]->kind == REGEX_CHARACTER;
    format_parts(out, is_bare ? "" : "(?:", node);
    buffer_format(out, "%s{%d,%d}", is_bare ? "" : ")", node->least, node->most);
}

void regex_node_format(Buffer *out, const RegexNode *node)
{
    switch (node->kind) {
    case REGEX_LOOKAROUND:
        /* PCRE2 lets the branches of a lookbehind differ in length only if they stand bare. */
        format_parts(out, node->text, node->parts.items[0]);
        buffer_append_byte(out, ')');
        break;
    case REGEX_CAPTURE:
    case REGEX_CHOICE:
        format_parts(out, node->text, node);
        buffer_append_byte(out, ')');
        break;
    case REGEX_REPEAT:
        format_repeat(out, node);
        break;
    case REGEX_SEQUENCE:
        format_parts(out, "", node);
        break;
    default:
        buffer_append_text(out, node->text);
    }
}

Error *regex_invalid(Arena *arena, const char *problem)
{
    return error_new(arena, SQLSTATE_INVALID_REGULAR_EXPRESSION, "invalid regular expression: %s",
                     problem);
}
