#include "cli/replay_options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/filter_options.h"
#include "fuzz/campaign/saved_file.h"
#include "fuzz/generate/scenario.h"
#include "harness/script/reader.h"
#include "harness/script/words.h"

/* For what a campaign has found, which may be a hang. */
#define DEFAULT_RUN_LIMIT (60 * SECONDS)

enum {
    HASH_DIGITS = 16,
};

static Error *read_subject(Arena *arena, ReplayOptions *options)
{
    TestOptions *test = &options->test;
    if (test->paths.count != 1)
        return WRONG_CALL(arena, "replay needs one seed or one file");
    const char *subject = test->paths.items[0];
    options->is_generated = *subject && !subject[strspn(subject, DIGITS)];
    if (!options->is_generated)
        return options->has_workload ? WRONG_CALL(arena, "--workload is for a seed, not a file")
                                     : NULL;
    uint64_t seed = 0;
    if (!word_to_number(bytes_of_text(subject), &seed))
        return WRONG_CALL(arena, "a seed is from 0 to %" PRIu64 ", not %s", UINT64_MAX, subject);
    if (!test->has_seed)
        test->first_seed = seed;
    test->has_seed = true;
    return NULL;
}

Error *replay_options_parse(Arena *arena, const Invocation *invocation, ReplayOptions *options)
{
    *options =
        (ReplayOptions){.outputs = {[EXPORT_TEXT] = {.option = "--trace"},
                                    [EXPORT_JSON_LINES] = {.option = "--jsonl"},
                                    [EXPORT_PERFETTO] = {.option = "--perfetto"},
                                    [EXPORT_PAGE] = {.option = "--html"},
                                    [EXPORT_SCENARIO] = {"--scenario", .is_test_file = true}}};
    Output *outputs = options->outputs;
    FilterOptions filter = {0};
    const Option table[] = {
        {"--workload", .is_given = &options->has_workload, .number = &options->workload,
         .choices = scenario_workload_names(arena)},
        {"--run-limit", .text = &options->run_limit_text},
        {"--jsonl", .text = &outputs[EXPORT_JSON_LINES].path},
        {"--perfetto", .text = &outputs[EXPORT_PERFETTO].path},
        {"--html", .text = &outputs[EXPORT_PAGE].path},
        {"--scenario", .text = &outputs[EXPORT_SCENARIO].path},
        {"--break-at", .text = &options->break_at},
        {"--node", .texts = &filter.nodes},
        {"--flow", .texts = &filter.flows},
        {"--kind", .texts = &filter.kinds},
        {"--line", .texts = &filter.lines},
        {"--from", .text = &filter.from},
        {"--to", .text = &filter.to},
    };
    TRY(test_options_parse_run(arena, invocation, table, COUNT_OF(table), &options->test));
    outputs[EXPORT_TEXT].path = options->test.trace_path;
    if (options->test.wants_help)
        return NULL;
    TRY(read_subject(arena, options));
    if (options->run_limit_text)
        TRY(option_read_duration(arena, "--run-limit", options->run_limit_text,
                                 &options->run_limit));
    return filter_options_read(arena, &filter, &options->filter);
}

/* REPLAY-1: on the lines that it has in the file that a campaign saves. */
static Error *generate_script(Arena *arena, const ReplayOptions *options, Script *script)
{
    const TestOptions *test = &options->test;
    ScenarioOptions fixed = {.has_workload = options->has_workload,
                             .workload = options->workload,
                             .node_count = test->has_nodes ? (uint32_t)test->node_count : 0,
                             .has_faults = test->has_faults,
                             .faults = test->faults};
    uint64_t seed = strtoull(test->paths.items[0], NULL, 10);
    Scenario scenario = scenario_generate(arena, &fixed, seed);
    const char *name = arena_format(arena, "%s-%" PRIu64 ".test", scenario.workload, seed);
    return script_parse(arena, name, saved_file_draft(arena, scenario.text), scenario.node_count,
                        script);
}

static Error *check_nodes(Arena *arena, const EventFilter *filter, const Script *script)
{
    EACH(node, filter->nodes) {
        if (*node > script_most_nodes(script))
            return WRONG_CALL(arena, "--node: the cluster has no n%" PRIu64 "; its last is n%u",
                              *node, script_most_nodes(script));
    }
    return NULL;
}

Error *replay_options_run(Arena *arena, const ReplayOptions *options, TestRun *run)
{
    const TestOptions *test = &options->test;
    Script *script = NEW(arena, Script);
    TRY(options->is_generated
            ? generate_script(arena, options, script)
            : script_read(arena, test->paths.items[0], (uint32_t)test->node_count, script));
    TRY(check_nodes(arena, &options->filter, script));

    *run = test_options_run(test, script, test_options_first_seed(test, script));
    run->writes_trace = false;
    run->cpu_limit = options->run_limit;
    if (!run->cpu_limit && (options->is_generated || saved_file_is_failure(arena, script->text)))
        run->cpu_limit = DEFAULT_RUN_LIMIT;
    return NULL;
}

/* REPLAY-1 */
const char *replay_options_repeat(Arena *arena, const ReplayOptions *options, const TestRun *run)
{
    const TestOptions *test = &options->test;
    Buffer command = {.arena = arena};
    if (!options->is_generated)
        return test_options_repeat(arena, test, run->script, run->options.seed);
    append_shell_word(&command, test->program);
    buffer_format(&command, " replay %s", test->paths.items[0]);
    if (options->has_workload)
        buffer_format(&command, " --workload %s",
                      scenario_workload_names(arena).items[options->workload]);
    if (test->has_nodes)
        buffer_format(&command, " --nodes %" PRIu64, test->node_count);
    if (test->has_faults)
        buffer_format(&command, " --faults %s", fault_level_names().items[test->faults]);
    if (test->first_seed != strtoull(test->paths.items[0], NULL, 10))
        buffer_format(&command, " --seed %" PRIu64, test->first_seed);
    if (options->run_limit_text)
        buffer_format(&command, " --run-limit %s", options->run_limit_text);
    test_options_append_variations(&command, test, run->script);
    return buffer_text(&command);
}

bool script_recorded_hash(Arena *arena, const Script *script, const char *key, uint64_t *hash)
{
    for (Bytes rest = without_byte_order_mark(script->text);
         rest.size > 0 && rest.data[0] == '#';) {
        const char *label = strstr(bytes_to_text(arena, take_line(&rest)), key);
        const char *digits = label ? label + strlen(key) : "";
        if (strspn(digits, DIGITS "abcdef") == HASH_DIGITS) {
            *hash = strtoull(digits, NULL, 16);
            return true;
        }
    }
    return false;
}
