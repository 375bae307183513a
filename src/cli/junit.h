/* A JUnit report. */
#pragma once

#include "cli/test_options.h"
#include "harness/script/test_run.h"

/* As text in XML or HTML. What XML cannot hold becomes U+FFFD. */
void append_markup_text(Buffer *xml, Arena *scratch, Bytes text);

/* Start one with `Junit junit = {.cases = {.arena = arena}}`. */
typedef struct Junit {
    Buffer cases;
    size_t case_count;
    size_t failure_count;
    size_t skip_count;
} Junit;

typedef struct JunitCase {
    const char *class_name;
    const char *name;
    const char *failure; /* a line, or NULL */
    Bytes details;       /* of the failure */
    bool is_skipped;
    const char *skip_reason; /* or NULL */
    const char *output;
} JunitCase;

void junit_add_case(Junit *junit, Arena *scratch, const JunitCase *test);

/* The case of one file under one seed. */
void junit_add(Junit *junit, Arena *scratch, const TestOptions *options, const TestRun *run);

void junit_write(const Junit *junit, FILE *file);
