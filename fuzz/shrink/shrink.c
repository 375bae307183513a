#include "fuzz/shrink/shrink.h"

#include <string.h>
#include <time.h>

#include "harness/script/reader.h"
#include "harness/script/test_run.h"
#include "harness/script/words.h"

static Nanoseconds wall_time(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECONDS + now.tv_nsec;
}

/* Keeps the text if it fails as the best one so far does. */
static bool attempt(Arena *arena, const ShrinkOptions *options, Bytes text, Shrunk *best)
{
    Arena *scratch = arena_create_child(arena);
    Script script;
    TestRun run = {&script, options->driver, .stops_at_failure = true,
                   .cpu_limit = options->run_limit};
    uint32_t node_count = options->node_count ? options->node_count : DEFAULT_NODE_COUNT;
    bool has_run = !script_parse(scratch, options->path, text, node_count, &script) &&
                   !test_runs_perform(scratch, &run, 1, 1);
    best->run_count += has_run;
    const Finding *failure = has_run ? test_run_failure(&run) : NULL;
    bool is_kept = failure && (!best->text.size || !strcmp(signature_of(scratch, failure).symptom,
                                                           best->signature.symptom));
    if (is_kept)
        *best =
            (Shrunk){bytes_copy(arena, text), options->driver.seed, signature_of(arena, failure),
                     run.tally.trace_hash, .run_count = best->run_count};
    arena_destroy(scratch);
    return is_kept;
}

Error *shrink(Arena *arena, const ShrinkOptions *options, Shrunk *shrunk)
{
    Nanoseconds deadline = options->time_limit ? wall_time() + options->time_limit : INT64_MAX;
    *shrunk = (Shrunk){0};
    if (!attempt(arena, options, options->text, shrunk))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "%s: the file does not fail",
                         options->path);

    for (size_t end = shrunk->text.size, start = end; start-- > 2;) {
        if (memcmp(shrunk->text.data + start - 2, "\n\n", 2) != 0)
            continue;
        if (wall_time() > deadline ||
            (options->should_stop && options->should_stop(options->context)))
            return NULL;
        Bytes text =
            bytes_join(arena, (Bytes){shrunk->text.data, start}, bytes_after(shrunk->text, end));
        if (attempt(arena, options, text, shrunk) && options->take_improvement)
            options->take_improvement(options->context, shrunk);
        end = start;
    }
    shrunk->is_complete = true;
    return NULL;
}
