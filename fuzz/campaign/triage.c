#include "fuzz/campaign/triage.h"
#include "harness/script/words.h"

#include <inttypes.h>
#include <string.h>

/* A failure with some signature has shrunk into a group that does not cover it. */
typedef struct Precedent {
    Group *group;
    uint64_t case_count; /* of that signature since */
    uint64_t next_doubted;
} Precedent;

enum {
    DOUBT_FACTOR = 4,
};

Error *triage_start(Arena *arena, const CampaignPlan *plan, Triage *triage)
{
    *triage = (Triage){.arena = arena, .plan = plan, .precedents = {.arena = arena}};
    SignedFileList known = {0};
    TRY(signed_files_read(arena, plan->known_directories, &known));
    EACH(file, known) {
        if (signed_files_find(known, file->signature) != file)
            continue;
        Group *group = NEW(arena, Group);
        *group = (Group){.signature = file->signature,
                         .is_known = true,
                         .file = {.path = file->path, .contents = file->contents},
                         .stage = GROUP_SETTLED};
        APPEND(arena, &triage->groups, group);
    }
    return NULL;
}

static void say(const Triage *triage, const char *lines)
{
    triage->plan->voice.print(triage->plan->voice.context, lines);
}

static bool covers(const Group *group, const Trial *trial)
{
    return trial->is_repeatable &&
           signature_covers(group->signature, signatures_covering(trial->arena, trial->failure),
                            trial->words);
}

/* ENGINE-18: it is shrunk only to see whether a known signature is right to cover it. */
static bool is_second_look(const Group *group)
{
    return group->presumed && group->presumed->is_known && group->trial->plan->remote;
}

/* FUZZ-13: the one with its very signature, or else the first that covers it. */
static Group *group_for(const Triage *triage, const Trial *trial, const Group *excluded)
{
    const char *signature = signature_text(trial->arena, trial->signature);
    Group *covering = NULL;
    EACH(group, triage->groups) {
        if (*group == excluded || is_second_look(*group))
            continue;
        if (strcmp((*group)->signature, signature) == 0)
            return *group;
        if (!covering && covers(*group, trial))
            covering = *group;
    }
    return covering;
}

static const char *origin_of(Arena *arena, const CampaignPlan *plan, uint64_t seed)
{
    return arena_format(arena, "seed %" PRIu64 "%s", seed, plan_scenario_options(arena, plan));
}

static SavedRun saved_run_of(const Trial *trial)
{
    const Remote *remote = trial->plan->remote;
    return (SavedRun){.text = trial->scenario.text,
                      .url = remote ? remote_printable_url(trial->arena, remote) : NULL,
                      .options = remote ? remote_conform_options(trial->arena, remote) : NULL,
                      .origin = origin_of(trial->arena, trial->plan, trial->seed),
                      .bugs = trial->plan->bugs,
                      .trace_hash = trial->run.tally.trace_hash};
}

Error *triage_save_passed(const Triage *triage, const Trial *trial)
{
    Arena *arena = trial->arena;
    SavedRun run = saved_run_of(trial);
    const char *stem = arena_format(arena, "%s-%" PRIu64, trial->scenario.workload, trial->seed);
    return error_copy(triage->arena,
                      saved_file_write(arena, &(SavedFile){.directory = triage->plan->directory},
                                       stem, saved_file_contents(arena, &run, "")));
}

static const char *describe(const Triage *triage, const Group *group, Trial *trial)
{
    const CampaignPlan *plan = triage->plan;
    const Judgement *judgement = &trial->failure->judgement;
    Buffer out = {.arena = triage->arena};
    trial->script.path = group->file.path;
    if (trial->is_repeatable) {
        plan->voice.describe(plan->voice.context, &out, &trial->script, trial->failure);
        return buffer_text(&out);
    }
    buffer_format(&out, "%s: %.*s\n%.*s  repeat: orrery fuzz --%s --runs 1 --repeat 100",
                  group->file.path, BYTES_ARGUMENTS(judgement->summary),
                  BYTES_ARGUMENTS(judgement->details), origin_of(trial->arena, plan, trial->seed));
    EACH(bug, plan->bugs)
        buffer_format(&out, " --bug %s", *bug);
    buffer_append_text(&out, "\n\n");
    return buffer_text(&out);
}

