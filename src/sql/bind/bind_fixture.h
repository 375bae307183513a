/* A catalog in memory, for tests that need bound statements and no cluster. */
#pragma once

#include "base/base_fixture.h"
#include "sql/bind/bind.h"

typedef struct TestCatalog TestCatalog;

/* Runs the CREATE statements of `schema`, and fails the test if one fails. */
TestCatalog *test_catalog_create(Arena *arena, const char *schema);

/* For texts longer than SHORT_SQL_BYTES, which need a runtime to parse. */
void test_catalog_use_runtime(TestCatalog *catalog, Runtime *runtime);

/*
 * Parses and binds each statement, and gives the last. CREATE and DROP take effect. Everything
 * lives in the catalog's arena.
 */
Error *test_catalog_bind(TestCatalog *catalog, const char *sql, BoundStatement *bound);

/* A table that must exist. The test may change it. */
TableDescriptor *test_catalog_table(TestCatalog *catalog, const char *name);

/* The output's names and types, or else "SQLSTATE at N: message". */
const char *describe_binding(Arena *arena, const char *schema, const char *sql);
