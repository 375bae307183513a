/* QUERY-20 */
#include "sql/expr/set_function.h"

#include <string.h>

#include "sql/expr/identifier.h"
#include "sql/types/array.h"

enum {
    START,
    STOP,
    STEP
};

static Error *step_once(const Evaluator *evaluator, Generator *generator, Value *value)
{
    (void)evaluator;
    generator->has_ended = generator->count > 0;
    *value = generator->arguments[0];
    return NULL;
}

static Error *step_ordinality(const Evaluator *evaluator, Generator *generator, Value *value)
{
    (void)evaluator;
    value->integer = generator->count + 1;
    return NULL;
}

static bool has_third_argument(const Generator *generator)
{
    return generator->function->signature.parameter_count > 2;
}

/* Ends a series whose value is past the stop, in the direction of its step. */
static Error *check_series(Arena *arena, Generator *generator, const Value *value, int direction)
{
    if (direction == 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    int order = value_compare(generator->type, value, &generator->arguments[STOP]);
    generator->has_ended |= direction > 0 ? order > 0 : order < 0;
    return NULL;
}

static Error *step_integers(const Evaluator *evaluator, Generator *generator, Value *value)
{
    int64_t step = has_third_argument(generator) ? generator->arguments[STEP].integer : 1;
    *value = generator->arguments[START];
    if (generator->count > 0)
        generator->has_ended = __builtin_add_overflow(generator->previous, step, &value->integer);
    generator->previous = value->integer;
    return check_series(evaluator->arena, generator, value, THREE_WAY(step, 0));
}

static Error *check_finite(Arena *arena, const Generator *generator)
{
    static const char *const names[] = {"start value", "stop value", "step size"};
    for (size_t i = 0; i < COUNT_OF(names) && i < generator->function->signature.parameter_count;
         i++) {
        Numeric number = generator->arguments[i].numeric;
        if (!numeric_is_finite(number))
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "%s cannot be %s", names[i],
                             numeric_is_nan(number) ? "NaN" : "infinity");
    }
    return NULL;
}

/* Sums are exact, so a product gives the same value and scale with nothing to keep. */
static Error *step_numerics(const Evaluator *evaluator, Generator *generator, Value *value)
{
    Arena *arena = evaluator->arena;
    Numeric step = has_third_argument(generator) ? generator->arguments[STEP].numeric
                                                 : numeric_from_integer(1);
    *value = generator->arguments[START];
    if (generator->count == 0) {
        TRY(check_finite(arena, generator));
    } else {
        Numeric distance = {0};
        TRY(numeric_multiply(arena, step, numeric_from_integer(generator->count), &distance));
        TRY(numeric_add(arena, value->numeric, distance, &value->numeric));
    }
    return check_series(arena, generator, value, numeric_sign(step));
}

/* Months and days vary in length, so each step starts from the last value. */
static Error *step_timestamps(const Evaluator *evaluator, Generator *generator, Value *value)
{
    Arena *arena = evaluator->arena;
    Value step = generator->arguments[STEP];
    *value = generator->arguments[START];
    if (generator->count > 0) {
        TypeId types[] = {generator->type, TYPE_INTERVAL};
        ExprList operands = {0};
        APPEND(arena, &operands,
               expr_constant(arena, type_of(types[0]), (Value){.integer = generator->previous}));
        APPEND(arena, &operands, expr_constant(arena, type_of(types[1]), step));
        const Function *add = function_find("+", types, COUNT_OF(types));
        TRY(evaluate_scalar(evaluator, expr_call(arena, add, operands), value));
    }
    generator->previous = value->integer;
    return check_series(arena, generator, value, THREE_WAY(interval_span(step.interval), 0));
}

static Error *step_elements(const Evaluator *evaluator, Generator *generator, Value *value)
{
    (void)evaluator;
    Bytes array = generator->arguments[0].bytes;
    generator->has_ended = (size_t)generator->count == array_count(array);
    if (!generator->has_ended)
        *value = array_get(generator->type, array, (size_t)generator->count);
    return NULL;
}

static Error *step_subscripts(const Evaluator *evaluator, Generator *generator, Value *value)
{
    (void)evaluator;
    int64_t length = (int64_t)array_count(generator->arguments[0].bytes);
    bool is_reversed = has_third_argument(generator) && generator->arguments[2].integer;
    generator->has_ended = generator->arguments[1].integer != 1 || generator->count == length;
    value->integer = is_reversed ? length - generator->count : generator->count + 1;
    return NULL;
}

static Error *step_entries(const Evaluator *evaluator, Generator *generator, Value *value)
{
    Bytes array = generator->arguments[0].bytes;
    generator->has_ended = (size_t)generator->count == array_count(array);
    if (generator->has_ended)
        return NULL;
    ArrayBuilder entry = array_builder_create(evaluator->arena, TYPE_INTEGER);
    TRY(array_builder_append(&entry, array_get(TYPE_SMALLINT, array, (size_t)generator->count)));
    TRY(array_builder_append(&entry, (Value){.integer = generator->count + 1}));
    value->bytes = array_builder_finish(&entry);
    return NULL;
}

