#include "cli/fuzz_options.h"

#include <sys/random.h>

#include "cli/options.h"
#include "cli/test_options.h"
#include "harness/script/arguments.h"
#include "harness/script/files.h"
#include "harness/script/workers.h"

/* FUZZ-3: short enough to type, and exact in any reader of JSON. */
static Error *pick_seed(Arena *arena, uint64_t *seed)
{
    uint32_t entropy = 0;
    if (getentropy(&entropy, sizeof entropy) != 0)
        return file_error(arena, "a fresh seed", "get");
    *seed = entropy;
    return NULL;
}

static Error *read_duration(Arena *arena, const char *option, const char *text,
                            Nanoseconds *duration)
{
    Error *error = word_read_duration(&(Arguments){.arena = arena}, bytes_of_text(text), duration);
    return error ? WRONG_CALL(arena, "%s: %s", option, error->message) : NULL;
}

Error *fuzz_options_parse(Arena *arena, const Invocation *invocation, FuzzOptions *options)
{
    *options = (FuzzOptions){
        .run_count = UINT64_MAX, .job_count = usable_cores(), .directory = "fuzz-failures"};
    ScenarioOptions *scenario = &options->scenario;
    bool has_seed = false;
    bool has_runs = false;
    bool has_time = false;
    uint64_t workload = 0;
    uint64_t node_count = 0;
    uint64_t faults = 0;
    const char *duration = "60s";
    const char *run_limit = "20s";
    const Option table[] = {
        {"--workload", .is_given = &scenario->has_workload, .number = &workload,
         .choices = scenario_workload_names(arena)},
        {"--seed", .is_given = &has_seed, .number = &options->first_seed, 0, UINT64_MAX},
        {"--runs", .is_given = &has_runs, .number = &options->run_count, 1, UINT64_MAX},
        {"--time", .is_given = &has_time, .text = &duration},
        {"--run-limit", .text = &run_limit},
        {"--jobs", 'j', .number = &options->job_count, 1, MOST_WORKERS},
        {"--nodes", .number = &node_count, 1, MOST_NODES},
        {"--faults", .is_given = &scenario->has_faults, .number = &faults,
         .choices = fault_level_names()},
        {"--bug", .texts = &options->bugs},
        {"--out", .is_given = &options->has_directory, .text = &options->directory},
        {"--save-all", .is_given = &options->saves_all},
        {"--json", .is_given = &options->prints_json},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    TextList operands = {0};
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &operands));
    if (operands.count > 0)
        return WRONG_CALL(arena, "fuzz takes only options, not \"%s\"; \"orrery test\" runs files",
                          operands.items[0]);
    if (!*options->directory)
        return WRONG_CALL(arena, "--out needs the name of a directory");

    TRY(bugs_read(arena, &options->bugs));
    scenario->workload = workload;
    scenario->node_count = (uint32_t)node_count;
    scenario->faults = (FaultLevel)faults;
    TRY(read_duration(arena, "--run-limit", run_limit, &options->run_limit));
    if (has_time || !has_runs) /* FUZZ-4 */
        TRY(read_duration(arena, "--time", duration, &options->duration));
    return has_seed ? NULL : pick_seed(arena, &options->first_seed);
}
