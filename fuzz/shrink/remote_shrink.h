/*
 * Shrinks a generated case with another engine in the loop. It has the reductions of shrink.h, but
 * no seeds to pin: only the order in which clients speak. See spec/fuzzing-engines.md.
 */
#pragma once

#include "fuzz/shrink/shrink.h"
#include "harness/conform/comparer.h"

/*
 * The text is a group with no set-up, and one case. Of the options, only `text`, `time_limit`,
 * `take_improvement` and `context` count. That function gets every result, and none if the text is
 * not seen to fail with the symptom.
 */
void shrink_on_target(Arena *arena, Comparer *comparer, const char *symptom,
                      const ShrinkOptions *options);
