/* What a kernel is given, and the kernels that the tables of functions and casts refer to. */
#pragma once

#include "sql/expr/function.h"
#include "sql/expr/operand.h"

struct KernelCall {
    Arena *arena;
    Operand arguments[FUNCTION_MAX_ARGUMENTS];
    size_t argument_count;
    Selection selection; /* no argument is null in these rows */
    Type type;           /* of the result */
    bool is_explicit;    /* of a cast */
    Vector result;
};

/*
 * Defines a kernel by a body that computes one `row` of the `call`, and returns an error or NULL.
 * The compiler inlines the body into the loop over the selection.
 */
#define KERNEL(name)                                                                               \
    static inline Error *name##_row(const KernelCall *call, uint32_t row);                         \
    Error *name(const KernelCall *call)                                                            \
    {                                                                                              \
        EACH_ROW(row, call->selection)                                                             \
            TRY(name##_row(call, row));                                                            \
        return NULL;                                                                               \
    }                                                                                              \
    static inline Error *name##_row(const KernelCall *call, uint32_t row)

/* Within a KERNEL: this row of an argument or of the result, from that member of the vector. */
#define ARGUMENT(position, member) OPERAND_AT(&call->arguments[position], member, row)
#define RESULT(member) (call->result.member[row])

static inline Error *division_by_zero(Arena *arena)
{
    return error_new(arena, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

/* kernel_integer.c */
Kernel add_integers, subtract_integers, multiply_integers, divide_integers, modulo_of_integers,
    negate_integer, abs_of_integer;

/* kernel_floating.c */
Kernel add_floats, subtract_floats, multiply_floats, divide_floats, negate_float, abs_of_float,
    sign_of_float, round_float, truncate_float, floor_of_float, ceiling_of_float;

/* The sum as a `type`, with the errors of +. */
Error *add_floating(Arena *arena, TypeId type, double left, double right, double *sum);

/* kernel_numeric.c */
Kernel add_numerics, subtract_numerics, multiply_numerics, divide_numerics, modulo_of_numerics,
    negate_numeric, abs_of_numeric, sign_of_numeric, round_numeric, truncate_numeric,
    floor_of_numeric, ceiling_of_numeric;

/* kernel_datetime.c */
Kernel add_days, subtract_days, add_interval_to_time, subtract_interval_from_time,
    subtract_timestamps, add_intervals, subtract_intervals, negate_interval, multiply_interval,
    divide_interval, extract_field;

/* kernel_text.c */
Kernel length_of_text, upper_of_text, lower_of_text, substring_by_position, substring_by_pattern,
    concatenate, match_like, match_not_like, convert_like_escape;

/* cast.c */
Kernel copy_argument;

/* For a cast that is allowed. NULL if the values need no change. */
Kernel *cast_kernel(TypeId from, Type to);

/* A value that is not null, as its cast to text gives it. May borrow from the value. */
Bytes cast_to_text(Arena *arena, TypeId type, Value value);
