/* A JUnit report: one test case for each file and seed. */
#pragma once

#include "cli/test_options.h"
#include "harness/script/test_run.h"

/* Start one with `Junit junit = {.cases = {.arena = arena}}`. */
typedef struct Junit {
    Buffer cases;
    size_t case_count;
    size_t failure_count;
    size_t skip_count;
} Junit;

void junit_add(Junit *junit, Arena *scratch, const TestOptions *options, const TestRun *run);

void junit_write(const Junit *junit, FILE *file);
