/* Somebody who is told how far a run on a target is. */
#pragma once

#include "harness/script/script.h"

typedef struct Onlooker {
    /* Before each step: a "record" or a "case". `number` counts from 1. */
    void (*tell)(void *context, const Script *script, const char *step, size_t number,
                 size_t count);
    void *context;
} Onlooker;
