#include "cli/fuzz_options.h"

#include <string.h>
#include <sys/random.h>

#include "cli/conform_options.h"
#include "cli/options.h"
#include "cli/test_options.h"
#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/script/workers.h"

enum {
    DEFAULT_SHRINK_ATTEMPTS = 4,
    MOST_SHRINK_ATTEMPTS = 1000,
    DEFAULT_REPEAT_PERCENT = 2,
    MOST_SHARDS = 1000 * 1000,
    MOST_DEFAULT_JOBS_ON_TARGET = 8, /* each has up to six connections */
    OPTIONS_OF_MERGING = 7,          /* which come first in the table */
};

/* What is given in another form than a plan has it. A text is NULL if it is not given. */
typedef struct GivenOptions {
    bool has_seed;
    bool has_runs;
    bool skips_shrinking;
    uint64_t workload;
    uint64_t node_count;
    uint64_t faults;
    const char *duration;
    const char *run_limit;
    const char *shrink_limit;
    const char *shard;
    const char *directory;
    const char *url;
    bool has_jobs;
    uint64_t isolation;
    const char *timeout;
    TextList operands;
} GivenOptions;

/* FUZZ-3: short enough to type, and exact in any reader of JSON. */
static Error *pick_seed(Arena *arena, uint64_t *seed)
{
    uint32_t entropy = 0;
    if (getentropy(&entropy, sizeof entropy) != 0)
        return file_error(arena, "a fresh seed", "get");
    *seed = entropy;
    return NULL;
}

/* FUZZ-20 */
static Error *read_shard(Arena *arena, const char *text, CampaignPlan *plan)
{
    Bytes count = bytes_of_text(text);
    Bytes index = take_until(&count, '/');
    if (!word_to_number(index, &plan->shard) || !word_to_number(count, &plan->shard_count) ||
        plan->shard_count < 1 || plan->shard_count > MOST_SHARDS || plan->shard > plan->shard_count)
        return WRONG_CALL(arena,
                          "--shard takes I/N, where N is at most %d and I counts from 0 to N-1 or "
                          "from 1 to N, not \"%s\"",
                          MOST_SHARDS, text);
    plan->shard %= plan->shard_count;
    return NULL;
}

typedef LIST(Option) OptionList;

/* Gives each option a flag, so that `is_given` can tell of any. */
static OptionList flag_all(Arena *arena, Option *table, size_t count)
{
    OptionList options = {.items = table, .count = count};
    EACH(option, options)
        option->is_given = option->is_given ? option->is_given : NEW(arena, bool);
    return options;
}

static bool is_given(OptionList options, const char *name)
{
    EACH(option, options) {
        if (*option->is_given && strcmp(option->name, name) == 0)
            return true;
    }
    return false;
}

/* ENGINE-1 */
static Error *plan_target(Arena *arena, OptionList options, const GivenOptions *given,
                          CampaignPlan *plan)
{
    static const char *const of_simulator[] = {"--nodes", "--faults", "--bug", "--repeat"};
    static const char *const of_target[] = {"--isolation", "--timeout"};
    TextList misplaced = given->url ? NAMES_OF(of_simulator) : NAMES_OF(of_target);
    EACH(name, misplaced) {
        if (is_given(options, *name))
            return WRONG_CALL(arena, "%s %s --target", *name,
                              given->url ? "does not go with" : "needs");
    }
    if (!given->url)
        return NULL;
    Remote *remote = plan->remote = NEW(arena, Remote);
    remote->isolation = (Isolation)given->isolation;
    Nanoseconds patience = 0;
    TRY(option_read_timeout(arena, given->timeout, &patience));
    TRY(target_parse(arena, given->url, seconds_rounded_up(patience), &remote->target));
    conform_ask_for_isolation(arena, remote->isolation, &remote->target);
    plan->repeat_percent = 0;
    if (!given->has_jobs)
        plan->job_count = MIN(plan->job_count, MOST_DEFAULT_JOBS_ON_TARGET);
    return NULL;
}

