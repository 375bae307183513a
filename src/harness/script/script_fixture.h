/* Scripts from text, and outcomes made up without a cluster. */
#pragma once

#include "base/base_fixture.h"
#include "harness/script/judge.h"
#include "harness/script/reader.h"

#define assert_bytes(bytes, text) assert_string_equal(bytes_to_text(arena, bytes), text)

/* Named a.test, on three nodes. Fails the test if the text is malformed. */
Script script_of(Arena *arena, const char *text);

/* Rows of one type, written "a,b;c,d". The value `~` is null. */
Outcome outcome_of_rows(Arena *arena, TypeId type, size_t column_count, const char *rows);

Outcome outcome_of_error(Arena *arena, const char *sqlstate, const char *message);
Outcome outcome_of_output(const char *output);

/* A new file in a directory that goes when the program exits. Returns its path. */
const char *scratch_file(Arena *arena, const char *name, const char *contents);
