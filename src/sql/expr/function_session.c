#include "sql/expr/function_session.h"

#include "base/map.h"
#include "sql/expr/cast_catalog.h"
#include "sql/expr/function_table.h"

static Error *find_session(const KernelCall *call, const SessionCalls **calls)
{
    *calls = call->context->session;
    return *calls ? NULL : error_unsupported(call->arena, "a function of a session, outside one,");
}

/* The first argument is the sequence's id, or else its name. */
static Error *find_sequence(const KernelCall *call, uint32_t row, const SessionCalls **calls,
                            uint32_t *sequence)
{
    TRY(find_session(call, calls));
    ASSERT(*calls);
    if (argument_type(call, 0) != TYPE_BIGINT) {
        Bytes name = cast_to_text(call, argument_type(call, 0), operand_get(call->arguments, row));
        return (*calls)->find_sequence((*calls)->session, call->arena, name, sequence);
    }
    *sequence = (uint32_t)ARGUMENT(0, integers);
    return NULL;
}

/* SEQUENCE-3: the rows of a batch share one request. */
static Error *take_values(const KernelCall *call, bool is_identity)
{
    Selection rows = call->selection;
    size_t step = operand_is_constant(&call->arguments[0]) ? rows.count : 1;
    int64_t *values = NEW_ARRAY(call->arena, int64_t, rows.count);
    for (size_t i = 0; i < rows.count; i += step) {
        const SessionCalls *calls = NULL;
        uint32_t sequence = 0;
        TRY(find_sequence(call, rows.rows[i], &calls, &sequence));
        TRY(calls->take_values(calls->session, call->arena, sequence, is_identity, step,
                               values + i));
    }
    for (size_t i = 0; i < rows.count; i++)
        call->result.integers[rows.rows[i]] = values[i];
    return NULL;
}

static Error *next_value(const KernelCall *call)
{
    return take_values(call, false);
}

static Error *next_identity(const KernelCall *call)
{
    return take_values(call, true);
}

static Kernel current_value, set_value, read_state, name_owned_sequence, name_own;

KERNEL(current_value)
{
    const SessionCalls *calls = NULL;
    uint32_t sequence = 0;
    TRY(call->argument_count > 0 ? find_sequence(call, row, &calls, &sequence)
                                 : find_session(call, &calls));
    return calls->current_value(calls->session, call->arena, sequence, &RESULT(integers));
}

KERNEL(set_value)
{
    const SessionCalls *calls = NULL;
    uint32_t sequence = 0;
    TRY(find_sequence(call, row, &calls, &sequence));
    SequenceState state = {ARGUMENT(1, integers),
                           call->argument_count < 3 || ARGUMENT(2, integers)};
    RESULT(integers) = state.last_value;
    return calls->set_state(calls->session, call->arena, sequence, state);
}

KERNEL(read_state)
{
    const SessionCalls *calls = NULL;
    uint32_t sequence = 0;
    SequenceState state = {0};
    TRY(find_sequence(call, row, &calls, &sequence));
    TRY(calls->read_state(calls->session, call->arena, sequence, &state));
    RESULT(integers) = call->type.id == TYPE_BOOLEAN ? state.is_called : state.last_value;
    return NULL;
}

static Value text_or_null(const char *text)
{
    return text ? (Value){.bytes = bytes_of_text(text)} : NULL_VALUE;
}

KERNEL(name_owned_sequence)
{
    const SessionCalls *calls = NULL;
    const char *name = NULL;
    TRY(find_session(call, &calls));
    TRY(calls->name_owned_sequence(calls->session, call->arena, ARGUMENT(0, strings),
                                   ARGUMENT(1, strings), &name));
    set_result(call, row, text_or_null(name));
    return NULL;
}

KERNEL(name_own)
{
    const SessionCalls *calls = NULL;
    const char *name = NULL;
    TRY(find_session(call, &calls));
    TRY(calls->name_own(calls->session, call->arena,
                        bytes_to_text(call->arena, ARGUMENT(0, strings)), &name));
    set_result(call, row, text_or_null(name));
    return NULL;
}

static Kernel find_own_process, cancel_statement, terminate_session;

KERNEL(find_own_process)
{
    const SessionCalls *calls = NULL;
    TRY(find_session(call, &calls));
    return calls->find_own_process(calls->session, &RESULT(integers));
}

