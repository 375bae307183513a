#include "cli/test_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "harness/script/glossary.h"
#include "harness/script/pins.h"
#include "harness/script/words.h"
#include "harness/script/workers.h"

enum {
    DEFAULT_SEED = 1,
    MOST_SEEDS = 1000 * 1000 * 1000,
    FEWEST_SEEDS_TO_REWRITE = 8,
};

/* MEMORY-19 */
static Error *read_knob(Arena *arena, const char *text, TestOptions *options)
{
    Bytes name = {(const uint8_t *)text, strcspn(text, "=")};
    if (!text[name.size])
        return WRONG_CALL(arena, "--knob takes NAME=VALUE, not \"%s\"", text);
    Knob knob = KNOB_COUNT;
    uint64_t value = 0;
    TRY(words_read_knob(arena, name, bytes_of_text(text + name.size + 1), &knob, &value));
    options->knobs[knob] = value;
    return NULL;
}

/* ORACLE-8 */
static Error *read_oracles(Arena *arena, Bytes names, OracleSet *oracles)
{
    do
        TRY(oracles_add(arena, take_until(&names, ','), oracles));
    while (names.size > 0);
    return NULL;
}

/* BUG-1 */
Error *bugs_read(Arena *arena, TextList *bugs)
{
    EACH(bug, *bugs) {
        char *id = arena_copy_text(arena, *bug);
        for (char *letter = id; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        const Term *term = NULL;
        TRY(glossary_find(arena, TOPIC_BUGS, bytes_of_text(id), &term));
        *bug = term->name;
    }
    return NULL;
}

Error *test_options_parse_run(Arena *arena, const Invocation *invocation, const Option *more,
                              size_t more_count, TestOptions *options)
{
    *options = (TestOptions){.program = invocation->program,
                             .node_count = DEFAULT_NODE_COUNT,
                             .first_seed = DEFAULT_SEED,
                             .seed_count = 1,
                             .job_count = usable_cores()};
    uint64_t faults = FAULTS_NONE;
    uint64_t schedule = SCHEDULE_UNIFORM;
    TextList knobs = {0};
    TextList oracles = {0};
    bool uses_model = false;
    bool checks_placement = false;
    const Option table[] = {
        {"--nodes", .is_given = &options->has_nodes, .number = &options->node_count, 1, MOST_NODES},
        {"--seed", .is_given = &options->has_seed, .number = &options->first_seed, 0, UINT64_MAX},
        {"--faults", .is_given = &options->has_faults, .number = &faults,
         .choices = fault_level_names()},
        {"--schedule", .number = &schedule, .choices = schedule_names()},
        {"--knob", .texts = &knobs},
        {"--bug", .texts = &options->bugs},
        {"--model", .is_given = &uses_model},
        {"--placement", .is_given = &checks_placement},
        {"--oracles", .texts = &oracles},
        {"--trace", .text = &options->trace_path},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    Option *all = NEW_ARRAY(arena, Option, COUNT_OF(table) + more_count);
    memcpy(mempcpy(all, table, sizeof table), more, more_count * sizeof *more);
    TRY(options_parse(arena, invocation, all, COUNT_OF(table) + more_count, &options->paths));
    EACH(knob, knobs)
        TRY(read_knob(arena, *knob, options));
    TRY(bugs_read(arena, &options->bugs));
    options->oracles = (uses_model ? ORACLE_MODEL : 0) | (checks_placement ? ORACLE_PLACEMENT : 0);
    EACH(list, oracles)
        TRY(read_oracles(arena, bytes_of_text(*list), &options->oracles));
    options->faults = (FaultLevel)faults;
    options->schedule = (Schedule)schedule;
    return NULL;
}

Error *test_options_parse(Arena *arena, const Invocation *invocation, TestOptions *options)
{
    const Option table[] = {
        {"--seeds", .number = &options->seed_count, 1, MOST_SEEDS},
        {"--jobs", 'j', .number = &options->job_count, 1, MOST_WORKERS},
        {"--rewrite", .is_given = &options->rewrites},
        {"--junit", .text = &options->junit_path},
        {"--verbose", 'v', .is_given = &options->is_verbose},
    };
    TRY(test_options_parse_run(arena, invocation, table, COUNT_OF(table), options));
    if (options->paths.count == 0 && !options->wants_help)
        return WRONG_CALL(arena, "test needs a file or a directory to run");
    if (options->rewrites) /* TEST-35 */
        options->seed_count = MAX(options->seed_count, FEWEST_SEEDS_TO_REWRITE);
    return NULL;
}

TestRun test_options_run(const TestOptions *options, const Script *script, uint64_t seed)
{
    TestRun run = {.script = script,
                   .options = {.seed = seed,
                               .faults = options->faults,
                               .schedule = options->schedule,
                               .bugs = options->bugs,
                               .oracles = options->oracles},
                   .reports_every_record = options->is_verbose,
                   .writes_trace = options->trace_path != NULL};
    memcpy(run.options.knobs, options->knobs, sizeof options->knobs);
    return run;
}

/* CLIENT-13 */
uint64_t test_options_first_seed(const TestOptions *options, const Script *script)
{
    return script->states_seed && !options->has_seed ? script->seed : options->first_seed;
}

void test_options_append_variations(Buffer *command, const TestOptions *options,
                                    const Script *script)
{
    if (options->schedule != SCHEDULE_UNIFORM && !script->states_schedule)
        buffer_format(command, " --schedule %s", schedule_names().items[options->schedule]);
    EACH(bug, options->bugs)
        buffer_format(command, " --bug %s", *bug);
    OracleSet added = options->oracles & ~script->oracles;
    if (added == ORACLE_MODEL)
        buffer_append_text(command, " --model");
    else if (added)
        buffer_format(command, " --oracles %s", oracles_text(command->arena, added));
    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (options->knobs[knob] > 0)
            buffer_format(command, " --knob %s=%zu", knob_definition(knob)->name,
                          options->knobs[knob]);
    }
}

/* CLI-5 */
const char *test_options_repeat(Arena *arena, const TestOptions *options, const Script *script,
                                uint64_t seed)
{
    Buffer command = {.arena = arena};
    append_shell_word(&command, options->program);
    buffer_append_text(&command, script->path[0] == '-' ? " test ./" : " test ");
    append_shell_word(&command, script->path);
    test_options_append_variations(&command, options, script);
    if (script->states_nodes && script->states_faults && script->states_seed &&
        seed == script->seed)
        return buffer_text(&command);
    buffer_format(&command, " --nodes %u --seed %" PRIu64, script->node_count, seed);
    if (options->faults != FAULTS_NONE && !script->states_faults)
        buffer_format(&command, " --faults %s", fault_level_names().items[options->faults]);
    return buffer_text(&command);
}
