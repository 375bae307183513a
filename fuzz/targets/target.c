#include "fuzz/targets/target.h"

#include <stdio.h>

const FuzzTarget *const fuzz_targets[] = {
    &script_target,     &csv_target,   &syntax_target,
    &plan_target,       &value_target, &key_target,
    &row_target,        &batch_target, &descriptor_target,
    &statistics_target, &frame_target, &flow_target,
    &protocol_target,   NULL,
};

void require_success(const Error *error)
{
    if (error)
        (void)fprintf(stderr, "%s: %s\n", error->sqlstate, error->message);
    ASSERT(!error);
}

bool accepts_or_fails_with(const Error *error, const char *sqlstate)
{
    if (!error_is(error, sqlstate))
        require_success(error);
    return !error;
}

bool accepts_or_explains(const Error *error)
{
    if (error && (error_is(error, SQLSTATE_INTERNAL_ERROR) || !error->message[0]))
        require_success(error);
    return !error;
}

void require_same_text(Bytes left, Bytes right)
{
    if (!bytes_equal(left, right))
        (void)fprintf(stderr, "%.*s\n-- differs from --\n%.*s\n", BYTES_ARGUMENTS(left),
                      BYTES_ARGUMENTS(right));
    ASSERT(bytes_equal(left, right));
}
