/* The tables of scalar functions, operators and casts. */
#pragma once

#include "sql/types/batch.h"

enum {
    FUNCTION_MAX_PARAMETERS = 8
};

typedef struct KernelCall KernelCall;
typedef Error *Kernel(const KernelCall *call);

/* What a result may depend on beyond the arguments. */
typedef enum Volatility {
    IMMUTABLE, /* nothing */
    STABLE,    /* the evaluation context, so it holds for one statement */
    VOLATILE,  /* anything, so it is computed anew for each row and each mention */
} Volatility;

/* One overload. Its parameters and its result may be of the pseudo-types, such as TYPE_ANYARRAY. */
typedef struct Function {
    const char *name; /* "abs", or an operator's own sign: "+", "~~" */
    size_t parameter_count;
    TypeId parameters[FUNCTION_MAX_PARAMETERS];
    TypeId result;
    Kernel *kernel;
    Volatility volatility;
    bool takes_nulls;   /* otherwise it is strict: a null argument gives null */
    bool is_variadic;   /* the last parameter stands for one or more */
    bool needs_session; /* so it runs only on the gateway */
    bool is_internal;   /* SQL cannot call it by its name */
} Function;

typedef LIST(const Function *) FunctionList;

/* The names of the internal functions that stand for the syntax of arrays. */
#define FUNCTION_ALL "ALL"
#define FUNCTION_ANY "ANY"
#define FUNCTION_ARRAY "ARRAY"
#define FUNCTION_SUBSCRIPT "[]"
#define FUNCTION_STORE "array_set"

static inline bool function_takes_count(const Function *function, size_t argument_count)
{
    return function->is_variadic ? argument_count >= function->parameter_count
                                 : argument_count == function->parameter_count;
}

/* The type that it declares for an argument. */
static inline TypeId function_parameter(const Function *function, size_t position)
{
    return function->parameters[MIN(position, function->parameter_count - 1)];
}

/* The type that a declared one stands for in a call whose pseudo-types have this element type. */
TypeId type_instance(TypeId declared, TypeId element);

/* Those that SQL can call. */
FunctionList function_overloads(Arena *arena, const char *name);

/* The overload that declares exactly these types for so many arguments, or NULL. */
const Function *function_find(const char *name, const TypeId *parameters, size_t argument_count);

/* Where PostgreSQL allows a cast; each context allows those before it too. */
typedef enum CastContext {
    CAST_IMPLICIT,
    CAST_ASSIGNMENT,
    CAST_EXPLICIT,
    CAST_NEVER,
} CastContext;

CastContext cast_context(TypeId from, TypeId to);
Volatility cast_volatility(TypeId from, TypeId to);
