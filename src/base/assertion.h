/* Assertions that stay on in every build. */
#pragma once

#define ASSERT(condition)                                                                          \
    (__builtin_expect(!!(condition), 1) ? (void)0 : assertion_fail(__FILE__, __LINE__, #condition))

#define UNREACHABLE() assertion_fail(__FILE__, __LINE__, "unreachable")

/* Says what failed on standard error and aborts. Whoever runs the simulation adds the seed. */
_Noreturn void assertion_fail(const char *file, int line, const char *condition);