/* FUZZ-8: makes the trial the one that stands for the group. */
static Error *save(Triage *triage, Group *group, Trial *trial)
{
    const Judgement *judgement = &trial->failure->judgement;
    group->signature = signature_text(triage->arena, trial->signature);
    group->covered_by =
        trial->is_repeatable ? signatures_covering(triage->arena, trial->failure) : (TextList){0};
    group->summary = bytes_to_text(triage->arena, judgement->summary);

    SavedRun run = saved_run_of(trial);
    run.signature = group->signature;
    run.other_seeds_tried = group->candidate.other_seeds_tried;
    run.other_seeds_failing = group->candidate.other_seeds_failing;
    run.is_hash_partial =
        trial->is_repeatable && trial->given_text.size == 0 && !trial->run.has_crashed;
    if (!group->is_shrunk || run.url)
        run.account = bytes_of_text(arena_format(trial->arena, "%s\n%.*s", group->summary,
                                                 BYTES_ARGUMENTS(judgement->details)));
    TRY(saved_file_write(triage->arena, &group->file, group->signature,
                         saved_file_contents(trial->arena, &run, "")));
    triage->has_news = true;
    group->account = describe(triage, group, trial);
    return NULL;
}

static void count_in(Group *group, uint64_t count, Milestone first)
{
    if (group->count == 0 || first.runs < group->first.runs)
        group->first = first;
    group->count += count;
    seed_sample_add(&group->seeds, first.seed);
}

static Bytes precedent_key(const Trial *trial)
{
    return bytes_of_text(signature_text(trial->arena, trial->signature));
}

/* FUZZ-23: ever more rarely, a case is shrunk all the same, since it may be of another bug. */
static bool is_doubted(Precedent *precedent)
{
    if (++precedent->case_count < precedent->next_doubted)
        return false;
    precedent->next_doubted *= DOUBT_FACTOR;
    return true;
}

static void note_precedent(Triage *triage, const Trial *original, Group *group)
{
    Bytes key = precedent_key(original);
    if (triage->plan->remote || covers(group, original) || map_get(&triage->precedents, key))
        return;
    Precedent *precedent = NEW(triage->arena, Precedent);
    *precedent = (Precedent){.group = group, .next_doubted = 1};
    map_put(&triage->precedents, key, precedent);
    APPEND(triage->arena, &group->shrunk_from, bytes_to_text(triage->arena, key));
}

/* FUZZ-27 */
static bool wants_another_failure(const Triage *triage, const Group *group)
{
    return group->stage == GROUP_SETTLED && group->is_shrunk && group->share < 1 &&
           group->attempt_count < triage->plan->shrink_attempts;
}

/* ENGINE-14 */
static bool has_only_flukes(const Triage *triage, const Group *group)
{
    return group->stage == GROUP_SETTLED && !group->is_shrunk && group->fluke_count > 0 &&
           group->fluke_count < triage->plan->shrink_attempts;
}

bool triage_is_content(const Triage *triage)
{
    EACH(group, triage->groups) {
        if (!(*group)->is_known && !is_second_look(*group) &&
            !wants_another_failure(triage, *group))
            return true;
    }
    return triage->attempt_count >= MAX(triage->plan->shrink_attempts, 1);
}

/* ENGINE-18: they are few at a time, or an engine that fails each run would fill the folder. */
static bool deserves_second_look(const Triage *triage, const Group *group, const Trial *trial)
{
    if (!triage->plan->remote || triage->plan->shrink_limit == 0 || !group->is_known ||
        !trial->is_repeatable || !trial->failure->record || !*trial->failure->record->sql)
        return false;
    uint64_t waiting = 0;
    EACH(other, triage->groups)
        waiting += is_second_look(*other);
    return waiting < triage->plan->shrink_attempts;
}

