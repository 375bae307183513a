#include "harness/script/script_fixture.h"

#include <string.h>
#include <sys/resource.h>

#include "harness/script/test_run.h"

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
    ASSERT(scene->run.options.seed == 0);
}

static void collect(void *context, const Worker *worker)
{
    Scene *scene = context;
    test_run_collect(scene->arena, worker, &scene->run);
}

/* CLI-12 */
static void a_failed_assertion_is_shown_with_its_record(void **state)
{
    Arena *arena = *state;
    Script script = script_of(arena, "parse\nA\n\nparse\nB\n\nparse\nC\n");
    Scene scene = {arena, {.script = &script, .options.seed = 7}};
    WorkerPlan plan = {.job_count = 1,
                       .parallelism = 1,
                       .shared_bytes = sizeof(Tally),
                       .work = fail_in_second_record,
                       .collect = collect,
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
                               "assertion failed: scene->run.options.seed == 0"));
    }
}

static void a_parent_reads_the_events_of_its_workers(void **state)
{
    Arena *arena = *state;
    Script script = script_of(arena, "statement ok\nSELECT nothing\n\nstatement ok\nSELECT 2\n");
    TestRun runs[] = {{&script, .recording = recording_create()},
                      {&script, .recording = recording_create(), .stops_at_failure = true}};
    assert_ok(test_runs_perform(arena, runs, COUNT_OF(runs), 2));

    const char *const subjects[] = {"SELECT 2", "SELECT nothing"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_int_equal(test_run_failure(&runs[i])->record->line, 1);
        Bytes last_subject = {0};
        EventList events = recording_events(runs[i].recording);
        EACH(event, events) {
            assert_int_equal(event->id, event - events.items + 1);
            if (strcmp(event->kind, "record-started") == 0)
                last_subject = event_field(event, "subject")->bytes;
        }
        assert_bytes(last_subject, subjects[i]);
        recording_destroy(runs[i].recording);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_failed_assertion_is_shown_with_its_record),
        ARENA_TEST(a_parent_reads_the_events_of_its_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
