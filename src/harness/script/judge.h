/* Compares what a record did with what its file expects. */
#pragma once

#include "base/map.h"
#include "harness/oracle/construct.h"
#include "harness/script/outcome.h"
#include "harness/script/script.h"
#include "harness/script/symptom.h"

typedef enum Grade {
    GRADE_PASSED,
    GRADE_FAILED,
    GRADE_SKIPPED,
} Grade;

/* The part of a record that --rewrite would replace to make it pass. */
typedef enum Remedy {
    REMEDY_NONE,
    REMEDY_HEADER, /* any lines under `----` go */
    REMEDY_BLOCK,
} Remedy;

typedef struct Judgement {
    Grade grade;
    Bytes summary; /* unless it passed: a few words */
    Bytes details; /* whole, indented lines */
    Remedy remedy;
    Bytes replacement; /* lines with \n between them */

    /* For the signature of a failure. Where no symptom is set, the summary gives it. */
    Symptom symptom;
    ConstructSet constructs;
    const char *sql; /* of the client's statement at fault; NULL once `constructs` is set */
} Judgement;

/* `labels` remembers the results of a run's labelled queries. The rest goes to `arena`. */
Judgement judge_outcome(Arena *arena, Map *labels, const Record *record, const Outcome *outcome);

/* TEST-100: whether the record, so judged after that many repeats, is to be sent once more. */
bool record_should_repeat(const Record *record, uint64_t repeats, const Outcome *outcome,
                          const Judgement *judgement);

/* Failures that no expectation can excuse. Their explanations are shown in full. */
Judgement judge_beyond_remedy(Arena *arena, const char *summary, Bytes explanation);
Judgement judge_internal_error(Arena *arena, const Error *error);
Judgement judge_anomaly(Arena *arena, const Anomaly *anomaly);

/* What happened as whole lines, for a reader. */
Bytes outcome_text(Arena *arena, const Record *record, const Outcome *outcome);