/* FUZZ-12 */
Error *triage_add(Triage *triage, Trial *trial, Milestone milestone)
{
    Group *group = group_for(triage, trial, NULL);
    Precedent *precedent = map_get(&triage->precedents, precedent_key(trial));
    Group *presumed = precedent ? precedent->group : NULL;
    if (!group && precedent && !is_doubted(precedent)) {
        group = presumed;
    } else if (group && deserves_second_look(triage, group, trial)) {
        presumed = group;
        group = NULL;
    }
    if (group)
        count_in(group, 1, milestone);
    if (group && trial->is_repeatable &&
        (wants_another_failure(triage, group) || has_only_flukes(triage, group))) {
        group->trial = trial;
        group->stage = GROUP_TO_SHRINK;
        return NULL;
    }
    if (group) {
        arena_destroy(trial->arena);
        return NULL;
    }

    group = NEW(triage->arena, Group);
    *group = (Group){.count = 1,
                     .first = milestone,
                     .seeds = {{milestone.seed}, 1},
                     .file = {.directory = triage->plan->directory},
                     .stage = triage->plan->shrink_limit > 0 ? GROUP_TO_SHRINK : GROUP_TO_CONFIRM,
                     .trial = trial,
                     .presumed = presumed};
    TRY(save(triage, group, trial));
    APPEND(triage->arena, &triage->groups, group);
    if (!is_second_look(group))
        say(triage, arena_format(trial->arena, "found %s at seed %" PRIu64 ", saved as %s\n",
                                 group->signature, trial->seed, group->file.path));
    if (!trial->is_repeatable)
        triage_settle(triage, group);
    return NULL;
}

static bool is_symptom_in_hand(const Triage *triage, const Group *waiting)
{
    EACH(group, triage->groups) {
        if ((*group)->stage > GROUP_TO_SHRINK && (*group)->stage < GROUP_SETTLED &&
            strcmp((*group)->trial->signature.symptom, waiting->trial->signature.symptom) == 0)
            return true;
    }
    return false;
}

/* The other may turn out to cover it. */
Group *triage_next(const Triage *triage, GroupStage stage)
{
    EACH(group, triage->groups) {
        if ((*group)->stage == stage &&
            !(stage == GROUP_TO_SHRINK && is_symptom_in_hand(triage, *group)))
            return *group;
    }
    return NULL;
}

size_t triage_count_waiting_symptoms(const Triage *triage)
{
    Arena *scratch = arena_create_child(triage->arena);
    Map symptoms = {.arena = scratch};
    EACH(group, triage->groups) {
        if ((*group)->stage == GROUP_TO_SHRINK)
            map_put(&symptoms, bytes_of_text((*group)->trial->signature.symptom), *group);
    }
    size_t count = symptoms.entries.count;
    arena_destroy(scratch);
    return count;
}

size_t triage_count_new(const Triage *triage)
{
    size_t count = 0;
    EACH(group, triage->groups)
        count += !(*group)->is_known && !is_second_look(*group);
    return count;
}

Bytes group_text(const Group *group)
{
    return group->candidate.text.size > 0 ? group->candidate.text : group->trial->scenario.text;
}

static void drop_trial(Group *group)
{
    arena_destroy(group->trial->arena);
    group->trial = NULL;
    group->candidate = (Shrunk){0};
    group->stage = GROUP_SETTLED;
}

static void close_group(Triage *triage, Group *group)
{
    say(triage, arena_format(group->trial->arena, "\n%s", group->account));
    drop_trial(group);
}

/* FUZZ-15 */
static void absorb(Triage *triage, Group *group, Group *absorbed)
{
    Arena *scratch = absorbed->trial->arena;
    say(triage, arena_format(scratch, "seed %" PRIu64 " is a case of %s\n", absorbed->first.seed,
                             group->signature));
    count_in(group, absorbed->count, absorbed->first);
    seed_sample_add_all(&group->seeds, absorbed->seeds);
    saved_file_remove(scratch, &absorbed->file);
    drop_trial(absorbed);
    triage->has_news = true;

    size_t position = 0;
    while (triage->groups.items[position] != absorbed)
        position++;
    REMOVE_AT(triage->groups, position);
}

