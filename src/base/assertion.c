#include "base/assertion.h"

#include <stdio.h>
#include <stdlib.h>

void assertion_fail(const char *file, int line, const char *function, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: %s: assertion failed: %s\n", file, line, function, condition);
    abort();
}