static Error *send_signal(const KernelCall *call, uint32_t row, SessionSignal signal)
{
    const SessionCalls *calls = NULL;
    bool has_worked = false;
    TRY(find_session(call, &calls));
    TRY(calls->send_signal(calls->session, call->arena, signal, &has_worked));
    RESULT(integers) = has_worked;
    return NULL;
}

KERNEL(cancel_statement)
{
    return send_signal(call, row, (SessionSignal){.process = ARGUMENT(0, integers)});
}

KERNEL(terminate_session)
{
    int64_t timeout_ms = call->argument_count > 1 ? ARGUMENT(1, integers) : 0;
    if (timeout_ms < 0)
        return error_new(call->arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "\"timeout\" must not be negative");
    return send_signal(call, row, (SessionSignal){ARGUMENT(0, integers), true, timeout_ms});
}

static Kernel scatter_table;

KERNEL(scatter_table)
{
    const SessionCalls *calls = NULL;
    TRY(find_session(call, &calls));
    return calls->scatter_table(calls->session, call->arena, ARGUMENT(0, strings),
                                ARGUMENT(1, integers), &RESULT(integers));
}

/* DEMO-14: there is no type void, whose text is empty. */
LOCAL_KERNEL(sleep_for)
{
    const double longest_seconds = 1e9;
    const SessionCalls *calls = NULL;
    double seconds = ARGUMENT(0, floats);
    TRY(find_session(call, &calls));
    RESULT(strings) = bytes_of_text("");
    if (!(seconds > 0))
        return NULL;
    return calls->sleep(calls->session, call->arena,
                        (int64_t)(MIN(seconds, longest_seconds) * MICROSECONDS_PER_SECOND));
}

static Error *order_range(const KernelCall *call, uint32_t row, RangeOrderKind action)
{
    const SessionCalls *calls = NULL;
    TRY(find_session(call, &calls));
    RESULT(integers) = true;
    return calls->order_range(calls->session, call->arena,
                              (RangeOrder){action, ARGUMENT(0, strings), ARGUMENT(1, strings),
                                           optional_integer(call, 2, row, 0)});
}

LOCAL_KERNEL(split_range)
{
    return order_range(call, row, ORDER_TO_SPLIT);
}

LOCAL_KERNEL(merge_range)
{
    return order_range(call, row, ORDER_TO_MERGE);
}

LOCAL_KERNEL(move_range)
{
    return order_range(call, row, ORDER_TO_MOVE);
}

#define OF_SESSION .volatility = VOLATILE, .needs_session = true
#define INTERNAL OF_SESSION, .is_internal = true

static const Function functions[] = {
    UNARY("currval", TEXT, BIGINT, current_value, OF_SESSION),
    UNARY("currval", REGCLASS, BIGINT, current_value, OF_SESSION),
    UNARY("currval", BIGINT, BIGINT, current_value, INTERNAL),
    UNARY("is_called_of", BIGINT, BOOLEAN, read_state, INTERNAL),
    UNARY("last_value_of", BIGINT, BIGINT, read_state, INTERNAL),
    NULLARY("lastval", BIGINT, current_value, OF_SESSION),
    UNARY("next_identity", BIGINT, BIGINT, next_identity, INTERNAL),
    UNARY("nextval", TEXT, BIGINT, next_value, OF_SESSION),
    UNARY("nextval", REGCLASS, BIGINT, next_value, OF_SESSION),
    UNARY("nextval", BIGINT, BIGINT, next_value, INTERNAL),
    BINARY("orrery_merge", TEXT, TEXT, BOOLEAN, merge_range, OF_SESSION),
    TERNARY("orrery_move", TEXT, TEXT, INTEGER, BOOLEAN, move_range, OF_SESSION),
    BINARY("orrery_scatter", TEXT, INTEGER, INTEGER, scatter_table, OF_SESSION),
    BINARY("orrery_split", TEXT, TEXT, BOOLEAN, split_range, OF_SESSION),
    NULLARY("pg_backend_pid", INTEGER, find_own_process, .volatility = STABLE,
            .needs_session = true),
    UNARY("pg_cancel_backend", INTEGER, BOOLEAN, cancel_statement, OF_SESSION),
    BINARY("pg_get_serial_sequence", TEXT, TEXT, TEXT, name_owned_sequence, .volatility = STABLE,
           .needs_session = true),
    UNARY("pg_sleep", DOUBLE, TEXT, sleep_for, OF_SESSION),
    UNARY("pg_terminate_backend", INTEGER, BOOLEAN, terminate_session, OF_SESSION),
    BINARY("pg_terminate_backend", INTEGER, BIGINT, BOOLEAN, terminate_session, OF_SESSION),
    UNARY("session_name", TEXT, NAME, name_own, .volatility = STABLE, .needs_session = true,
          .is_internal = true),
    BINARY("setval", TEXT, BIGINT, BIGINT, set_value, OF_SESSION),
    BINARY("setval", REGCLASS, BIGINT, BIGINT, set_value, OF_SESSION),
    BINARY("setval", BIGINT, BIGINT, BIGINT, set_value, INTERNAL),
    TERNARY("setval", TEXT, BIGINT, BOOLEAN, BIGINT, set_value, OF_SESSION),
    TERNARY("setval", REGCLASS, BIGINT, BOOLEAN, BIGINT, set_value, OF_SESSION),
    TERNARY("setval", BIGINT, BIGINT, BOOLEAN, BIGINT, set_value, INTERNAL),
};

