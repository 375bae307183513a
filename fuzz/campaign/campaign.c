#include "fuzz/campaign/campaign.h"

#include <inttypes.h>
#include <string.h>

#include "fuzz/campaign/ledger.h"
#include "fuzz/campaign/shrinking.h"
#include "harness/conform/remote_answer.h"
#include "harness/script/clock.h"
#include "harness/script/words.h"

#define PROGRESS_PERIOD (200 * MILLISECONDS)
#define REPORT_PERIOD (2 * SECONDS)
#define SHRINKER_GRACE (250 * MILLISECONDS) /* to end by itself */
#define LONGEST_HEAD_START (15 * SECONDS)
#define LONGEST_RUN_AFTER_SIGNAL (2 * SECONDS)

typedef enum TaskKind {
    TASK_NONE,
    TASK_SEARCH,
    TASK_REPEAT,
    TASK_SHRINK,
    TASK_CONFIRM,
} TaskKind;

/* What one worker is doing. */
typedef struct Task {
    TaskKind kind;
    Worker worker;
    uint64_t position; /* of the seed, in a search or a repeat */
    Trial *trial;      /* of all but a shrink */
    Trial *first;      /* that a repeat repeats */
    Group *group;      /* that is being shrunk or confirmed */
    Shrinking shrinking;
} Task;

typedef struct Campaign {
    Arena *arena;
    Arena *scratch; /* for one turn of the loop */
    const CampaignPlan *plan;
    WorkerSignals signals;
    Task *tasks; /* one for each job */
    Triage triage;
    Ledger *ledger;

    uint64_t next_position;
    Nanoseconds started;
    Nanoseconds deadline;
    Nanoseconds next_progress;
    Nanoseconds next_report;
    unsigned signal_count;
} Campaign;

#define EACH_TASK(task, campaign)                                                                  \
    for (Task *task = (campaign)->tasks; task < (campaign)->tasks + (campaign)->plan->job_count;   \
         task++)

static size_t idle_cores(const Campaign *campaign)
{
    size_t busy = 0;
    EACH_TASK(task, campaign)
        busy += task->kind == TASK_SHRINK ? task->shrinking.job_count : task->kind != TASK_NONE;
    return campaign->plan->job_count - busy;
}

/* NULL on the simulator. */
static Berth *berth_of(const Campaign *campaign, const Task *task)
{
    const Remote *remote = campaign->plan->remote;
    return remote ? remote->berths.items[task - campaign->tasks] : NULL;
}

static bool has_lost_target(const Campaign *campaign)
{
    return campaign->plan->remote && campaign->plan->remote->is_lost;
}

static void stop_worker(const Campaign *campaign, Task *task)
{
    Berth *berth = berth_of(campaign, task);
    if (berth) {
        berth_evict(&task->worker);
        berth_take_back(berth);
    }
    worker_stop(&task->worker);
}

/* ENGINE-14: a crash of the target is seen by every job, whichever has caused it. */
static bool needs_target_alone(const Group *group)
{
    return strcmp(group->trial->signature.symptom, CONNECTION_LOST) == 0;
}

/* The runs under way are then of no more interest. */
static bool is_search_called_off(const Campaign *campaign)
{
    return campaign->signal_count > 0 || ferror(stdout) ||
           (campaign->plan->stops_at_first && triage_is_content(&campaign->triage));
}

/* FUZZ-4 */
static bool has_seeds_left(const Campaign *campaign)
{
    return campaign->next_position < plan_seed_count(campaign->plan) &&
           !is_search_called_off(campaign) && !has_lost_target(campaign) &&
           (campaign->next_position == 0 || clock_real_time() < campaign->deadline);
}

static Error *start_trial(Campaign *campaign, Task *task)
{
    task->trial->berth = berth_of(campaign, task);
    return trial_start(task->trial, &task->worker, &campaign->signals);
}

static Error *start_search(Campaign *campaign, Task *task)
{
    uint64_t position = campaign->next_position++;
    uint64_t seed = plan_seed(campaign->plan, position);
    *task = (Task){TASK_SEARCH, .position = position,
                   .trial = trial_create(campaign->arena, campaign->plan, seed)};
    if (plan_repeats(campaign->plan, seed))
        trial_record(task->trial);
    return start_trial(campaign, task);
}

static Error *start_repeat(Campaign *campaign, Task *task)
{
    task->kind = TASK_REPEAT;
    task->first = task->trial;
    task->trial = trial_create(campaign->arena, campaign->plan, task->first->seed);
    task->trial->is_repeat = true;
    trial_record(task->trial);
    return start_trial(campaign, task);
}

