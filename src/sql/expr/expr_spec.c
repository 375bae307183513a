/* Expressions between nodes. spec/proto/expr.proto describes the encoding (EXPR-5, EXPR-6). */
#include <string.h>

#include "runtime/message.h"
#include "sql/expr/expr.h"
#include "sql/types/encoding.h"

#define UNBOUNDED INT32_MAX

typedef struct NodeLayout {
    int32_t least_arguments;
    int32_t most_arguments;
    bool has_index;
    bool has_comparison;
} NodeLayout;

static const NodeLayout layouts[] = {
    [EXPR_CONSTANT] = {.most_arguments = 0},
    [EXPR_COLUMN] = {.most_arguments = 0, .has_index = true},
    [EXPR_OUTER] = {.most_arguments = 0, .has_index = true},
    [EXPR_CALL] = {.most_arguments = UNBOUNDED, .has_index = true},
    [EXPR_CAST] = {.least_arguments = 1, .most_arguments = 1},
    [EXPR_COMPARE] = {.least_arguments = 2, .most_arguments = 2, .has_comparison = true},
    [EXPR_AND] = {.least_arguments = 2, .most_arguments = UNBOUNDED},
    [EXPR_OR] = {.least_arguments = 2, .most_arguments = UNBOUNDED},
    [EXPR_NOT] = {.least_arguments = 1, .most_arguments = 1},
    [EXPR_IS_NULL] = {.least_arguments = 1, .most_arguments = 1},
    [EXPR_IN] = {.least_arguments = 2, .most_arguments = UNBOUNDED},
    [EXPR_CASE] = {.least_arguments = 1, .most_arguments = UNBOUNDED},
    [EXPR_COALESCE] = {.least_arguments = 1, .most_arguments = UNBOUNDED},
    [EXPR_SCALAR_SUBQUERY] = {.most_arguments = UNBOUNDED, .has_index = true},
    [EXPR_EXISTS] = {.most_arguments = UNBOUNDED, .has_index = true},
    [EXPR_ANY] = {.least_arguments = 1,
                  .most_arguments = UNBOUNDED,
                  .has_index = true,
                  .has_comparison = true},
};

/* A node has at least a kind and a type. At most it is an ANY, and is a call's argument. */
enum {
    LEAST_NODE_WORDS = 2,
    MOST_NODE_WORDS = 8,
};

typedef struct Writer {
    ExprSpec *spec;
    Buffer data;
} Writer;

static void write_word(Writer *writer, int64_t word)
{
    writer->spec->words[writer->spec->n_words++] = (int32_t)word;
}

static void write_type(Writer *writer, Type type)
{
    write_word(writer, type.id);
    if (type_takes_modifiers(type.id)) {
        write_word(writer, type.length);
        write_word(writer, type.scale);
    }
}

static void write_function(Writer *writer, const Function *function, size_t argument_count)
{
    for (size_t i = 0; i < argument_count; i++)
        write_word(writer, function_parameter(function, i));
    buffer_append_text(&writer->data, function->name);
    buffer_append_byte(&writer->data, 0);
}

static void write_tree(Writer *writer, const Expr *expr)
{
    EACH(argument, expr->arguments)
        write_tree(writer, *argument);

    const NodeLayout *layout = &layouts[expr->kind];
    write_word(writer, expr->kind);
    write_type(writer, expr->type);
    if (layout->least_arguments < layout->most_arguments)
        write_word(writer, (int64_t)expr->arguments.count);
    if (layout->has_index)
        write_word(writer, expr->index);
    if (layout->has_comparison)
        write_word(writer, expr->comparison);
    if (expr->kind == EXPR_CAST)
        write_word(writer, expr->clips);
    if (expr->kind == EXPR_CALL)
        write_function(writer, expr->function, expr->arguments.count);
    if (expr->kind == EXPR_CONSTANT)
        value_encode(&writer->data, expr->type.id, &expr->value);
}