const FunctionFamily session_family = {functions, COUNT_OF(functions)};

bool function_names_sequence(const Function *function)
{
    return function->parameter_count > 0 && function->parameters[0] != TYPE_BIGINT &&
           (function->kernel == next_value || function->kernel == current_value ||
            function->kernel == set_value);
}

static const Expr *call_with(Arena *arena, const char *name, const Expr *first, ExprList others)
{
    ExprList arguments = {0};
    TypeIdList types = {0};
    APPEND(arena, &arguments, first);
    EACH(other, others)
        APPEND(arena, &arguments, *other);
    EACH(argument, arguments)
        APPEND(arena, &types, (*argument)->type.id);
    return expr_call(arena, function_find(name, types.items, types.count), arguments);
}

const Expr *expr_sequence_call(Arena *arena, const char *name, uint32_t sequence, ExprList others)
{
    const Expr *id = expr_constant(arena, type_of(TYPE_BIGINT), (Value){.integer = sequence});
    return call_with(arena, name, id, others);
}

const Expr *expr_session_name(Arena *arena, const char *which)
{
    const Expr *name = expr_constant(arena, type_of(TYPE_TEXT), text_or_null(which));
    return call_with(arena, "session_name", name, (ExprList){0});
}

static bool is_session_call(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->function->needs_session;
}

bool expr_is_sequence_call(const Expr *expr)
{
    return is_session_call(expr) && expr->function->parameters[0] == TYPE_BIGINT;
}

void expr_add_sequences(Arena *arena, const Expr *expr, IndexList *sequences)
{
    if (!expr || expr->volatility != VOLATILE)
        return;
    if (expr_is_sequence_call(expr))
        APPEND(arena, sequences, (uint32_t)expr->arguments.items[0]->value.integer);
    EACH(argument, expr->arguments)
        expr_add_sequences(arena, *argument, sequences);
}

bool expr_needs_session(const Expr *expr)
{
    if (!expr || expr->volatility == IMMUTABLE)
        return false;
    EACH(argument, expr->arguments) {
        if (expr_needs_session(*argument))
            return true;
    }
    if (expr->kind == EXPR_CAST)
        return cast_needs_session(expr->arguments.items[0]->type.id, expr->type.id);
    return is_session_call(expr);
}

static size_t count_sequence_calls(const Expr *expr)
{
    if (expr->volatility != VOLATILE)
        return 0;
    size_t count = is_session_call(expr) && expr->function->volatility == VOLATILE ? 1 : 0;
    EACH(argument, expr->arguments)
        count += count_sequence_calls(*argument);
    return count;
}

bool exprs_share_sequence(Arena *arena, ExprList expressions)
{
    size_t count = 0;
    IndexList known = {0};
    EACH(expr, expressions) {
        count += count_sequence_calls(*expr);
        expr_add_sequences(arena, *expr, &known);
    }
    Map distinct = {.arena = arena};
    EACH(id, known)
        map_entry(&distinct, (Bytes){(const uint8_t *)id, sizeof *id});
    return count > 1 && distinct.entries.count < count;
}
