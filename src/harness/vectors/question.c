#include "harness/vectors/question.h"

#include "harness/script/words.h"
#include "harness/trace/json_stream.h"

bool question_expect(Question *question, bool holds, const char *what, const json_t *found)
{
    if (!holds && !question->problem)
        question->problem =
            error_new(question->arena, SQLSTATE_PROTOCOL_VIOLATION, "expected %s, and found %s",
                      what, json_text(question->arena, found));
    return holds;
}

const json_t *question_array(Question *question, const json_t *value)
{
    return question_expect(question, json_is_array(value), "an array", value) ? value : NULL;
}

const char *question_text(Question *question, const json_t *value)
{
    const char *text = json_string_value(value);
    bool is_sound = text && strlen(text) == json_string_length(value);
    return question_expect(question, is_sound, "a string without a zero byte", value) ? text : "";
}

uint32_t question_number(Question *question, const json_t *value)
{
    json_int_t number = json_integer_value(value);
    bool is_sound = json_is_integer(value) && number >= 0 && number <= INT32_MAX;
    return question_expect(question, is_sound, "a count", value) ? (uint32_t)number : 0;
}

size_t question_choice(Question *question, const json_t *value, TextList names)
{
    const char *name = question_text(question, value);
    size_t position = word_position(bytes_of_text(name), names);
    if (position == names.count && !question->problem)
        question->problem = error_unsupported(question->arena, "\"%s\"", name);
    return position < names.count ? position : 0;
}

TypeId question_type(Question *question, const json_t *value)
{
    TextList names = {0};
    for (TypeId type = TYPE_BOOLEAN; type <= TYPE_UUID; type++)
        APPEND(question->arena, &names, type_name(type));
    return TYPE_BOOLEAN + (TypeId)question_choice(question, value, names);
}

Value question_value(Question *question, TypeId type, const json_t *value)
{
    Value parsed = NULL_VALUE;
    if (json_is_null(value))
        return parsed;
    Bytes text = bytes_of_text(question_text(question, value));
    bool is_sound = !value_parse(question->arena, type_of(type), text, &parsed);
    return question_expect(question, is_sound, type_name(type), value) ? parsed : NULL_VALUE;
}

bool question_flag(Question *question, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    question_expect(question, !value || json_is_boolean(value), "true or false", value);
    return json_is_true(value);
}

uint32_t question_count(Question *question, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return value ? question_number(question, value) : 0;
}

const json_t *question_items(Question *question, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return value ? question_array(question, value) : NULL;
}

IndexList question_columns(Question *question, const json_t *object, const char *name)
{
    IndexList columns = {0};
    const json_t *array = question_items(question, object, name);
    EACH_ITEM(column, array)
        APPEND(question->arena, &columns, question_number(question, column));
    return columns;
}

Ordering question_ordering(Question *question, const json_t *object, const char *name)
{
    static const char *const directions[] = {"asc", "desc"};
    static const char *const places[] = {"nulls-last", "nulls-first"};
    Ordering ordering = {0};
    const json_t *array = question_items(question, object, name);
    EACH_ITEM(item, array) {
        SortKey key = {.column = question_number(question, json_array_get(item, 0))};
        key.descending = question_choice(question, json_array_get(item, 1), NAMES_OF(directions));
        key.nulls_first = question_choice(question, json_array_get(item, 2), NAMES_OF(places));
        APPEND(question->arena, &ordering, key);
    }
    return ordering;
}

/* Expressions. A processor checks their types, as it does those that come from another node. */

typedef struct Operator {
    const char *name;
    ExprKind kind;
    size_t least_arguments;
    size_t most_arguments;
    Comparison comparison;
} Operator;

/* clang-format off */
#define COMPARISON(name, which) {name, EXPR_COMPARE, 2, 2, COMPARE_##which}
#define OPERATOR(name, kind, least, most) {name, EXPR_##kind, least, most, 0}

