#include "base/base_fixture.h"

#include <fiu-control.h>
#include <fiu.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/directory.h"
#include "fuzz/campaign/ledger.h"
#include "fuzz/campaign/merge.h"
#include "harness/script/files.h"
#include "host/sim/fault_points.h"

#define TABLE                                                                                      \
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"                                         \
    "statement ok\nINSERT INTO t VALUES (1), (2)\n\n"
#define PASSING TABLE "query I\nSELECT count(*) FROM t\n----\n2\n"
#define NO_ERROR TABLE "statement error\nSELECT 1\n"
#define WRONG_LIMIT TABLE "query I\nSELECT k FROM t ORDER BY k LIMIT 1\n----\n5\n"
#define WRONG_OFFSET TABLE "query I\nSELECT k FROM t ORDER BY k LIMIT 1 OFFSET 1\n----\n5\n"

/* Seeds that do something other than give a file. */
#define CRASHES "crash"
#define SWELLS "swell"
#define WAITS_FOR_LAST "wait"

static struct {
    const char *const *files; /* by seed */
    size_t count;
    volatile int *shared; /* across workers */
    Buffer output;
} scene;

/* The same pages count each time that they are mapped, so the machine need not have so many. */
static _Noreturn void swell(void)
{
    const size_t size = 16 << 20;
    int pages = memfd_create("pages", 0);
    ASSERT(ftruncate(pages, (off_t)size) == 0);
    for (size_t mapped = 0; mapped <= (size_t)2 << 30; mapped += size)
        (void)mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, pages, 0);
    for (;;)
        scene.shared[1] = 0;
}

static Scenario generate(Arena *arena, const ScenarioOptions *options, uint64_t seed)
{
    (void)options;
    const char *file = scene.files[seed];
    if (seed == scene.count - 1)
        scene.shared[0] = true;
    if (strcmp(file, CRASHES) == 0) {
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        (void)signal(SIGABRT, SIG_DFL);
        abort();
    }
    if (strcmp(file, SWELLS) == 0)
        swell();
    for (; strcmp(file, WAITS_FOR_LAST) == 0; (void)usleep(1000))
        file = scene.shared[0] ? PASSING : file;
    const char *text =
        arena_format(arena, "cluster nodes=1 faults=none seed=%" PRIu64 "\n\n%s", seed, file);
    return (Scenario){seed, "bank", 1, FAULTS_NONE, bytes_of_text(text)};
}

static void print(void *context, const char *lines)
{
    buffer_append_text(context, lines);
}

static void show_progress(void *context, Nanoseconds elapsed, const char *line)
{
    (void)context;
    (void)elapsed;
    (void)line;
}

