/* The arguments of `orrery conform`. */
#pragma once

#include "cli/command.h"
#include "cli/known_files.h"
#include "harness/conform/kit.h"

typedef struct ConformOptions {
    const char *program;
    Target target;
    TextList paths; /* the installed suite's, if none is given */
    KitOptions kit;
    const char *profile;      /* as it was given, or NULL */
    const char *profile_path; /* or NULL */
    KnownFiles known;
    const char *junit_path;
    const char *json_path;
    const char *html_path;
    bool is_verbose;
    bool wants_help;
} ConformOptions;

/* Also reads the profile. */
Error *conform_options_parse(Arena *arena, const Invocation *invocation, ConformOptions *options);

/* The command that runs a file again, or with a result only that case of it. */
const char *conform_options_repeat(Arena *arena, const ConformOptions *options, const char *path,
                                   const CaseResult *result);

/* Makes the level the default of the target's sessions. */
void conform_ask_for_isolation(Arena *arena, Isolation isolation, Target *target);