void triage_settle(Triage *triage, Group *group)
{
    if (group->attempt_count > 0)
        drop_trial(group);
    else if (group->presumed)
        absorb(triage, group->presumed, group);
    else
        close_group(triage, group);
}

static bool is_new_and_waiting(const Group *group)
{
    return group->stage == GROUP_TO_SHRINK && group->attempt_count == 0;
}

static double share_of(const Shrunk *shrunk)
{
    return (double)shrunk->other_seeds_failing / (double)MAX(shrunk->other_seeds_tried, 1);
}

static void absorb_waiting(Triage *triage, Group *group)
{
    for (size_t i = triage->groups.count; i-- > 0;) {
        Group *other = triage->groups.items[i];
        if (is_new_and_waiting(other) && covers(group, other->trial))
            absorb(triage, group, other);
    }
}

/* FUZZ-27: a case that has shrunk into a group may have given a surer file than the group has. */
static Error *offer_file(Triage *triage, Group *group, const Group *source, Trial *trial)
{
    if (!wants_another_failure(triage, group) || share_of(&source->candidate) <= group->share ||
        strcmp(group->signature, signature_text(trial->arena, trial->signature)) != 0)
        return NULL;
    group->candidate = source->candidate;
    group->share = share_of(&source->candidate);
    group->is_cut_short = source->is_cut_short;
    Error *error = save(triage, group, trial);
    group->candidate = (Shrunk){0};
    return error;
}

static Error *accept_confirmed(Triage *triage, Group *group, Trial *trial)
{
    group->is_shrunk = group->candidate.text.size > 0;
    Group *other = group->is_shrunk ? group_for(triage, trial, group) : NULL;
    if (!other && (!group->is_shrunk || group->is_cut_short))
        other = group->presumed;
    if (other && (other->stage == GROUP_SETTLED || other->attempt_count > 0)) {
        TRY(offer_file(triage, other, group, trial));
        note_precedent(triage, group->trial, other);
        absorb(triage, other, group);
        return NULL;
    }
    if (other && other->stage == GROUP_TO_SHRINK &&
        strcmp(other->signature, signature_text(trial->arena, trial->signature)) == 0)
        absorb(triage, group, other); /* to free the name */
    group->share = share_of(&group->candidate);
    group->attempt_count = group->is_shrunk;
    group->presumed = NULL;
    TRY(save(triage, group, trial));
    note_precedent(triage, group->trial, group);
    close_group(triage, group);
    absorb_waiting(triage, group);
    return NULL;
}

/* FUZZ-27: the file stays unless the new one is surer, and its signature is no other group's. */
static Error *accept_if_better(Triage *triage, Group *group, Trial *trial)
{
    group->attempt_count++;
    if (share_of(&group->candidate) <= group->share || group_for(triage, trial, group)) {
        drop_trial(group);
        return NULL;
    }
    group->share = share_of(&group->candidate);
    group->is_cut_short = !group->candidate.is_complete;
    TRY(save(triage, group, trial));
    close_group(triage, group);
    return NULL;
}

/* FUZZ-14 */
Error *triage_confirm(Triage *triage, Group *group, Trial *trial)
{
    Error *error = NULL;
    triage->attempt_count += group->candidate.text.size > 0 && !is_second_look(group);
    if (group->candidate.text.size > 0)
        trial_sign_finely(trial);
    if (trial->is_repeatable &&
        strcmp(trial->signature.symptom, group->trial->signature.symptom) == 0) {
        error =
            (group->attempt_count > 0 ? accept_if_better : accept_confirmed)(triage, group, trial);
    } else if (group->attempt_count > 0) {
        group->attempt_count++;
        drop_trial(group);
    } else if (group->candidate.text.size > 0) {
        group->candidate = (Shrunk){0};
        group->stage = GROUP_TO_CONFIRM;
    } else {
        group->account = arena_format(triage->arena, "%s%s did not fail so when it ran again\n\n",
                                      group->account, group->file.path);
        group->fluke_count += triage->plan->shrink_limit > 0;
        triage_settle(triage, group);
    }
    arena_destroy(trial->arena);
    return error;
}
