/* Reads a command's arguments by a table of its options. */
#pragma once

#include "base/buffer.h"
#include "cli/command.h"
#include "runtime/runtime.h"

#define WRONG_CALL(arena, ...) error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)

/* It takes a value if it has somewhere to put one. One that is not given changes nothing. */
typedef struct Option {
    const char *name; /* with its dashes */
    char letter;      /* or 0 */
    bool *is_given;   /* or NULL */
    const char **text;
    TextList *texts;  /* for one that may be given many times */
    uint64_t *number; /* from `least` to `most`, or else the value's position among `choices` */
    uint64_t least;
    uint64_t most;
    TextList choices;
} Option;

/* The arguments that are no options go to `operands`. Call it once in a process. */
Error *options_parse(Arena *arena, const Invocation *invocation, const Option *options,
                     size_t option_count, TextList *operands);

/* Of --timeout: a duration, or a bare number of seconds. */
Error *option_read_timeout(Arena *arena, const char *text, Nanoseconds *timeout);
unsigned seconds_rounded_up(Nanoseconds duration);

/* Of an option's value, such as "60s". */
Error *option_read_duration(Arena *arena, const char *option, const char *text,
                            Nanoseconds *duration);

/* The default for --jobs. */
uint64_t usable_cores(void);
