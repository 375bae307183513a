/* The calls in which Orrery departs from PostgreSQL 15 on purpose. spec/fuzzing-engines.md lists
 * them. */
#include <string.h>

#include "harness/model/meaning.h"

typedef struct Departure {
    const char *function;
    const char *sqlstate; /* that Orrery raises where PostgreSQL lets a number wrap around */
} Departure;

static const Departure departures[] = {
    {"age", SQLSTATE_DATETIME_FIELD_OVERFLOW},
    {"make_interval", SQLSTATE_DATETIME_FIELD_OVERFLOW},
};

/* ENGINE-11 */
bool call_is_departure(const Expr *call, const Error *error)
{
    for (size_t i = 0; call->kind == EXPR_CALL && i < COUNT_OF(departures); i++) {
        if (error_is(error, departures[i].sqlstate) &&
            strcmp(call->function->name, departures[i].function) == 0)
            return true;
    }
    return false;
}