/* FUZZ-14: symptoms that wait share what time is left, less that of a run to confirm the result. */
static Error *start_shrinking(Campaign *campaign, Task *task, Group *group)
{
    const CampaignPlan *plan = campaign->plan;
    size_t waiting = triage_count_waiting_symptoms(&campaign->triage);
    Nanoseconds rounds = (Nanoseconds)((waiting + plan->job_count - 1) / plan->job_count);
    Nanoseconds now = clock_real_time();
    Nanoseconds share = (campaign->deadline - now) / rounds - group->trial->duration;
    Nanoseconds time = MIN(share, plan->shrink_limit);
    if (time < group->trial->duration || campaign->signal_count > 0 || has_lost_target(campaign)) {
        group->stage = GROUP_TO_CONFIRM;
        return NULL;
    }

    size_t cores = has_seeds_left(campaign) ? 1 : idle_cores(campaign) / waiting;
    if (plan->remote)
        cores = needs_target_alone(group) ? plan->job_count : 1;
    group->stage = GROUP_SHRINKING;
    *task =
        (Task){TASK_SHRINK, .group = group,
               .shrinking = {group->trial, now + time, MAX(cores, 1), berth_of(campaign, task)}};
    return shrinking_start(campaign->arena, &task->shrinking, &task->worker, &campaign->signals);
}

/* A whole file is run again only to learn its full trace hash, which a crash has already given. */
static bool is_worth_confirming(const Campaign *campaign, const Group *group)
{
    if (has_lost_target(campaign))
        return false;
    if (group->candidate.text.size == 0)
        return campaign->signal_count == 0 && !group->trial->run.has_crashed &&
               group->attempt_count == 0;
    return campaign->signal_count == 0 ||
           (campaign->signal_count == 1 && group->trial->duration < LONGEST_RUN_AFTER_SIGNAL);
}

static Error *start_confirming(Campaign *campaign, Task *task, Group *group)
{
    if (!is_worth_confirming(campaign, group)) {
        triage_settle(&campaign->triage, group);
        return NULL;
    }
    group->stage = GROUP_CONFIRMING;
    *task = (Task){TASK_CONFIRM, .group = group,
                   .trial = trial_create(campaign->arena, campaign->plan, group->trial->seed)};
    task->trial->given_text = group_text(group);
    return start_trial(campaign, task);
}

/* FUZZ-26: or the first failure could take all the time, and hide every other bug. */
static bool must_search(const Campaign *campaign)
{
    EACH_TASK(task, campaign) {
        if (task->kind == TASK_SEARCH || task->kind == TASK_REPEAT)
            return false;
    }
    Nanoseconds head_start = MIN(campaign->plan->duration / 4, LONGEST_HEAD_START);
    return has_seeds_left(campaign) && clock_real_time() < campaign->started + head_start;
}

/* What has been found comes before looking for more. */
static Error *start_tasks(Campaign *campaign)
{
    while (idle_cores(campaign) > 0) {
        Task *task = campaign->tasks;
        while (task->kind != TASK_NONE)
            task++;
        Group *to_confirm = triage_next(&campaign->triage, GROUP_TO_CONFIRM);
        Group *to_shrink = triage_next(&campaign->triage, GROUP_TO_SHRINK);
        if (must_search(campaign))
            to_shrink = NULL;
        if (!to_confirm && to_shrink && needs_target_alone(to_shrink) &&
            idle_cores(campaign) < campaign->plan->job_count)
            break;
        if (to_confirm)
            TRY(start_confirming(campaign, task, to_confirm));
        else if (to_shrink)
            TRY(start_shrinking(campaign, task, to_shrink));
        else if (has_seeds_left(campaign))
            TRY(start_search(campaign, task));
        else
            break;
    }
    return NULL;
}

static Error *finish_seed(Campaign *campaign, Trial *trial, uint64_t position)
{
    Milestone milestone = ledger_add_run(campaign->ledger, trial, position);
    if (trial->failure)
        return triage_add(&campaign->triage, trial, milestone);
    Error *error = campaign->plan->saves_all ? triage_save_passed(&campaign->triage, trial) : NULL;
    arena_destroy(trial->arena);
    return error;
}

static Error *finish_task(Campaign *campaign, Task *task)
{
    Group *group = task->group;
    stop_worker(campaign, task);
    if (task->kind == TASK_SHRINK) {
        group->candidate = shrinking_collect(group->trial->arena, &task->worker);
        if (group->attempt_count == 0)
            group->is_cut_short = !group->candidate.is_complete;
        group->stage = GROUP_TO_CONFIRM;
    } else {
        trial_collect(task->trial, &task->worker,
                      task->kind == TASK_SEARCH ? &campaign->ledger->reach : NULL);
    }
    worker_close(&task->worker);
    if (task->kind == TASK_SEARCH && task->trial->recording && !task->trial->failure)
        return start_repeat(campaign, task);

    Task done = *task;
    *task = (Task){0};
    if (done.kind == TASK_REPEAT) {
        campaign->ledger->repeated_runs++;
        trial_compare(done.first, done.trial);
        arena_destroy(done.trial->arena);
        return finish_seed(campaign, done.first, done.position);
    }
    if (done.kind == TASK_CONFIRM)
        return triage_confirm(&campaign->triage, group, done.trial);
    return done.kind == TASK_SEARCH ? finish_seed(campaign, done.trial, done.position) : NULL;
}