static Error *plan_campaign(Arena *arena, const GivenOptions *given, CampaignPlan *plan)
{
    if (given->operands.count > 0 && (given->url || strpbrk(given->operands.items[0], "=@")))
        return WRONG_CALL(arena, "fuzz takes only options; a URL follows --target, in quotes");
    if (given->operands.count > 0)
        return WRONG_CALL(arena, "fuzz takes only options, not \"%s\"; \"orrery test\" runs files",
                          given->operands.items[0]);
    TRY(bugs_read(arena, &plan->bugs));
    plan->scenario.workload = given->workload;
    plan->scenario.node_count = (uint32_t)given->node_count;
    plan->scenario.faults = (FaultLevel)given->faults;
    plan->directory = given->directory ? given->directory : "fuzz-failures";
    plan->needs_report = given->directory || given->shard;

    if (given->shard)
        TRY(read_shard(arena, given->shard, plan));
    TRY(option_read_duration(arena, "--run-limit", given->run_limit, &plan->run_limit));
    TRY(option_read_duration(arena, "--shrink-limit", given->shrink_limit, &plan->shrink_limit));
    if (given->skips_shrinking)
        plan->shrink_limit = 0;
    if (given->duration || !given->has_runs) /* FUZZ-4 */
        TRY(option_read_duration(arena, "--time", given->duration ? given->duration : "60s",
                                 &plan->duration));
    return given->has_seed ? NULL : pick_seed(arena, &plan->first_seed);
}

Error *fuzz_options_parse(Arena *arena, const Invocation *invocation, FuzzOptions *options)
{
    *options = (FuzzOptions){.campaign = {.generate = scenario_generate,
                                          .run_count = UINT64_MAX,
                                          .shard_count = 1,
                                          .repeat_percent = DEFAULT_REPEAT_PERCENT,
                                          .shrink_attempts = DEFAULT_SHRINK_ATTEMPTS,
                                          .job_count = usable_cores()}};
    CampaignPlan *plan = &options->campaign;
    GivenOptions given = {.run_limit = "20s", .shrink_limit = "60s", .timeout = "10s"};
    Option table[] = {
        {"--merge", .is_given = &options->merges},
        {"--out", .text = &given.directory},
        {"--known", .texts = &plan->known_directories},
        {"--junit", .text = &options->junit_path},
        {"--json", .is_given = &options->prints_json},
        {"--verbose", 'v', .is_given = &plan->is_verbose},
        {"--help", 'h', .is_given = &options->wants_help},
        {"--workload", .is_given = &plan->scenario.has_workload, .number = &given.workload,
         .choices = scenario_workload_names(arena)},
        {"--seed", .is_given = &given.has_seed, .number = &plan->first_seed, 0, UINT64_MAX},
        {"--runs", .is_given = &given.has_runs, .number = &plan->run_count, 1, UINT64_MAX},
        {"--time", .text = &given.duration},
        {"--shard", .text = &given.shard},
        {"--run-limit", .text = &given.run_limit},
        {"--shrink-limit", .text = &given.shrink_limit},
        {"--shrink-attempts", .number = &plan->shrink_attempts, 1, MOST_SHRINK_ATTEMPTS},
        {"--no-shrink", .is_given = &given.skips_shrinking},
        {"--stop-at-first", .is_given = &plan->stops_at_first},
        {"--repeat", .number = &plan->repeat_percent, 0, 100},
        {"--jobs", 'j', .is_given = &given.has_jobs, .number = &plan->job_count, 1, MOST_WORKERS},
        {"--nodes", .number = &given.node_count, 1, MOST_NODES},
        {"--faults", .is_given = &plan->scenario.has_faults, .number = &given.faults,
         .choices = fault_level_names()},
        {"--bug", .texts = &plan->bugs},
        {"--save-all", .is_given = &plan->saves_all},
        {"--target", .text = &given.url},
        {"--isolation", .number = &given.isolation, .choices = isolation_names()},
        {"--timeout", .text = &given.timeout},
    };
    OptionList flagged = flag_all(arena, table, COUNT_OF(table));
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &given.operands));
    if (options->wants_help)
        return NULL;
    if (given.directory && !*given.directory)
        return WRONG_CALL(arena, "--out needs the name of a directory");
    if (!options->merges) {
        TRY(plan_campaign(arena, &given, plan));
        return plan_target(arena, flagged, &given, plan);
    }

    for (size_t i = OPTIONS_OF_MERGING; i < COUNT_OF(table); i++) {
        if (*table[i].is_given)
            return WRONG_CALL(arena, "--merge runs nothing, so it takes no %s", table[i].name);
    }
    options->merge = (MergePlan){given.operands, plan->known_directories, given.directory};
    return given.operands.count > 0 ? NULL : WRONG_CALL(arena, "--merge needs directories");
}