static const Operator operators[] = {
    COMPARISON("=", EQUAL), COMPARISON("<>", NOT_EQUAL),
    COMPARISON("<", LESS), COMPARISON("<=", LESS_OR_EQUAL),
    COMPARISON(">", GREATER), COMPARISON(">=", GREATER_OR_EQUAL),
    COMPARISON("distinct", DISTINCT), COMPARISON("not-distinct", NOT_DISTINCT),
    OPERATOR("+", CALL, 2, 2), OPERATOR("-", CALL, 2, 2), OPERATOR("*", CALL, 2, 2),
    OPERATOR("/", CALL, 2, 2), OPERATOR("%", CALL, 2, 2),
    OPERATOR("and", AND, 2, SIZE_MAX), OPERATOR("or", OR, 2, SIZE_MAX), OPERATOR("not", NOT, 1, 1),
    OPERATOR("is-null", IS_NULL, 1, 1), OPERATOR("in", IN, 2, SIZE_MAX),
    OPERATOR("case", CASE, 3, SIZE_MAX), OPERATOR("coalesce", COALESCE, 1, SIZE_MAX),
};
/* clang-format on */

static const Expr *read_operation(Question *question, TypeIdList columns, const json_t *value)
{
    Arena *arena = question->arena;
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        APPEND(arena, &names, operators[i].name);
    const Operator *chosen = &operators[question_choice(question, json_array_get(value, 0), names)];
    ExprList arguments = {0};
    for (size_t i = 1; i < json_array_size(value); i++)
        APPEND(arena, &arguments, question_expression(question, columns, json_array_get(value, i)));
    question_expect(question,
                    arguments.count >= chosen->least_arguments &&
                        arguments.count <= chosen->most_arguments,
                    "another number of arguments", value);
    if (question->problem || arguments.count == 0)
        return NULL;

    Expr shape = {chosen->kind, type_of(TYPE_BOOLEAN), arguments, .comparison = chosen->comparison};
    if (chosen->kind == EXPR_CASE || chosen->kind == EXPR_COALESCE)
        shape.type = LAST(arguments)->type;
    EACH(argument, arguments)
        question_expect(question,
                        chosen->kind != EXPR_IN ||
                            types_are_comparable((*argument)->type.id, LAST(arguments)->type.id),
                        "items of one type", value);
    if (chosen->kind != EXPR_CALL)
        return question->problem ? NULL : expr_new(arena, shape);
    TypeId types[] = {arguments.items[0]->type.id, LAST(arguments)->type.id};
    const Function *function = function_find(chosen->name, types, COUNT_OF(types));
    question_expect(question, function, "types that the operator takes", value);
    return function ? expr_call(arena, function, arguments) : NULL;
}

static const Expr *read_expression(Question *question, TypeIdList columns, const json_t *value)
{
    Arena *arena = question->arena;
    const char *head = question_text(question, json_array_get(question_array(question, value), 0));
    const json_t *first = json_array_get(value, 1);
    const json_t *second = json_array_get(value, 2);
    if (strcmp(head, "column") == 0) {
        uint32_t column = question_number(question, first);
        question_expect(question, column < columns.count, "a column of the input", value);
        return column < columns.count ? expr_column(arena, type_of(columns.items[column]), column)
                                      : NULL;
    }
    if (strcmp(head, "constant") == 0) {
        TypeId type = question_type(question, first);
        return expr_constant(arena, type_of(type), question_value(question, type, second));
    }
    if (strcmp(head, "cast") != 0)
        return read_operation(question, columns, value);
    TypeId type = question_type(question, first);
    return expr_cast(arena, question_expression(question, columns, second), type_of(type), false);
}

const Expr *question_expression(Question *question, TypeIdList columns, const json_t *value)
{
    const Expr *expr = read_expression(question, columns, value);
    return expr ? expr : expr_boolean(question->arena, false);
}
