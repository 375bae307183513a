/* Sorts a campaign's failures into groups by signature, and keeps one file for each. */
#pragma once

#include "fuzz/campaign/saved_file.h"
#include "fuzz/campaign/seed_sample.h"
#include "fuzz/campaign/signed_files.h"
#include "fuzz/campaign/trial.h"
#include "fuzz/shrink/shrink.h"

/* In the order in which a group goes through them. */
typedef enum GroupStage {
    GROUP_TO_SHRINK,
    GROUP_SHRINKING,
    GROUP_TO_CONFIRM,
    GROUP_CONFIRMING,
    GROUP_SETTLED,
} GroupStage;

/* How far a campaign had come. */
typedef struct Milestone {
    uint64_t seed;
    uint64_t runs;
    double cpu_seconds;
} Milestone;

typedef struct Group {
    const char *signature;
    TextList covered_by;  /* the signatures that cover the failure of its file */
    TextList shrunk_from; /* those that it does not cover, but which have shrunk into it */
    uint64_t count;       /* of failed runs; 0 for a known one that has not been met */
    Milestone first;
    SeedSample seeds;
    bool is_known;
    SavedFile file;
    const char *summary;
    const char *account; /* the failure in full */
    bool is_shrunk;
    bool is_cut_short;      /* its shrinking was */
    double share;           /* of other seeds, under which its file fails alike */
    uint64_t attempt_count; /* of its failures that have been shrunk and confirmed */
    uint64_t fluke_count;   /* of those that did not fail again */

    GroupStage stage;
    Trial *trial;           /* the failure in hand, until the group is settled */
    Shrunk candidate;       /* what the shrinker has made of it; may be empty */
    struct Group *presumed; /* that it joins unless shrinking shows otherwise; or NULL */
} Group;

typedef struct Triage {
    Arena *arena;
    const CampaignPlan *plan;
    LIST(Group *) groups;
    Map precedents;         /* by signature: where the like has gone when it was shrunk */
    uint64_t attempt_count; /* at shrinking, of all groups */
    bool has_news;          /* a file has come or gone; for the caller to clear */
} Triage;

/* Reads the known files. */
Error *triage_start(Arena *arena, const CampaignPlan *plan, Triage *triage);

/* Takes over the failed trial. If no group covers it, it is saved and starts one. */
Error *triage_add(Triage *triage, Trial *trial, Milestone milestone);

/* Saves a trial that has passed. */
Error *triage_save_passed(const Triage *triage, const Trial *trial);

/* The next whose stage is so. Of those with one symptom, only one is shrunk at a time. */
Group *triage_next(const Triage *triage, GroupStage stage);

/* Among the groups that wait to be shrunk. One of each is often all that there is to shrink. */
size_t triage_count_waiting_symptoms(const Triage *triage);

size_t triage_count_new(const Triage *triage);

/* Whether a campaign that stops at its first finding has that, and seeks no surer file. */
bool triage_is_content(const Triage *triage);

/* The text that is to be run afresh: the candidate, or else the original. */
Bytes group_text(const Group *group);

/* Takes over the trial of that text. The group may be gone afterwards, into another. */
Error *triage_confirm(Triage *triage, Group *group, Trial *trial);

/* Leaves the group with the file that it has, or to the one that it is presumed to belong to. */
void triage_settle(Triage *triage, Group *group);
