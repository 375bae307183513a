/* The tables of scalar functions, operators and casts. */
#pragma once

#include "sql/types/batch.h"

enum {
    FUNCTION_MAX_ARGUMENTS = 3
};

typedef struct KernelCall KernelCall;
typedef Error *Kernel(const KernelCall *call);

/* One overload. Every function is strict (a null argument gives null) and immutable. */
typedef struct Function {
    const char *name; /* "abs", or an operator's own sign: "+", "~~" */
    size_t argument_count;
    TypeId arguments[FUNCTION_MAX_ARGUMENTS];
    TypeId result;
    Kernel *kernel;
} Function;

typedef LIST(const Function *) FunctionList;

FunctionList function_overloads(Arena *arena, const char *name);

/* The overload with exactly these argument types, or NULL. */
const Function *function_find(const char *name, const TypeId *arguments, size_t argument_count);

/* Where PostgreSQL allows a cast; each context allows those before it too. */
typedef enum CastContext {
    CAST_IMPLICIT,
    CAST_ASSIGNMENT,
    CAST_EXPLICIT,
    CAST_NEVER,
} CastContext;

CastContext cast_context(TypeId from, TypeId to);
