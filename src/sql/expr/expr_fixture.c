#include "sql/expr/expr_fixture.h"

#include <ctype.h>
#include <string.h>

static const char *const comparison_words[] = {
    "=", "<>", "<", "<=", ">", ">=", "distinct", "not-distinct"};

static const char *const kind_words[] = {
    [EXPR_AND] = "and",
    [EXPR_OR] = "or",
    [EXPR_NOT] = "not",
    [EXPR_IS_NULL] = "is-null",
    [EXPR_IN] = "in",
    [EXPR_CASE] = "case",
    [EXPR_COALESCE] = "coalesce",
    [EXPR_SCALAR_SUBQUERY] = "scalar",
    [EXPR_EXISTS] = "exists",
};

/* `count` if the word is not there. */
static size_t find_word(const char *word, const char *const *words, size_t count)
{
    size_t position = 0;
    while (position < count && (!words[position] || strcmp(words[position], word) != 0))
        position++;
    return position;
}

static char *take_until(Arena *arena, const char **text, const char *delimiters)
{
    size_t size = strcspn(*text, delimiters);
    char *word = bytes_to_text(arena, (Bytes){(const uint8_t *)*text, size});
    *text += size;
    return word;
}

static Value parse_value(Arena *arena, TypeId type, const char *text)
{
    Value value = NULL_VALUE;
    if (strcmp(text, "null") != 0 && strcmp(text, "unknown") != 0)
        assert_ok(value_parse(arena, type_of(type), bytes_of_text(text), &value));
    return value;
}

static const Expr *make_leaf(Arena *arena, char *word)
{
    TypeId type = strchr(word, '.') ? TYPE_NUMERIC : TYPE_INTEGER;
    if (word[0] == '@' || word[0] == '$')
        return expr_new(arena, (Expr){.kind = word[0] == '@' ? EXPR_COLUMN : EXPR_OUTER,
                                      .type = type_of(TYPE_INTEGER),
                                      .index = (uint32_t)(word[1] - '1')});
    if (word[0] == '\'') {
        type = TYPE_TEXT;
        word[strlen(word) - 1] = '\0';
        word++;
    } else if (isalpha(word[0]) && strcmp(word, "null") != 0) {
        type = TYPE_BOOLEAN;
    }
    return expr_constant(arena, type_of(type), parse_value(arena, type, word));
}

static const Expr *make_call(Arena *arena, const char *name, ExprList arguments)
{
    TypeId types[FUNCTION_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < arguments.count; i++)
        types[i] = arguments.items[i]->type.id;
    const Function *function = function_find(name, types, arguments.count);
    ASSERT(function);
    return expr_call(arena, function, arguments);
}

static const Expr *make_node(Arena *arena, const char *word, ExprList arguments)
{
    Expr shape = {.type = type_of(TYPE_BOOLEAN), .arguments = arguments};
    bool is_any = strncmp(word, "any", 3) == 0;
    size_t comparison =
        find_word(is_any ? word + 3 : word, comparison_words, COUNT_OF(comparison_words));
    if (comparison < COUNT_OF(comparison_words)) {
        shape.kind = is_any ? EXPR_ANY : EXPR_COMPARE;
        shape.comparison = (Comparison)comparison;
        return expr_new(arena, shape);
    }
    if (strcmp(word, "::text") == 0 && arguments.count == 1)
        return expr_cast(arena, arguments.items[0], type_of(TYPE_TEXT), true);

    size_t kind = find_word(word, kind_words, COUNT_OF(kind_words));
    if (kind == COUNT_OF(kind_words))
        return make_call(arena, word, arguments);
    shape.kind = (ExprKind)kind;
    if (kind == EXPR_SCALAR_SUBQUERY)
        shape.type = type_of(TYPE_INTEGER);
    if ((kind == EXPR_CASE || kind == EXPR_COALESCE) && arguments.count > 0)
        shape.type = LAST(arguments)->type;
    return expr_new(arena, shape);
}

static const Expr *read_tree(Arena *arena, const char **text)
{
    if (**text != '(')
        return make_leaf(arena, take_until(arena, text, " )"));

    (*text)++;
    const char *word = take_until(arena, text, " )");
    ExprList arguments = {0};
    while (*(*text)++ == ' ')
        APPEND(arena, &arguments, read_tree(arena, text));
    return make_node(arena, word, arguments);
}

const Expr *tree(Arena *arena, const char *notation)
{
    const Expr *expr = read_tree(arena, &notation);
    assert_string_equal(notation, "");
    return expr;
}

Vector vector_from_text(Arena *arena, TypeId type, const char *values, size_t *count)
{
    Vector vector = vector_create(arena, type, strlen(values));
    for (*count = 0; *values; (*count)++) {
        vector_set(&vector, *count, parse_value(arena, type, take_until(arena, &values, ",")));
        values += *values == ',';
    }
    return vector;
}

const char *vector_to_text(Arena *arena, const Vector *vector, size_t count)
{
    Buffer text = {.arena = arena};
    for (size_t row = 0; row < count; row++) {
        Value value = vector_get(vector, row);
        buffer_append_text(&text, row > 0 ? "," : "");
        if (value.is_null)
            buffer_append_text(&text, "null");
        else
            value_format(&text, vector->type, &value);
    }
    return buffer_text(&text);
}
