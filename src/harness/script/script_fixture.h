/* Scripts from text, their runs, and outcomes made up without a cluster. */
#pragma once

#include "base/base_fixture.h"
#include "harness/script/reader.h"
#include "harness/script/runner.h"

#define assert_bytes(bytes, text) assert_string_equal(bytes_to_text(arena, bytes), text)

/* Named a.test, on three nodes. Fails the test if the text is malformed. */
Script script_of(Arena *arena, const char *text);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Runs the text. Gives "LINE: SUMMARY" and the details of each record that did not pass. */
const char *script_findings(Arena *arena, const char *text, DriverOptions options, Tally *tally);

/* Runs the text, which must fail. */
Finding script_first_failure(Arena *arena, const char *text, DriverOptions options);

/* Rows of one type, written "a,b;c,d". The value `~` is null. */
Outcome outcome_of_rows(Arena *arena, TypeId type, size_t column_count, const char *rows);

Outcome outcome_of_error(Arena *arena, const char *sqlstate, const char *message);
Outcome outcome_of_output(const char *output);

/* A new file in a directory that goes when the program exits. Returns its path. */
const char *scratch_file(Arena *arena, const char *name, const char *contents);
