/* The functions that return sets, whose values are made one at a time. */
#pragma once

#include "sql/expr/evaluate.h"

typedef struct Generator Generator;

/* Gives the next value, or sets `has_ended`. The value may borrow from the arguments. */
typedef Error *GeneratorStep(const Evaluator *evaluator, Generator *generator, Value *value);

/* For regexp_matches and regexp_split_to_table, in function_regex.c. */
GeneratorStep step_regex;

/* For string_to_table, in kernel_array.c. */
GeneratorStep step_fields;

typedef struct SetFunction {
    Function signature; /* with no kernel; if it is strict, a null argument gives no rows */
    GeneratorStep *step;
    bool is_endless; /* so it only accompanies others */
} SetFunction;

/* Their positions are sent between nodes. */
extern const SetFunction set_functions[];
extern const size_t set_function_count;

/* Those that the binder calls by itself. */
enum {
    SET_FUNCTION_ONCE,                                 /* its argument */
    SET_FUNCTION_ORDINALITY,                           /* 1, 2, 3, ... */
    SET_FUNCTION_KEYWORDS,                             /* the three columns of pg_get_keywords */
    SET_FUNCTION_INTEGERS = SET_FUNCTION_KEYWORDS + 3, /* generate_series(integer, integer) */
};

/* Signatures, each of which has a position in the table. */
FunctionList set_function_overloads(Arena *arena, const char *name);
uint32_t set_function_position(const Function *signature);

enum {
    SET_FUNCTION_MAX_ARGUMENTS = 3
};

/* One call in progress. It owns no memory, and borrows its arguments. */
struct Generator {
    const SetFunction *function;
    TypeId type; /* of its values */
    Value arguments[SET_FUNCTION_MAX_ARGUMENTS];
    int64_t count; /* of the values so far */
    int64_t previous;
    bool has_ended;
};

/* Starts it afresh on the arguments that it now has. */
void generator_restart(Generator *generator);

/* Null once it has ended. */
Error *generator_next(const Evaluator *evaluator, Generator *generator, Value *value);
