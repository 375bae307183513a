/* Assertions that stay on in every build. */
#pragma once

#define ASSERT(condition)                                                                          \
    (__builtin_expect(!!(condition), 1) ? (void)0 : ASSERTION_FAIL(#condition))

#define UNREACHABLE() ASSERTION_FAIL("unreachable")

#define ASSERTION_FAIL(text) assertion_fail(__FILE__, __LINE__, __func__, text)

/* Says what failed on standard error and aborts. Whoever runs the simulation adds the seed. */
_Noreturn void assertion_fail(const char *file, int line, const char *function,
                              const char *condition);