ExprSpec *expr_to_spec(Arena *arena, const Expr *expr)
{
    ExprSpec *spec = NEW_MESSAGE(arena, expr_spec);
    spec->words =
        arena_allocate_uninitialized(arena, sizeof(int32_t) * MOST_NODE_WORDS * expr->size);
    Writer writer = {.spec = spec, .data = {.arena = arena}};
    write_tree(&writer, expr);
    spec->data = bytes_to_field(buffer_bytes(&writer.data));
    return spec;
}

/* A problem is remembered rather than returned, and reading goes on with harmless values. */
typedef struct Reader {
    Arena *arena;
    const int32_t *words;
    size_t word_count;
    Bytes data;
    const Expr **stack; /* the trees that are not yet anyone's argument */
    size_t stack_count;
    const char *problem;
} Reader;

static bool require(Reader *reader, bool holds, const char *problem)
{
    if (!holds && !reader->problem)
        reader->problem = problem;
    return holds;
}

static int32_t read_word(Reader *reader, int32_t least, int32_t most)
{
    if (!require(reader, reader->word_count > 0, "a node is cut short"))
        return least;
    int32_t word = *reader->words++;
    reader->word_count--;
    return require(reader, word >= least && word <= most, "a word is out of range") ? word : least;
}

static Type read_type(Reader *reader)
{
    Type type = type_of((TypeId)read_word(reader, 0, TYPE_ID_COUNT - 1));
    if (type_takes_modifiers(type.id)) {
        TypeSpec spec = {.id = type.id};
        spec.length = read_word(reader, 0, UNBOUNDED);
        spec.scale = read_word(reader, INT32_MIN, UNBOUNDED);
        require(reader, !type_from_spec(reader->arena, &spec, &type), "a type does not exist");
    }
    return type;
}

static ExprList read_arguments(Reader *reader, const NodeLayout *layout)
{
    size_t count = (size_t)layout->least_arguments;
    if (layout->least_arguments < layout->most_arguments)
        count = (size_t)read_word(reader, layout->least_arguments, layout->most_arguments);
    if (count == 0 || !require(reader, count <= reader->stack_count, "arguments are missing"))
        return (ExprList){0};
    reader->stack_count -= count;
    ExprList arguments = {.items = reader->stack + reader->stack_count, .count = count};
    return LIST_COPY(reader->arena, arguments);
}

static const Function *read_function(Reader *reader, size_t argument_count)
{
    TypeId *types = NEW_ARRAY(reader->arena, TypeId, argument_count);
    for (size_t i = 0; i < argument_count; i++)
        types[i] = (TypeId)read_word(reader, 0, TYPE_ID_END - 1);

    const char *name = (const char *)reader->data.data;
    size_t size = reader->data.size > 0 ? strnlen(name, reader->data.size) : 0;
    if (!require(reader, size < reader->data.size, "a function's name is cut short"))
        return NULL;
    reader->data.data += size + 1;
    reader->data.size -= size + 1;

    const Function *function = function_find(name, types, argument_count);
    require(reader, function != NULL, "a function does not exist");
    return function;
}

/* The type with which an argument must be comparable. */
static TypeId expected_type(const Expr *node, size_t position, TypeId element)
{
    switch (node->kind) {
    case EXPR_CALL: {
        TypeId type = type_instance(function_parameter(node->function, position), element);
        TypeId given = node->arguments.items[position]->type.id;
        bool is_like_array = type_is_array(given) && type_array(type_element(given)) == type &&
                             function_parameter(node->function, position) > TYPE_ANY;
        return type == TYPE_ANY || is_like_array ? given : type;
    }
    case EXPR_COMPARE:
    case EXPR_IN:
        return node->arguments.items[0]->type.id;
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
        return TYPE_BOOLEAN;
    case EXPR_CASE:
        return position % 2 == 0 && position + 1 < node->arguments.count ? TYPE_BOOLEAN
                                                                         : node->type.id;
    case EXPR_COALESCE:
        return node->type.id;
    default:
        return node->arguments.items[position]->type.id;
    }
}

