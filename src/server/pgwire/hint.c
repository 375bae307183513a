#include "server/pgwire/hint.h"

#include <string.h>

#define ADD_CASTS " You might need to add explicit type casts."

static const struct {
    const char *sqlstate;
    const char *words; /* that the message has */
    const char *hint;
} hints[] = {
    {SQLSTATE_UNDEFINED_FUNCTION, "operator does not exist: ",
     "No operator matches the given name and argument types." ADD_CASTS},
    {SQLSTATE_UNDEFINED_FUNCTION, ") does not exist",
     "No function matches the given name and argument types." ADD_CASTS},
    {SQLSTATE_AMBIGUOUS_FUNCTION,
     "operator is not unique: ", "Could not choose a best candidate operator." ADD_CASTS},
    {SQLSTATE_AMBIGUOUS_FUNCTION, ") is not unique",
     "Could not choose a best candidate function." ADD_CASTS},
    {SQLSTATE_DATATYPE_MISMATCH, " expression is of type ",
     "You will need to rewrite or cast the expression."},
    {SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST, " because other objects depend on ",
     "Use DROP ... CASCADE to drop the dependent objects too."},
    {SQLSTATE_SERIALIZATION_FAILURE, "", "The transaction might succeed if retried."},
};

/* WIRE-13 */
const char *hint_for(const Error *error)
{
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (error_is(error, hints[i].sqlstate) && strstr(error->message, hints[i].words))
            return hints[i].hint;
    }
    return NULL;
}
