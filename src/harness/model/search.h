/* Looks among all the trials of a statement for one that ends as the engine did. */
#pragma once

#include "harness/model/answer.h"

/*
 * `start` is a trial that has not begun, and its arena takes the results. `*witness` becomes one
 * that fits, if all that do leave the same database; and otherwise NULL.
 */
Ruling search_trials(const Trial *start, Observed observed, const Trial **witness);

/* For a statement that has but one outcome: this error, or success for NULL. */
Ruling judge_sole_outcome(Arena *arena, const Error *expected, Observed observed);
