/* What every unit test starts with: cmocka, an arena for each test, and checks on errors. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* Lists a test whose `*state` is a fresh arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, arena_set_up, arena_tear_down)

#define assert_ok(call) check_error(call, NULL, __FILE__, __LINE__)
#define assert_sqlstate(call, sqlstate) check_error(call, sqlstate, __FILE__, __LINE__)

int arena_set_up(void **state);
int arena_tear_down(void **state);
void check_error(const Error *error, const char *sqlstate, const char *file, int line);