/* The columns of pg_get_keywords are three functions that run in step. */
static Error *step_keywords(const Evaluator *evaluator, Generator *generator, Value *value)
{
    static const char *const codes[] = {"U", "C", "T", "R"};
    static const char *const descriptions[] = {
        "unreserved", "unreserved (cannot be function or type name)",
        "reserved (can be function or type name)", "reserved"};
    (void)evaluator;
    KeywordCategory category = KEYWORD_UNRESERVED;
    const char *word = keyword_at((size_t)generator->count, &category);
    const char *columns[] = {word, codes[category], descriptions[category]};
    generator->has_ended = !word;
    if (word)
        value->bytes =
            bytes_of_text(columns[generator->function - &set_functions[SET_FUNCTION_KEYWORDS]]);
    return NULL;
}

/* SYSTEM-10: no table is a partition. */
static Error *step_nothing(const Evaluator *evaluator, Generator *generator, Value *value)
{
    (void)evaluator;
    (void)value;
    generator->has_ended = true;
    return NULL;
}

/* clang-format off */
#define KEYWORD_COLUMN(name_, result_) \
    {.signature = {.name = name_, .result = result_, .is_internal = true}, .step = step_keywords}

#define ROW(name_, step_, result_, count, ...) \
    {.signature = {.name = name_, .parameter_count = count, .parameters = {__VA_ARGS__}, \
                   .result = result_}, .step = step_}

#define NUMBER_SERIES(type, step) \
    ROW("generate_series", step, type, 2, type, type), \
    ROW("generate_series", step, type, 3, type, type, type)

#define TIME_SERIES(type) \
    ROW("generate_series", step_timestamps, type, 3, type, type, TYPE_INTERVAL)

#define FIELDS(count) \
    {.signature = {.name = "string_to_table", .parameter_count = (count), .result = TYPE_TEXT, \
                   .parameters = {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}, .takes_nulls = true}, \
     .step = step_fields}
/* clang-format on */

const SetFunction set_functions[] = {
    [SET_FUNCTION_ONCE] = {.signature = {.name = "once",
                                         .parameter_count = 1,
                                         .parameters = {TYPE_ANYELEMENT},
                                         .result = TYPE_ANYELEMENT,
                                         .takes_nulls = true,
                                         .is_internal = true},
                           .step = step_once},
    [SET_FUNCTION_ORDINALITY] = {.signature = {.name = "ordinality",
                                               .result = TYPE_BIGINT,
                                               .is_internal = true},
                                 .step = step_ordinality,
                                 .is_endless = true},
    [SET_FUNCTION_KEYWORDS] = KEYWORD_COLUMN("word", TYPE_TEXT),
    KEYWORD_COLUMN("catcode", TYPE_QUOTED_CHAR),
    KEYWORD_COLUMN("catdesc", TYPE_TEXT),
    [SET_FUNCTION_INTEGERS] = NUMBER_SERIES(TYPE_INTEGER, step_integers),
    NUMBER_SERIES(TYPE_BIGINT, step_integers),
    NUMBER_SERIES(TYPE_NUMERIC, step_numerics),
    TIME_SERIES(TYPE_TIMESTAMP),
    TIME_SERIES(TYPE_TIMESTAMPTZ),
    ROW("unnest", step_elements, TYPE_ANYELEMENT, 1, TYPE_ANYARRAY),
    ROW("generate_subscripts", step_subscripts, TYPE_INTEGER, 2, TYPE_ANYARRAY, TYPE_INTEGER),
    ROW("generate_subscripts", step_subscripts, TYPE_INTEGER, 3, TYPE_ANYARRAY, TYPE_INTEGER,
        TYPE_BOOLEAN),
    ROW("regexp_matches", step_regex, TYPE_TEXT_ARRAY, 2, TYPE_TEXT, TYPE_TEXT),
    ROW("regexp_matches", step_regex, TYPE_TEXT_ARRAY, 3, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT),
    ROW("regexp_split_to_table", step_regex, TYPE_TEXT, 2, TYPE_TEXT, TYPE_TEXT),
    ROW("regexp_split_to_table", step_regex, TYPE_TEXT, 3, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT),
    FIELDS(2),
    FIELDS(3),
    ROW("_pg_expandarray", step_entries, TYPE_ARRAY_ENTRY, 1, TYPE_SMALLINT_ARRAY),
    ROW("pg_partition_ancestors", step_nothing, TYPE_REGCLASS, 1, TYPE_REGCLASS),
};

const size_t set_function_count = COUNT_OF(set_functions);

FunctionList set_function_overloads(Arena *arena, const char *name)
{
    FunctionList overloads = {0};
    for (size_t i = 0; i < set_function_count; i++) {
        const Function *signature = &set_functions[i].signature;
        if (!signature->is_internal && strcmp(signature->name, name) == 0)
            APPEND(arena, &overloads, signature);
    }
    return overloads;
}

uint32_t set_function_position(const Function *signature)
{
    return (uint32_t)((const SetFunction *)signature - set_functions);
}

void generator_restart(Generator *generator)
{
    const Function *signature = &generator->function->signature;
    generator->count = 0;
    generator->has_ended = false;
    for (size_t i = 0; i < signature->parameter_count; i++)
        generator->has_ended |= generator->arguments[i].is_null && !signature->takes_nulls;
}

Error *generator_next(const Evaluator *evaluator, Generator *generator, Value *value)
{
    *value = (Value){0};
    if (!generator->has_ended)
        TRY(generator->function->step(evaluator, generator, value));
    if (generator->has_ended)
        *value = NULL_VALUE;
    generator->count++;
    return NULL;
}
