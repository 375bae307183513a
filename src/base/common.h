/* The standard types and the few macros that every file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/assertion.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* These evaluate an argument twice. */
#define MIN(left, right) ((left) < (right) ? (left) : (right))
#define MAX(left, right) ((left) > (right) ? (left) : (right))
#define THREE_WAY(left, right) (((left) > (right)) - ((left) < (right)))

#define PRINTF_LIKE(format_position)                                                               \
    __attribute__((format(printf, format_position, (format_position) + 1)))
