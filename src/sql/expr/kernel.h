/* What a kernel is given, and the kernels that the tables of functions and casts refer to. */
#pragma once

#include "runtime/sharing.h"
#include "sql/expr/context.h"
#include "sql/expr/function.h"
#include "sql/expr/operand.h"
#include "sql/expr/strings.h"

struct KernelCall {
    Arena *arena;
    const EvaluationContext *context; /* an immutable function must not depend on it */
    const Operand *arguments;
    size_t argument_count;
    Selection selection; /* no argument is null in these rows, unless the function takes nulls */
    Type type;           /* of the result */
    bool clips;          /* of a cast */
    Vector result;
    const atomic_bool *needs_checkpoint; /* from fiber_checkpoint_flag */
};

/* For each row, and for each step of a row that can take long. May yield. */
static inline Error *kernel_checkpoint(const KernelCall *call)
{
    bool is_due = atomic_load_explicit(call->needs_checkpoint, memory_order_relaxed);
    return __builtin_expect(is_due, false) ? fiber_checkpoint(call->arena) : NULL;
}

/*
 * Defines a kernel by a body that computes one `row` of the `call`, and returns an error or NULL.
 * The compiler inlines the body into the loop over the selection. A string or an array is held to
 * the limits once it is built, so a body checks sooner only if it could build far too much.
 */
#define KERNEL(name)                                                                               \
    static inline Error *name##_row(const KernelCall *call, uint32_t row);                         \
    Error *name(const KernelCall *call)                                                            \
    {                                                                                              \
        bool gives_bytes = type_representation(call->type.id) == AS_BYTES;                         \
        EACH_ROW(row, call->selection) {                                                           \
            TRY(kernel_checkpoint(call));                                                          \
            TRY(name##_row(call, row));                                                            \
            if (gives_bytes)                                                                       \
                TRY(check_built_size(call->arena, call->result.strings[row].size));                \
        }                                                                                          \
        return NULL;                                                                               \
    }                                                                                              \
    static inline Error *name##_row(const KernelCall *call, uint32_t row)

/*
 * Within a KERNEL: this row of an argument or of the result, from that member of the vector. The
 * result starts out zeroed and not null.
 */
#define ARGUMENT(position, member) OPERAND_AT(&call->arguments[position], member, row)
#define RESULT(member) (call->result.member[row])

static inline TypeId argument_type(const KernelCall *call, size_t position)
{
    return call->arguments[position].vector.type;
}

/* Makes the value, which it borrows, the result in this row. */
static inline void set_result(const KernelCall *call, uint32_t row, Value value)
{
    Vector result = call->result;
    vector_set(&result, row, value);
}

/* EXPR-7: makes the result null wherever an argument is, and takes those rows from the call. */
void skip_null_rows(KernelCall *call);

static inline Error *division_by_zero(Arena *arena)
{
    return error_new(arena, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

/* kernel_integer.c */
Kernel add_integers, subtract_integers, multiply_integers, divide_integers, modulo_of_integers,
    negate_integer, abs_of_integer, and_of_bits, or_of_bits, xor_of_bits, invert_bits, shift_left,
    shift_right;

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
Kernel add_days, subtract_days, subtract_dates, add_time_to_date, add_interval_to_time,
    subtract_interval_from_time, subtract_times, add_interval_to_timestamp,
    subtract_interval_from_timestamp, subtract_timestamps, add_intervals, subtract_intervals,
    negate_interval, multiply_interval, divide_interval, shift_to_zone, shift_by_offset,
    periods_overlap, extract_field;

/* function_compose.c */
Kernel concatenate;

/* cast_datetime.c */
Kernel date_to_midnight, timestamp_to_day, timestamp_to_time, timestamp_to_instant,
    instant_to_timestamp, round_seconds, time_to_interval, interval_to_time, interval_to_interval;

/* cast.c */
Kernel copy_argument;

/* For a cast that is allowed. NULL if the values need no change. */
Kernel *cast_kernel(TypeId from, Type to);

/* A value that is not null, as its cast to text gives it. May borrow from the value. */
Bytes cast_to_text(const KernelCall *call, TypeId type, Value value);
