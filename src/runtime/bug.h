/* Planted bugs: known mistakes that a simulator can turn on, to measure the tests. See
 * spec/bugs.md. */
#pragma once

#include "runtime/runtime.h"

/*
 * Whether the bug, a literal such as "K07", is on. It never is unless the host has planted it.
 * Emits no event and makes no choice, so nothing can tell but by the bug's effects. Does not yield.
 */
bool bug_is_on(const Runtime *runtime, const char *id);
