/* Writes what a test file's records did back into it as what they expect. */
#pragma once

#include "harness/script/runner.h"

/*
 * The script's text with each failed expectation replaced, given the findings of several seeds.
 * Fails, naming a line, unless every seed failed in the same way and a rewrite would mend that.
 */
Error *rewrite_text(Arena *arena, const Script *script, const FindingList *runs, size_t run_count,
                    Bytes *text);

/* Replaces the script's file, unless somebody has changed it since it was read. */
Error *rewrite_file(Arena *arena, const Script *script, Bytes text);
