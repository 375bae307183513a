#include "sql/expr/context.h"

#include "runtime/message.h"
#include "sql/types/datetime.h"

const EvaluationContext default_context = {0};

int64_t context_read_clock(const Runtime *runtime)
{
    return timestamp_from_unix(runtime_calendar_us(runtime));
}

uint64_t context_random_bits(const EvaluationContext *context)
{
    return runtime_choose(context->runtime, "expression/random", UINT64_MAX);
}

ContextSpec *context_to_spec(Arena *arena, const EvaluationContext *context)
{
    ContextSpec *spec = NEW_MESSAGE(arena, context_spec);
    spec->conventions = conventions_to_spec(arena, &context->conventions);
    spec->transaction_start = context->transaction_start;
    spec->statement_start = context->statement_start;
    return spec;
}

static bool is_timestamp(int64_t microseconds)
{
    return microseconds >= TIMESTAMP_FIRST && microseconds < TIMESTAMP_END;
}

Error *context_from_spec(Runtime *runtime, Arena *arena, const ContextSpec *spec,
                         EvaluationContext *context)
{
    if (!spec || !is_timestamp(spec->transaction_start) || !is_timestamp(spec->statement_start))
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "a message has no valid context for its expressions");
    *context = (EvaluationContext){
        .transaction_start = spec->transaction_start,
        .statement_start = spec->statement_start,
        .runtime = runtime,
    };
    return conventions_from_spec(arena, spec->conventions, &context->conventions);
}
