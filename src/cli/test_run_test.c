#include "harness/script/script_fixture.h"

#include <string.h>
#include <sys/resource.h>

#include "cli/test_run.h"

typedef struct Scene {
    Arena *arena;
    TestRun run;
} Scene;

static void fail_in_second_record(void *context, const Worker *worker)
{
    const Scene *scene = context;
    *(Tally *)worker->shared = (Tally){&scene->run.script->records.items[1], .passed = 1};
    (void)fputs("half a finding", worker->streams[WORKER_RESULTS]);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    ASSERT(scene->run.seed == 0);
}

static void collect(void *context, const Worker *worker)
{
    Scene *scene = context;
    test_run_collect(scene->arena, worker, &scene->run);
}

static void ignore(void *context, const Worker *worker)
{
    (void)context;
    (void)worker;
}

/* CLI-12 */
static void a_failed_assertion_is_shown_with_its_record(void **state)
{
    Arena *arena = *state;
    Script script = script_of(arena, "parse\nA\n\nparse\nB\n\nparse\nC\n");
    Scene scene = {arena, {.script = &script, .seed = 7}};
    WorkerPlan plan = {.job_count = 1,
                       .parallelism = 1,
                       .shared_bytes = sizeof(Tally),
                       .work = fail_in_second_record,
                       .collect = collect,
                       .watch = ignore,
                       .context = &scene};
    assert_ok(workers_run(arena, &plan));

    assert_int_equal(scene.run.tally.failed, 1);
    assert_int_equal(scene.run.tally.skipped, 1);
    assert_int_equal(scene.run.findings.count, 1);
    EACH(finding, scene.run.findings) {
        assert_int_equal(finding->record->line, 4);
        assert_int_equal(finding->judgement.remedy, REMEDY_NONE);
        assert_bytes(finding->judgement.summary, "the run crashed: Aborted");
        assert_non_null(strstr(bytes_to_text(arena, finding->judgement.details),
                               "assertion failed: scene->run.seed == 0"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_failed_assertion_is_shown_with_its_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
