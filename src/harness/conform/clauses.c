#include "harness/conform/clauses.h"

#include <string.h>

#include "base/list.h"

static const Clause clauses[] = {
#include <clauses.inc>
};

/* CASE-8 */
Clause clause_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        if (strcmp(clauses[i].name, name) == 0)
            return clauses[i];
    }
    return (Clause){name, "", "", true};
}