/* The arguments tell the element type only up to a comparable one. */
static bool is_instance(TypeId type, TypeId declared, TypeId element)
{
    TypeId expected = type_instance(declared, element);
    if (type_is_array(expected) && !type_is_array(element))
        return types_are_comparable(type_element(type), element);
    return expected != TYPE_UNKNOWN && types_are_comparable(type, expected);
}

static bool has_valid_result(const Expr *node, TypeId element)
{
    switch (node->kind) {
    case EXPR_CONSTANT:
    case EXPR_COLUMN:
    case EXPR_OUTER:
    case EXPR_CASE:
    case EXPR_COALESCE:
    case EXPR_SCALAR_SUBQUERY:
        return true;
    case EXPR_CALL:
        ASSERT(node->function);
        if (node->function->result > TYPE_ANY)
            return is_instance(node->type.id, node->function->result, element);
        return node->type.id == node->function->result;
    case EXPR_CAST:
        return cast_context(node->arguments.items[0]->type.id, node->type.id) != CAST_NEVER;
    default:
        return node->type.id == TYPE_BOOLEAN;
    }
}

static void check_node(Reader *reader, const Expr *node)
{
    require(reader, node->kind != EXPR_CASE || node->arguments.count % 2 == 1, "CASE has no ELSE");
    require(reader, node->kind != EXPR_ANY || node->comparison < COMPARE_DISTINCT,
            "ANY tests for distinctness");
    TypeId element =
        node->function ? expr_call_element(node->function, node->arguments) : TYPE_UNKNOWN;
    require(reader, has_valid_result(node, element), "a result has the wrong type");
    for (size_t i = 0; i < node->arguments.count; i++) {
        const Expr *argument = node->arguments.items[i];
        require(reader, types_are_comparable(argument->type.id, expected_type(node, i, element)),
                "an argument has the wrong type");
        require(reader, argument->depth < EXPR_MAX_DEPTH, "it is nested too deeply");
    }
}

static void read_node(Reader *reader)
{
    Expr node = {.kind = (ExprKind)read_word(reader, 0, COUNT_OF(layouts) - 1)};
    const NodeLayout *layout = &layouts[node.kind];
    node.type = read_type(reader);
    node.arguments = read_arguments(reader, layout);
    if (layout->has_index)
        node.index = (uint32_t)read_word(reader, 0, UNBOUNDED);
    if (layout->has_comparison)
        node.comparison = (Comparison)read_word(reader, 0, COMPARE_NOT_DISTINCT);
    if (node.kind == EXPR_CAST)
        node.clips = read_word(reader, 0, 1);
    if (node.kind == EXPR_CALL)
        node.function = read_function(reader, node.arguments.count);
    if (node.kind == EXPR_CONSTANT)
        require(reader, value_decode(&reader->data, node.type.id, &node.value),
                "a constant is malformed");

    if (!reader->problem)
        check_node(reader, &node);
    if (!reader->problem)
        reader->stack[reader->stack_count++] = expr_new(reader->arena, node);
}

Error *expr_from_spec(Arena *arena, const ExprSpec *spec, const Expr **expr)
{
    if (!spec)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "an expression is missing");

    Reader reader = {
        .arena = arena,
        .words = spec->words,
        .word_count = spec->n_words,
        .data = bytes_of_field(spec->data),
        .stack = NEW_ARRAY(arena, const Expr *, spec->n_words / LEAST_NODE_WORDS),
    };
    while (reader.word_count > 0 && !reader.problem)
        read_node(&reader);
    require(&reader, reader.stack_count == 1 && reader.data.size == 0, "it is not one tree");
    if (reader.problem)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed expression: %s",
                         reader.problem);
    *expr = reader.stack[0];
    return NULL;
}
