#include "harness/model/ruling.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *name;
    const char *text;
} reasons[REASON_COUNT] = {
    [REASON_WORK] = {"work", "it takes too much work"},
    [REASON_CHOICES] = {"choices", "it has too many permitted answers to try"},
    [REASON_VOLATILE] = {"volatile", "it depends on chance, the clock or a sequence"},
    [REASON_ROUNDING] = {"rounding", "the rounding of its floats has no useful bound"},
    [REASON_ERROR] = {"error", "its outcome may be right whatever a value that fails would be"},
    [REASON_TABLE] = {"table", "an earlier write has left a table's rows open"},
    [REASON_UNMODELLED] = {"unmodelled",
                           "it is about settings, plans or names, and not about rows"},
    [REASON_REFUSAL] = {"refusal", "the engine has met one of its limits"},
    [REASON_FAULT] = {"fault", "a fault or another transaction has ended it"},
    [REASON_ADRIFT] = {"adrift", "the model no longer knows the state of the database"},
    [REASON_DEPARTURE] = {"departure", "Orrery departs from PostgreSQL there on purpose"},
};

bool error_is_refusal(const Error *error)
{
    return error &&
           (error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED) ||
            strncmp(error->sqlstate, "53", 2) == 0 || strncmp(error->sqlstate, "54", 2) == 0);
}

void ruling_count(RulingCounts *counts, Ruling ruling)
{
    if (ruling.kind == RULING_UNDECIDED)
        counts->undecided[ruling.reason]++;
    else if (ruling.kind != RULING_NONE)
        counts->checked++;
}

void ruling_counts_add(RulingCounts *total, const RulingCounts *counts)
{
    total->checked += counts->checked;
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        total->undecided[reason] += counts->undecided[reason];
}

uint64_t ruling_counts_undecided(const RulingCounts *counts)
{
    uint64_t sum = 0;
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        sum += counts->undecided[reason];
    return sum;
}

void ruling_counts_format(Buffer *out, const RulingCounts *counts)
{
    uint64_t undecided = ruling_counts_undecided(counts);
    buffer_format(out, "checked=%" PRIu64 " undecided=%" PRIu64, counts->checked, undecided);
    const char *separator = " (";
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        if (counts->undecided[reason] == 0)
            continue;
        buffer_format(out, "%s%s=%" PRIu64, separator, reasons[reason].name,
                      counts->undecided[reason]);
        separator = " ";
    }
    buffer_append_text(out, undecided > 0 ? ")" : "");
}

const char *reason_text(Reason reason)
{
    return reasons[reason].text;
}

const char *reason_name(Reason reason)
{
    return reasons[reason].name;
}