static void describe(void *context, Buffer *out, const Script *script, const Finding *failure)
{
    (void)context;
    buffer_format(out, "%s:%zu\n", script->path, failure->record ? failure->record->line : 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void clean_up(void *directory)
{
    (void)nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    (void)munmap((void *)scene.shared, 2 * sizeof(int));
}

static CampaignPlan plan_for(Arena *arena, const char *const *files, size_t count)
{
    char *directory = mkdtemp(arena_copy_text(arena, "/tmp/orrery-campaign-XXXXXX"));
    assert_non_null(directory);
    arena_add_cleanup(arena, clean_up, directory);
    scene.files = files;
    scene.count = count;
    scene.output = (Buffer){.arena = arena};
    scene.shared =
        mmap(NULL, 2 * sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return (CampaignPlan){.generate = generate,
                          .run_count = count,
                          .shard_count = 1,
                          .run_limit = 60 * SECONDS,
                          .job_count = 1,
                          .directory = directory,
                          .voice = {print, show_progress, describe, &scene.output}};
}

static CampaignReport *run(Arena *arena, const CampaignPlan *plan)
{
    CampaignReport *report = NULL;
    assert_ok(campaign_run(arena, plan, &report));
    return report;
}

static const json_t *group_at(const CampaignReport *report, size_t position)
{
    const json_t *group = json_array_get(json_object_get(report, "groups"), position);
    assert_non_null(group);
    return group;
}

/* Each group's signature and count, and then the names of the test files. */
static const char *outline(Arena *arena, const CampaignPlan *plan, const CampaignReport *report)
{
    Buffer text = {.arena = arena};
    EACH_ITEM(group, report, "groups")
        buffer_format(&text, "%s*%" PRIu64 " ", report_text(group, "signature"),
                      report_count(group, "count"));
    TextList paths = {0};
    assert_ok(files_find(arena, plan->directory, ".test", &paths));
    buffer_append_byte(&text, '|');
    EACH(path, paths)
        buffer_format(&text, " %s", path_name(*path));
    return buffer_text(&text);
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in:\n%s", part, text);
}

/* FUZZ-12, FUZZ-13 */
static void failures_are_grouped_by_signature(void **state)
{
    static const char *const files[] = {PASSING, WRONG_LIMIT, NO_ERROR, WRONG_OFFSET, NO_ERROR};
    CampaignPlan plan = plan_for(*state, files, COUNT_OF(files));
    CampaignReport *report = run(*state, &plan);
    assert_string_equal(outline(*state, &plan, report),
                        "wrong-result.limit*2 missing-error*2 | missing-error.test "
                        "wrong-result.limit.test");
    assert_int_equal(report_count(report, "failures"), 4);
    assert_int_equal(report_count(group_at(report, 1), "seed"), 2);
    assert_int_equal(report_count(group_at(report, 1), "found_at_run"), 3);
    assert_holds(report_text(group_at(report, 1), "account"), "/missing-error.test:11\n");
}

/* FUZZ-14 */
static void a_shrunk_file_takes_the_place_of_the_whole_one(void **state)
{
    static const char *const files[] = {PASSING "\nstatement error\nSELECT 1\n"};
    CampaignPlan plan = plan_for(*state, files, COUNT_OF(files));
    plan.shrink_limit = 60 * SECONDS;
    CampaignReport *report = run(*state, &plan);
    assert_string_equal(outline(*state, &plan, report), "missing-error*1 | missing-error.test");
    assert_true(report_flag(group_at(report, 0), "is_shrunk"));

    Bytes text = {0};
    assert_ok(file_read(*state, report_text(group_at(report, 0), "file"), &text));
    assert_int_equal(text.size, report_count(group_at(report, 0), "bytes"));
    assert_holds(bytes_to_text(*state, text), " from seed 0, trace=");
    assert_null(strstr(bytes_to_text(*state, text), "count"));
}

/* FUZZ-26 */
static void the_search_has_a_head_start_on_shrinking(void **state)
{
    static const char *const files[] = {"statement error\nSELECT 1\n",
                                        "statement ok\nSELECT 1 / 0\n"};
    CampaignPlan plan = plan_for(*state, files, COUNT_OF(files));
    plan.job_count = 1;
    plan.duration = plan.shrink_limit = 600 * SECONDS;
    assert_int_equal(report_count(run(*state, &plan), "new_groups"), 2);
    const char *output = buffer_text(&scene.output);
    assert_true(strstr(output, "found unexpected-error") < strstr(output, "missing-error.test:"));
}

/* A failure of the file as it is, with no worker. */
static Trial *failed_trial(Arena *arena, const CampaignPlan *plan, ConstructSet constructs)
{
    Trial *trial = trial_create(arena, plan, 0);
    Finding *failure = NEW(trial->arena, Finding);
    failure->judgement =
        (Judgement){.symptom = symptom_named("wrong-result"), .constructs = constructs};
    trial->failure = failure;
    trial->scenario.text = bytes_of_text(PASSING);
    trial->signature = signature_of(trial->arena, failure);
    trial->is_repeatable = true;
    return trial;
}

static Triage start_triage(Arena *arena, CampaignPlan *plan)
{
    *plan = plan_for(arena, NULL, 0);
    plan->shrink_limit = SECONDS;
    Triage triage;
    assert_ok(triage_start(arena, plan, &triage));
    return triage;
}

static void shrink_next_to(Triage *triage, ConstructSet constructs)
{
    Group *group = triage_next(triage, GROUP_TO_SHRINK);
    group->candidate.text = bytes_of_text("shorter");
    group->stage = GROUP_CONFIRMING;
    Trial *trial = failed_trial(triage->arena, triage->plan, constructs);
    trial->scenario.text = group->candidate.text;
    assert_ok(triage_confirm(triage, group, trial));
}

/* FUZZ-15 */
static void groups_that_shrink_alike_become_one(void **state)
{
    Arena *arena = *state;
    CampaignPlan plan;
    Triage triage = start_triage(arena, &plan);
    const ConstructSet offset = ONLY_CONSTRUCT(CONSTRUCT_OFFSET);
    const ConstructSet found[] = {ONLY_CONSTRUCT(CONSTRUCT_WINDOW) | offset,
                                  ONLY_CONSTRUCT(CONSTRUCT_JOIN) | offset,
                                  ONLY_CONSTRUCT(CONSTRUCT_SUBQUERY)};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        assert_ok(triage_add(&triage, failed_trial(arena, &plan, found[i]), (Milestone){0}));

    const Ledger *ledger = ledger_create(arena, &triage);
    shrink_next_to(&triage, offset);
    assert_string_equal(outline(arena, &plan, ledger_report(arena, ledger, "")),
                        "wrong-result.offset*2 wrong-result.subquery*1 | "
                        "wrong-result.offset.test wrong-result.subquery.test");
    shrink_next_to(&triage, offset);
    assert_string_equal(outline(arena, &plan, ledger_report(arena, ledger, "")),
                        "wrong-result.offset*3 | wrong-result.offset.test");
}

/* Returns whether the failure was shrunk, to a file that fails under so many of ten other seeds. */
static bool offer_failure(Triage *triage, size_t other_seeds_failing)
{
    assert_ok(triage_add(triage, failed_trial(triage->arena, triage->plan, 0), (Milestone){0}));
    Group *group = triage_next(triage, GROUP_TO_SHRINK);
    if (!group)
        return false;
    group->candidate =
        (Shrunk){.other_seeds_tried = 10, .other_seeds_failing = other_seeds_failing};
    shrink_next_to(triage, 0);
    return true;
}

static void assert_file_says(const Triage *triage, const char *part)
{
    Bytes text = {0};
    assert_ok(file_read(triage->arena, triage->groups.items[0]->file.path, &text));
    assert_holds(bytes_to_text(triage->arena, text), part);
}

/* FUZZ-27 */
static void a_rare_file_gives_way_to_a_surer_one(void **state)
{
    CampaignPlan plan;
    Triage triage = start_triage(*state, &plan);
    plan.shrink_attempts = 2;
    assert_true(offer_failure(&triage, 3));
    assert_false(triage_is_content(&triage));
    assert_true(offer_failure(&triage, 2));
    assert_file_says(&triage, "# 3 of 10 other");
    assert_true(triage_is_content(&triage));
    assert_false(offer_failure(&triage, 10));

    plan.shrink_attempts = 5;
    assert_true(offer_failure(&triage, 10));
    assert_file_says(&triage, "# 10 of 10 other");
    assert_true(triage_is_content(&triage));
    assert_false(offer_failure(&triage, 10));
    assert_int_equal(triage.groups.items[0]->count, 5);
}

/* FUZZ-23 */
static void what_keeps_shrinking_to_one_group_is_seldom_shrunk(void **state)
{
    Arena *arena = *state;
    CampaignPlan plan;
    Triage triage = start_triage(arena, &plan);
    const ConstructSet join = ONLY_CONSTRUCT(CONSTRUCT_JOIN);
    Buffer shrunk = {.arena = arena};
    for (int number = 0; number <= 16; number++) {
        assert_ok(triage_add(&triage, failed_trial(arena, &plan, join), (Milestone){0}));
        Group *group = triage_next(&triage, GROUP_TO_SHRINK);
        if (!group)
            continue;
        buffer_format(&shrunk, " %d", number);
        if (number == 4) /* time has run out */
            triage_settle(&triage, group);
        else
            shrink_next_to(&triage, number == 16 ? join : 0);
    }
    assert_string_equal(buffer_text(&shrunk), " 0 1 4 16");
    assert_string_equal(
        outline(arena, &plan, ledger_report(arena, ledger_create(arena, &triage), "")),
        "wrong-result*16 wrong-result.join*1 | wrong-result.join.test wrong-result.test");
}

/* Leaves the report of a shard with one failure, which shrinks to `shrunk` unless that is NULL. */
static void add_shard(Arena *arena, MergePlan *merge, ConstructSet found,
                      const ConstructSet *shrunk)
{
    CampaignPlan plan;
    Triage triage = start_triage(arena, &plan);
    plan.first_seed = merge->directories.count;
    assert_ok(triage_add(&triage, failed_trial(arena, &plan, found), (Milestone){0}));
    if (shrunk)
        shrink_next_to(&triage, *shrunk);
    const Ledger *ledger = ledger_create(arena, &triage);
    assert_ok(ledger_save(arena, ledger, ledger_report(arena, ledger, "finished")));
    APPEND(arena, &merge->directories, plan.directory);
}

/* FUZZ-25 */
static void merging_groups_failures_as_one_campaign_does(void **state)
{
    Arena *arena = *state;
    const ConstructSet offset = ONLY_CONSTRUCT(CONSTRUCT_OFFSET);
    const ConstructSet window = ONLY_CONSTRUCT(CONSTRUCT_WINDOW);
    const ConstructSet join = ONLY_CONSTRUCT(CONSTRUCT_JOIN);
    MergePlan merge = {0};
    add_shard(arena, &merge, join | offset, NULL);
    add_shard(arena, &merge, offset, &offset);
    add_shard(arena, &merge, window, NULL);
    add_shard(arena, &merge, window, &(ConstructSet){0});
    add_shard(arena, &merge, ONLY_CONSTRUCT(CONSTRUCT_RACE), NULL);
    add_shard(arena, &merge, ONLY_CONSTRUCT(CONSTRUCT_SUBQUERY), NULL);

    CampaignPlan out = plan_for(arena, NULL, 0);
    merge.out = out.directory;
    CampaignReport *report = NULL;
    assert_ok(reports_merge(arena, &merge, &report));
    assert_string_equal(outline(arena, &out, report),
                        "wrong-result.offset*2 wrong-result*3 wrong-result.subquery*1 | "
                        "wrong-result.offset.test wrong-result.subquery.test wrong-result.test");

    MergePlan first = {.directories = {.items = merge.directories.items, .count = 1}};
    APPEND(arena, &first.known_directories, merge.directories.items[1]);
    assert_ok(reports_merge(arena, &first, &report));
    assert_int_equal(report_count(report, "new_groups"), 0);
    assert_string_equal(report_text(group_at(report, 0), "signature"), "wrong-result.offset");
}

/* FUZZ-25 */
static void a_shrunk_file_does_not_give_way_to_a_whole_one(void **state)
{
    Arena *arena = *state;
    const ConstructSet aggregate = ONLY_CONSTRUCT(CONSTRUCT_AGGREGATE);
    const ConstructSet distinct = ONLY_CONSTRUCT(CONSTRUCT_DISTINCT_AGGREGATE) | aggregate;
    MergePlan merge = {0};
    add_shard(arena, &merge, aggregate, NULL);
    add_shard(arena, &merge, distinct, &distinct);
    CampaignPlan out = plan_for(arena, NULL, 0);
    merge.out = out.directory;
    CampaignReport *report = NULL;
    assert_ok(reports_merge(arena, &merge, &report));
    assert_string_equal(outline(arena, &out, report),
                        "wrong-result.aggregate*1 wrong-result.distinct-aggregate*1 | "
                        "wrong-result.aggregate.test wrong-result.distinct-aggregate.test");
}

/* FUZZ-9 */
static void an_edited_file_is_left_alone(void **state)
{
    Arena *arena = *state;
    SavedFile file = {.directory = plan_for(arena, NULL, 0).directory};
    SavedRun saved = {.text = bytes_of_text(PASSING), .origin = "seed 1", .signature = "hang"};
    assert_ok(saved_file_write(arena, &file, "hang", saved_file_contents(arena, &saved, "")));
    const char *first_path = file.path;
    assert_ok(file_replace(arena, first_path, bytes_of_text("mine")));

    assert_ok(saved_file_write(arena, &file, "hang", saved_file_contents(arena, &saved, "")));
    assert_true(path_holds(arena, first_path, bytes_of_text("mine")));
    assert_string_equal(path_name(file.path), "hang.2.test");
    assert_true(path_holds(arena, file.path, saved_file_contents(arena, &saved, "hang.2.test")));

    Bytes odd = saved_file_contents(arena, &saved, "it's mine.test"); /* FUZZ-8 */
    assert_holds(bytes_to_text(arena, odd), "orrery test 'it'\\''s mine.test'\n");
    assert_ok(saved_file_write(arena, &file, "a b", odd));
    assert_true(path_holds(arena, file.path, saved_file_contents(arena, &saved, "a b.test")));
}

/* FUZZ-10 */
static void a_campaign_outlives_its_generator(void **state)
{
    static const char *const files[] = {SWELLS, CRASHES, "no such record\n", PASSING};
    CampaignPlan plan = plan_for(*state, files, COUNT_OF(files));
    CampaignReport *report = run(*state, &plan);
    assert_string_equal(outline(*state, &plan, report),
                        "generator-failed*3 | generator-failed.test");
    assert_int_equal(report_count(report, "runs"), 4);
    assert_holds(buffer_text(&scene.output), "its limit of memory");
    assert_holds(buffer_text(&scene.output), "repeat: orrery fuzz --seed 0 --runs 1");
}

/* FUZZ-5: the first run ends only once the last has begun. */
static void a_slow_run_holds_up_no_other(void **state)
{
    const char *files[50] = {WAITS_FOR_LAST};
    for (size_t i = 1; i < COUNT_OF(files); i++)
        files[i] = "";
    CampaignPlan plan = plan_for(*state, files, COUNT_OF(files));
    plan.job_count = 2;
    plan.is_verbose = true;
    assert_int_equal(report_count(run(*state, &plan), "runs"), COUNT_OF(files));
    const char *output = buffer_text(&scene.output);
    assert_true(strstr(output, " seed=0 ") < strstr(output, " seed=1 "));
}

/* The engine takes a path for a reason that lies outside the seed: the question's number. */
static int fire_once(const char *name, int *number, void **information, unsigned int *flags)
{
    (void)name;
    (void)information;
    (void)flags;
    *number = 1;
    return ++scene.shared[1] == 5;
}

/* FUZZ-18 */
static void a_repeat_names_the_first_event_that_differs(void **state)
{
    static const char *const files[] = {PASSING, PASSING};
    CampaignPlan plan = plan_for(*state, files, COUNT_OF(files));
    plan.repeat_percent = 100;
    assert_int_equal(fiu_init(0), 0);
    fault_points_always_ask();
    assert_int_equal(fiu_enable_external("session/slow-phase", 1, NULL, 0, fire_once), 0);
    CampaignReport *report = run(*state, &plan);
    assert_int_equal(fiu_disable("session/slow-phase"), 0);

    assert_string_equal(outline(*state, &plan, report), "nondeterminism*1 | nondeterminism.test");
    assert_int_equal(report_count(report, "repeated_runs"), 2);
    assert_holds(report_text(group_at(report, 0), "account"), "point=session/slow-phase");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(failures_are_grouped_by_signature),
        ARENA_TEST(a_shrunk_file_takes_the_place_of_the_whole_one),
        ARENA_TEST(the_search_has_a_head_start_on_shrinking),
        ARENA_TEST(groups_that_shrink_alike_become_one),
        ARENA_TEST(a_rare_file_gives_way_to_a_surer_one),
        ARENA_TEST(what_keeps_shrinking_to_one_group_is_seldom_shrunk),
        ARENA_TEST(merging_groups_failures_as_one_campaign_does),
        ARENA_TEST(a_shrunk_file_does_not_give_way_to_a_whole_one),
        ARENA_TEST(an_edited_file_is_left_alone),
        ARENA_TEST(a_campaign_outlives_its_generator),
        ARENA_TEST(a_slow_run_holds_up_no_other),
        ARENA_TEST(a_repeat_names_the_first_event_that_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
