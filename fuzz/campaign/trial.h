/*
 * One run of a campaign. Its worker generates and parses the file too, so that the parent has
 * little to do and nothing to crash on.
 */
#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/campaign/remote.h"
#include "harness/script/signature.h"
#include "harness/script/test_run.h"

enum {
    LARGEST_SCENARIO_BYTES = 16 * 1024 * 1024,
};

typedef struct Trial {
    Arena *arena; /* of its own; the trial ends with it */
    const CampaignPlan *plan;
    uint64_t seed;
    Bytes given_text;     /* to run to its end, in place of the seed's; or empty */
    Recording *recording; /* or NULL */
    bool is_repeat;
    Berth *berth; /* where it runs, if the plan has a remote */
    Nanoseconds started;

    /* What came of it. */
    Nanoseconds duration;
    Scenario scenario; /* its workload is NULL if the generator died */
    TestRun run;       /* its script is NULL unless a failure has a record to point at */
    Script script;
    const Finding *failure; /* or NULL */
    Signature signature;
    TextList words;     /* of a failure on a target: its symptom, constructs and traits */
    bool is_repeatable; /* `orrery test` can show the failure, and so a shrinker can keep it */
} Trial;

Trial *trial_create(Arena *parent, const CampaignPlan *plan, uint64_t seed);

/* Has it keep its events, to compare with another's. */
void trial_record(Trial *trial);

Error *trial_start(Trial *trial, Worker *worker, const WorkerSignals *signals);

/* Once the worker has ended. Adds what it reached to `reach`, unless that is NULL. */
void trial_collect(Trial *trial, const Worker *worker, ReachCounts *reach);

/* Adds the traits to the signature of a failure on a target. They mean little until it is shrunk.
 */
void trial_sign_finely(Trial *trial);

/* Gives the first of two recorded trials a failure if the second went otherwise. */
void trial_compare(Trial *first, const Trial *second);