static void abandon_task(const Campaign *campaign, Task *task)
{
    stop_worker(campaign, task);
    worker_close(&task->worker);
    if (task->kind == TASK_CONFIRM)
        task->group->stage = GROUP_TO_CONFIRM;
    *task = (Task){0};
}

/* FUZZ-11 */
static Error *tend_task(Campaign *campaign, Task *task)
{
    if (task->kind == TASK_SHRINK &&
        (campaign->signal_count > 0 ||
         clock_real_time() > task->shrinking.deadline + SHRINKER_GRACE))
        stop_worker(campaign, task);
    if (worker_has_ended(&task->worker))
        return finish_task(campaign, task);

    if (task->group ? task->kind == TASK_CONFIRM && !is_worth_confirming(campaign, task->group)
                    : is_search_called_off(campaign))
        abandon_task(campaign, task);
    return NULL;
}

static uint64_t first_unfinished_position(const Campaign *campaign)
{
    uint64_t position = UINT64_MAX;
    EACH_TASK(task, campaign) {
        if (task->kind == TASK_SEARCH || task->kind == TASK_REPEAT)
            position = MIN(position, task->position);
    }
    return position;
}

static void show_progress(const Campaign *campaign, Nanoseconds elapsed)
{
    const Ledger *ledger = campaign->ledger;
    const CampaignPlan *plan = campaign->plan;
    size_t group_count = triage_count_new(&campaign->triage);
    Buffer line = {.arena = campaign->scratch};
    buffer_format(&line, "%" PRId64 " s: %" PRIu64 " runs, %" PRIu64 " failed", elapsed / SECONDS,
                  ledger->runs, ledger->failures);
    if (ledger->failures > 0)
        buffer_format(&line, " (%zu new signature%s)", group_count, plural(group_count));
    EACH_TASK(task, campaign) {
        if (task->group)
            buffer_format(&line, "; shrinking %s", task->group->signature);
    }
    if (first_unfinished_position(campaign) < UINT64_MAX)
        buffer_format(&line, "; now seed %" PRIu64,
                      plan_seed(plan, first_unfinished_position(campaign)));
    plan->voice.show_progress(plan->voice.context, elapsed, buffer_text(&line));
}

/* FUZZ-19: a new group is in the report at once. */
static void keep_user_informed(Campaign *campaign)
{
    Nanoseconds now = clock_real_time();
    ledger_print_runs(campaign->ledger, first_unfinished_position(campaign));
    if (now >= campaign->next_progress) {
        show_progress(campaign, now - campaign->started);
        campaign->next_progress = now + PROGRESS_PERIOD;
    }
    if (now >= campaign->next_report || campaign->triage.has_news) {
        CampaignReport *report = ledger_report(campaign->scratch, campaign->ledger, "running");
        (void)ledger_save(campaign->scratch, campaign->ledger, report); /* the last one tells */
        campaign->triage.has_news = false;
        campaign->next_report = now + REPORT_PERIOD;
    }
}

static Error *run_tasks(Campaign *campaign)
{
    for (;;) {
        arena_reset(campaign->scratch);
        TRY(start_tasks(campaign));
        if (idle_cores(campaign) == campaign->plan->job_count)
            return NULL;
        keep_user_informed(campaign);
        campaign->signal_count += worker_signals_await(&campaign->signals) != 0;
        EACH_TASK(task, campaign) {
            if (task->kind != TASK_NONE)
                TRY(tend_task(campaign, task));
        }
    }
}

Error *campaign_run(Arena *arena, const CampaignPlan *plan, CampaignReport **report)
{
    Nanoseconds now = clock_real_time();
    Campaign campaign = {.arena = arena,
                         .scratch = arena_create_child(arena),
                         .plan = plan,
                         .tasks = NEW_ARRAY(arena, Task, plan->job_count),
                         .started = now,
                         .deadline = plan->duration > 0 ? now + plan->duration : NO_DEADLINE};
    TRY(triage_start(arena, plan, &campaign.triage));
    campaign.ledger = ledger_create(arena, &campaign.triage);

    campaign.signals = worker_signals_block();
    plan->voice.print(plan->voice.context,
                      arena_format(arena, "fuzzing from --seed %" PRIu64 "\n", plan->first_seed));
    Error *error = run_tasks(&campaign);
    EACH_TASK(task, &campaign) {
        stop_worker(&campaign, task);
        worker_close(&task->worker);
    }
    if (!error && has_lost_target(&campaign))
        error = error_new(arena, SQLSTATE_CONNECTION_FAILURE,
                          "the target did not come back within %u s",
                          plan->remote->target.timeout_seconds);

    ledger_print_runs(campaign.ledger, UINT64_MAX);
    *report = ledger_report(arena, campaign.ledger,
                            campaign.signal_count > 0 || error ? "interrupted" : "finished");
    Error *unsaved = ledger_save(arena, campaign.ledger, *report);
    worker_signals_restore(&campaign.signals);
    return error ? error : plan->needs_report ? unsaved : NULL;
}
